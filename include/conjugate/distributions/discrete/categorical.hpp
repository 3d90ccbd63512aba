/// \file
/// Categorical(p₀, …, p_{K−1}): category i with probability pᵢ.
#pragma once

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <ranges>
#include <string_view>
#include <utility>
#include <vector>

#include <conjugate/core/ranges.hpp>
#include <conjugate/detail/numerics/special/deviance.hpp>
#include <conjugate/distributions/detail/discrete.hpp>
#include <conjugate/distributions/detail/mixture/mixture_weights.hpp>
#include <conjugate/distributions/detail/points.hpp>
#include <conjugate/distributions/detail/stored.hpp>

namespace conjugate {

template <std::floating_point Real = double>
class Categorical : public detail::Discrete<Categorical<Real>, Real, detail::Mass::pointwise> {
 public:
  static constexpr std::string_view name = "Categorical";

  /// The probabilities must add up to 1, but for rounding, which is then divided out.
  template <NumberRange Range>
  explicit Categorical(Range&& probabilities) : table_{tabulate(probabilities, "probability")} {
    detail::refuse_if(!detail::is_one<Real, detail::Element<Range>>(table_->total), name,
                      "the sum of the probabilities", table_->total,
                      "it must be 1 (see from_weights)");
  }

  template <std::floating_point Other>
  explicit Categorical(const Categorical<Other>& other) : Categorical{other.probabilities()} {}

  /// Probabilities in proportion to `weights`.
  template <NumberRange Range>
  static Categorical from_weights(Range&& weights) {
    return Categorical{tabulate(weights, "weight")};
  }

  [[nodiscard]] const std::vector<Real>& probabilities() const& { return table_->probabilities; }
  [[nodiscard]] std::vector<Real> probabilities() const&& { return probabilities(); }
  [[nodiscard]] std::int64_t size() const { return std::ssize(probabilities()); }
  [[nodiscard]] Fields<Field<"probabilities", std::vector<Real>>> fields() const {
    return {probabilities()};
  }

  template <Number T>
  [[nodiscard]] Real pdf(T x) const {
    const bool known =
        detail::is_count(this->require_point(x)) && static_cast<std::int64_t>(x) < size();
    return known ? probabilities()[static_cast<std::size_t>(x)] : 0;
  }

  [[nodiscard]] Interval<std::int64_t> support() const { return {0, size() - 1}; }

  [[nodiscard]] Real mean() const {
    return static_cast<Real>(average([](Wide k) -> Wide { return k; }));
  }

  [[nodiscard]] Real variance() const {
    const Wide centre = average([](Wide k) -> Wide { return k; });
    return static_cast<Real>(
        average([centre](Wide k) -> Wide { return (k - centre) * (k - centre); }));
  }

  /// The first of the most probable categories.
  [[nodiscard]] std::int64_t mode() const {
    return std::ranges::max_element(probabilities()) - probabilities().begin();
  }

  [[nodiscard]] Real entropy() const {
    return static_cast<Real>(average([this](Wide k) -> Wide { return -log_density(k); }));
  }

 private:
  friend detail::DistributionAccess;
  using Wide = detail::Wide<Real>;

  struct Table {
    std::vector<Real> probabilities;
    std::vector<Wide> cumulative;  // P(X ≤ i), which ends in exactly 1
    std::vector<Wide> survival;    // P(X > i)
    Wide total;                    // of the given weights
  };

  explicit Categorical(Table table) : table_{std::move(table)} {}

  template <NumberRange Range>
  static Table tabulate(Range& weights, const char* field) {
    std::vector<Wide> given;
    detail::DoubleDouble<Wide> sum;
    for (const detail::Element<Range> weight : weights) {
      check_nonnegative(weight).in(field).at(std::ssize(given)).require(name);
      sum += given.emplace_back(static_cast<Wide>(weight));
    }
    detail::refuse_if(given.empty(), name, "there must be at least one category");
    const auto total = detail::require_positive<Wide>(name, "the sum", sum.value());
    // Normalised probabilities are kept as they are, so that rebuilding from them is exact.
    const bool is_scaled = detail::magnitude(total - 1) <= 2 * detail::epsilon<Real>;
    Table table{std::vector<Real>(given.size()), given, given, total};
    detail::DoubleDouble<Wide> below;
    for (std::size_t i = 0; i < given.size(); ++i) {
      table.probabilities[i] =
          static_cast<Real>(is_scaled ? std::min(given[i], Wide{1}) : given[i] / total);
      table.cumulative[i] = (below += Wide{table.probabilities[i]}).value();
    }
    detail::DoubleDouble<Wide> above;
    for (std::size_t i = given.size(); i-- > 0;) {
      table.cumulative[i] /= below.value();
      table.survival[i] = above.value() / below.value();
      above += Wide{table.probabilities[i]};
    }
    return table;
  }

