/// \file
/// The terms of the Bayesian Dirichlet score. For a set S of variables, whose configurations have
/// counts n and pseudo-counts α, let
///     T(S) = Σ log Γ(α + n)/Γ(α).
/// The local score of a variable is T(its family) − T(its parents).
#pragma once

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <map>
#include <span>
#include <vector>

#include <conjugate/detail/numerics/special/stirling.hpp>
#include <conjugate/network/detail/distinct_rows.hpp>
#include <conjugate/network/detail/packed_counts.hpp>
#include <conjugate/network/priors.hpp>

namespace conjugate::network::detail {

/// A log marginal likelihood in fixed point. Sums are then exact in any order, so Markov equivalent
/// graphs tie exactly, and the names break the tie.
using Score = std::int64_t;
inline constexpr Score ruled_out = std::numeric_limits<Score>::min() / 2;

inline Score local_score_from(Score family, Score parents) noexcept {
  return family == ruled_out ? ruled_out : family - parents;
}

/// The part of a search's data that its threads share and only read.
template <DirichletRule Prior>
struct SearchData {
  const Prior* prior;
  DistinctRows<> rows;
  std::vector<PackedCounts<>> blocks;
  double scale;  // of a `Score`

  SearchData(const Prior& rule, const Table& table) : prior{&rule}, rows{table} {
    // A row adds less than 2^10 to a term, and a graph has two terms for each variable.
    const double bound = 0x1p11 * static_cast<double>(table.size() + 1) *
                         static_cast<double>(rows.states.size() + 1);
    scale = std::ldexp(1.0, 60 - std::ilogb(bound));
    if constexpr (SymmetricRule<Prior>) {
      blocks = pack_counts(rows);
    }
  }
};

/// Computes the terms on one thread. `aggregated` is the number of a family's cells that make up
/// one cell of the set: 1 for the family itself, and for its parents the number of the child's
/// states.
template <DirichletRule Prior>
class ScoreCache {
 public:
  explicit ScoreCache(const SearchData<Prior>& data) : data_{&data} {}

  /// A term depends on the aggregation only under K2.
  static constexpr std::size_t aggregation(std::size_t aggregated) noexcept {
    return std::same_as<Prior, K2> ? aggregated : 1;
  }

  /// T(set), given the sizes of its groups, which `BDe` does not read.
  Score of(const Indices& set, std::size_t aggregated, const std::vector<std::uint32_t>& sizes) {
    if constexpr (SymmetricRule<Prior>) {
      limit_cache();
      return factorial(rows().configurations(set), aggregated).sum(sizes);
    } else {
      return expert_term(set);
    }
  }

  Score of(const Indices& set, std::size_t aggregated) {
    if constexpr (SymmetricRule<Prior>) {
      return of(set, aggregated, rows().sizes(rows().grouped_by(set)));
    } else {
      return expert_term(set);
    }
  }

  /// T(set ∪ {y}) for every variable y outside the set, and last T(set).
  std::vector<Score> extended(const Indices& set, std::size_t aggregated) {
    const std::size_t count = rows().states.size();
    std::vector<Score> terms(count + 1);
    if constexpr (SymmetricRule<Prior>) {
      limit_cache();
      const Grouping<> grouping = rows().grouped_by(set);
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
        terms[y] = contains(set, y) ? 0 : expert_term(toggled(set, y));
      }
      terms.back() = expert_term(set);
    }
    return terms;
  }

 private:
  /// log Γ(α + n)/Γ(α) for one α, cached for small n.
  class LogRisingFactorial {
   public:
    LogRisingFactorial(double alpha, double scale)
        : alpha_{alpha}, scale_{scale}, known_(4096, ruled_out) {}

    Score operator()(std::uint32_t n) {
      if (n >= known_.size()) {
        return compute(alpha_, n, scale_);
      }
      if (known_[n] == ruled_out) [[unlikely]] {
        known_[n] = compute(alpha_, n, scale_);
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

    static Score compute(double alpha, std::uint32_t n, double scale) {
      const auto value = log_rising_factorial<double>(std::max(alpha, min_pseudo_count), n);
      return n == 0 ? 0 : std::llround(value * scale);
    }

   private:
    double alpha_;
    double scale_;
    std::vector<Score> known_;
  };

  [[nodiscard]] const DistinctRows<>& rows() const noexcept { return data_->rows; }
  [[nodiscard]] double states(std::size_t y) const { return static_cast<double>(rows().states[y]); }

  void limit_cache() {
    if (factorials_.size() > 512) {
      factorials_.clear();
    }
  }

  LogRisingFactorial& factorial(double cells, std::size_t aggregated) {
    const double alpha =
        pseudo_count(*data_->prior, cells) * static_cast<double>(aggregation(aggregated));
    return factorials_.try_emplace(alpha, alpha, data_->scale).first->second;
  }

  void add_block(const PackedCounts<>& block, const Grouping<>& grouping, double cells,
                 std::size_t aggregated, std::vector<Score>& terms) {
    std::vector<LogRisingFactorial*> finer;
    for (const std::size_t y : block.variables()) {
      finer.push_back(&factorial(cells * states(y), aggregated));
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
      total += counts[cell] == 0
                   ? 0
                   : LogRisingFactorial::compute(alpha[cell], counts[cell], data_->scale);
    }
    return total;
  }

  const SearchData<Prior>* data_;
  std::map<double, LogRisingFactorial> factorials_;
  PackedCounts<>::Scratch scratch_;
};

}  // namespace conjugate::network::detail
