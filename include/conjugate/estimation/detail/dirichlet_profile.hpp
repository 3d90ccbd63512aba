/// \file
/// The evidence of many groups of counts under one Beta or Dirichlet, along its size s = Σ αⱼ.
#pragma once

#include <algorithm>
#include <cmath>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include <conjugate/detail/numerics/solvers/profile_search.hpp>
#include <conjugate/detail/numerics/special/count_histogram.hpp>
#include <conjugate/detail/numerics/special/marginal_likelihood.hpp>

namespace conjugate::detail {

/// The counts above 0 of each group, in one array.
template <std::floating_point Real>
struct GroupedCounts {
  struct Cell {
    std::size_t category;
    Real count;
  };

  std::size_t categories;
  std::vector<Cell> cells{};
  std::vector<std::size_t> ends{0};
  std::vector<Real> trials{};

  void add(std::int64_t category, Real count) {
    if (count > 0) {
      cells.push_back({static_cast<std::size_t>(category), count});
    }
  }

  void end_group() {
    if (cells.size() > ends.back()) {
      ends.push_back(cells.size());
      trials.push_back(0);
      for (const Cell& cell : group(trials.size() - 1)) {
        trials.back() += cell.count;
      }
    }
  }

  [[nodiscard]] std::span<const Cell> group(std::size_t g) const {
    return std::span(cells).subspan(ends[g], ends[g + 1] - ends[g]);
  }
};

template <std::floating_point Real>
class ShareProfile {
 public:
  using real_type = Real;
  static constexpr bool may_level_off = false;

  explicit ShareProfile(GroupedCounts<Real> data) : data_{std::move(data)}, trials_{data_.trials} {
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

  /// Groups of one trial have the same evidence at every size. The size to give them is then that
  /// of the flat prior, or less if the data is less.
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

  /// Σⱼ αⱼ (ψ(αⱼ + kⱼ) − ψ(αⱼ)) − s (ψ(s + n) − ψ(s)) over the groups. The logs within the ψs add
  /// up to −s KL(prior mean ‖ posterior mean), which is a sum of deviances.
  [[nodiscard]] Slope<Real> slope(Real log_size) {
    Slope<Real> slope;
    if (seen_.size() == 1) {
      return slope;
    }
    const DoubleDouble<Real> exact_size = fit_shares(std::exp(log_size));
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
    return log_evidence(fit_shares(std::exp(log_size)), 0);
  }

  /// Under `alpha(log_size)`.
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
  /// Returns Σ αⱼ over the categories that occur, and over those that never do. One that occurs
  /// once gets α = 1/Σ (ψ(s + n) − ψ(s)), and those that never do share half of that.
  std::pair<DoubleDouble<Real>, Real> fit_all(Real size) {
    const DoubleDouble<Real> seen = fit_shares(size);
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

  /// At the best shares, gⱼ = Σ ψ(αⱼ + kⱼ) − ψ(αⱼ) is the same for each j. Newton's method works on
  /// 1/gⱼ, which is nearly straight. It returns Σ αⱼ.
  DoubleDouble<Real> fit_shares(Real size) {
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
