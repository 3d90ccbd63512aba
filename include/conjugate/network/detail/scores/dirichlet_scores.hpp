/// \file
/// The terms of the Bayesian Dirichlet score. For a set S of variables, whose configurations have
/// counts n and pseudo-counts α, let
///     T(S) = Σ log Γ(α + n)/Γ(α).
#pragma once

#include <algorithm>
#include <array>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <map>
#include <span>
#include <vector>

#include <conjugate/detail/numerics/special/stirling.hpp>
#include <conjugate/network/detail/scores/distinct_rows.hpp>
#include <conjugate/network/detail/scores/packed_counts.hpp>
#include <conjugate/network/detail/scores/set_scores.hpp>
#include <conjugate/network/priors.hpp>

namespace conjugate::network::detail {

struct ScoreOptions {
  std::size_t copies = 1;  // of each row, which share its weight

  bool adds_graphs = true;  // if not, scores can have more digits
};

/// The part of a search's data that its threads share and only read.
template <DirichletRule Prior>
struct SearchData {
  const Prior* prior;
  const Table* table;
  DistinctRows<> rows;
  std::vector<PackedCounts<>> blocks;
  double weight;  // of a row
  double scale;   // of a `Score`

  SearchData(const Prior& rule, const Table& whole, ScoreOptions options)
      : prior{&rule}, table{&whole}, rows{whole}, weight{1 / static_cast<double>(options.copies)} {
    const std::size_t terms = options.adds_graphs ? rows.states.size() : 1;
    scale =
        score_scale(weight * static_cast<double>(whole.size() + 1) * static_cast<double>(terms));
    if constexpr (SymmetricRule<Prior>) {
      blocks = pack_counts(rows);
    }
  }
};

/// An aggregation is the number of a family's cells that make up one cell of the set: 1 for the
/// family itself, and for its parents the number of the child's states.
template <DirichletRule Prior>
class DirichletScores {
 public:
  explicit DirichletScores(const SearchData<Prior>& data)
      : data_{&data}, groupings_(1, Grouping<>{data.rows.weights.size()}) {}

  [[nodiscard]] const Names<>& variables() const noexcept { return rows().variables; }
  [[nodiscard]] double scale() const noexcept { return data_->scale; }
  [[nodiscard]] std::size_t aggregation(std::size_t child) const noexcept {
    return std::same_as<Prior, K2> ? rows().states[child] : 1;
  }

  Score of(const Indices& set, [[maybe_unused]] std::size_t aggregated) {
    if constexpr (SymmetricRule<Prior>) {
      limit_cache();
      if (regroup(set) || sizes_.empty()) {
        sizes_ = rows().sizes(groupings_[set.size()]);
      }
      return factorial(rows().configurations(set), aggregated).sum(sizes_);
    } else {
      return expert_term(set);
    }
  }

  std::vector<Score> extended(const Indices& set, std::size_t aggregated) {
    const std::size_t count = rows().states.size();
    std::vector<Score> terms(count + 1);
    if constexpr (SymmetricRule<Prior>) {
      limit_cache();
      regroup(set);
      sizes_.clear();
      const Grouping<>& grouping = groupings_[set.size()];
      const double cells = rows().configurations(set);
      for (const PackedCounts<>& block : data_->blocks) {
        add_block(block, grouping, cells, aggregated, terms);
      }
      for (std::size_t y = 0; y < count; ++y) {
        if (rows().states[y] > PackedCounts<>::max_states) {
          Grouping<> finer = grouping;
          rows().refine(finer, y);
          terms[y] = factorial(cells * states(y), aggregated).sum(rows().sizes(finer));
        }
      }
    } else {
      for (std::size_t y = 0; y < count; ++y) {
        terms[y] = contains(set, y) ? 0 : of(toggled(set, y), aggregated);
      }
      terms.back() = of(set, aggregated);
    }
    return terms;
  }

 private:
  /// log Γ(α + n)/Γ(α) for one α, cached for small n.
  class LogRisingFactorial {
   public:
    LogRisingFactorial(double alpha, const SearchData<Prior>& data)
        : alpha_{alpha}, data_{&data}, known_(4096, ruled_out) {}

    Score operator()(std::uint32_t n) {
      if (n >= known_.size()) {
        return compute(alpha_, n, *data_);
      }
      if (known_[n] == ruled_out) [[unlikely]] {
        known_[n] = compute(alpha_, n, *data_);
      }
      return known_[n];
    }