  template <std::invocable<Wide> Function>
  [[nodiscard]] Wide average(Function f) const {
    detail::DoubleDouble<Wide> sum;
    for (std::size_t i = 0; i < probabilities().size(); ++i) {
      sum += probabilities()[i] > 0 ? probabilities()[i] * f(static_cast<Wide>(i)) : 0;
    }
    return sum.value();
  }

  [[nodiscard]] Wide log_density(detail::DoubleDouble<Wide> k) const {
    const auto i = static_cast<std::size_t>(k.high);
    const Wide others = (i > 0 ? table_->cumulative[i - 1] : 0) + table_->survival[i];
    return others < Wide{0.5} ? std::log1p(0 - others) : std::log(Wide{probabilities()[i]});
  }

  [[nodiscard]] detail::Tail<Wide> tail(detail::DoubleDouble<Wide> k) const {
    const auto i = static_cast<std::size_t>(k.high);
    return detail::smaller_tail(table_->cumulative[i], table_->survival[i]);
  }

  template <class Source>
  std::int64_t draw(Source& source) const {
    const std::vector<Wide>& cumulative = table_->cumulative;
    return std::ranges::upper_bound(cumulative, source.uniform()) - cumulative.begin();
  }

  detail::Stored<Table, Categorical> table_;
};

template <NumberRange Range>
Categorical(Range&&) -> Categorical<detail::DeducedReal<detail::Element<Range>>>;

/// KL(p ‖ q), over the same categories.
template <std::floating_point Real>
Real kl_divergence(const Categorical<Real>& p, const Categorical<Real>& q) {
  using Wide = detail::Wide<Real>;
  detail::require_same_size("kl_divergence", q.size(), p.size());
  Wide sum = 0;
  for (std::int64_t k = 0; k < p.size(); ++k) {
    sum += detail::deviance<Wide>(p.pdf(k), q.pdf(k), Wide{p.pdf(k)} - q.pdf(k));
  }
  return static_cast<Real>(sum);
}

/// Draws a category with probability proportional to e^weight, as a Gibbs sampler does. The weights
/// may be of any size, and −∞ rules a category out. It does not allocate.
template <NumberRange Range, RandomGenerator Generator>
  requires std::ranges::forward_range<Range>
std::int64_t sample_from_log_weights(Range&& log_weights, Generator& generator) {
  using Wide = detail::Wide<detail::DeducedReal<detail::Element<Range>>>;
  constexpr std::string_view context = "sample_from_log_weights";
  Wide greatest = -detail::plus_infinity<Wide>();
  std::int64_t index = 0;
  for (const detail::Element<Range> element : log_weights) {
    const auto weight = static_cast<Wide>(element);
    detail::check_log_weight(weight).in("log weight").at(index).require(context);
    greatest = std::max(greatest, weight);
    ++index;
  }
  detail::refuse_if(!detail::is_finite(greatest), context,
                    "at least one log weight must be finite");
  const auto weight_of = [greatest](detail::Element<Range> element) -> Wide {
    return std::exp(static_cast<Wide>(element) - greatest);
  };
  Wide total = 0;
  for (const detail::Element<Range> element : log_weights) {
    total += weight_of(element);
  }
  Wide remaining = total * detail::Variates{generator}.uniform();
  std::int64_t chosen = 0;
  index = 0;
  for (auto next = std::ranges::begin(log_weights);
       remaining > 0 && next != std::ranges::end(log_weights); ++next, ++index) {
    const Wide weight = weight_of(*next);
    chosen = weight > 0 ? index : chosen;
    remaining -= weight;
  }
  return chosen;
}

}  // namespace conjugate
