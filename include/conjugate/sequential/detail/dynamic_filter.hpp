/// \file
/// The Kalman filter that also learns the variance of the observations (West and Harrison 1997,
/// sections 4.5 and 10.8). After the states have moved to (a, R), and n has become βn:
///
///     q = F′RF + 1,   e = y − F′a,   e ~ StudentT(n, 0, scale √(Sq)),
///     m = a + RFe/q,   C = R − RFF′R/q,   S ← (nS + e²/q)/(n + 1),   n ← n + 1.
#pragma once

#include <algorithm>
#include <concepts>
#include <cstdint>
#include <numbers>
#include <optional>
#include <type_traits>
#include <utility>

#include <conjugate/distributions/continuous/student_t.hpp>
#include <conjugate/likelihoods/detail/predictors.hpp>
#include <conjugate/sequential/detail/filtered_state.hpp>

namespace conjugate::detail {

template <class T>
struct IsOutcome : std::bool_constant<Number<T>> {};
template <class X, class Y>
struct IsOutcome<RegressionData<X, Y>> : std::true_type {};

template <std::floating_point Real>
class DynamicFilter {
 public:
  using State = FilteredState<Real>;

  /// What a step overwrites, so that it need not allocate.
  struct Workspace {
    explicit Workspace(const StateEvolution<Real>& evolution)
        : terms{evolution.size()},
          design{evolution.design()},
          cross{design},
          loadings{Vector<Real>::Zero(evolution.size())} {}

    typename SquareRootCovariance<Real>::RankOneTerms terms;
    Vector<Real> design;
    Vector<Real> cross;
    Vector<Real> loadings;
  };

  DynamicFilter(StateEvolution<Real> evolution, Real variance_discount, bool starts_flat)
      : evolution_{std::move(evolution)}, variance_discount_{variance_discount} {
    if (starts_flat) {
      start_.emplace(evolution_);
    }
  }

  [[nodiscard]] const StateEvolution<Real>& evolution() const noexcept { return evolution_; }
  [[nodiscard]] const FlatStart<Real>& start() const {
    return start_.value();  // NOLINT(*-optional-access): it throws
  }
  [[nodiscard]] Real variance_discount() const noexcept { return variance_discount_; }

  /// β for the next step. After a long gap it stops short of underflow.
  [[nodiscard]] Real variance_discount(const State& state) const noexcept {
    return state.information || state.variance == 0 ||
                   state.dof.value_or(0) < static_cast<Real>(1e-8)
               ? 1
               : variance_discount_;
  }

  /// The state at time 0. With no covariance, the prior is flat.
  [[nodiscard]] State first_state(
      const Vector<Real>& mean,
      const std::optional<PositiveDefinite<Real, Eigen::Dynamic>>& covariance,
      std::optional<Real> dof, Real variance) const {
    const std::int64_t size = evolution_.size();
    check_size("the size of the prior", mean.size(), size).require(dynamic_model);
    State state{mean,
                SquareRootCovariance<Real>{size},
                dof,
                variance,
                {Vector<Real>::Zero(size), Vector<Real>::Zero(size)}};
    for (const auto [first, length] : evolution_.ranges()) {
      state.guard.greatest_design.segment(first, length)
          .setConstant(evolution_.design().segment(first, length).cwiseAbs().maxCoeff());
    }
    if (covariance) {
      start_from(*covariance, state);
    } else {
      state.covariance.pivots().setOnes();
      state.information = FlatStart<Real>::no_information(evolution_);
    }
    return state;
  }

  /// Puts row i of some predictors into F.
  template <Number X>
  [[nodiscard]] Status read_predictors(const Strided<X>& x, std::int64_t i,
                                       Vector<Real>& design) const noexcept {
    if (x.columns != std::ssize(evolution_.coefficients())) {
      return check_size("the number of predictors", x.columns,
                        std::ssize(evolution_.coefficients()));
    }
    for (std::int64_t k = 0; const std::int64_t j : evolution_.coefficients()) {
      design[j] = static_cast<Real>(x(i, k++));
      if (!is_finite(design[j]) || magnitude(design[j]) > static_cast<Real>(1e50)) {
        return Status{design[j], "it must be finite, and within 1e50 of 0"}
            .in("predictor")
            .at(k - 1);
      }
    }
    return {};
  }

