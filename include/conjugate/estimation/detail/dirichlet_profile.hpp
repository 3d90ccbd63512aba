/// \file
/// The marginal likelihood of many groups of counts under one Beta or Dirichlet, as a profile
/// likelihood in the concentration s = Σ αⱼ (Minka 2000).
#pragma once

#include <algorithm>
#include <array>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <ranges>
#include <span>
#include <utility>
#include <vector>

#include <conjugate/detail/numerics/solvers/profile_search.hpp>
#include <conjugate/detail/numerics/special/count_histogram.hpp>
#include <conjugate/detail/numerics/special/marginal_likelihood.hpp>
#include <conjugate/kernels/beta.hpp>

namespace conjugate::detail {

/// The nonzero counts of each group, in compressed sparse rows.
template <std::floating_point Real>
struct GroupedCounts {
  struct Cell {
    std::size_t category;
    Real count;
  };

  std::size_t categories = 2;
  std::vector<Cell> cells{};
  std::vector<std::size_t> ends{0};
  std::vector<Real> trials{};

  /// Adds a group of (category, count) pairs.
  template <class Cells>
  void add_cells(const Cells& group) {
    Real total = 0;
    for (const auto& [category, count] : group) {
      if (count > 0) {
        cells.push_back({static_cast<std::size_t>(category), static_cast<Real>(count)});
        total += cells.back().count;
      }
    }
    if (total > 0) {
      ends.push_back(cells.size());
      trials.push_back(total);
    }
  }

  template <std::floating_point R>
  void add(const BetaKernel<R>& kernel) {
    add_cells(std::array{std::pair{0, kernel.successes()}, std::pair{1, kernel.failures()}});
  }

  template <class K>
    requires requires(const K& kernel) { kernel.count(kernel.size()); }
  void add(const K& kernel) {
    const auto cell = [&](std::int64_t j) -> Cell {
      return {static_cast<std::size_t>(j), static_cast<Real>(kernel.count(j))};
    };
    add_cells(std::views::transform(std::views::iota(std::int64_t{0}, kernel.size()), cell));
  }

  [[nodiscard]] std::span<const Cell> group(std::size_t g) const {
    return std::span(cells).subspan(ends[g], ends[g + 1] - ends[g]);
  }
};

template <std::floating_point Real>
class DirichletProfile {
 public:
  using real_type = Real;
  using Groups = GroupedCounts<Real>;
  static constexpr bool may_level_off = false;

  explicit DirichletProfile(GroupedCounts<Real> data)
      : data_{std::move(data)}, trials_{data_.trials} {
    std::vector<std::vector<Real>> columns(data_.categories);
    for (const auto [category, count] : data_.cells) {
      columns[category].push_back(count);
    }
    for (std::size_t j = 0; j < columns.size(); ++j) {
      if (!columns[j].empty()) {
        seen_.push_back(j);
      }
      alpha_.push_back(counts_.emplace_back(std::move(columns[j])).total());
    }
  }

  [[nodiscard]] bool is_empty() const noexcept { return seen_.empty(); }

  /// Whether the best mean is on the boundary, because some category never occurs.
  [[nodiscard]] bool lacks_events() const noexcept { return seen_.size() < alpha_.size(); }

  /// Groups of one trial do not identify the concentration. It is then that of the flat prior, or
  /// half the trials if that is less.
  [[nodiscard]] std::optional<Real> log_size_if_level() const {
    const Real size = std::min(static_cast<Real>(alpha_.size()), trials_.total() / 2);
    return trials_.greatest() <= 1 ? std::optional{std::log(size)} : std::nullopt;
  }

  [[nodiscard]] SizeRange<Real> range() const {
    return {0, std::log(std::max(trials_.greatest(), Real{1})), std::ssize(data_.trials)};
  }

  [[nodiscard]] std::optional<DataSize<Real>> data_size(Real /*log_size*/) const {
    return DataSize<Real>{trials_.total(), trials_.greatest()};
  }

  /// The derivative in log s is the sum over the groups of
  ///     Σⱼ αⱼ (ψ(αⱼ + kⱼ) − ψ(αⱼ)) − s (ψ(s + n) − ψ(s)).
  /// The leading logs of the ψs add up to −s KL(prior mean ‖ posterior mean), a sum of deviances.
  [[nodiscard]] Slope<Real> slope(Real log_size) {
    Slope<Real> slope;
    if (seen_.size() == 1) {
      return slope;
    }
    const DoubleDouble<Real> exact_size = fit_mean(std::exp(log_size));
    const Real size = exact_size.high;
    slope.add(-size * trials_.remainder(size));
    for (const std::size_t j : seen_) {
      slope.add(alpha_[j] * counts_[j].remainder(alpha_[j]));
    }
    for (std::size_t g = 0; g < data_.trials.size(); ++g) {
      const Real n = data_.trials[g];
      const Real inverse = 1 / (size + n);
      const auto add = [&](Real alpha, Real k) -> void {
        slope.add(-deviance(alpha, size * inverse * (alpha + k), (alpha * n - size * k) * inverse));
      };
      for (const auto [category, count] : data_.group(g)) {
        add(alpha_[category], count);
      }
      add(unseen_by(g, exact_size).high, 0);
    }
    return slope;
  }