    Score sum(const std::vector<std::uint32_t>& counts) {
      Score total = 0;
      for (const std::uint32_t n : counts) {
        total += (*this)(n);
      }
      return total;
    }

    static Score compute(double alpha, std::uint32_t n, const SearchData<Prior>& data) {
      const auto value =
          log_rising_factorial<double>(std::max(alpha, min_pseudo_count), n * data.weight);
      return n == 0 ? 0 : std::llround(value * data.scale);
    }

   private:
    double alpha_;
    const SearchData<Prior>* data_;
    std::vector<Score> known_;
  };

  [[nodiscard]] const DistinctRows<>& rows() const noexcept { return data_->rows; }
  [[nodiscard]] double states(std::size_t y) const { return static_cast<double>(rows().states[y]); }

  /// Makes grouping k that by the last k members of the set, reusing those of the set before. It
  /// returns whether the set has changed.
  bool regroup(const Indices& set) {
    std::size_t shared = 0;
    while (shared < std::min(set.size(), grouped_.size()) &&
           set[set.size() - 1 - shared] == grouped_[grouped_.size() - 1 - shared]) {
      ++shared;
    }
    groupings_.resize(std::max(groupings_.size(), set.size() + 1));
    for (std::size_t size = shared + 1; size <= set.size(); ++size) {
      groupings_[size] = groupings_[size - 1];
      rows().refine(groupings_[size], set[set.size() - size]);
    }
    const bool differs = set != grouped_;
    grouped_ = set;
    return differs;
  }

  void limit_cache() {
    if (factorials_.size() > 512) {
      factorials_.clear();
    }
  }

  LogRisingFactorial& factorial(double cells, std::size_t aggregated) {
    const double alpha = pseudo_count(*data_->prior, cells) * static_cast<double>(aggregated);
    return factorials_.try_emplace(alpha, alpha, *data_).first->second;
  }

  void add_block(const PackedCounts<>& block, const Grouping<>& grouping, double cells,
                 std::size_t aggregated, std::vector<Score>& terms) {
    std::vector<LogRisingFactorial*> finer;
    std::array<LogRisingFactorial*, PackedCounts<>::max_states + 1> by_states{};
    for (const std::size_t y : block.variables()) {
      LogRisingFactorial*& known = by_states[rows().states[y]];
      known = known != nullptr ? known : &factorial(cells * states(y), aggregated);
      finer.push_back(known);
    }
    LogRisingFactorial& own = factorial(cells, aggregated);
    terms.back() = 0;
    block.count(grouping, scratch_, [&](std::span<const std::uint32_t> lanes) -> void {
      terms.back() += own(lanes[0]);
      for (std::size_t i = 0; i < finer.size(); ++i) {
        const std::size_t y = block.variables()[i];
        std::uint32_t rest = lanes[0];
        Score sum = 0;
        for (const std::uint32_t n : lanes.subspan(block.first_lane(i), rows().states[y] - 1)) {
          sum += (*finer[i])(n);
          rest -= n;
        }
        terms[y] += sum + (*finer[i])(rest);
      }
    });
  }

  /// The table's states are declared as the expert's are.
  [[nodiscard]] Score expert_term(const Indices& set) const {
    if (rows().configurations(set) > max_expert_cells) {
      return ruled_out;
    }
    const std::vector<double> alpha = pseudo_counts(*data_->prior, rows().variables.at(set));
    std::vector<std::uint32_t> counts(alpha.size());
    for (std::size_t row = 0; row < rows().weights.size(); ++row) {
      std::size_t cell = 0;
      for (const std::size_t variable : set) {
        cell = cell * rows().states[variable] + rows().codes[variable][row];
      }
      counts[cell] += rows().weights[row];
    }
    Score total = 0;
    for (std::size_t cell = 0; cell < counts.size(); ++cell) {
      total +=
          counts[cell] == 0 ? 0 : LogRisingFactorial::compute(alpha[cell], counts[cell], *data_);
    }
    return total;
  }

  const SearchData<Prior>* data_;
  Indices grouped_;  // the latest set
  std::vector<Grouping<>> groupings_;
  std::vector<std::uint32_t> sizes_;  // of its groups, or none
  std::map<double, LogRisingFactorial> factorials_;
  PackedCounts<>::Scratch scratch_;
};

}  // namespace conjugate::network::detail
