/// \file
/// West and Harrison's dynamic linear model, which is conjugate at every step:
///
///     y(t) = F(t)′θ(t) + noise of variance v,   θ(t) = G θ(t − 1) + noise.
#pragma once

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <limits>
#include <optional>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include <conjugate/distributions/multivariate/multivariate_normal.hpp>
#include <conjugate/distributions/multivariate/multivariate_normal_inverse_gamma.hpp>
#include <conjugate/priors/improper.hpp>
#include <conjugate/sequential/detail/dynamic_forecast.hpp>

namespace conjugate {

/// A number, `RegressionData`, a `std::optional` of either, `std::nullopt`, or a range of those.
template <class Data>
concept OutcomeSeries = detail::Series<Data, detail::IsOutcome>;

/// A joint draw of the next steps.
template <std::floating_point Real = double>
struct FuturePath {
  detail::Matrix<Real> states;  ///< A row for each step.
  detail::Vector<Real> outcomes;
};

namespace detail {

struct DynamicModelAccess;

template <class T>
concept DynamicOption = std::same_as<T, SetAside> || NamedAs<T, VarianceDiscount> || Spread<T>;

/// The type of the posterior, which depends on whether the variance is among the options.
template <class Prior, class... Options>
using DynamicPosterior =
    std::conditional_t<(Spread<Options> || ...), MultivariateNormal<RealOf<Prior>>,
                       MultivariateNormalInverseGamma<RealOf<Prior>>>;

}  // namespace detail

/// `Posterior` is `MultivariateNormal<Real>` if v is known. A member that throws leaves the model
/// as it was, and one that has been moved from refuses to be used until it is assigned to.
template <class Posterior = MultivariateNormalInverseGamma<>>
class DynamicLinearModel {
  using Real = typename Posterior::real_type;
  using Wide = detail::Wide<Real>;
  using Filter = detail::DynamicFilter<Wide>;
  using State = detail::FilteredState<Wide>;
  static constexpr bool knows_variance = std::same_as<Posterior, MultivariateNormal<Real>>;

 public:
  static constexpr std::string_view name = detail::dynamic_model;
  using real_type = Real;
  using forecast_type = std::conditional_t<knows_variance, Normal<Real>, StudentT<Real>>;
  using state_type =
      std::conditional_t<knows_variance, MultivariateNormal<Real>, MultivariateStudentT<Real>>;

  /// The prior is for time 0, one step before the first observation, or it is `Jeffreys`. The
  /// options are a `VarianceDiscount` or the known `Variance`, and `SetAside`.
  template <class Prior, std::floating_point B, detail::DynamicOption... Options>
  DynamicLinearModel(const Prior& prior, const dynamic::Blocks<B>& blocks, Options... options)
      : DynamicLinearModel{prior, detail::StateEvolution<Wide>::list_of(blocks),
                           Settings{options...}} {}

  DynamicLinearModel(const DynamicLinearModel&) = default;
  DynamicLinearModel(DynamicLinearModel&&) noexcept = default;
  DynamicLinearModel& operator=(DynamicLinearModel&&) noexcept = default;
  ~DynamicLinearModel() = default;

  DynamicLinearModel& operator=(const DynamicLinearModel& other) {
    *this = DynamicLinearModel{other};
    return *this;
  }

  /// Takes one step for each observation, and returns the times, from 0, of those set aside.
  template <OutcomeSeries Data>
  std::vector<std::int64_t> observe(Data&& data) {
    std::vector<std::int64_t> set_aside;
    next_ = now();
    filter_.run(next_, data, work_, [&](bool is_kept) -> void {
      if (!is_kept) {
        set_aside.push_back(next_.count - 1);
      }
    });
    std::swap(state_, next_);
    return set_aside;
  }

  /// The number of states.
  [[nodiscard]] std::int64_t size() const { return now().mean.size(); }

  /// The number of steps so far, missing ones included.
  [[nodiscard]] std::int64_t count() const { return now().count; }

