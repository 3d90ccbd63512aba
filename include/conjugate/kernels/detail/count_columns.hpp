/// \file
/// The `PredictiveColumns` of the kernels whose sums are exponents: Beta, Gamma and Dirichlet.
#pragma once

#include <array>
#include <concepts>
#include <cstddef>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include <conjugate/core/predictive_columns.hpp>
#include <conjugate/detail/numerics/special/double_double_log.hpp>
#include <conjugate/kernels/detail/exponents.hpp>
#include <conjugate/kernels/detail/sparse_cells.hpp>

namespace conjugate::detail {

/// Up to this many trials or events, a product of ratios is quicker than Stirling's series.
inline constexpr double most_by_product = 8;

/// k log(k/t). A large one is a double-double, so that factorials can cancel it.
template <std::floating_point Real>
DoubleDouble<Real> log_power(DoubleDouble<Real> k, DoubleDouble<Real> t) {
  if (k.high <= 64) {
    return k.high == 0 ? 0 : k.high * std::log(k.high / t.high);
  }
  return x_log_y(k, k) - x_log_y(k, t);
}

/// Sets the number of trials of a density, and whether it is taken by a product of ratios. It
/// returns the constant that the SIMD loop leaves out, or nothing if a count is out of its range.
template <class Cell>
[[gnu::always_inline]] inline std::optional<DoubleDouble<double>> plan_trials(
    simd::PolyaPredictive<Cell>& density) {
  bool is_whole = true;
  for (const Cell& cell : density.cells) {
    const auto count = static_cast<double>(cell.count);
    if (!is_finite(count) || (count != 0 && count < simd::least_moderate) || count >= 0x1p50) {
      return std::nullopt;
    }
    is_whole = is_whole && is_count(cell.count);
    density.trials += count;
  }
  density.by_product =
      is_whole && density.trials <= most_by_product * static_cast<double>(density.cells.size());
  DoubleDouble<double> constant;
  for (std::size_t j = 0; !density.by_product && j < density.cells.size(); ++j) {
    constant += log_power<double>(static_cast<double>(density.cells[j].count), density.trials);
  }
  return constant;
}

template <class Cell>
[[gnu::always_inline]] inline bool add_polya(simd::PolyaPredictive<Cell>&& density,
                                             DoubleDouble<double> log_constant,
                                             const ColumnView& sums, std::span<double> out) {
  const std::optional<DoubleDouble<double>> peak = plan_trials(density);
  return peak && add_in_simd(density, (log_constant += *peak).value(), sums, out);
}

template <class Cell>
[[gnu::always_inline]] inline bool write_trial_probabilities(
    const simd::PolyaPredictive<Cell>& density, const ColumnView& sums, std::span<double> out) {
  return simd::dispatch<bool>(sums.instruction_set, [&](auto loops) -> bool {
    return trial_probabilities(loops, density, sums, out);
  });
}

/// The columns of a kernel `K` of two exponents, whose factors are made from the template `Factor`.
template <class K, template <class, class> class Factor>
class ExponentColumns {
 public:
  /// The second exponent has the given unit.
  explicit ExponentColumns(double unit) noexcept : unit_{unit} {}

  [[nodiscard]] static std::size_t size() noexcept { return 2; }

  template <class A, class B, class Add>
  [[nodiscard, gnu::always_inline]] bool terms(Factor<A, B> factor, Add add) const {
    const auto [first, second] = exponents(factor);
    add({0, first, 1});
    add({1, second, unit_});
    return true;
  }

  template <class Add>
  [[nodiscard]] bool terms(const K& kernel, Add add) const {
    const auto [first, second] = values_of(kernel.fields());
    add({0, first.exact(), 1, first.rest.error_bound});
    add({1, second.exact(), unit_, second.rest.error_bound});
    return true;
  }

  [[nodiscard, gnu::flatten]] K kernel(const ColumnView& sums) const {
    K result;
    Restorer::resume(result, Pending<ExactSum<double>, ExactSum<double>>{
                                 {ExactSum<double>::of(sums[0], column_step_error),
                                  ExactSum<double>::of(sums[1], column_step_error * unit_)}});
    return result;
  }

  [[nodiscard]] bool is_possible(const ColumnView& sums, double count,
                                 bool /*is_weighted*/) const noexcept {
    return count > 0 ||
           (sums[0].high <= column_tolerance && sums[1].high <= column_tolerance * unit_);
  }

 protected:
  using Exponents = std::array<DoubleDouble<double>, 2>;

  template <class A, class B>
  [[gnu::always_inline]] static Exponents exponents(Factor<A, B> factor) noexcept {
    const auto [first, second] = factor;
    return {as_term(first), as_term(second)};
  }

  static Exponents exponents(const K& kernel) {
    const auto [first, second] = values_of(kernel.fields());
    return {first.exact(), second.exact()};
  }

 private:
  double unit_;
};

template <class K, template <class, class> class Factor>
class BetaColumns : public ExponentColumns<K, Factor> {
  struct Cell {
    int category;
    double count;
  };

 public:
  BetaColumns(double alpha, double beta) noexcept
      : ExponentColumns<K, Factor>{1}, prior_{alpha, beta} {}

  template <class Part>
  [[nodiscard]] auto add_log_predictive(const Part& part, DoubleDouble<double> log_constant,
                                        const ColumnView& sums, std::span<double> out) const
      -> decltype(this->exponents(part), bool{}) {
    const auto [successes, failures] = this->exponents(part);
    const std::array cells{Cell{0, successes.high}, Cell{1, failures.high}};
    return add_polya(density(cells), log_constant, sums, out);
  }

