/// \file
/// HalfStudentT(ν, scale s): the density proportional to (1 + x²/(νs²))^(−(ν + 1)/2) for x ≥ 0. It
/// is the distribution of |T| for T ~ StudentT(ν, 0, s).
#pragma once

#include <concepts>
#include <numbers>
#include <string_view>

#include <conjugate/distributions/continuous/student_t.hpp>
#include <conjugate/distributions/detail/transforms.hpp>

namespace conjugate {

template <std::floating_point Real = double>
class HalfStudentT : public detail::OnHalfLine<HalfStudentT<Real>, Real> {
 public:
  static constexpr std::string_view name = "HalfStudentT";

  template <Number N, Number S>
  constexpr HalfStudentT(N dof, Scale<S> scale)
      : dof_{detail::require_shape<Real>(name, "dof", dof)},
        scale_{detail::require_positive<Real>(name, "scale", scale.value)} {}

  template <Number N, Number S>
  HalfStudentT(N, S)
      CONJUGATE_DETAIL_REFUSED("Rate or Scale? Say Scale, as in HalfStudentT{5, Scale{2}}");

  [[nodiscard]] constexpr Real dof() const noexcept { return dof_; }
  [[nodiscard]] constexpr Real scale() const noexcept { return scale_; }
  [[nodiscard]] constexpr Fields<Field<"dof", Real>, Field<"scale", Real, Scale>> fields() const {
    return {dof_, scale_};
  }

  [[nodiscard]] Real mean() const {
    return dof_ > 1 ? static_cast<Real>(scale_ * unit_mean()) : detail::plus_infinity<Real>();
  }
  [[nodiscard]] Real variance() const {
    if (dof_ <= 2) {
      return detail::plus_infinity<Real>();
    }
    return static_cast<Real>(scale_ * (dof_ / (Wide{dof_} - 2) - unit_mean() * unit_mean()) *
                             scale_);
  }
  [[nodiscard]] constexpr Real mode() const noexcept { return 0; }
  [[nodiscard]] Real entropy() const {
    return static_cast<Real>(transform().base.entropy() - std::numbers::ln2_v<Wide>);
  }

 private:
  friend detail::DistributionAccess;
  using Wide = detail::Wide<Real>;

  /// 2ν/(ν − 1) times the density of a standard t at 0.
  [[nodiscard]] Wide unit_mean() const {
    return 2 * (dof_ / (Wide{dof_} - 1)) * StudentT<Wide>{dof_, 0, Scale{1}}.pdf(0);
  }

  [[nodiscard]] detail::Folded<StudentT<Wide>> transform() const {
    return {{dof_, 0, Scale{scale_}}};
  }

  Real dof_;
  Real scale_;
};

template <Number N, Number S>
HalfStudentT(N, Scale<S>) -> HalfStudentT<detail::DeducedReal<N, S>>;

}  // namespace conjugate
