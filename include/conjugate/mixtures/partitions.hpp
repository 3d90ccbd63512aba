/// \file
/// A sample of partitions of some rows, and what can be said of them whatever the clusters are
/// called.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <string_view>
#include <utility>
#include <vector>

#include <conjugate/core/checks.hpp>
#include <conjugate/distributions/detail/points.hpp>
#include <conjugate/distributions/discrete/categorical.hpp>

namespace conjugate {
namespace detail {

/// Numbers the clusters from 0, in the order of their first rows, and returns how many there are.
template <std::unsigned_integral Label>
std::size_t renumber(std::vector<Label>& labels, std::size_t bound) {
  std::vector<Label> numbers(bound, std::numeric_limits<Label>::max());
  Label count = 0;
  for (Label& label : labels) {
    numbers[label] = numbers[label] == std::numeric_limits<Label>::max() ? count++ : numbers[label];
    label = numbers[label];
  }
  return count;
}

/// As a template it costs nothing until it is used.
template <std::unsigned_integral Label = std::uint32_t, class Size = Dependent<std::size_t, Label>>
class BasicPartitions {
 public:
  static constexpr std::string_view name = "Partitions";

  /// The number of draws.
  [[nodiscard]] std::size_t size() const noexcept { return draws_.size(); }

  /// Adds a draw: a label for each row, and the concentration that went with it.
  void add(const std::vector<Size>& labels, double concentration) {
    if (size() > 0) {
      check_size("the number of labels", std::ssize(labels), std::ssize(draws_[0].labels))
          .require(name);
    }
    Draw draw{std::vector<Label>(labels.size()), 0, concentration};
    for (std::size_t i = 0; i < labels.size(); ++i) {
      if (labels[i] >= labels.size()) {
        Status{labels[i], "it must be below the number of rows"}
            .in("label")
            .at(static_cast<std::int64_t>(i))
            .require(name);
      }
      draw.labels[i] = static_cast<Label>(labels[i]);
    }
    draw.clusters = renumber(draw.labels, labels.size());
    draws_.push_back(std::move(draw));
  }

  /// Of one draw. Its clusters are numbered in the order of their first rows.
  [[nodiscard]] std::vector<Size> labels(std::size_t draw) const {
    return {at(draw).labels.begin(), at(draw).labels.end()};
  }

  [[nodiscard]] std::size_t cluster_count(std::size_t draw) const { return at(draw).clusters; }
  [[nodiscard]] double concentration(std::size_t draw) const { return at(draw).concentration; }

  /// The distribution of the number of clusters.
  [[nodiscard]] Categorical<Dependent<double, Label>> cluster_count() const {
    std::vector<Size> counts(1 + at(0).clusters);
    for (const Draw& draw : draws_) {
      counts.resize(std::max(counts.size(), 1 + draw.clusters));
      ++counts[draw.clusters];
    }
    return Categorical<Dependent<double, Label>>::from_weights(counts);
  }

  /// The co-clustering probability of two rows.
  [[nodiscard]] double prob_together(std::size_t first, std::size_t second) const {
    require_index(name, std::max(first, second), std::ssize(at(0).labels));
    const auto together = std::ranges::count_if(draws_, [&](const Draw& draw) -> bool {
      return draw.labels[first] == draw.labels[second];
    });
    return static_cast<double>(together) / static_cast<double>(size());
  }

  /// The labels of the draw that disagrees with the others on the fewest pairs of rows (Binder
  /// 1978; Dahl 2006). It compares up to 500 evenly spaced draws, and fewer if the rows are many.
  [[nodiscard]] std::vector<Size> point_partition() const {
    const auto rows = static_cast<double>(at(0).labels.size());
    const std::size_t count =
        std::min(size(), static_cast<std::size_t>(std::clamp(std::sqrt(2e8 / rows), 12.0, 500.0)));
    const auto place = [&](std::size_t i) -> std::size_t {
      return (2 * i + 1) * size() / (2 * count);
    };
    std::size_t best = 0;
    double least = 0;
    for (std::size_t i = 0; i < count; ++i) {
      const std::vector<std::vector<Label>> clusters = members(draws_[place(i)]);
      // Less a constant, the loss is its own pairs, less twice those that it shares.
      double loss = shared_pairs(clusters, draws_[place(i)]) * static_cast<double>(count);
      for (std::size_t j = 0; j < count; ++j) {
        loss -= 2 * shared_pairs(clusters, draws_[place(j)]);
      }
      if (i == 0 || loss < least) {
        best = place(i);
        least = loss;
      }
    }
    return labels(best);
  }

 private:
  struct Draw {
    std::vector<Label> labels;
    std::size_t clusters;
    double concentration;
  };

  [[nodiscard]] const Draw& at(std::size_t draw) const {
    refuse_if(draws_.empty(), name, "there is no draw, as the run ended within its burn-in");
    require_index(name, draw, std::ssize(draws_));
    return draws_[draw];
  }

  static std::vector<std::vector<Label>> members(const Draw& draw) {
    std::vector<std::vector<Label>> clusters(draw.clusters);
    for (std::size_t i = 0; i < draw.labels.size(); ++i) {
      clusters[draw.labels[i]].push_back(static_cast<Label>(i));
    }
    return clusters;
  }

  /// The number of pairs of rows that are together in both partitions.
  static double shared_pairs(const std::vector<std::vector<Label>>& clusters, const Draw& other) {
    std::vector<Label> seen(other.clusters);
    std::uint64_t pairs = 0;
    for (const std::vector<Label>& rows : clusters) {
      for (const Label row : rows) {
        pairs += seen[other.labels[row]]++;
      }
      for (const Label row : rows) {
        seen[other.labels[row]] = 0;
      }
    }
    return static_cast<double>(pairs);
  }

  std::vector<Draw> draws_;
};

}  // namespace detail

/// The draws of a `DirichletProcessMixture`.
using Partitions = detail::BasicPartitions<>;

}  // namespace conjugate
