/// \file
/// The posterior of E[X | θ], for a mean that only rises or only falls with one parameter θ.
#pragma once

#include <algorithm>
#include <cmath>
#include <concepts>
#include <optional>
#include <string_view>
#include <utility>

#include <conjugate/distributions/comparable.hpp>
#include <conjugate/distributions/compound.hpp>
#include <conjugate/distributions/continuous.hpp>
#include <conjugate/distributions/expectation.hpp>
#include <conjugate/numerics/roots.hpp>

namespace conjugate {

/// Most such means are c θᵏ, which is recognised and then exact. Any other is inverted by a root
/// search, and differentiated numerically to about eleven digits.
template <Comparable Posterior, Likelihood L>
  requires requires(const detail::SamplingLaw<Posterior, L>& law) {
    { law.mean() } -> std::floating_point;
  }
class MeanOutcome
    : public detail::Continuous<MeanOutcome<Posterior, L>, detail::RealOf<Posterior>> {
  using Real = detail::RealOf<Posterior>;

 public:
  static constexpr std::string_view name = "MeanOutcome";

  MeanOutcome(Posterior posterior, L likelihood)
      : posterior_{std::move(posterior)},
        likelihood_{std::move(likelihood)},
        domain_{detail::central_interval<Wide>(posterior_, 0)},
        power_{power_law()} {
    const auto [low, high] = detail::central_interval<Wide>(posterior_, Wide{1e-15});
    if (!power_ && !detail::is_finite(forward(low) - forward(high))) {
      detail::fail_undefined(name, "the mean is infinite with a probability above 1e-15");
    }
    if (power_ ? power_->power == 0 : forward(low) == forward(high)) {
      detail::fail_undefined(name, "the mean does not depend on the parameter");
    }
    rises_ = power_ ? power_->power > 0 : forward(low) < forward(high);
  }

  [[nodiscard]] const Posterior& posterior() const& noexcept { return posterior_; }
  [[nodiscard]] Posterior posterior() const&& { return posterior_; }
  [[nodiscard]] const L& likelihood() const& noexcept { return likelihood_; }
  [[nodiscard]] L likelihood() const&& { return likelihood_; }
  [[nodiscard]] Fields<Field<"posterior", Posterior>, Field<"likelihood", L>> fields() const {
    return {posterior_, likelihood_};
  }

  [[nodiscard]] Interval<Real> support() const {
    const auto [lower, upper] = std::minmax({forward(domain_.lower), forward(domain_.upper)});
    return {static_cast<Real>(lower), static_cast<Real>(upper)};
  }

  [[nodiscard]] Real mean() const {
    return detail::numerical_mean(*this);
  }

  [[nodiscard]] Real variance() const { return detail::numerical_variance(*this); }

 private:
  friend detail::DistributionAccess;
  static constexpr bool costly_quantiles = detail::DistributionAccess::has_costly_quantiles<Posterior>();
  using Wide = detail::Wide<Real>;

  struct PowerLaw {
    Wide factor;
    Wide power;
  };

  /// The parameter is kept where a sampling distribution can be built on it.
  [[nodiscard]] Wide mean_at(Wide parameter) const {
    const Wide limit = std::same_as<Real, float> ? Wide{1e30} : Wide{1e150};
    const Wide least = domain_.lower == 0 ? 1 / limit : -limit;
    return conjugacy<Posterior, L>::distribution(
               static_cast<Real>(std::clamp(parameter, least, limit)), likelihood_)
        .mean();
  }

  [[nodiscard]] std::optional<PowerLaw> power_law() const {
    if (domain_.lower != 0 || domain_.upper < 1) {
      return std::nullopt;
    }
    const PowerLaw law{mean_at(1), std::log2(mean_at(1) / mean_at(Wide{0.0625})) / 4};
    const auto holds = [&](Wide x) -> bool {
      return detail::magnitude(law.factor * std::pow(x, law.power) / mean_at(x) - 1) <
             256 * detail::epsilon<Real>;
    };
    return law.factor > 0 && detail::is_finite(law.power) && holds(Wide{0.5}) && holds(Wide{0.01})
               ? std::optional{law}
               : std::nullopt;
  }

  [[nodiscard]] Wide forward(Wide parameter) const {
    return power_ ? power_->factor * std::pow(parameter, power_->power) : mean_at(parameter);
  }

  [[nodiscard]] Wide backward(Wide mean) const {
    if (power_) {
      return std::pow(mean / power_->factor, 1 / power_->power);
    }
    const auto excess = [&](Wide x) -> Wide {
      return rises_ ? mean_at(x) - mean : mean - mean_at(x);
    };
    return detail::solve_between(excess, domain_.lower, domain_.upper);
  }

  /// |dm/dθ|, by six points below θ, which cannot cross an upper bound such as 1.
  [[nodiscard]] Wide slope(Wide parameter, Wide mean) const {
    if (power_) {
      return detail::magnitude(power_->power * mean / parameter);
    }
    const Wide step =
        std::pow(Wide{detail::epsilon<Real>}, Wide{0.2}) * (domain_.lower >= 0 ? parameter : 1);
    Wide sum = 0;
    Wide x = parameter;
    for (const Wide weight : {137, -300, 300, -200, 75, -12}) {
      sum += weight * mean_at(std::exchange(x, x - step));
    }
    return detail::magnitude(sum / (60 * step));
  }

  [[nodiscard]] Wide log_density(Wide mean) const {
    const Wide parameter = backward(mean);
    const Wide value =
        posterior_.log_pdf(static_cast<Real>(parameter)) - std::log(slope(parameter, mean));
    return detail::is_nan(value) ? -detail::plus_infinity<Wide>() : value;
  }

  [[nodiscard]] detail::Grid<Wide> grid(Wide x) const noexcept { return {x}; }

  [[nodiscard]] detail::Tail<Wide> tail(Wide mean) const {
    using detail::Side;
    const Wide parameter = backward(mean);
    detail::Tail<Wide> own{parameter <= domain_.lower ? Side::lower : Side::upper, 0};
    if (parameter > domain_.lower && parameter < domain_.upper) {
      const Wide below = detail::log_tail(posterior_, parameter, Side::lower);
      own = below < Wide{-0.5}
                ? detail::Tail<Wide>{Side::lower, 1, below}
                : detail::Tail<Wide>{Side::upper, 1,
                                     detail::log_tail(posterior_, parameter, Side::upper)};
    }
    return rises_ ? own : own.flipped();
  }

  [[nodiscard]] Wide inverse(detail::Level<Wide> level) const {
    return forward(detail::point_leaving(posterior_, rises_ ? level : level.flipped()));
  }

  template <class Source>
  Wide draw(Source& source) const {
    return inverse(detail::Level<Wide>{detail::Side::lower, source.uniform()}.smaller());
  }

  Posterior posterior_;
  [[no_unique_address]] L likelihood_;
  Interval<Wide> domain_;
  std::optional<PowerLaw> power_;
  bool rises_ = true;
};

}  // namespace conjugate