  [[nodiscard]] DoubleDouble<Real> height(Real log_size) {
    return log_evidence(fit_mean(std::exp(log_size)), 0);
  }

  /// The log marginal likelihood under `alpha(log_size)`.
  [[nodiscard]] DoubleDouble<Real> fitted_height(Real log_size) {
    const auto [seen, lacking] = fit_all(std::exp(log_size));
    return log_evidence(seen, lacking);
  }

  [[nodiscard]] std::vector<Real> alpha(Real log_size) {
    const Real lacking = fit_all(std::exp(log_size)).second;
    std::vector<Real> alpha = alpha_;
    if (lacks_events()) {
      std::ranges::replace(alpha, Real{0},
                           lacking / static_cast<Real>(alpha_.size() - seen_.size()));
    }
    return alpha;
  }

 private:
  /// Returns Σ αⱼ over the categories that occur, and over those that never do. A category that
  /// occurs once would get
  ///     α = 1/Σ (ψ(s + n) − ψ(s)),
  /// and those that never occur share half of that.
  std::pair<DoubleDouble<Real>, Real> fit_all(Real size) {
    const DoubleDouble<Real> seen = fit_mean(size);
    if (!lacks_events()) {
      return {seen, 0};
    }
    const Real odds = 1 / (2 * size * trials_.digamma_step(size));
    return {scale_to(size / (1 + odds)), size * odds / (1 + odds)};
  }

  [[nodiscard]] DoubleDouble<Real> log_evidence(DoubleDouble<Real> seen, Real lacking) const {
    DoubleDouble<Real> sum;
    std::vector<PolyaCell<Real>> cells;
    for (std::size_t g = 0; g < data_.trials.size(); ++g) {
      cells.assign(1, {unseen_by(g, seen) + lacking, {}});
      for (const auto [category, count] : data_.group(g)) {
        cells.push_back({alpha_[category], count});
      }
      sum += log_polya(cells);
    }
    return sum;
  }

  /// The sum of α over the categories that a group lacks.
  [[nodiscard]] DoubleDouble<Real> unseen_by(std::size_t g, DoubleDouble<Real> size) const {
    if (data_.group(g).size() == seen_.size()) {
      return 0;
    }
    for (const auto cell : data_.group(g)) {
      size += -alpha_[cell.category];
    }
    return size.normalized();
  }

  DoubleDouble<Real> scale_to(Real size) {
    Real before = 0;
    for (const std::size_t j : seen_) {
      before += alpha_[j];
    }
    DoubleDouble<Real> after;
    for (const std::size_t j : seen_) {
      after += alpha_[j] *= size / before;
    }
    return after.normalized();
  }

  /// Maximises over the mean, and returns Σ αⱼ. At the maximum the sum over the groups
  ///     gⱼ = Σ ψ(αⱼ + kⱼ) − ψ(αⱼ)
  /// is the same for each j. Newton's method works on 1/gⱼ, which is nearly linear in αⱼ.
  DoubleDouble<Real> fit_mean(Real size) {
    std::vector<std::pair<Real, Real>> lines(alpha_.size());  // 1/g, and dα/d(1/g)
    Real change = 1;
    for (int round = 0; round < 200 && change > std::sqrt(epsilon<Real>); ++round) {
      scale_to(size);
      DoubleDouble<Real> weighted;
      DoubleDouble<Real> total;
      for (const std::size_t j : seen_) {
        const Real g = counts_[j].digamma_step(alpha_[j]);
        lines[j] = {1 / g, g / counts_[j].trigamma_step(alpha_[j]) * g};
        weighted += lines[j].first * lines[j].second;
        total += lines[j].second;
      }
      change = 0;
      for (const std::size_t j : seen_) {
        const Real step = (weighted.value() / total.value() - lines[j].first) * lines[j].second;
        change = std::max(change, magnitude(step) / alpha_[j]);
        alpha_[j] = std::max(alpha_[j] + step, alpha_[j] / 8);
      }
    }
    return scale_to(size);
  }

  GroupedCounts<Real> data_;
  CountHistogram<Real> trials_;
  std::vector<CountHistogram<Real>> counts_;
  std::vector<std::size_t> seen_;
  std::vector<Real> alpha_;  // the last fit, from which the next starts
};

}  // namespace conjugate::detail