  /// Of the observations that were kept. Under `Jeffreys` it is given those that came before a
  /// forecast could be made.
  [[nodiscard]] Real log_evidence() const { return static_cast<Real>(now().log_evidence.value()); }

  /// The number of observations that the evidence is of.
  [[nodiscard]] std::int64_t evidence_count() const { return now().evidence_count; }

  /// Whether forecasts can be made, which under `Jeffreys` takes some data.
  [[nodiscard]] bool can_forecast() const { return !now().information && now().variance > 0; }

  /// Of the states now, and of v unless that is known.
  [[nodiscard]] Posterior posterior() const {
    if constexpr (knows_variance) {
      return state();
    } else {
      const Wide shape = proper().dof.value_or(0) / 2;
      return {state_.mean, state_.covariance.factor(),
              InverseGamma<Real>{shape, Scale{shape * state_.variance}}};
    }
  }

  /// Of the states alone.
  [[nodiscard]] state_type state() const {
    return state_of(proper().dof, state_.mean, state_.covariance.factor(state_.variance));
  }

  /// The observation so many steps on, with the predictors that it will have.
  template <Number N = int, detail::VectorLike Row = std::initializer_list<Real>>
  [[nodiscard]] forecast_type forecast(N steps = 1, Row&& predictors = {}) const {
    const detail::Vector<Wide> x = predictors_of(predictors);
    detail::DynamicForecast<Wide> future{filter_, now()};
    for (std::int64_t k = detail::require_steps(name, steps); k > 0; --k) {
      future.advance();
    }
    return scalar_of(future.dof(), future.at(x));
  }

  /// Each of the next observations. Give their number, or a row of predictors for each.
  template <detail::TableOrNumber Steps>
  [[nodiscard]] std::vector<forecast_type> forecasts(const Steps& steps) const {
    const Future rows = future_of(steps);
    detail::DynamicForecast<Wide> future{filter_, now()};
    detail::Vector<Wide> x = state_.covariance.zero_row();
    std::vector<forecast_type> all;
    for (std::int64_t k = 0; k < rows.rows(); ++k) {
      read(rows, k, x);
      future.advance();
      all.push_back(scalar_of(future.dof(), future.at(x)));
    }
    return all;
  }

  /// A joint draw of the next steps, which are given as for `forecasts`.
  template <detail::TableOrNumber Steps, RandomGenerator Generator>
  [[nodiscard]] FuturePath<Real> sample_future(const Steps& steps, Generator& generator) const {
    const Future rows = future_of(steps);
    FuturePath<Real> path{detail::Matrix<Real>::Zero(rows.rows(), size()),
                          detail::Vector<Real>::Zero(rows.rows())};
    detail::Vector<Wide> design = filter_.evolution().design();
    detail::DynamicForecast<Wide>{filter_, now()}.sample(
        rows.rows(), generator,
        [&](std::int64_t k, const detail::Vector<Wide>& theta, Wide noise) -> void {
          read(rows, k, design);
          path.states.row(k) = theta.transpose().template cast<Real>();
          path.outcomes[k] = static_cast<Real>(design.head(theta.size()).dot(theta) + noise);
        });
    detail::refuse_if(
        !detail::is_all_finite(path.states) || !detail::is_all_finite(path.outcomes), name,
        "the future is so uncertain that a draw would pass the limit of the real type");
    return path;
  }

  /// What one block, counted from 0, adds to the observation now. A regression needs the
  /// predictors.
  template <std::integral Index, detail::VectorLike Row = std::initializer_list<Real>>
  [[nodiscard]] forecast_type contribution(Index block, Row&& predictors = {}) const {
    now().require_determined();
    const detail::Vector<Wide> f = design_of(block, predictors);
    detail::Vector<Wide> loadings = state_.mean;
    const Wide variance =
        Filter::variance_of(f, state_.covariance, state_.flat_coefficients > 0, loadings);
    state_.require_proper(variance);
    return scalar_of(state_.dof, {f.head(size()).dot(state_.mean), variance * state_.variance});
  }

