/// \file
/// The private members through which a distribution supplies its mathematics to the shared code.
/// They work in the wider of its real type and `double`, on arguments that are already checked.
#pragma once

#include <conjugate/detail/numerics/random/variates.hpp>

namespace conjugate::detail {

struct DistributionAccess {
  /// A transformed distribution delegates these members to its `transform()`.
  template <class D>
  static auto supplier(const D& d, int /*first choice*/) -> decltype(d.transform()) {
    return d.transform();
  }

  template <class D>
  static const D& supplier(const D& d, long /*second choice*/) noexcept {
    return d;  // NOLINT(bugprone-return-const-ref-from-parameter): callers pass lvalues
  }

  /// At a finite point of the support.
  template <class D, class Point>
  static auto log_density(const D& d, const Point& x) -> decltype(supplier(d, 0).log_density(x)) {
    return supplier(d, 0).log_density(x);
  }

  /// The `Tail` at a point that has some of the support on each side.
  template <class D, class Point>
  static auto tail(const D& d, const Point& x) -> decltype(supplier(d, 0).tail(x)) {
    return supplier(d, 0).tail(x);
  }

  /// The quantile of a `TailProbability` above 0 and at most ½. Continuous distributions only.
  template <class D, class Level>
  static auto inverse(const D& d, const Level& level) -> decltype(supplier(d, 0).inverse(level)) {
    return supplier(d, 0).inverse(level);
  }

  /// The `Grid` on which the tails are computed near x. Continuous distributions only.
  template <class D, class Point>
  static auto grid(const D& d, const Point& x) -> decltype(supplier(d, 0).grid(x)) {
    return supplier(d, 0).grid(x);
  }

  /// A draw, from a source with the members of `Variates`.
  template <class D, class Source>
  static auto draw(const D& d, Source& source) -> decltype(supplier(d, 0).draw(source)) {
    return supplier(d, 0).draw(source);
  }

  /// Optional: the shapes of the Gamma variates that `draw` asks for, in order.
  template <class D>
  static auto gamma_shapes(const D& d) -> decltype(supplier(d, 0).gamma_shapes()) {
    return supplier(d, 0).gamma_shapes();
  }

  /// Optional: the form of the log density that has a SIMD loop, if the parameters allow it.
  template <class D>
  static auto simd_form(const D& d) -> decltype(d.simd_form()) {
    return d.simd_form();
  }

  /// Optional: log_pdf(mode) − log_pdf(x), for a unimodal density with an interior mode.
  template <class D, class Point>
  static auto drop_from_mode(const D& d, const Point& x) -> decltype(d.drop_from_mode(x)) {
    return d.drop_from_mode(x);
  }

  /// Optional: `tail` and `inverse` for the distance from the centre of a symmetric distribution.
  template <class D, class Point>
  static auto folded_tail(const D& d, const Point& x) -> decltype(d.folded_tail(x)) {
    return d.folded_tail(x);
  }

  template <class D, class Level>
  static auto folded_inverse(const D& d, const Level& level) -> decltype(d.folded_inverse(level)) {
    return d.folded_inverse(level);
  }

  /// Optional: a centre and a width for a sum over counts whose mean or variance may be infinite.
  template <class D>
  static auto bulk(const D& d) -> decltype(d.bulk()) {
    return d.bulk();
  }

  /// Optional: a point near the median, where quantiles are costly.
  template <class D>
  static auto rough_median(const D& d) -> decltype(d.rough_median()) {
    return d.rough_median();
  }

  /// Optional: the log density of log X − log origin, also where X is out of range.
  template <class D, class Real>
  static auto log_density_of_log(const D& d, Real origin, Real u)
      -> decltype(d.log_density_of_log(origin, u)) {
    return d.log_density_of_log(origin, u);
  }

  /// Optional: the distribution's fast rule, whose tables its parts have built.
  template <class D>
  static auto fast_rule(const D& d) -> decltype(d.fast_rule()) {
    return d.fast_rule();
  }

  /// Optional: the distribution of the distance from the upper end of the support, which has more
  /// digits.
  template <class D>
  static auto mirrored(const D& d) -> decltype(d.mirrored()) {
    return d.mirrored();
  }

  /// Optional: the breakpoints of a continuous distribution that may be multimodal.
  template <class D>
  static auto breakpoints(const D& d) -> decltype(d.breakpoints()) {
    return d.breakpoints();
  }

  /// Optional: the points within the support at which the density has a cusp or a pole, each with
  /// the power of the distance as which the mass around it grows.
  template <class D>
  static auto cusps(const D& d) -> decltype(d.cusps()) {
    return d.cusps();
  }

  /// Optional: true if a quantile takes a root search, so that a quadrature should interpolate it.
  template <class D>
  static constexpr bool has_costly_quantiles() noexcept {
    return requires { requires D::costly_quantiles; };
  }

  /// The `PositiveDefinite` matrix of a distribution on vectors or matrices.
  template <class D>
  static auto factor(const D& d) -> decltype(d.factor()) {
    return d.factor();
  }

  /// The `MatrixNormalInverseWishart` of which a distribution is a special case.
  template <class D>
  static auto general(const D& d) -> decltype(d.general()) {
    return d.general();
  }

  /// A ConjugatePrior's `NaturalDistribution`.
  template <class D>
  static auto natural_distribution(const D& d) -> decltype(d.natural()) {
    return d.natural();
  }

  /// A Dirichlet's Σ αᵢ, in double-double.
  template <class D>
  static auto exact_concentration(const D& d) -> decltype(d.exact_concentration()) {
    return d.exact_concentration();
  }
};

}  // namespace conjugate::detail