  /// Takes a step for each observation, and then calls `visit(is_kept)`. An error leaves the state
  /// invalid.
  template <class Data, std::invocable<bool> Visit>
  void run(State& state, Data& data, Workspace& work, Visit visit) const {
    const std::int64_t first = state.count;
    const auto observe = [&]<Number X>(const Strided<X>& x, std::int64_t i, Real y) -> void {
      check_finite(y).for_observation(state.count - first).require(dynamic_model);
      read_predictors(x, i, work.design)
          .for_observation(state.count - first)
          .require(dynamic_model);
      visit(step(state, y, work));
    };
    for_each_step(data, [&]<class T>(const T& given) -> void {
      if constexpr (std::same_as<T, std::nullopt_t>) {
        visit(step(state, std::nullopt, work));
      } else if constexpr (Number<T>) {
        observe(Strided<Real>{}, 0, static_cast<Real>(given));
      } else {
        using Reader = Predictors<Eigen::Dynamic, true>;
        Reader::check(given).require(dynamic_model);
        const auto table = Reader::factor(given);
        const auto rows = table.slice(0, table.count());
        check_size("the number of outcomes in a row", rows.outputs.columns, 1)
            .require(dynamic_model);
        for (std::int64_t i = 0; i < rows.count(); ++i) {
          observe(rows.inputs, i, static_cast<Real>(rows.outputs(i, 0)));
        }
      }
    });
  }

  /// x′Cx, with its `loadings`. A flat coefficient's loading that is only rounding error becomes 0.
  static Real variance_of(const Vector<Real>& x, const SquareRootCovariance<Real>& covariance,
                          bool has_flat, Vector<Real>& loadings) noexcept {
    const Real variance = covariance.loadings(x, loadings);
    if (!has_flat) {
      return variance;
    }
    for (std::int64_t j = 0; j < covariance.size(); ++j) {
      if (FlatStart<Real>::is_flat(covariance.pivots()[j]) &&
          magnitude(loadings[j]) <
              rounding * covariance.rows().row(j).cwiseAbs().dot(x.cwiseAbs())) {
        loadings[j] = 0;
      }
    }
    return loadings.cwiseAbs2().dot(covariance.pivots());
  }

 private:
  /// A sum that is under this share of its terms is taken for 0.
  static constexpr auto rounding = static_cast<Real>(1e-13);

  static void start_from(const PositiveDefinite<Real, Eigen::Dynamic>& covariance, State& state) {
    state.covariance = SquareRootCovariance<Real>{covariance};
    for (std::int64_t j = 0; j < covariance.size(); ++j) {
      const bool is_flat = state.information && FlatStart<Real>::is_flat(covariance.pivot(j));
      state.guard.first_variances[j] = is_flat ? 0 : covariance.diagonal(j);
      state.flat_coefficients += is_flat ? 1 : 0;
    }
  }

  /// It is false if the observation is set aside.
  bool step(State& state, std::optional<Real> y, Workspace& work) const {
    bool is_kept = true;
    if (state.information) {
      flat_step(state, *state.information, y, work);
    } else {
      if (state.dof) {
        *state.dof *= variance_discount(state);
      }
      evolution_.multiply(evolution_.transition(), state.mean, work.loadings);
      evolution_.transform(state.covariance, work.terms);
      evolution_.add_noise(state.covariance, state.guard, work.terms);
      is_kept = !y || condition(state, *y, work);
    }
    if (y && is_kept) {
      evolution_.show_predictors(work.design, state.guard);
    }
    ++state.count;
    refuse_if(!is_finite(state.mean.cwiseAbs().sum() + state.covariance.pivots().sum() +
                         state.variance + magnitude(state.log_evidence.high)),
              dynamic_model, "the states or the variance would pass the limit of the real type");
    return is_kept;
  }

