/// \file
/// LogStudentT(ν, location μ, scale s): the density t(log x)/x for x > 0, where t is that of
/// StudentT(ν, μ, s). It has no finite moment, so report its median, e^μ, and its quantiles.
#pragma once

#include <concepts>
#include <string_view>

#include <conjugate/distributions/continuous/student_t.hpp>
#include <conjugate/distributions/detail/transforms.hpp>

namespace conjugate {

template <std::floating_point Real = double>
class LogStudentT : public detail::OnHalfLine<LogStudentT<Real>, Real> {
 public:
  static constexpr std::string_view name = "LogStudentT";

  template <Number N, Number M, Number S>
  constexpr LogStudentT(N dof, M location, Scale<S> scale)
      : logarithm_{detail::require_shape<Real>(name, "dof", dof),
                   detail::require_finite<Real>(name, "location", location),
                   Scale{detail::require_positive<Real>(name, "scale", scale.value)}} {}

  template <Number N, Number M, Number S>
  LogStudentT(N, M, S)
      CONJUGATE_DETAIL_REFUSED("Rate or Scale? Say Scale, as in LogStudentT{5, 0, Scale{2}}");

  constexpr explicit LogStudentT(const StudentT<Real>& logarithm) noexcept
      : logarithm_{logarithm} {}

  /// The distribution of log X.
  [[nodiscard]] constexpr StudentT<Real> logarithm() const noexcept { return logarithm_; }
  [[nodiscard]] constexpr Fields<Field<"logarithm", StudentT<Real>>> fields() const {
    return {logarithm_};
  }

  [[nodiscard]] constexpr Real mean() const noexcept { return detail::plus_infinity<Real>(); }
  [[nodiscard]] constexpr Real variance() const noexcept { return detail::plus_infinity<Real>(); }

  /// The peak above 0, or 0 if there is none. The density also grows without bound towards 0.
  [[nodiscard]] Real mode() const noexcept {
    // y = log x − μ solves y² + (ν + 1) y + νs² = 0.
    const Wide half = (Wide{logarithm_.dof()} + 1) / 2;
    const Wide product = logarithm_.dof() / half * logarithm_.scale() * logarithm_.scale();
    if (product > half) {
      return 0;
    }
    return static_cast<Real>(
        std::exp(logarithm_.location() - product / (1 + std::sqrt(1 - product / half))));
  }

  /// Throws unless dof > 1.
  [[nodiscard]] Real entropy() const { return logarithm_.entropy() + logarithm_.mean(); }

 private:
  friend detail::DistributionAccess;
  using Wide = detail::Wide<Real>;

  [[nodiscard]] detail::Mapped<StudentT<Wide>, detail::LogMap<Wide>> transform() const {
    return {{logarithm_.dof(), 0, Scale{logarithm_.scale()}},
            {logarithm_.location(), logarithm_.scale()}};
  }

  StudentT<Real> logarithm_;
};

template <Number N, Number M, Number S>
LogStudentT(N, M, Scale<S>) -> LogStudentT<detail::DeducedReal<N, M, S>>;

}  // namespace conjugate
