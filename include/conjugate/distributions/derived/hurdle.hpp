/// \file
/// Hurdle(Bernoulli(p), d): 0 with probability 1 − p, and otherwise a draw from d.
#pragma once

#include <algorithm>
#include <concepts>
#include <cstdint>
#include <limits>
#include <string_view>
#include <utility>

#include <conjugate/distributions/algorithms/intervals.hpp>
#include <conjugate/distributions/discrete/bernoulli.hpp>

namespace conjugate {

/// If d is continuous, `pdf` is a probability at 0 and a density elsewhere. Such a distribution is
/// no `ContinuousDistribution`, so the functions that integrate a density do not take it.
template <Distribution D>
class Hurdle {
 public:
  static constexpr std::string_view name = "Hurdle";
  static constexpr bool has_point_mass = true;
  using real_type = typename D::real_type;
  using value_type = typename D::value_type;

  /// With a `shift` of 1, a count from d is the outcome less 1.
  Hurdle(Bernoulli<real_type> crossing, D beyond, std::int64_t shift = 0)
      : crossing_{crossing}, beyond_{std::move(beyond)}, shift_{shift} {
    detail::refuse_if(shift != 0 && shift != 1, name, "shift", shift, "it must be 0 or 1");
    if constexpr (std::integral<value_type>) {
      detail::refuse_if(detail::is_finite(beyond_.log_pdf(-shift)), name,
                        "beyond the hurdle a count cannot be 0; give it a shift of 1");
    }
  }

  /// Whether the outcome is other than 0.
  [[nodiscard]] Bernoulli<real_type> crossing() const noexcept { return crossing_; }
  [[nodiscard]] const D& beyond() const& noexcept { return beyond_; }
  [[nodiscard]] D beyond() const&& { return beyond_; }
  [[nodiscard]] std::int64_t shift() const noexcept { return shift_; }

  [[nodiscard]] Fields<Field<"crossing", Bernoulli<real_type>>, Field<"beyond", D>,
                       Field<"shift", std::int64_t>>
  fields() const {
    return {crossing_, beyond_, shift_};
  }

  template <Number T>
  [[nodiscard]] real_type log_pdf(T x) const {
    const Wide own = unshifted(x);
    return x == T{0} ? crossing_.log_pdf(0) : crossing_.log_pdf(1) + beyond_.log_pdf(own);
  }

  template <Number T>
  [[nodiscard]] real_type pdf(T x) const {
    return std::exp(log_pdf(x));
  }

  template <Number T>
  [[nodiscard]] real_type cdf(T x) const {
    const real_type own = beyond_.cdf(unshifted(x));
    if (x < T{0}) {
      return p() * own;
    }
    return own < real_type{0.5} ? q() + p() * own : 1 - p() * beyond_.sf(unshifted(x));
  }

  template <Number T>
  [[nodiscard]] real_type sf(T x) const {
    return x < T{0} ? 1 - cdf(x) : p() * beyond_.sf(unshifted(x));
  }

  template <Number T>
  [[nodiscard]] real_type log_cdf(T x) const {
    if (x < T{0}) {
      return crossing_.log_pdf(1) + beyond_.log_cdf(unshifted(x));
    }
    return sf(x) < real_type{0.5} ? std::log1p(0 - sf(x)) : std::log(cdf(x));
  }

  template <Number T>
  [[nodiscard]] real_type log_sf(T x) const {
    return x < T{0} ? std::log1p(0 - cdf(x)) : crossing_.log_pdf(1) + beyond_.log_sf(unshifted(x));
  }

  template <Number T>
  [[nodiscard]] value_type quantile(T level) const {
    const auto mass = detail::require_probability<real_type>(name, "p", level);
    if (const real_type below = p() * beyond_.cdf(unshifted(0)); mass <= below + q()) {
      return below > 0 && mass <= below ? shifted(beyond_.quantile(mass / p())) : 0;
    }
    return mass > real_type{0.5} ? upper_quantile_beyond(1 - mass)
                                 : shifted(beyond_.quantile((mass - q()) / p()));
  }

  template <Number T>
  [[nodiscard]] value_type upper_quantile(T level) const {
    const auto mass = detail::require_probability<real_type>(name, "p", level);
    return mass < sf(0) ? upper_quantile_beyond(mass) : std::min<value_type>(quantile(1 - mass), 0);
  }

  [[nodiscard]] Interval<value_type> support() const
    requires DiscreteDistribution<D>
  {
    return {0, shifted(beyond_.support().upper)};
  }

  [[nodiscard]] real_type mean() const { return p() == 0 ? 0 : p() * mean_beyond(); }

  [[nodiscard]] real_type variance() const {
    const real_type between = q() == 0 || p() == 0 ? 0 : q() * mean_beyond() * mean_beyond();
    return p() == 0 ? 0 : p() * (beyond_.variance() + between);
  }

  [[nodiscard]] real_type stddev() const { return std::sqrt(variance()); }

  template <RandomGenerator Generator>
  value_type sample(Generator& generator) const {
    return crossing_.sample(generator) == 0 ? 0 : shifted(beyond_.sample(generator));
  }

 private:
  using Wide = detail::Wide<real_type>;

  [[nodiscard]] real_type p() const { return crossing_.pdf(1); }
  [[nodiscard]] real_type q() const { return crossing_.pdf(0); }
  [[nodiscard]] real_type mean_beyond() const {
    return beyond_.mean() + static_cast<real_type>(shift_);
  }

  template <Number T>
  [[nodiscard]] Wide unshifted(T x) const {
    detail::check_point(x).in("x").require(name);
    return static_cast<Wide>(x) - static_cast<Wide>(shift_);
  }

  /// The greatest count stands for no bound.
  [[nodiscard]] value_type shifted(value_type x) const noexcept {
    return x < std::numeric_limits<value_type>::max() ? x + static_cast<value_type>(shift_) : x;
  }

  [[nodiscard]] value_type upper_quantile_beyond(real_type mass) const {
    return shifted(beyond_.upper_quantile(std::min(mass / p(), real_type{1})));
  }

  Bernoulli<real_type> crossing_;
  D beyond_;
  std::int64_t shift_;
};

/// The equal-tailed interval, which leaves at most (1 − mass)/2 in each tail.
template <ContinuousDistribution D, Number T>
Interval<typename D::value_type> credible_interval(const Hurdle<D>& d, T mass) {
  const auto outside =
      (1 - detail::require_mass<typename D::real_type>("credible_interval", mass)) / 2;
  return {d.quantile(outside), d.upper_quantile(outside)};
}

}  // namespace conjugate
