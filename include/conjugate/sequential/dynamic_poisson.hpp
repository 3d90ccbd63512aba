/// \file
/// Counts whose rate moves (Smith 1979; Harvey and Fernandes 1989). Each step discounts the rate's
/// distribution, and then updates it:
///
///     Gamma(a, rate b)  →  Gamma(δa, rate δb)  →  Gamma(δa + count, rate δb + exposure)
#pragma once

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>
#include <type_traits>
#include <vector>

#include <conjugate/core/update.hpp>
#include <conjugate/likelihoods/discrete/poisson.hpp>
#include <conjugate/sequential/detail/discounted_gamma.hpp>
#include <conjugate/sequential/detail/outlier_screen.hpp>
#include <conjugate/sequential/detail/time_steps.hpp>

namespace conjugate {

namespace detail {

template <class T>
struct IsCount : std::bool_constant<Number<T> || std::same_as<T, Events>> {};

}  // namespace detail

/// A count, `Events`, a `std::optional` of either, `std::nullopt`, or a range of those.
template <class Data>
concept CountSeries = detail::Series<Data, detail::IsCount>;

/// A member that throws leaves the model as it was.
template <std::floating_point Real = double>
class DynamicPoisson {
  using Wide = detail::Wide<Real>;

 public:
  static constexpr std::string_view name = "DynamicPoisson";
  using real_type = Real;

  /// The prior is for the rate at time 0, one step before the first count.
  template <Number T>
  DynamicPoisson(const Gamma<Real>& prior, Discount<T> discount, SetAside outliers = {0})
      : discount_{detail::require_discount<Wide>(name, "discount", discount.value)},
        rate_{prior},
        screen_{name, outliers} {}

  /// Takes one step for each observation, and returns the times, from 0, of those set aside.
  template <CountSeries Data>
  std::vector<std::int64_t> observe(Data&& data) {
    DynamicPoisson next = *this;
    std::vector<std::int64_t> set_aside;
    detail::for_each_step(data, [&](const auto& x) -> void {
      if (!next.step(x, count_)) {
        set_aside.push_back(next.count_ - 1);
      }
    });
    *this = next;
    return set_aside;
  }

  /// The number of steps so far, missing ones included.
  [[nodiscard]] std::int64_t count() const noexcept { return count_; }
  [[nodiscard]] Real discount() const noexcept { return static_cast<Real>(discount_); }
  [[nodiscard]] Gamma<Real> posterior() const { return Gamma<Real>{rate_}; }
  [[nodiscard]] Real log_evidence() const noexcept {
    return static_cast<Real>(log_evidence_.value());
  }

  /// The number of observations that the evidence is of.
  [[nodiscard]] std::int64_t evidence_count() const noexcept { return evidence_count_; }

  /// The count so many steps on, if each step has this exposure. One step on it is exact; further
  /// on it has the exact mean and variance.
  template <Number N = int, Number T = int>
  [[nodiscard]] GammaPoisson<Real> forecast(N steps = 1, Exposure<T> exposure = Exposure{1}) const {
    const auto t = detail::require_positive<Wide>(name, "exposure", exposure.value);
    // The rate's variance over its mean. A step adds what the count before it has explained, since
    // the posterior mean is a martingale.
    Wide b = discounted(rate_).rate();
    Wide explained = 0;
    for (std::int64_t k = detail::require_steps(name, steps); k > 1; --k) {
      explained += t / b / (b + t);
      b = discount_ * (b + t);
    }
    const Wide rate = b / (1 + explained * b);
    return {discounted(rate_).shape() * (rate / discounted(rate_).rate()), Rate{rate / t}};
  }

  /// A joint draw of the next counts.
  template <Number N, RandomGenerator Generator, Number T = int>
  [[nodiscard]] std::vector<std::int64_t> sample_future(N steps, Generator& generator,
                                                        Exposure<T> exposure = Exposure{1}) const {
    const likelihood::Poisson counts{exposure};
    std::vector<std::int64_t> path(static_cast<std::size_t>(detail::require_steps(name, steps)));
    Gamma<Wide> rate = rate_;
    for (std::int64_t& count : path) {
      rate = discounted(rate);
      count = predictive(rate, counts).sample(generator);
      rate = update(rate, counts, count);
    }
    return path;
  }

  /// For each step of the data, from the model as given, a Gamma with the mean and the variance of
  /// the rate given all of it.
  template <CountSeries Data>
  [[nodiscard]] friend std::vector<Gamma<Real>> smooth(const DynamicPoisson& model, Data&& data) {
    std::vector<Gamma<Wide>> rates = model.filtered(data);
    for (std::size_t t = rates.size(); t-- > 1;) {
      rates[t - 1] =
          detail::smoothed_gamma(rates[t - 1], model.discount_at(rates[t - 1]), rates[t]);
    }
    return {rates.begin(), rates.end()};
  }

