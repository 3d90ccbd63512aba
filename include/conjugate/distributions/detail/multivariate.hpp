/// \file
/// The members that a distribution on vectors takes from its density and its marginals.
#pragma once

#include <concepts>
#include <cstdint>
#include <initializer_list>

#include <conjugate/detail/support/eigen.hpp>
#include <conjugate/detail/support/floating_point.hpp>

namespace conjugate::detail {

/// `Derived` has `size()`, `marginal(i)` and `log_pdf(point)`. It may hide any of these members.
template <class Derived, std::floating_point Real, Number Coordinate, int Size = Eigen::Dynamic>
class Multivariate {
 public:
  using real_type = Real;
  using value_type = Eigen::Vector<Coordinate, Size>;

  template <class Point = std::initializer_list<Coordinate>>
    requires requires(const Derived& d, Point& point) { d.log_pdf(point); }
  [[nodiscard]] Real pdf(Point&& point) const {
    return std::exp(self().log_pdf(point));
  }

  [[nodiscard]] Eigen::Vector<Real, Size> mean() const {
    return tabulate<Real, Size>(
        self().size(), [this](std::int64_t i) -> Real { return self().marginal(i).mean(); });
  }

  [[nodiscard]] Eigen::Vector<Real, Size> variance() const {
    return tabulate<Real, Size>(
        self().size(), [this](std::int64_t i) -> Real { return self().marginal(i).variance(); });
  }

  [[nodiscard]] Eigen::Vector<Real, Size> stddev() const { return self().variance().cwiseSqrt(); }

 protected:
  Multivariate() = default;  // NOLINT(bugprone-crtp-constructor-accessibility): other bases use it

  [[nodiscard]] const Derived& self() const noexcept { return static_cast<const Derived&>(*this); }
};

}  // namespace conjugate::detail
