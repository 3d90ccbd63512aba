/// \file
/// Uniform(lower, upper): the density 1/(upper − lower) between the two.
#pragma once

#include <concepts>
#include <string_view>

#include <conjugate/distributions/detail/continuous.hpp>

namespace conjugate {

template <std::floating_point Real = double>
class Uniform : public detail::Continuous<Uniform<Real>, Real> {
 public:
  static constexpr std::string_view name = "Uniform";

  template <Number A, Number B>
  constexpr Uniform(A lower, B upper)
      : lower_{detail::require_finite<Real>(name, "lower", lower)},
        upper_{detail::require_finite<Real>(name, "upper", upper)} {
    detail::require_positive<Real>(name, "upper - lower", width());
  }

  [[nodiscard]] constexpr Real lower() const noexcept { return lower_; }
  [[nodiscard]] constexpr Real upper() const noexcept { return upper_; }
  [[nodiscard]] constexpr Fields<Field<"lower", Real>, Field<"upper", Real>> fields() const {
    return {lower_, upper_};
  }

  [[nodiscard]] constexpr Interval<Real> support() const noexcept { return {lower_, upper_}; }
  [[nodiscard]] constexpr Real mean() const noexcept { return lower_ / 2 + upper_ / 2; }
  [[nodiscard]] constexpr Real variance() const noexcept {
    return static_cast<Real>(width() / 12 * width());
  }
  [[nodiscard]] Real entropy() const noexcept { return static_cast<Real>(std::log(width())); }

 private:
  friend detail::DistributionAccess;
  using Wide = detail::Wide<Real>;

  [[nodiscard]] constexpr Wide width() const noexcept { return Wide{upper_} - lower_; }
  [[nodiscard]] Wide log_density(Wide /*x*/) const noexcept { return -std::log(width()); }

  [[nodiscard]] detail::Tail<Wide> tail(Wide x) const noexcept {
    return detail::smaller_tail((x - lower_) / width(), (upper_ - x) / width());
  }

  [[nodiscard]] Wide inverse(detail::TailProbability<Wide> level) const noexcept {
    return level.side == detail::Side::lower ? lower_ + level.mass * width()
                                             : upper_ - level.mass * width();
  }

  Real lower_;
  Real upper_;
};

template <Number A, Number B>
Uniform(A, B) -> Uniform<detail::DeducedReal<A, B>>;

}  // namespace conjugate
