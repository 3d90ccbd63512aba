/// \file
/// What a search for a structure may be told, and what it reports.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <string_view>
#include <vector>

#include <conjugate/core/threads.hpp>
#include <conjugate/network/dag.hpp>
#include <conjugate/network/detail/graph.hpp>

namespace conjugate::network {

enum class Method : std::uint8_t {
  automatic,     ///< `exact` up to 16 variables, and `order_search` above
  exact,         ///< The optimum. Time and memory double with each variable, up to 22.
  order_search,  ///< A hill climb, and then a search over the orders of the variables
  hill_climb     ///< Adds, removes or reverses one arc at a time, for as long as that gains
};

struct Progress {
  std::int64_t steps;   ///< The number of reports before this one
  double log_evidence;  ///< That of the best graph so far
};

struct Search {
  Method method = Method::automatic;
  std::vector<Arc> required = {};
  std::vector<Arc> forbidden = {};
  std::optional<std::int64_t> max_parents = {};
  Threads threads{1};
  /// Called on the caller's thread. If it returns false, the best graph so far is the result.
  std::function<bool(const Progress&)> progress = {};
  /// An order search ends after so many restarts in a row that gain nothing.
  std::int64_t patience = 64;
};

namespace detail {

inline constexpr std::string_view search_context = "learn_structure";

/// Which parents a variable must and may have.
class Constraints {
 public:
  Constraints(const Search& search, const Names& variables)
      : required_{DagAccess::parents(Dag{variables.list(), search.required})},
        forbidden_(variables.size(), std::vector<bool>(variables.size())),
        most_parents_{static_cast<std::size_t>(require_count(
            search_context, "max_parents", search.max_parents.value_or(std::ssize(required_))))} {
    for (const Arc& arc : search.forbidden) {
      const std::size_t from = variables.variable(search_context, arc.from);
      const std::size_t to = variables.variable(search_context, arc.to);
      if (contains(required_[to], from)) {
        refuse(search_context, "the arc from ", in_quotes(arc.from), " to ", in_quotes(arc.to),
               " is both required and forbidden");
      }
      forbidden_[to][from] = true;
    }
    for (std::size_t child = 0; child < required_.size(); ++child) {
      forbidden_[child][child] = true;
      if (required_[child].size() > most_parents_) {
        refuse(search_context, in_quotes(variables[child]), " has ",
               count_text(required_[child].size()), " required parents, but max_parents is ",
               count_text(most_parents_));
      }
    }
  }

  [[nodiscard]] const Graph& required() const noexcept { return required_; }
  [[nodiscard]] std::size_t most_parents() const noexcept { return most_parents_; }
  [[nodiscard]] bool requires_arc(std::size_t parent, std::size_t child) const {
    return contains(required_[child], parent);
  }
  [[nodiscard]] bool allows(std::size_t parent, std::size_t child) const {
    return !forbidden_[child][parent];
  }

 private:
  Graph required_;
  std::vector<std::vector<bool>> forbidden_;
  std::size_t most_parents_;
};

/// Passes a search's scores to the user's callback, and remembers a wish to stop.
class Reporter {
 public:
  Reporter(const Search& search, double scale) : callback_{&search.progress}, scale_{scale} {}

  [[nodiscard]] bool is_stopped() const noexcept { return is_stopped_; }

  /// Whether to go on.
  bool report(std::int64_t score) {
    if (*callback_ && !is_stopped_) {
      is_stopped_ = !(*callback_)({steps_++, static_cast<double>(score) / scale_});
    }
    return !is_stopped_;
  }

 private:
  const std::function<bool(const Progress&)>* callback_;
  double scale_;
  std::int64_t steps_ = 0;
  bool is_stopped_ = false;
};

}  // namespace detail
}  // namespace conjugate::network
