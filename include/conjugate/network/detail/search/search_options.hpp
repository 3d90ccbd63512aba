/// \file
/// The options of a structure search, in the form that its algorithms use.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <string_view>
#include <utility>
#include <vector>

#include <conjugate/network/search.hpp>

namespace conjugate::network::detail {

inline constexpr std::string_view search_context = "learn_structure";
inline constexpr std::size_t automatically_exact = 16;   // variables
inline constexpr std::size_t automatically_summed = 18;  // the sampler is no quicker up to here

inline std::size_t thread_count(Threads threads) noexcept {
  return static_cast<std::size_t>(std::min<std::int64_t>(threads.count(), 16));
}

/// Which parents a variable must and may have.
template <class = void>
class Constraints {
 public:
  Constraints(std::string_view context, const Search& search, const Names<>& variables)
      : required_{Access::parents(Dag{variables.list(), search.required})},
        forbidden_(variables.size(), std::vector<bool>(variables.size())),
        max_parents_{static_cast<std::size_t>(require_count(
            context, "max_parents", search.max_parents.value_or(std::ssize(required_))))} {
    for (const Arc& arc : search.forbidden) {
      const std::size_t from = variables.variable(context, arc.from);
      const std::size_t to = variables.variable(context, arc.to);
      if (contains(required_[to], from)) {
        refuse(context, "the arc from ", in_quotes(arc.from), " to ", in_quotes(arc.to),
               " is both required and forbidden");
      }
      forbidden_[to][from] = true;
    }
    for (std::size_t child = 0; child < required_.size(); ++child) {
      forbidden_[child][child] = true;
      if (required_[child].size() > max_parents_) {
        refuse(context, in_quotes(variables[child]), " has ", required_[child].size(),
               " required parents, but max_parents is ", max_parents_);
      }
    }
  }

  [[nodiscard]] const Graph& required() const noexcept { return required_; }
  [[nodiscard]] std::size_t max_parents() const noexcept { return max_parents_; }
  [[nodiscard]] bool requires_arc(std::size_t parent, std::size_t child) const {
    return contains(required_[child], parent);
  }
  [[nodiscard]] bool allows(std::size_t parent, std::size_t child) const {
    return !forbidden_[child][parent];
  }

 private:
  Graph required_;
  std::vector<std::vector<bool>> forbidden_;
  std::size_t max_parents_;
};

/// Passes a search's scores to the user's callback, and records a request to stop.
template <class = void>
class ProgressReporter {
 public:
  explicit ProgressReporter(std::function<bool(const Progress&)> progress)
      : progress_{std::move(progress)} {}

  [[nodiscard]] bool is_stopped() const noexcept { return is_stopped_; }

  /// Returns whether to continue.
  bool report(double log_evidence) {
    if (progress_ && !is_stopped_) {
      is_stopped_ = !progress_({steps_++, log_evidence});
    }
    return !is_stopped_;
  }
  bool report(std::int64_t score, double scale) {
    return report(static_cast<double>(score) / scale);
  }

 private:
  std::function<bool(const Progress&)> progress_;
  std::int64_t steps_ = 0;
  bool is_stopped_ = false;
};

}  // namespace conjugate::network::detail