  void flat_step(State& state, typename State::Information& rows, std::optional<Real> y,
                 Workspace& work) const {
    const std::int64_t size = evolution_.size();
    rows = start().evolved(evolution_, rows);
    if (y) {
      typename State::Information::Row row{size + 1};
      row.high << work.design.head(size), *y;
      rows.add(row, 1);
      state.dof = state.dof ? std::optional{*state.dof + 1} : std::nullopt;
    }
    const Real squares = rows.column_squares().sum();
    refuse_if(!is_finite(squares), dynamic_model, "the data would pass the limit of the real type");
    const auto covariance = y ? FlatStart<Real>::covariance(rows) : std::nullopt;
    if (!covariance || !FlatStart<Real>::separates_blocks(evolution_, work.design, *covariance)) {
      return;
    }
    start_from(*covariance, state);
    state.mean = rows.coefficients(size, size).high.head(size);
    if (state.dof) {
      *state.dof -= static_cast<Real>(size - state.flat_coefficients);
      const Real residual = rows.pivot(size).high;
      const bool is_exact =
          *state.dof <= 0 || residual <= rounding * rounding * rows.column_squares()[size];
      state.variance = is_exact ? 0 : residual / *state.dof;
    }
    state.information.reset();
  }

  static bool condition(State& state, Real y, Workspace& work) {
    const std::int64_t size = state.mean.size();
    const Real q =
        1 + variance_of(work.design, state.covariance, state.flat_coefficients > 0, work.loadings);
    const Real error = y - work.design.head(size).dot(state.mean);
    const Real misfit = error / q * error;
    if (state.flat_coefficients > 0 && FlatStart<Real>::is_flat(q)) {
      // The observation determines one flat coefficient, and says nothing of the variance.
      --state.flat_coefficients;
    } else if (state.variance > 0) {
      if (state.screen.sets_aside([&]() -> Real { return tail(state, misfit); })) {
        return false;
      }
      state.log_evidence += log_density(state, misfit, q);
      ++state.evidence_count;
      learn_variance(state, misfit);
    } else {
      const Real terms = work.design.head(size).cwiseAbs().dot(state.mean.cwiseAbs());
      learn_variance(state, magnitude(error) <= rounding * terms ? 0 : misfit);
    }
    state.covariance.condition(work.loadings, 1, work.cross);
    state.mean += error / q * work.cross.head(size);
    return true;
  }

  /// Data that fits exactly makes a discounted S die out, so it is kept above underflow.
  static void learn_variance(State& state, Real misfit) noexcept {
    if (state.dof) {
      const Real least = std::min(state.variance, static_cast<Real>(1e-140));
      state.variance = std::max((*state.dof * state.variance + misfit) / (*state.dof + 1), least);
      *state.dof += 1;
    }
  }

  static Real log_density(const State& state, Real misfit, Real q) {
    const Real half = Real{1} / 2;
    return (state.dof ? log_gamma_marginal<Real>(*state.dof / 2, *state.dof / 2 * state.variance,
                                                 half, misfit / 2)
                      : -(misfit / state.variance + std::log(state.variance)) / 2) -
           (log_two_pi<Real> + std::log(q)) / 2;
  }

  /// The forecast's tail probability beyond the observation. The normal tail is a cheap lower bound
  /// on Student's, and is returned if it already shows that the observation is kept.
  static Real tail(const State& state, Real misfit) {
    const Real z = std::sqrt(misfit / state.variance);
    const Real normal = std::erfc(z / std::numbers::sqrt2_v<Real>) / 2;
    return !state.dof || 2 * normal >= state.screen.probability()
               ? normal
               : StudentT<Real>{*state.dof, 0, Scale{1}}.sf(z);
  }

  StateEvolution<Real> evolution_;
  Real variance_discount_;
  std::optional<FlatStart<Real>> start_;
};

}  // namespace conjugate::detail
