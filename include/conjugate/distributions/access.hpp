/// \file
/// The private members through which a distribution supplies its mathematics to the shared code.
/// They work in the wider of its real type and `double`, on arguments that are already checked.
#pragma once

#include <concepts>

#include <conjugate/numerics/variates.hpp>

namespace conjugate::detail {

struct DistributionAccess {
  /// At a finite point of the support.
  template <class D, class Point>
  static auto log_density(const D& d, const Point& x) -> decltype(d.log_density(x)) {
    return d.log_density(x);
  }

  /// The `Tail` at a point that has some of the support on each side.
  template <class D, class Point>
  static auto tail(const D& d, const Point& x) -> decltype(d.tail(x)) {
    return d.tail(x);
  }

  /// The point that leaves a `Level` above 0 and at most ½. Continuous laws only.
  template <class D, class Level>
  static auto inverse(const D& d, const Level& level) -> decltype(d.inverse(level)) {
    return d.inverse(level);
  }

  /// The `Grid` on which the tails are worked out near x. Continuous laws only.
  template <class D, class Point>
  static auto grid(const D& d, const Point& x) -> decltype(d.grid(x)) {
    return d.grid(x);
  }

  /// A draw, from a source with the members of `Variates`.
  template <class D, class Source>
  static auto draw(const D& d, Source& source) -> decltype(d.draw(source)) {
    return d.draw(source);
  }

  /// Optional: the shapes of the Gamma variates that `draw` asks for, in order.
  template <class D>
  static auto gamma_shapes(const D& d) -> decltype(d.gamma_shapes()) {
    return d.gamma_shapes();
  }

  /// Optional: the form of the log density that has a vector loop, if the parameters allow it.
  template <class D>
  static auto vector_form(const D& d) -> decltype(d.vector_form()) {
    return d.vector_form();
  }

  /// Optional: log_pdf(mode) − log_pdf(x), for a law that rises to a mode inside its support.
  template <class D, class Point>
  static auto drop_from_mode(const D& d, const Point& x) -> decltype(d.drop_from_mode(x)) {
    return d.drop_from_mode(x);
  }

  /// A Dirichlet's Σ αᵢ, with twice the usual digits.
  template <class D>
  static auto exact_concentration(const D& d) -> decltype(d.exact_concentration()) {
    return d.exact_concentration();
  }
};

template <class D, RandomGenerator Generator>
typename D::value_type draw_one(const D& d, Generator& generator) {
  Variates<Generator> source{generator};
  return static_cast<typename D::value_type>(DistributionAccess::draw(d, source));
}

}  // namespace conjugate::detail
