/// \file
/// All that a dynamic linear model knows after a step. Given the variance v of the observations,
/// θ is normal with the mean m and the covariance vC. Unless v is known, 1/v is
/// Gamma(n/2, rate nS/2).
#pragma once

#include <algorithm>
#include <concepts>
#include <cstdint>
#include <optional>

#include <conjugate/core/detail/matrix_fields.hpp>
#include <conjugate/sequential/detail/flat_start.hpp>
#include <conjugate/sequential/detail/outlier_screen.hpp>

namespace conjugate::detail {

template <std::floating_point Real>
struct SavedForm<SquareRootCovariance<Real>> {
  using Factor = PositiveDefinite<Real, Eigen::Dynamic>;

  static Fields<ComputedField<"matrix", Factor>> fields(const SquareRootCovariance<Real>& a) {
    return {a.factor()};
  }
  static SquareRootCovariance<Real> from_fields(const Factor& a) {
    return SquareRootCovariance<Real>{a};
  }
};

template <std::floating_point Real>
struct FilteredState {
  using Information = typename FlatStart<Real>::Information;

  Vector<Real> mean;                      // m
  SquareRootCovariance<Real> covariance;  // C
  std::optional<Real> dof;                // n
  Real variance;                          // S, which is 0 while the data has given no estimate
  WindUpGuard<Real> guard;
  std::optional<Information> information{};  // in place of m and C, during a flat start
  std::int64_t flat_coefficients = 0;        // that no observation has determined since
  std::int64_t count = 0;
  DoubleDouble<Real> log_evidence{};
  OutlierScreen screen{};
  std::int64_t evidence_count = 0;

  /// Throws unless it has a mean, a covariance and a variance.
  void require_determined() const {
    refuse_if(information.has_value(), dynamic_model,
              "the data does not yet determine the states; under Jeffreys' prior that takes an "
              "observation for each state and most of a season's period; predictors must be "
              "centred and not collinear, and no two blocks may share a level or a harmonic");
    refuse_if(variance == 0, dynamic_model,
              "the data fits exactly so far, so it does not yet determine the variance");
  }

  /// Throws if a variance is that of a flat prior.
  void require_proper(Real unit_variance) const {
    refuse_if(
        flat_coefficients > 0 && FlatStart<Real>::is_flat(unit_variance), dynamic_model,
        "the data does not yet determine a coefficient, whose predictor has been 0 or collinear "
        "with another");
  }

  /// Throws unless all the states together have a proper distribution.
  void require_proper() const {
    require_determined();
    require_proper(covariance.pivots().maxCoeff());
  }

  [[nodiscard]] Fields<
      Field<"mean", Vector<Real>>, Field<"unit_covariance", SquareRootCovariance<Real>>,
      Field<"dof", std::optional<Real>>, Field<"variance", Real>, Field<"guard", WindUpGuard<Real>>,
      Field<"information", std::optional<Information>>, Field<"flat_coefficients", std::int64_t>,
      Field<"count", std::int64_t>, Field<"log_evidence", DoubleDouble<Real>>,
      Field<"set_aside", OutlierScreen>, Field<"evidence_count", std::int64_t>>
  fields() const {
    return {mean,  covariance,   dof,    variance,      guard, information, flat_coefficients,
            count, log_evidence, screen, evidence_count};
  }

  /// Throws unless a model of so many states could have saved it.
  void require_saved_by(std::int64_t size, bool knows_variance) const {
    require_saved(mean.size() == size && is_all_finite(mean), "mean",
                  "have a finite number for each state");
    require_saved(covariance.size() == size, "unit_covariance", "have a row for each state");
    require_saved(dof.has_value() != knows_variance, "dof",
                  "be null exactly if the variance is known");
    saved_nonnegative("dof", dof.value_or(0));
    saved_nonnegative("variance", variance);
    require_saved(dof ? *dof > 0 || variance == 0 : variance > 0, "variance", "agree with the dof");
    for (const Vector<Real>* const each : {&guard.first_variances, &guard.greatest_design}) {
      require_saved(each->size() == size && is_all_finite(*each) && each->minCoeff() >= 0, "guard",
                    "have two finite numbers from 0 up for each state");
    }
    require_saved(!information || information->size() == size + 1, "information",
                  "have a row for each state, and one more");
    require_saved(flat_coefficients >= 0 && flat_coefficients <= size, "flat_coefficients",
                  "be from 0 to the number of states");
    saved_steps("count", count);
    saved_steps("evidence_count", evidence_count);
    saved_finite("log_evidence", log_evidence);
  }
};

}  // namespace conjugate::detail