  /// The same in another state, such as a smoothed one.
  template <std::integral Index, detail::VectorLike Row = std::initializer_list<Real>>
  [[nodiscard]] forecast_type contribution(Index block, const state_type& other,
                                           Row&& predictors = {}) const {
    detail::check_size("the size of the state", other.size(), size()).require(name);
    detail::Vector<Wide> f = design_of(block, predictors).head(size());
    const Wide location = f.dot(other.mode().template cast<Wide>());
    const Wide variance = detail::DistributionAccess::factor(other).quadratic_form(f);
    if constexpr (knows_variance) {
      return scalar_of(std::nullopt, {location, variance});
    } else {
      return scalar_of(other.dof(), {location, variance});
    }
  }

  [[nodiscard]] Fields<Field<"blocks", std::vector<detail::DynamicBlock<Wide>>>,
                       ComputedField<"variance_discount", Wide>, Field<"state", State>>
  fields() const {
    return {filter_.evolution().blocks(), filter_.variance_discount(), now()};
  }

 private:
  friend detail::Restorer;
  friend detail::DynamicModelAccess;
  using Future = detail::Matrix<Wide>;  // a row of predictors for each step

  struct Settings {
    Wide variance = 1;
    Wide variance_discount = 1;
    detail::OutlierScreen screen;

    template <class... Options>
    explicit Settings(Options... options) {
      static_assert((Spread<Options> || ...) == knows_variance,
                    "give a Variance exactly if the posterior is a MultivariateNormal");
      (set(options), ...);
    }

    void set(SetAside rule) { screen = {name, rule}; }

    template <Spread V>
    void set(V given) {
      variance = detail::require_variance<Wide>(name, given);
    }

    template <Number T>
    void set(VarianceDiscount<T> given) {
      static_assert(!knows_variance, "a variance that is known takes no VarianceDiscount");
      variance_discount = detail::require_discount<Wide>(name, "variance discount", given.value);
    }
  };

  template <class Prior>
  DynamicLinearModel(const Prior& prior, std::vector<detail::DynamicBlock<Wide>> blocks,
                     const Settings& settings)
      : filter_{{std::move(blocks), settings.variance},
                settings.variance_discount,
                std::same_as<Prior, Jeffreys>},
        state_{first_state(prior, settings.variance)},
        next_{state_},
        work_{filter_.evolution()} {
    state_.screen = settings.screen;
  }

  DynamicLinearModel(Filter filter, State state)
      : filter_{std::move(filter)},
        state_{std::move(state)},
        next_{state_},
        work_{filter_.evolution()} {}

  static DynamicLinearModel from_fields(std::vector<detail::DynamicBlock<Wide>> blocks,
                                        Wide variance_discount, State state) {
    state.require_saved_by(state.mean.size(), knows_variance);
    Filter filter{{std::move(blocks), knows_variance ? state.variance : 1},
                  detail::require_discount<Wide>(name, "variance discount", variance_discount),
                  state.information.has_value()};
    detail::require_saved(filter.evolution().size() == state.mean.size(), "blocks",
                          "have as many states as the mean");
    return {std::move(filter), std::move(state)};
  }

  template <class Prior>
  [[nodiscard]] State first_state(const Prior& prior, Wide variance) const {
    using Factor = detail::PositiveDefinite<Wide, Eigen::Dynamic>;
    using Access = detail::DistributionAccess;
    if constexpr (std::same_as<Prior, Jeffreys>) {
      return filter_.first_state(
          detail::Vector<Wide>::Zero(filter_.evolution().size()), std::nullopt,
          knows_variance ? std::nullopt : std::optional{Wide{0}}, knows_variance ? variance : 0);
    } else if constexpr (knows_variance) {
      static_assert(Prior::name == Posterior::name,
                    "with a known Variance, the prior is a MultivariateNormal or Jeffreys");
      return filter_.first_state(
          prior.mean().template cast<Wide>(),
          detail::require_regular(name, Factor{Access::factor(prior)}.scaled(1 / variance)),
          std::nullopt, variance);
    } else {
      static_assert(
          Prior::name == Posterior::name,
          "the prior is a MultivariateNormalInverseGamma or Jeffreys, or a MultivariateNormal "
          "with the Variance of the observations");
      return filter_.first_state(prior.location().template cast<Wide>(),
                                 Factor{Access::factor(prior)}, 2 * Wide{prior.shape()},
                                 Wide{prior.scale()} / prior.shape());
    }
  }