  [[nodiscard]] bool predictive_pdf(Factor<bool, bool> factor, const ColumnView& sums,
                                    std::span<double> out) const {
    const std::array cells{Cell{factor.successes ? 0 : 1, 1}};
    return factor.successes != factor.failures &&
           write_trial_probabilities(density(cells), sums, out);
  }

 private:
  [[nodiscard]] simd::PolyaPredictive<Cell> density(std::span<const Cell> cells) const noexcept {
    return {cells, prior_.data(), prior_[0] + prior_[1], 0, 0, 1, false};
  }

  std::array<double, 2> prior_;
};

template <class K, template <class, class> class Factor>
class GammaColumns : public ExponentColumns<K, Factor> {
 public:
  GammaColumns(double shape, double rate) noexcept
      : ExponentColumns<K, Factor>{rate}, shape_{shape}, rate_{rate} {}

  template <class Part>
  [[nodiscard]] auto add_log_predictive(const Part& part, DoubleDouble<double> log_constant,
                                        const ColumnView& sums, std::span<double> out) const
      -> decltype(this->exponents(part), bool{}) {
    const auto [k, t] = this->exponents(part);
    const bool by_product = is_count(k.high) && k.high <= most_by_product;
    if (!is_finite(k.high + t.high) || t.high < 0 || t.high > greatest_column_sum ||
        (!by_product && !(simd::are_moderate(k.high, t.high) && k.high < 0x1p50))) {
      return false;
    }
    if (!by_product) {
      log_constant += log_power(k, t) - k;
    }
    return add_in_simd(simd::GammaPredictive{shape_, rate_, k.high, t.high, by_product},
                       log_constant.value(), sums, out);
  }

 private:
  double shape_;
  double rate_;
};

/// A column for each category, and one for their total.
template <class K, std::same_as<double> Real = double>
class CellColumns {
  using Cells = std::span<const CategoryCount>;

 public:
  CellColumns(std::vector<Real> alpha, Real concentration) noexcept
      : alpha_{std::move(alpha)}, concentration_{concentration} {}

  [[nodiscard]] std::size_t size() const noexcept { return alpha_.size() + 1; }

  template <class Add>
  [[nodiscard, gnu::always_inline]] bool terms(Cells cells, Add add, Real weight = 1) const {
    if (!check_cells(cells, std::ssize(alpha_))) {
      return false;
    }
    DoubleDouble<Real> total;
    for (const auto [category, count] : cells) {
      const DoubleDouble<Real> term = weight == 1 ? as_term(count) : as_term(count) * weight;
      add({static_cast<std::size_t>(category), term, 1});
      total = cells.size() == 1 ? term : total + term;
    }
    add({alpha_.size(), total, 1});
    return true;
  }

  template <AnyCounts T, class Add>
  [[nodiscard]] bool terms(const T& counts, Add add) const {
    return terms(counts.cells(), add);
  }

  template <class Add>
  [[nodiscard]] bool terms(const SparseCells<Real>& increment, Add add) const {
    return terms(increment.cells(), add, increment.weight());
  }

  template <class Add>
  [[nodiscard]] bool terms(const K& kernel, Add add) const {
    auto [counts] = values_of(kernel.fields());
    counts.resize(alpha_.size());
    DoubleDouble<Real> total;
    for (std::size_t j = 0; j < counts.size(); ++j) {
      add({j, counts[j].exact(), 1, counts[j].rest.error_bound});
      total = total + counts[j].exact();
    }
    add({alpha_.size(), total, 1});
    return true;
  }

  [[nodiscard]] K kernel(const ColumnView& sums) const {
    std::vector<ExactSum<Real>> counts(alpha_.size());
    for (std::size_t j = 0; j < counts.size(); ++j) {
      counts[j] = ExactSum<Real>::of(sums[j], column_step_error);
    }
    K result{std::ssize(alpha_)};
    Restorer::resume(result, Pending<decltype(counts)>{{std::move(counts)}});
    return result;
  }

  [[nodiscard]] bool is_possible(const ColumnView& sums, Real count,
                                 bool /*is_weighted*/) const noexcept {
    return count > 0 || sums[alpha_.size()].high <= column_tolerance;
  }

  [[nodiscard]] bool add_log_predictive(Cells cells, DoubleDouble<Real> log_constant,
                                        const ColumnView& sums, std::span<Real> out) const {
    return are_distinct_cells(cells, std::ssize(alpha_)) &&
           add_polya(density(cells), log_constant, sums, out);
  }

  template <AnyCounts T>
  [[nodiscard]] bool add_log_predictive(const T& counts, DoubleDouble<Real> log_constant,
                                        const ColumnView& sums, std::span<Real> out) const {
    return add_log_predictive(counts.cells(), log_constant, sums, out);
  }

  [[nodiscard]] bool add_log_predictive(const SparseCells<Real>& increment,
                                        DoubleDouble<Real> log_constant, const ColumnView& sums,
                                        std::span<Real> out) const {
    return add_log_predictive(increment.gathered().cells(), log_constant, sums, out);
  }

  [[nodiscard, gnu::always_inline]] bool predictive_pdf(Cells cells, const ColumnView& sums,
                                                        std::span<Real> out) const {
    return cells.size() == 1 && cells[0].count == 1 && check_cells(cells, std::ssize(alpha_)) &&
           write_trial_probabilities(density(cells), sums, out);
  }

 private:
  [[nodiscard]] simd::PolyaPredictive<CategoryCount> density(Cells cells) const noexcept {
    return {cells, alpha_.data(), concentration_, 0, alpha_.size(), alpha_.size(), false};
  }

  std::vector<Real> alpha_;
  Real concentration_;
};

}  // namespace conjugate::detail
