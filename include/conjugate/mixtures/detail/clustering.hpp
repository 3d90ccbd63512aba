/// \file
/// A partition of some rows with a model for each cluster, and the two moves that sample it.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <numeric>
#include <type_traits>
#include <utility>
#include <vector>

#include <conjugate/core/model_array.hpp>
#include <conjugate/mixtures/detail/pitman_yor.hpp>

namespace conjugate::detail {

/// Within a move a cluster may be empty. A move that throws leaves the clustering invalid, so moves
/// are made on a copy.
template <class Prior, Likelihood L, class Row, class Size = Dependent<std::size_t, L>>
class Clustering {
  using Models = ModelArray<Prior, L>;
  using Summary = typename Models::summary_type;
  using Real = Wide<RealOf<Prior>>;
  using Rows = std::vector<Row>;

 public:
  PitmanYor<Dependent<double, L>> process;
  std::vector<Size> labels;
  std::vector<Size> sizes;
  Models models;

  /// The labels are from 0 to below `clusters`, and each is in use.
  Clustering(PitmanYor<Dependent<double, L>> given, std::vector<Size> start, Size clusters,
             const Models& like, const Rows& rows)
      : process{given},
        labels{std::move(start)},
        sizes(clusters),
        models{ModelArrayAccess::without_models(like)} {
    while (models.size() < clusters) {
      models.add();
    }
    models.observe_each(labels, rows);
    for (const Size label : labels) {
      ++sizes[label];
    }
  }

  /// Draws each row's label in turn, given all the others (Neal 2000, algorithm 3).
  template <RandomGenerator Generator>
  void gibbs_scan(const Rows& rows, Generator& generator) {
    std::vector<Size> vacant;
    std::vector<double> weights;
    LeaveOneOut leave_one_out{*this, rows};
    for (std::size_t i = 0; i < rows.size(); ++i) {
      if (const Size own = labels[i]; --sizes[own] == 0) {
        models.clear(own);
        vacant.push_back(own);
      } else {
        leave_one_out.take_out(*this, rows, i);
      }
      if (vacant.empty()) {
        vacant.push_back(add_cluster());
      }
      weights.resize(sizes.size());
      std::ranges::transform(sizes, weights.begin(),
                             [this](Size size) -> double { return process.weight_of(size); });
      weights[vacant.back()] = process.new_weight(sizes.size() - vacant.size());
      const Row& row = rows[i];
      const Size chosen = models.sample_key(row, weights, generator);
      if (chosen == vacant.back()) {
        vacant.pop_back();
      }
      labels[i] = chosen;
      ++sizes[chosen];
      models.observe(chosen, row);
      leave_one_out.note(*this, rows, i);
    }
    drop_empty();
  }

  /// Picks two rows. If they are together it proposes to split their cluster, by seating the other
  /// rows one at a time in a random order, and otherwise to merge their clusters (Dahl 2003).
  template <RandomGenerator Generator>
  void split_or_merge(const Rows& rows, Generator& generator) {
    if (rows.size() < 2) {
      return;
    }
    Variates source{generator};
    const std::size_t first = index_below(rows.size(), source);
    const std::size_t second = (first + 1 + index_below(rows.size() - 1, source)) % rows.size();
    const double log_level = -source.exponential();
    if (labels[first] == labels[second]) {
      try_split(rows, {first, second}, log_level, source);
    } else {
      try_merge(rows, {first, second}, log_level, source);
    }
  }

 private:
  /// Takes a row out of its cluster's model by subtraction.
  struct BySubtraction {
    BySubtraction(const Clustering& /*state*/, const Rows& /*rows*/) noexcept {}
    static void note(const Clustering& /*state*/, const Rows& /*rows*/,
                     std::size_t /*i*/) noexcept {}

    /// If that would cost the other rows their digits, they are summarised afresh.
    static void take_out(Clustering& state, const Rows& rows, std::size_t i) {
      const Size own = state.labels[i];
      const Row& row = rows[i];
      if (!ModelArrayAccess::store(state.models).template change<true>(own, row)) [[unlikely]] {
        state.models.clear(own);
        for (std::size_t j = 0; j < rows.size(); ++j) {
          if (j != i && state.labels[j] == own) {
            state.models.observe(own, rows[j]);
          }
        }
      }
    }
  };

  /// A statistic such as a maximum has no subtraction. Without row i, its cluster holds the rows
  /// that the scan has put there, and those after i that were there before.
  struct ByScans {
    std::vector<Summary> earlier;  // for each cluster
    std::vector<Summary> later;    // for each row

    ByScans(const Clustering& state, const Rows& rows) {
      const Summary none{state.models.likelihood()};
      std::vector<Summary> running(state.sizes.size(), none);
      later.assign(rows.size(), none);
      for (std::size_t i = rows.size(); i-- > 0;) {
        later[i] = running[state.labels[i]];
        running[state.labels[i]].add(rows[i]);
      }
      earlier.assign(state.sizes.size(), none);
    }

    void note(const Clustering& state, const Rows& rows, std::size_t i) {
      earlier.resize(state.sizes.size(), Summary{state.models.likelihood()});
      earlier[state.labels[i]].add(rows[i]);
    }

