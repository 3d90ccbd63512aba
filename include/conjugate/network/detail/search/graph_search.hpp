/// \file
/// The search for the best graph under any score, by the method that the options name.
#pragma once

#include <cstddef>
#include <utility>
#include <vector>

#include <conjugate/network/detail/search/exact_search.hpp>
#include <conjugate/network/detail/search/hill_climb.hpp>
#include <conjugate/network/detail/search/order_search.hpp>
#include <conjugate/network/detail/search/parent_pairs.hpp>

namespace conjugate::network::detail {

template <class = void>
Method chosen_method(const Search& search, std::size_t variables) {
  const auto size = static_cast<double>(variables);
  require_at_most(search_context, "the number of variables", size, max_searched_variables);
  refuse_if(variables == 0, search_context, "the table has been moved from");
  refuse_if(search.method == Method::mcmc, search_context, "Method::mcmc is for arc_probabilities");
  require_count(search_context, "patience", search.patience);
  if (search.method == Method::exact) {
    require_at_most(search_context, "the number of variables in an exact search", size,
                    max_exact_variables);
  }
  if (search.method != Method::automatic) {
    return search.method;
  }
  return variables <= automatically_exact ? Method::exact : Method::order_search;
}

template <SetScores Scores>
class GraphSearch {
 public:
  GraphSearch(const Scores& scores, const Constraints<>& constraints, Threads threads)
      : scores_{&scores},
        constraints_{&constraints},
        caches_(thread_count(threads), FamilyCache<Scores>{scores, constraints, terms_}) {}

  /// One for each thread.
  [[nodiscard]] std::vector<FamilyCache<Scores>>& caches() noexcept { return caches_; }

  /// The `start` must meet the constraints. Searches with different seeds restart differently.
  ScoredGraph run(const Graph& start, Method method, Restarts restarts,
                  ProgressReporter<>& reporter) {
    run_tasks(caches_, start.size(), [&](FamilyCache<Scores>& cache, std::size_t child) -> void {
      cache.get(child, start[child]);
    });
    ScoredGraph best = hill_climb(caches_.front(), start, reporter);
    const auto proceed = [&]() -> bool { return reporter.report(best.score, scores_->scale()); };
    if (method == Method::order_search && !reporter.is_stopped()) {
      best = order_search(caches_, *constraints_, std::move(best), restarts, reporter);
      if (start.size() <= few_variables) {
        if (ScoredGraph paired = with_best_pairs(caches_.front(), *constraints_, best, reporter);
            paired.score > best.score) {
          best = order_search(caches_, *constraints_, std::move(paired), restarts, reporter);
        }
      }
    } else if (method == Method::exact && !reporter.is_stopped()) {
      if (AllScores<Scores> all{*scores_, *constraints_}; all.compute(caches_.size(), proceed)) {
        best = scored_graph(caches_.front().get(optimal_graph(all)));
      }
    }
    return best;
  }

 private:
  const Scores* scores_;
  const Constraints<>* constraints_;
  SharedTerms<Scores> terms_;
  std::vector<FamilyCache<Scores>> caches_;
};

}  // namespace conjugate::network::detail
