/// \file
/// How sure each arc is: its posterior probability, when all graphs are equally likely beforehand.
#pragma once

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <tuple>
#include <utility>
#include <vector>

#include <conjugate/network/answers.hpp>
#include <conjugate/network/detail/averaging/averaging.hpp>
#include <conjugate/network/detail/averaging/graph_sampler.hpp>
#include <conjugate/network/detail/scores/gaussian_scores.hpp>
#include <conjugate/network/detail/search/discrete_search.hpp>

namespace conjugate::network {

struct ProbableArc {
  static constexpr std::string_view name = "ProbableArc";

  std::string from;
  std::string to;
  double probability;
  double standard_error;

  [[nodiscard]] Fields<Field<"from", std::string>, Field<"to", std::string>,
                       Field<"probability", double>, Field<"standard_error", double>>
  fields() const {
    return {from, to, probability, standard_error};
  }
};

template <class = void>
class BasicArcProbabilities {
 public:
  static constexpr std::string_view name = "ArcProbabilities";

  /// Each list has an entry for each pair of variables, the parent varying fastest. Only an exact
  /// result has a log evidence.
  BasicArcProbabilities(const std::vector<std::string>& variables,
                        std::vector<double> probabilities, std::vector<double> standard_errors,
                        std::optional<double> log_evidence)
      : variables_{name, "variable", variables},
        probabilities_{std::move(probabilities)},
        errors_{std::move(standard_errors)},
        log_evidence_{log_evidence} {
    const auto pairs = static_cast<double>(variables.size() * variables.size());
    detail::require_probabilities(name, probabilities_, pairs);
    detail::require_probabilities(name, errors_, pairs);
  }

  /// Sorted by name.
  [[nodiscard]] std::vector<std::string> variables() const { return variables_.list(); }

  /// False if the probabilities are estimates from draws.
  [[nodiscard]] bool is_exact() const noexcept { return log_evidence_.has_value(); }

  /// The probability of the arc from a parent to a child.
  [[nodiscard]] double at(std::string_view from, std::string_view to) const {
    return probabilities_[pair(from, to)];
  }

  /// The probability of an arc in either direction.
  [[nodiscard]] double between(std::string_view a, std::string_view b) const {
    return std::min(at(a, b) + at(b, a), 1.0);
  }

  /// The Monte Carlo error of `at`, which is 0 if it is exact.
  [[nodiscard]] double standard_error(std::string_view from, std::string_view to) const {
    return errors_[pair(from, to)];
  }

  /// The arcs whose probability is over `threshold`, the most probable first.
  [[nodiscard]] std::vector<ProbableArc> arcs(double threshold = 0) const {
    detail::require_probability<double>(name, "the threshold", threshold);
    std::vector<ProbableArc> found;
    for (std::size_t i = 0; i < probabilities_.size(); ++i) {
      if (probabilities_[i] > threshold) {
        found.push_back({variables_[i % variables_.size()], variables_[i / variables_.size()],
                         probabilities_[i], errors_[i]});
      }
    }
    std::sort(found.begin(), found.end(), [](const auto& a, const auto& b) -> bool {
      return std::tie(b.probability, a.from, a.to) < std::tie(a.probability, b.from, b.to);
    });
    return found;
  }

  /// The log marginal likelihood of the table, averaged over all the graphs that are allowed.
  [[nodiscard]] double log_evidence() const {
    detail::refuse_if(!is_exact(), name,
                      "the graphs were sampled, and only the exact sum gives the log evidence");
    return log_evidence_.value_or(0);
  }

  [[nodiscard]] Fields<
      Field<"variables", std::vector<std::string>>, Field<"probabilities", std::vector<double>>,
      Field<"standard_errors", std::vector<double>>, Field<"log_evidence", std::optional<double>>>
  fields() const {
    return {variables_.list(), probabilities_, errors_, log_evidence_};
  }

 private:
  [[nodiscard]] std::size_t pair(std::string_view from, std::string_view to) const {
    return variables_.variable(name, to) * variables_.size() + variables_.variable(name, from);
  }

  detail::Names<> variables_;
  std::vector<double> probabilities_;
  std::vector<double> errors_;
  std::optional<double> log_evidence_;
};

/// The name to use. The class is a template only so that it is not compiled until it is used.
using ArcProbabilities = BasicArcProbabilities<>;

namespace detail {

template <SetScores Scores>
ArcProbabilities average_graphs(const Scores& scores, const Constraints<>& constraints,
                                Method method, const Search& search,
                                std::size_t most_sampled_parents) {
  auto shares = method == Method::exact
                    ? sum_over_graphs(scores, constraints, search)
                    : GraphSampler{scores, constraints, search, most_sampled_parents}.run();
  return {scores.variables().list(), std::move(shares.probabilities), std::move(shares.errors),
          shares.log_evidence};
}

}  // namespace detail

/// Exact up to 18 variables, and sampled above. The table must be complete.
template <DirichletRule Prior>
[[nodiscard]] ArcProbabilities arc_probabilities(const Prior& prior, const Table& table,
                                                 const Search& search = {}) {
  using namespace detail;
  const Method method = averaging_method(search, Access::variables(table).size());
  return with_searchable(
      averaging_context, prior, table, [&](const Table& checked) -> ArcProbabilities {
        for (const Column<>& column : Access::columns(checked)) {
          column.require_complete(averaging_context);
        }
        const SearchData<Prior> data{prior, checked, {.adds_graphs = method == Method::mcmc}};
        const Constraints<> constraints{averaging_context, search, data.rows.variables};
        require_room(averaging_context, data, constraints.required());
        const std::size_t most_sampled = search.max_parents ? constraints.max_parents() : 10;
        ArcProbabilities result =
            average_graphs(DirichletScores<Prior>{data}, constraints, method, search, most_sampled);
        Graph likely(data.rows.states.size());
        for (const ProbableArc& arc : result.arcs(0.5)) {
          likely[data.rows.variables.variable(averaging_context, arc.to)].push_back(
              data.rows.variables.variable(averaging_context, arc.from));
        }
        require_replicated(averaging_context, data, likely);
        return result;
      });
}

template <std::same_as<BGe> Prior>
[[nodiscard]] ArcProbabilities arc_probabilities(const Prior& prior, const RealTable& table,
                                                 const Search& search = {}) {
  using namespace detail;
  const Method method = averaging_method(search, Access::variables(table).size());
  refuse_if(method == Method::mcmc && !search.max_parents &&
                table.size() < 2 * std::ssize(Access::variables(table)),
            averaging_context,
            "with under two rows for each column, dense graphs fit by chance and would take the "
            "posterior: give max_parents");
  const GaussianScores<Prior> scores{averaging_context, prior, table};
  const Constraints<> constraints{averaging_context, search, scores.variables()};
  return average_graphs(scores, constraints, method, search, constraints.max_parents());
}

}  // namespace conjugate::network
