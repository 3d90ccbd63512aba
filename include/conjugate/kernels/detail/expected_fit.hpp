/// \file
/// The expected log density of the rows (x, y) of a normal linear model, under a posterior:
///
///     −½ Σ w (d log 2π + E[log det Σ] + E[(y − B′x)′ Σ⁻¹ (y − B′x)])
///
/// The last term is the misfit. It is a quadratic form in the row, so the rows of a statistic's
/// Cholesky factor can stand in for the data.
#pragma once

#include <concepts>
#include <cstdint>
#include <optional>
#include <utility>

#include <conjugate/detail/numerics/special/stirling.hpp>
#include <conjugate/distributions/detail/linear_predictor.hpp>
#include <conjugate/kernels/detail/regression_statistic.hpp>

namespace conjugate::detail {

inline constexpr const char* expectation_context = "expected_log_likelihood";

/// y − B′x for one output, in double-double, so that an offset costs no digits.
template <std::floating_point Result, std::floating_point Real, int Size, class Coefficients>
Result residual_of(const DoubleDoubleVector<Real, Size>& row, const Coefficients& coefficients,
                   std::int64_t output) noexcept {
  DoubleDouble<Real> residual = row[coefficients.rows() + output];
  for (std::int64_t j = 0; j < coefficients.rows(); ++j) {
    residual += row[j] * -static_cast<Real>(coefficients(j, output));
  }
  return static_cast<Result>(residual.value());
}

/// (y − B′x)′ A⁻¹ (y − B′x).
template <std::floating_point Real, int Size, class Coefficients, std::floating_point P, int N>
Real squared_distance(const DoubleDoubleVector<Real, Size>& row, const Coefficients& coefficients,
                      const PositiveDefinite<P, N>& a) {
  Vector<P, N> residuals = Vector<P, N>::Zero(a.size());
  for (std::int64_t k = 0; k < a.size(); ++k) {
    residuals[k] = residual_of<P>(row, coefficients, k);
  }
  return static_cast<Real>(a.whiten(residuals).squaredNorm());
}

/// x′Vx. It throws if collinear inputs leave too few digits of its sum with `noise`.
template <std::floating_point Real, int Size, std::floating_point P, int N>
Real leverage_of(const DoubleDoubleVector<Real, Size>& row, const PositiveDefinite<P, N>& v,
                 Exactly<Real> noise) {
  Vector<P, N> x = Vector<P, N>::Zero(v.size());
  for (std::int64_t j = 0; j < v.size(); ++j) {
    x[j] = static_cast<P>(row.high[j]);
  }
  static_cast<void>(predictor_variance(expectation_context, v, x, static_cast<P>(noise)));
  return static_cast<Real>(v.root_times(x).squaredNorm());
}

/// What a posterior says of a row. `misfit` takes a `DoubleDoubleVector`.
template <std::floating_point Real, class Misfit>
struct ExpectedFit {
  std::int64_t inputs;
  std::int64_t outputs;
  Real log_determinant;
  Misfit misfit;

  template <int Inputs, int Outputs, RowKind Kind>
  [[nodiscard]] Real of(const RegressionStatistic<Real, Inputs, Outputs, Kind>& data) const {
    check_columns(data.inputs(), data.outputs(), inputs, outputs, Kind)
        .require(expectation_context);
    if (data.count() == 0) {
      return 0;
    }
    const std::int64_t size = inputs + outputs;
    Real sum = data.count() * log_volume();
    for (std::int64_t j = 0; j < size; ++j) {
      DoubleDoubleVector<Real, size_sum(Inputs, Outputs)> row{size};
      row.set(j, 1);
      sum -= data.ridge()[j] > 0 ? data.ridge()[j] * misfit(row) : 0;
      for (std::int64_t k = j + 1; k < size; ++k) {
        row.set(k, data.factor().entry(j, k));
      }
      sum += data.factor().pivot(j).high > 0 ? data.factor().pivot(j).high * misfit(row) : 0;
    }
    return -sum / 2;
  }

  /// Nothing unless the table is one good row that fits both the posterior and the statistic.
  template <int Inputs, int Outputs, RowKind Kind, ManyRows Table>
  [[nodiscard]] std::optional<Real> of(const RegressionStatistic<Real, Inputs, Outputs, Kind>& none,
                                       const Table& table) const {
    const auto rows = table.slice(0, table.count());
    if (rows.count() != 1 || rows.inputs.columns != inputs || rows.outputs.columns != outputs ||
        !check_columns(none.inputs(), none.outputs(), inputs, outputs, Kind)) {
      return std::nullopt;
    }
    DoubleDoubleVector<Real, size_sum(Inputs, Outputs)> row{inputs + outputs};
    if (!read_row(rows, 0, row)) {
      return std::nullopt;
    }
    const Real sum = log_volume() + misfit(row);
    return is_finite(sum) ? std::optional{-sum / 2} : std::nullopt;
  }

 private:
  [[nodiscard]] Real log_volume() const noexcept {
    return static_cast<Real>(outputs) * log_two_pi<Real> + log_determinant;
  }
};

template <std::floating_point Real, Number Log, class Misfit>
ExpectedFit<Real, Misfit> expected_fit(std::int64_t inputs, std::int64_t outputs,
                                       Log log_determinant, Misfit misfit) {
  return {inputs, outputs, static_cast<Real>(log_determinant), std::move(misfit)};
}

}  // namespace conjugate::detail
