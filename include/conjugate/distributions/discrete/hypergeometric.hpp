/// \file
/// Hypergeometric(population N, successes K, draws n): the successes among n items drawn without
/// replacement from N, of which K are successes. The mass at k is C(K, k) C(N − K, n − k)/C(N, n).
#pragma once

#include <algorithm>
#include <array>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <string_view>

#include <conjugate/detail/numerics/random/count_variates.hpp>
#include <conjugate/detail/numerics/special/beta_comparison.hpp>
#include <conjugate/detail/numerics/special/count_masses.hpp>
#include <conjugate/distributions/detail/discrete.hpp>

namespace conjugate {

template <std::floating_point Real = double>
class Hypergeometric : public detail::Discrete<Hypergeometric<Real>, Real> {
 public:
  static constexpr std::string_view name = "Hypergeometric";

  template <Number N, Number K, Number D>
  constexpr Hypergeometric(N population, K successes, D draws)
      : population_{detail::require_count(name, "population", population)},
        successes_{require_part("successes", successes)},
        draws_{require_part(
            "draws", detail::require_trials(name, detail::require_count(name, "draws", draws)))} {}

  [[nodiscard]] constexpr std::int64_t population() const noexcept { return population_; }
  [[nodiscard]] constexpr std::int64_t successes() const noexcept { return successes_; }
  [[nodiscard]] constexpr std::int64_t draws() const noexcept { return draws_; }
  [[nodiscard]] constexpr Fields<Field<"population", std::int64_t>,
                                 Field<"successes", std::int64_t>, Field<"draws", std::int64_t>>
  fields() const {
    return {population_, successes_, draws_};
  }

  [[nodiscard]] constexpr Interval<std::int64_t> support() const noexcept {
    return {std::max<std::int64_t>(draws_ - failures(), 0), std::min(draws_, successes_)};
  }
  [[nodiscard]] constexpr Real mean() const noexcept {
    return is_certain() ? static_cast<Real>(support().lower) : static_cast<Real>(exact_mean().high);
  }
  [[nodiscard]] constexpr Real variance() const noexcept {
    return is_certain() ? 0
                        : static_cast<Real>(exact_mean().high * share(failures(), population_) *
                                            share(population_ - draws_, population_ - 1));
  }

  /// ⌊(n + 1)(K + 1)/(N + 2)⌋.
  [[nodiscard]] std::int64_t mode() const noexcept {
    const Count last = (exact(draws_) + 1) * (exact(successes_) + 1) / (exact(population_) + 2);
    const std::int64_t rough = detail::floor_up_to(last.high, support().upper);
    const auto rest = static_cast<std::int64_t>(std::floor((last - exact(rough)).high));
    return std::clamp(rough + rest, support().lower, support().upper);
  }

 private:
  friend detail::DistributionAccess;
  using Wide = detail::Wide<Real>;
  using Count = detail::DoubleDouble<Wide>;

  template <Number T>
  [[nodiscard]] constexpr std::int64_t require_part(const char* field, T given) const {
    const std::int64_t count = detail::require_count(name, field, given);
    if (count > population_) {
      Status{count, "it must be at most the population, {}", population_}.in(field).require(name);
    }
    return count;
  }

  static constexpr Count exact(std::int64_t count) noexcept { return Count::from_count(count); }
  static constexpr Wide share(std::int64_t part, std::int64_t whole) noexcept {
    return static_cast<Wide>(part) / static_cast<Wide>(whole);
  }

  [[nodiscard]] constexpr std::int64_t failures() const noexcept {
    return population_ - successes_;
  }
  [[nodiscard]] constexpr bool is_certain() const noexcept {
    return support().lower == support().upper;
  }
  [[nodiscard]] constexpr Count exact_mean() const noexcept {
    return exact(draws_) * exact(successes_) / exact(population_);
  }

  /// The two-by-two table: successes and failures that were drawn, and then those that were not.
  [[nodiscard]] std::array<Count, 4> table(Count k) const noexcept {
    return {k, exact(draws_) - k, exact(successes_) - k, exact(failures() - draws_) + k};
  }

  /// Four Poisson counts, given the table's margins.
  [[nodiscard]] Wide log_density(Count k) const {
    if (is_certain()) {
      return 0;
    }
    const std::array<Count, 4> expected = table(exact_mean());
    Wide sum = -detail::factorial_remainder(exact(population_).high);
    for (const std::int64_t margin : {draws_, population_ - draws_, successes_, failures()}) {
      sum += detail::factorial_remainder(exact(margin).high);
    }
    for (std::size_t i = 0; i < expected.size(); ++i) {
      sum += detail::poisson_log_mass(table(k)[i], expected[i]);
    }
    return sum;
  }

  /// For the table (a, b; c, d), P(K ≤ a) = P(Beta(a + 1, b) > Beta(c, d + 1)) (Altham 1969).
  [[nodiscard]] detail::Tail<Wide> tail(Count k) const {
    const Count first = exact(support().lower);
    const auto ratio = [&](Wide j) -> Count {
      const auto [a, b, c, d] = table(first + j);
      return b * c / ((a + 1) * (d + 1));
    };
    if (const auto sum = detail::short_sum_tail<Wide>(
            (k - first).high, (exact(support().upper) - first).high, ratio)) {
      return *sum;
    }
    const auto [a, b, c, d] = table(k);
    return detail::compare_betas<Wide>(name, {c, d + 1}, {a + 1, b});
  }

  template <class Source>
  std::int64_t draw(Source& source) const {
    const std::int64_t first = support().lower;
    if (is_certain()) {
      return first;
    }
    const auto log_mass = [&](std::int64_t k) -> double {
      return static_cast<double>(log_density(exact(first + k)));
    };
    return first + detail::draw_by_ratio_of_uniforms(
                       source, mode() - first, support().upper - first,
                       static_cast<double>((exact_mean() - exact(mode())).high),
                       static_cast<double>(variance()), log_mass);
  }

  std::int64_t population_;
  std::int64_t successes_;
  std::int64_t draws_;
};

}  // namespace conjugate