  /// Joint draws of the rate at each step of the data, given all of it.
  template <CountSeries Data, Number N, RandomGenerator Generator>
  [[nodiscard]] friend std::vector<std::vector<Real>> sample_paths(const DynamicPoisson& model,
                                                                   Data&& data, N draws,
                                                                   Generator& generator) {
    const std::vector<Gamma<Wide>> rates = model.filtered(data);
    std::vector<std::vector<Real>> paths(
        static_cast<std::size_t>(detail::require_count("sample_paths", "draws", draws)),
        std::vector<Real>(rates.size()));
    for (std::vector<Real>& path : paths) {
      Wide rate = 0;
      for (std::size_t t = rates.size(); t-- > 0;) {
        rate = t + 1 == rates.size()
                   ? rates[t].sample(generator)
                   : detail::sample_earlier(rates[t], model.discount_at(rates[t]), rate, generator);
        path[t] = static_cast<Real>(rate);
      }
    }
    return paths;
  }

  [[nodiscard]] Fields<
      Field<"posterior", Gamma<Wide>>, Field<"discount", Wide>, Field<"count", std::int64_t>,
      Field<"log_evidence", detail::DoubleDouble<Wide>>, Field<"set_aside", detail::OutlierScreen>,
      Field<"evidence_count", std::int64_t>>
  fields() const {
    return {rate_, discount_, count_, log_evidence_, screen_, evidence_count_};
  }

 private:
  friend detail::Restorer;

  static DynamicPoisson from_fields(const Gamma<Wide>& rate, Wide discount, std::int64_t count,
                                    detail::DoubleDouble<Wide> log_evidence,
                                    detail::OutlierScreen screen, std::int64_t evidence_count) {
    DynamicPoisson model{Gamma<Real>{1, Rate{1}}, Discount{discount}};
    model.rate_ = rate;
    model.count_ = detail::saved_steps("count", count);
    model.log_evidence_ = detail::saved_finite("log_evidence", log_evidence);
    model.screen_ = screen;
    model.evidence_count_ = detail::saved_steps("evidence_count", evidence_count);
    return model;
  }

  /// After a very long gap, discounting stops short of underflow.
  [[nodiscard]] Wide discount_at(const Gamma<Wide>& rate) const noexcept {
    return rate.rate() < least_rate ? 1 : discount_;
  }

  /// After a very long run of zeros, the shape too stops short of underflow.
  [[nodiscard]] Gamma<Wide> discounted(const Gamma<Wide>& rate) const {
    const Wide discount = discount_at(rate);
    return {std::max(discount * rate.shape(), std::min(rate.shape(), least_shape)),
            Rate{discount * rate.rate()}};
  }

  bool step(std::nullopt_t /*missing*/, std::int64_t /*first*/) {
    rate_ = discounted(rate_);
    ++count_;
    return true;
  }

  /// It is false if the count is set aside. An error counts observations from the step `first`.
  template <class T>
  bool step(const T& x, std::int64_t first) {
    likelihood::Poisson::check(x).for_observation(count_ - first).require(name);
    step(std::nullopt, first);
    const auto [count, exposure] = likelihood::Poisson{}.factor(x);
    const auto expected = predictive(rate_, likelihood::Poisson{Exposure{exposure}});
    // A count of 1 is never too high. Otherwise a run of zeros would shut out all later events.
    if (screen_.sets_aside([&, k = count]() -> Wide {
          return k <= 1 ? expected.cdf(k) : std::min(expected.cdf(k), expected.sf(k - 1));
        })) {
      return false;
    }
    log_evidence_ += expected.log_pdf(count);
    ++evidence_count_;
    rate_ = update(rate_, likelihood::Poisson{}, x);
    return true;
  }

  template <class Data>
  [[nodiscard]] std::vector<Gamma<Wide>> filtered(Data& data) const {
    DynamicPoisson model = *this;
    std::vector<Gamma<Wide>> rates;
    detail::for_each_step(data, [&](const auto& x) -> void {
      model.step(x, count_);
      rates.push_back(model.rate_);
    });
    return rates;
  }

  // These leave every forecast a shape above 1e-100, which its tails and quantiles need.
  static constexpr auto least_rate = static_cast<Wide>(std::same_as<Real, float> ? 1e-15 : 1e-40);
  static constexpr auto least_shape = static_cast<Wide>(std::same_as<Real, float> ? 1e-30 : 1e-80);

  Wide discount_;
  Gamma<Wide> rate_;
  std::int64_t count_ = 0;
  detail::DoubleDouble<Wide> log_evidence_;
  detail::OutlierScreen screen_;
  std::int64_t evidence_count_ = 0;
};

}  // namespace conjugate