  [[nodiscard]] const State& now() const {
    mark_.require_unmoved(name);
    return state_;
  }

  [[nodiscard]] const State& proper() const {
    now().require_proper();
    return state_;
  }

  void read(const Future& rows, std::int64_t k, detail::Vector<Wide>& design) const {
    filter_.read_predictors(detail::strided(rows, detail::Lay::as_row), k, design).require(name);
  }

  template <detail::TableOrNumber Steps>
  [[nodiscard]] static Future future_of(const Steps& steps) {
    if constexpr (Number<Steps>) {
      return Future::Zero(detail::require_steps(name, steps), 0);
    } else {
      const auto held = detail::held(steps, detail::Lay::as_column);
      const auto table = detail::strided(held, detail::Lay::as_column);
      return Future::NullaryExpr(
          table.rows, table.columns,
          [&](std::int64_t i, std::int64_t j) -> Wide { return static_cast<Wide>(table(i, j)); });
    }
  }

  /// F with 0 for all but the predictors.
  template <detail::VectorLike Row>
  [[nodiscard]] detail::Vector<Wide> predictors_of(Row& predictors) const {
    const auto given = static_cast<std::int64_t>(std::size(predictors));
    detail::Vector<Wide> x = now().covariance.zero_row();
    read(detail::read_vector<Wide, Eigen::Dynamic>(name, predictors, given).transpose(), 0, x);
    return x;
  }

  /// F with 0 for all but one block.
  template <std::integral Index, detail::VectorLike Row>
  [[nodiscard]] detail::Vector<Wide> design_of(Index index, Row& predictors) const {
    detail::Vector<Wide> f = now().covariance.zero_row();
    const detail::StateEvolution<Wide>& evolution = filter_.evolution();
    const auto b = static_cast<std::size_t>(
        detail::require_index(name, index, std::ssize(evolution.blocks())));
    const auto [first, length] = evolution.ranges()[b];
    f.segment(first, length) =
        (evolution.blocks()[b].design ? evolution.design() : predictors_of(predictors))
            .segment(first, length);
    return f;
  }

  /// From a location and a squared scale. A constant is as narrow as it can be.
  static forecast_type scalar_of([[maybe_unused]] std::optional<Wide> dof,
                                 std::pair<Wide, Wide> moments) {
    const Wide square = std::max<Wide>(moments.second, 4 * std::numeric_limits<Real>::min());
    if constexpr (knows_variance) {
      return {moments.first, Variance{square}};
    } else {
      return {dof.value_or(0), moments.first, Scale{std::sqrt(square)}};
    }
  }

  static state_type state_of([[maybe_unused]] std::optional<Wide> dof,
                             const detail::Vector<Wide>& location,
                             const detail::PositiveDefinite<Wide, Eigen::Dynamic>& scale) {
    if constexpr (knows_variance) {
      return {location, scale};
    } else {
      return {dof.value_or(0), location, scale};
    }
  }

  Filter filter_;
  State state_;
  State next_;  // a step is taken here first
  typename Filter::Workspace work_;
  detail::MoveMark mark_;
};

template <class Prior, std::floating_point B, detail::DynamicOption... Options>
DynamicLinearModel(Prior, dynamic::Blocks<B>, Options...)
    -> DynamicLinearModel<detail::DynamicPosterior<Prior, Options...>>;

}  // namespace conjugate