    void take_out(Clustering& state, const Rows& /*rows*/, std::size_t i) const {
      state.models.clear(state.labels[i]);
      state.models.observe(state.labels[i], earlier[state.labels[i]] + later[i]);
    }
  };

  using LeaveOneOut = std::conditional_t<Removable<L>, BySubtraction, ByScans>;

  /// Two clusters, with the probability that seating their rows in turn gives them.
  struct Split {
    Models halves;
    std::array<Size, 2> sizes{1, 1};
    std::vector<Size> second_rows{};
    Real log_proposal = 0;
  };

  template <class Source>
  static std::size_t index_below(std::size_t size, Source& source) {
    return std::min(static_cast<std::size_t>(source.uniform() * static_cast<double>(size)),
                    size - 1);
  }

  Size add_cluster() {
    sizes.push_back(0);
    return models.add();
  }

  void drop_empty() {
    std::vector<Size> moved_to(sizes.size());
    std::iota(moved_to.begin(), moved_to.end(), Size{0});
    for (Size k = 0; k < sizes.size(); ++k) {
      while (k < sizes.size() && sizes[k] == 0) {
        moved_to[sizes.size() - 1] = k;
        models.remove(k);
        sizes[k] = sizes.back();
        sizes.pop_back();
      }
    }
    for (Size& label : labels) {
      label = moved_to[label];
    }
  }

  /// Seats the other rows of the anchors' clusters: at random, or else where they now are.
  template <class Source>
  Split seat(const Rows& rows, std::array<std::size_t, 2> anchors, Source& source) const {
    const std::array own{labels[anchors[0]], labels[anchors[1]]};
    std::vector<Size> order;
    for (std::size_t i = 0; i < rows.size(); ++i) {
      if ((labels[i] == own[0] || labels[i] == own[1]) && i != anchors[0] && i != anchors[1]) {
        order.push_back(i);
        std::swap(order.back(), order[index_below(order.size(), source)]);
      }
    }
    Split split{ModelArrayAccess::without_models(models)};
    split.halves.observe(split.halves.add(), rows[anchors[0]]);
    split.halves.observe(split.halves.add(), rows[anchors[1]]);
    split.second_rows.push_back(anchors[1]);
    std::array<Real, 2> logs{};
    for (const Size i : order) {
      split.halves.log_predictive(rows[i], logs);
      const Real log_odds =
          logs[1] - logs[0] +
          std::log(process.weight_of(split.sizes[1]) / process.weight_of(split.sizes[0]));
      const Real lesser = std::exp(-magnitude(log_odds));  // the odds on the less likely half
      const bool is_second = own[0] == own[1]
                                 ? (source.uniform() * (1 + lesser) < 1) == (log_odds > 0)
                                 : labels[i] == own[1];
      split.log_proposal -=
          std::log1p(lesser) + (is_second == (log_odds > 0) ? 0 : magnitude(log_odds));
      split.halves.observe(is_second, rows[i]);
      ++split.sizes[is_second ? 1 : 0];
      if (is_second) {
        split.second_rows.push_back(i);
      }
    }
    return split;
  }

  [[nodiscard]] Real log_evidence_of(const Summary& summary) const {
    return log_evidence(widened(models.prior()), summary);
  }

  template <class Source>
  void try_split(const Rows& rows, std::array<std::size_t, 2> anchors, double log_level,
                 Source& source) {
    const Size own = labels[anchors[0]];
    const Split split = seat(rows, anchors, source);
    const std::array halves{split.halves.summary(0), split.halves.summary(1)};
    const Real log_ratio = process.log_split(sizes.size(), split.sizes[0], split.sizes[1]) +
                           log_evidence_of(halves[0]) + log_evidence_of(halves[1]) -
                           log_evidence_of(models.summary(own)) - split.log_proposal;
    if (is_finite(log_ratio) && log_ratio > log_level) {
      const Size other = add_cluster();
      models.clear(own);
      models.observe(own, halves[0]);
      models.observe(other, halves[1]);
      sizes[own] = split.sizes[0];
      sizes[other] = split.sizes[1];
      for (const Size i : split.second_rows) {
        labels[i] = other;
      }
    }
  }

  /// The probability of the reverse move is at most 1, so most merges are refused without it.
  template <class Source>
  void try_merge(const Rows& rows, std::array<std::size_t, 2> anchors, double log_level,
                 Source& source) {
    const Size own = labels[anchors[0]];
    const Size other = labels[anchors[1]];
    const std::array halves{models.summary(own), models.summary(other)};
    const Real log_ratio = log_evidence_of(halves[0] + halves[1]) - log_evidence_of(halves[0]) -
                           log_evidence_of(halves[1]) -
                           process.log_split(sizes.size() - 1, sizes[own], sizes[other]);
    if (is_finite(log_ratio) && log_ratio > log_level &&
        log_ratio + seat(rows, anchors, source).log_proposal > log_level) {
      models.observe(own, halves[1]);
      sizes[own] += std::exchange(sizes[other], 0);
      std::ranges::replace(labels, other, own);
      drop_empty();
    }
  }
};

}  // namespace conjugate::detail
