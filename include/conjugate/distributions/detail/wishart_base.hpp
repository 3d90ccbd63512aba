/// \file
/// What the Wishart and the inverse Wishart distributions share.
#pragma once

#include <concepts>
#include <cstdint>

#include <conjugate/detail/numerics/linear_algebra/bartlett.hpp>
#include <conjugate/distributions/detail/access.hpp>
#include <conjugate/distributions/detail/matrices.hpp>
#include <conjugate/distributions/detail/stored.hpp>

namespace conjugate::detail {

/// Both are computed from the Wishart distribution of the matrix, or of its inverse if `Inverted`.
template <class Derived, std::floating_point Real, int Size, bool Inverted>
class WishartBase {
 public:
  using real_type = Real;
  using value_type = Eigen::Matrix<Real, Size, Size>;
  static constexpr int size_at_compile_time = Size;

  [[nodiscard]] std::int64_t size() const { return scale_->size(); }
  [[nodiscard]] Real dof() const noexcept { return dof_; }
  [[nodiscard]] value_type scale() const { return scale_times(1); }
  [[nodiscard]] Fields<Field<"dof", Real>, Field<"scale", PositiveDefinite<Wide<Real>, Size>>>
  fields() const {
    return {dof_, *scale_};
  }

  /// It is −∞ unless the matrix is symmetric and positive definite.
  template <MatrixLike Point>
  [[nodiscard]] Real log_pdf(const Point& point) const {
    const auto x = read_positive_definite<Wider, Size>(Derived::name, point, size());
    return x ? static_cast<Real>(log_density(*x)) : -plus_infinity<Real>();
  }

  template <MatrixLike Point>
  [[nodiscard]] Real pdf(const Point& point) const {
    return std::exp(log_pdf(point));
  }

  /// E[log det X].
  [[nodiscard]] Real mean_log_determinant() const {
    const Wider of_wishart = bartlett().mean_log_determinant();
    return static_cast<Real>(Inverted ? -of_wishart : of_wishart);
  }

  [[nodiscard]] Real entropy() const {
    return static_cast<Real>(
        bartlett().entropy() -
        (Inverted ? (dimension() + 1) * bartlett().mean_log_determinant() : 0));
  }

  template <RandomGenerator Generator>
  value_type sample(Generator& generator) const {
    Variates source{generator};
    return draw(source).matrix().template cast<Real>();
  }

  /// KL(p ‖ q), which inverting does not change.
  friend Real kl_divergence(const Derived& p, const Derived& q) {
    require_same_size("kl_divergence", q.size(), p.size());
    return static_cast<Real>(p.bartlett().divergence_to(q.bartlett()));
  }

 private:
  friend Derived;
  friend DistributionAccess;
  using Wider = Wide<Real>;
  using Factor = PositiveDefinite<Wider, Size>;

  template <Number N, class Given>
  WishartBase(N dof, const Given& scale)
      : dof_{require_shape<Real>(Derived::name, "dof", dof)},
        scale_{require_positive_definite<Wider, Size>(Derived::name, scale)} {
    require_dof_above(dimension() - 1, "it must be above the size less 1, {}");
  }

  static Factor flipped(const Factor& a) { return Inverted ? a.inverse() : a; }

  [[nodiscard]] const Factor& factor() const { return *scale_; }
  [[nodiscard]] Wider dimension() const { return static_cast<Wider>(size()); }
  [[nodiscard]] BartlettDecomposition<Wider, Size> bartlett() const {
    return {dof_, flipped(*scale_)};
  }
  [[nodiscard]] value_type scale_times(Wider multiple) const {
    return (scale_->matrix() * multiple).template cast<Real>();
  }

  [[nodiscard]] Wider log_density(const Factor& x) const {
    return bartlett().log_density(flipped(x)) -
           (Inverted ? (dimension() + 1) * x.log_determinant() : 0);
  }

  template <class Source>
  Factor draw(Source& source) const {
    return flipped(bartlett().draw(source));
  }

  /// The matrix of a Sⱼₖ² + b SⱼⱼSₖₖ.
  [[nodiscard]] value_type squares(Wider a, Wider b) const {
    const Matrix<Wider, Size> s = scale_->matrix();
    return (a * s.cwiseAbs2() + b * s.diagonal().lazyProduct(s.diagonal().transpose()))
        .template cast<Real>();
  }

  void require_dof_above(Wider least, const char* rule) const {
    if (dof_ <= least) {
      Status{dof_, rule, least}.in("dof").require(Derived::name);
    }
  }

  Real dof_;
  Stored<Factor, Derived> scale_;
};

}  // namespace conjugate::detail
