/// \file
/// The base of the distributions on vectors whose density depends on (x − μ)′ A⁻¹ (x − μ) alone.
#pragma once

#include <concepts>
#include <cstdint>
#include <initializer_list>

#include <conjugate/detail/numerics/special/stirling.hpp>
#include <conjugate/distributions/detail/matrices.hpp>
#include <conjugate/distributions/detail/multivariate.hpp>
#include <conjugate/distributions/detail/stored.hpp>

namespace conjugate::detail {

/// `Derived` has `marginal(i)` and `log_density_at(squared distance)`.
template <class Derived, std::floating_point Real, int Size>
class Elliptical : public Multivariate<Derived, Real, Real, Size> {
 public:
  using value_type = Eigen::Vector<Real, Size>;
  static constexpr int size_at_compile_time = Size;

  [[nodiscard]] std::int64_t size() const { return centre_->size(); }
  [[nodiscard]] value_type mode() const { return *centre_; }

  template <VectorLike Point = std::initializer_list<Real>>
  [[nodiscard]] Real log_pdf(Point&& point) const {
    const Column gap = read_vector<Wide, Size>(Derived::name, point, size()) - centre();
    const Wide distance = factor_->whiten(gap).squaredNorm();
    if (!is_finite(distance)) {
      return -plus_infinity<Real>();
    }
    return static_cast<Real>(this->self().log_density_at(distance) + log_normal_peak());
  }

 private:
  friend Derived;
  friend DistributionAccess;
  using Wide = detail::Wide<Real>;
  using Column = Vector<Wide, Size>;
  using Factor = PositiveDefinite<Wide, Size>;

  template <VectorLike Centre, class Named>
  Elliptical(const char* field, Centre& centre, const Named& spread)
      : centre_{require_vector<Real, Size>(Derived::name, field, centre)},
        factor_{require_positive_definite<Wide, Size>(Derived::name, spread, size())} {}

  [[nodiscard]] const Factor& factor() const { return *factor_; }
  [[nodiscard]] Column centre() const { return centre_->template cast<Wide>(); }
  [[nodiscard]] Wide dimension() const { return static_cast<Wide>(size()); }

  /// −½ log det 2πA.
  [[nodiscard]] Wide log_normal_peak() const {
    return -(dimension() * log_two_pi<Wide> + factor_->log_determinant()) / 2;
  }

  template <class Source>
  value_type normal_draw(Source& source, Wide stretch) const {
    return (centre() + stretch * factor_->unwhiten(normal_variates<Wide, Size>(source, size())))
        .template cast<Real>();
  }

  Stored<Vector<Real, Size>, Derived> centre_;
  Stored<Factor, Derived> factor_;
};

}  // namespace conjugate::detail
