/// \file
/// The past states of a dynamic linear model, given all the data: a filter forwards, and then a
/// pass backwards.
#pragma once

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include <conjugate/sequential/detail/backward_step.hpp>
#include <conjugate/sequential/detail/discounted_gamma.hpp>
#include <conjugate/sequential/dynamic_linear_model.hpp>

namespace conjugate {

namespace detail {

struct DynamicModelAccess {
  template <class Posterior>
  static const DynamicFilter<Wide<RealOf<Posterior>>>& filter(
      const DynamicLinearModel<Posterior>& model) {
    return model.filter_;
  }

  /// The state after each step. The last is proper.
  template <class Posterior, class Data, class Real = Wide<RealOf<Posterior>>>
  static std::vector<FilteredState<Real>> filtered(const DynamicLinearModel<Posterior>& model,
                                                   Data& data) {
    FilteredState<Real> state = model.now();
    typename DynamicFilter<Real>::Workspace work{model.filter_.evolution()};
    std::vector<FilteredState<Real>> all;
    model.filter_.run(state, data, work, [&](bool /*is_kept*/) -> void { all.push_back(state); });
    if (!all.empty()) {
      state.require_proper();
    }
    return all;
  }

  template <class Posterior, class Real>
  static typename DynamicLinearModel<Posterior>::state_type state_of(
      std::optional<Real> dof, const Vector<Real>& mean, const SquareRootCovariance<Real>& scale) {
    return DynamicLinearModel<Posterior>::state_of(dof, mean, scale.factor());
  }
};

/// The filtered distribution of 1/v, for a v that is unknown.
template <std::floating_point Real>
Gamma<Real> precision_of(const FilteredState<Real>& state) {
  const Real shape = state.dof.value_or(0) / 2;
  return {shape, Rate{shape * state.variance}};
}

}  // namespace detail

/// The distribution of the states at each step of the data, given all of it, from the model as
/// given. Under a `VarianceDiscount`, each step's 1/v is taken as the Gamma of its mean and
/// variance.
template <class Posterior, OutcomeSeries Data>
[[nodiscard]] std::vector<typename DynamicLinearModel<Posterior>::state_type> smooth(
    const DynamicLinearModel<Posterior>& model, Data&& data) {
  using Access = detail::DynamicModelAccess;
  using Wide = detail::Wide<detail::RealOf<Posterior>>;
  auto filtered = Access::filtered(model, data);
  std::vector<typename DynamicLinearModel<Posterior>::state_type> states;
  if (filtered.empty()) {
    return states;
  }
  states.reserve(filtered.size());
  detail::BackwardStep<Wide> step{Access::filter(model)};
  detail::FilteredState<Wide> smoothed = filtered.back();
  smoothed.covariance.pivots() *= smoothed.variance;
  states.push_back(Access::state_of<Posterior>(smoothed.dof, smoothed.mean, smoothed.covariance));
  for (filtered.pop_back(); !filtered.empty(); filtered.pop_back()) {
    if (const Wide beta = Access::filter(model).variance_discount(filtered.back()); beta < 1) {
      const Gamma<Wide> precision = detail::smoothed_gamma(detail::precision_of(filtered.back()),
                                                           beta, detail::precision_of(smoothed));
      smoothed.dof = 2 * precision.shape();
      smoothed.variance = 1 / precision.mean();
    }
    step.set(filtered.back());
    step.move_mean(smoothed.mean);
    step.move_covariance(smoothed.covariance, smoothed.variance);
    states.push_back(Access::state_of<Posterior>(smoothed.dof, smoothed.mean, smoothed.covariance));
  }
  std::ranges::reverse(states);
  return states;
}

/// Joint draws of the states at every step of the data, given all of it (Frühwirth-Schnatter 1994).
/// Each has a row for each step.
template <class Posterior, OutcomeSeries Data, Number N, RandomGenerator Generator,
          std::floating_point Real = detail::RealOf<Posterior>>
[[nodiscard]] std::vector<detail::Matrix<Real>> sample_paths(
    const DynamicLinearModel<Posterior>& model, Data&& data, N draws, Generator& generator) {
  using Access = detail::DynamicModelAccess;
  using Wide = detail::Wide<Real>;
  const auto count =
      static_cast<std::size_t>(detail::require_count("sample_paths", "draws", draws));
  const auto filtered = Access::filtered(model, data);
  std::vector<detail::Matrix<Real>> paths(
      count, detail::Matrix<Real>::Zero(std::ssize(filtered), model.size()));
  std::vector<detail::Vector<Wide>> thetas(count);
  std::vector<Wide> precisions(count);
  detail::BackwardStep<Wide> step{Access::filter(model)};
  detail::Variates source{generator};
  for (std::size_t t = filtered.size(); t-- > 0;) {
    const detail::FilteredState<Wide>& state = filtered[t];
    const bool is_last = t + 1 == filtered.size();
    const Wide beta = Access::filter(model).variance_discount(state);
    step.set(state);
    for (std::size_t i = 0; i < count; ++i) {
      if (is_last) {
        precisions[i] =
            state.dof ? detail::precision_of(state).sample(generator) : 1 / state.variance;
        thetas[i] = state.mean;
      } else {
        precisions[i] = beta < 1 ? detail::sample_earlier(detail::precision_of(state), beta,
                                                          precisions[i], generator)
                                 : precisions[i];
        step.move_mean(thetas[i]);
      }
      detail::add_draw(is_last ? state.covariance : step.noise(), 1 / std::sqrt(precisions[i]),
                       source, thetas[i]);
      paths[i].row(static_cast<std::int64_t>(t)) = thetas[i].transpose().template cast<Real>();
    }
  }
  return paths;
}

}  // namespace conjugate
