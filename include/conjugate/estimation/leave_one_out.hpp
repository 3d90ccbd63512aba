/// \file
/// How well each observation is predicted from all the others, exactly.
#pragma once

#include <concepts>
#include <cstdint>
#include <type_traits>
#include <utility>
#include <vector>

#include <conjugate/core/detail/slices.hpp>
#include <conjugate/core/model.hpp>

namespace conjugate {

template <std::floating_point Real = double>
struct LeaveOneOut {
  Real log_predictive;          ///< The sum of `pointwise`.
  std::vector<Real> pointwise;  ///< log p(xᵢ | the rest), for each observation in order.
};

namespace detail {

/// Nothing is subtracted, so an outlier takes no digits with it, and the pair need not be able to
/// remove. Each half of the data is judged by a model that has seen the other half, and so on down,
/// at a cost of n log n.
template <class M, class Data, std::floating_point Real = typename M::real_type>
LeaveOneOut<Real> leave_each_out(const M& start, const Data& data) {
  const std::int64_t size = data.size();
  struct Task {
    M rest;
    std::int64_t first;
    std::int64_t count;
  };
  LeaveOneOut<Real> result{0, {}};
  DoubleDouble<Wide<Real>> sum;
  const auto record = [&](Real value) -> void {
    result.pointwise.push_back(value);
    sum = is_finite(value) && is_finite(sum.high) ? sum + value : sum.high + value;
  };
  std::vector<Task> tasks;
  if constexpr (SparseKernel<typename M::summary_type::kernel_type>) {
    // Counts come off exactly, and a copy would cost by the number of categories.
    M whole = start;
    whole.observe(data.slice(0, size));
    for (std::int64_t i = 0; i < size; ++i) {
      whole.forget(data.one(i));
      record(whole.log_predictive(data.one(i)));
      whole.observe(data.one(i));
    }
  } else if (size > 0) {
    tasks.push_back({start, 0, size});
  }
  while (!tasks.empty()) {
    Task task = std::move(tasks.back());
    tasks.pop_back();
    while (task.count > 1) {
      const std::int64_t half = task.count / 2;
      tasks.push_back({task.rest, task.first + half, task.count - half});
      tasks.back().rest.observe(data.slice(task.first, half));
      task.rest.observe(data.slice(task.first + half, task.count - half));
      task.count = half;
    }
    record(task.rest.log_predictive(data.one(task.first)));
  }
  result.log_predictive = static_cast<Real>(sum.high);
  return result;
}

template <class Prior, class L>
concept PredictsData = ConjugateTo<Prior, L> && HasEvidence<PosteriorOf<Prior, L>, L>;

}  // namespace detail

/// The data is a range of observations, or a table. The prior may be improper, if the posterior is
/// proper without any one observation.
template <class Prior, Likelihood L, DataOf<L> Data>
  requires detail::PredictsData<Prior, L>
[[nodiscard]] LeaveOneOut<detail::RealOf<Prior>> leave_one_out(const Prior& prior,
                                                               const L& likelihood, Data&& data) {
  using All = detail::Slices<L, std::remove_cvref_t<Data>, detail::Wide<detail::RealOf<Prior>>>;
  return detail::leave_each_out(Model<Prior, L>{prior, likelihood}, All{likelihood, data});
}

template <class Prior, detail::PicksLikelihood<Prior> Data>
[[nodiscard]] LeaveOneOut<detail::RealOf<Prior>> leave_one_out(const Prior& prior, Data&& data) {
  return leave_one_out(prior, detail::DefaultFor<Prior, Data>::of(prior), data);
}

}  // namespace conjugate
