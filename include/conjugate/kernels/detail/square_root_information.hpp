/// \file
/// Bayes' rule for every normal model of vectors and regressions, written once.
///
/// In square-root information form a prior is a Cholesky factor too, that of pseudo-observations:
///
///     ( Λ     ΛM       )    Λ is the precision of the coefficients and M their mean,
///     ( M′Λ   M′ΛM + Ψ )    and Ψ is the scale of the noise, or 0 if the noise is known.
///
/// Adding the data's rows gives the same matrix for the posterior, and the marginal likelihood
/// follows from how much each pivot has grown.
#pragma once

#include <algorithm>
#include <concepts>
#include <cstdint>
#include <memory>
#include <optional>
#include <string_view>
#include <utility>

#include <conjugate/distributions/multivariate/matrix_normal_inverse_wishart.hpp>
#include <conjugate/distributions/multivariate/multivariate_normal.hpp>
#include <conjugate/kernels/detail/regression_statistic.hpp>

namespace conjugate::detail {

template <std::floating_point Real, int Inputs, int Outputs>
class SquareRootInformation {
  static constexpr int size_if_fixed = size_sum(Inputs, Outputs);

 public:
  using Factor = UpdatableLdlt<Real, size_if_fixed>;

  /// With no prior: a kernel's rows alone.
  template <std::derived_from<AnyRegressionStatistic> Sums>
  SquareRootInformation(const Sums& sums, Real dof)
      : factor_{sums.factor().size()}, inputs_{sums.inputs()}, dof_{dof} {
    factor_.add(sums.factor(), 1);
    take_off(sums.ridge(), 1);
  }

  /// For noise of a known variance.
  template <std::floating_point P>
  SquareRootInformation(const MultivariateNormal<P, Inputs>& prior, Real variance)
      : factor_{prior.size() + 1}, inputs_{prior.size()}, known_variance_{variance} {
    set_coefficients(DistributionAccess::factor(prior), prior.mean());
  }

  template <std::floating_point P>
  explicit SquareRootInformation(const InverseWishart<P, Outputs>& prior)
      : factor_{prior.size()}, inputs_{0}, dof_{prior.dof()} {
    set_block(0, DistributionAccess::factor(prior));
  }

  template <std::floating_point P, int Same = Inputs>
  explicit SquareRootInformation(const MatrixNormalInverseWishart<P, Same, Outputs>& prior)
      : factor_{prior.inputs() + prior.outputs()},
        inputs_{prior.inputs()},
        dof_{prior.covariance_marginal().dof()} {
    set_coefficients(DistributionAccess::factor(prior), prior.location());
    set_block(inputs_, DistributionAccess::factor(prior.covariance_marginal()));
  }

  [[nodiscard]] std::int64_t outputs() const noexcept { return factor_.size() - inputs_; }

  /// Whether a kernel's rows have the prior's columns.
  template <std::derived_from<AnyRegressionStatistic> Sums>
  Status check(const Sums& sums) const noexcept {
    return check_columns(sums.inputs(), sums.outputs(), inputs_, outputs(), Sums::kind);
  }

  /// Adds a kernel's rows, or with a sign of −1 removes them, which may fail as
  /// `UpdatableLdlt::add` does.
  template <std::derived_from<AnyRegressionStatistic> Sums>
  bool add(const Sums& sums, Real sign = 1) {
    dof_ += sign * sums.count();
    const DoubleDouble<Real> weight = precision() * sign;
    if (sums.count() == 0 || !factor_.add(sums.factor(), weight)) {
      return sums.count() == 0;
    }
    take_off(sums.ridge(), weight);
    return true;
  }

  // It is its own predictive cache, with which one row costs O(d²).

  template <class Prior, class Kernel, std::derived_from<AnyRegressionStatistic> Part>
  Status multiply(const Prior& /*prior*/, const Kernel& /*kernel*/, const Part& part) {
    const Status status = check(part);
    if (status) {
      add(part);
    }
    return status;
  }

  /// With the prior in it, the factor can fail only where rounding outweighs the prior.
  template <class Prior, class Kernel>
  Status divide(const Prior& /*prior*/, const Kernel& left, const Kernel& part) {
    return left.count() > 0 && add(part, -1) ? Status{} : imprecise_removal;
  }

  template <class Prior, class Kernel, ManyRows Table>
  [[nodiscard]] Prepared<RowOrWhole<Factor, SquareRootInformation>> prepare(
      const Prior& /*prior*/, const Kernel& /*kernel*/, const Table& table) const {
    const auto rows = table.slice(0, table.count());
    Prepared<RowOrWhole<Factor, SquareRootInformation>> result{
        {typename Factor::Row{factor_.size()}},
        check_columns(rows.inputs.columns, rows.outputs.columns, inputs_, outputs(), Kernel::kind)};
    if (rows.count() != 1) {
      result.change.whole = std::make_unique<SquareRootInformation>(*this);
    }
    for (std::int64_t i = rows.first; result.status && i < rows.last; ++i) {
      result.status = read_row(rows, i, result.change.row);
      if (result.change.whole && result.status) {
        result.change.whole->add_observation(result.change.row);
      }
    }
    return result;
  }

  void commit(RowOrWhole<Factor, SquareRootInformation>& change) noexcept {
    if (change.whole) {
      *this = std::move(*change.whole);
    } else {
      add_observation(change.row);
    }
  }

  /// The log predictive density of one row. It is nothing if the row is bad or extreme.
  template <class Prior, class Kernel, ManyRows Table>
  [[nodiscard]] std::optional<Real> log_predictive(const Prior& /*prior*/, const Kernel& /*kernel*/,
                                                   const Table& table) const {
    return row_log_predictive(table.slice(0, table.count()));
  }

  template <std::derived_from<AnyRegressionStatistic> Part>
  [[nodiscard]] std::optional<Real> log_evidence(const Part& part) const {
    return check(part) ? std::optional{updated("", part).log_evidence_since(*this)} : std::nullopt;
  }

  /// Whether the pivots have nine digits, given the errors of a kernel's own. With known noise, the
  /// last enters only the marginal likelihood, so it is compared with 1.
  template <std::derived_from<AnyRegressionStatistic> Kernel>
  [[nodiscard]] bool is_precise(const Kernel& kernel) const noexcept {
    const auto& errors = kernel.removal_error();
    for (std::int64_t j = 0; j < errors.size(); ++j) {
      const Real size = factor_.pivot(j).high + (known_variance_ > 0 && j == inputs_ ? 1 : 0);
      if (!(errors[j] * precision().high <= removal_tolerance<Real> * size)) {
        return false;
      }
    }
    return true;
  }

  /// One row of unit variance, which does not count as an observation.
  void add(typename Factor::Row& row, DoubleDouble<Real> weight) noexcept {
    factor_.add(row, weight);
  }

  template <std::derived_from<AnyRegressionStatistic> Sums>
  [[nodiscard]] SquareRootInformation updated(std::string_view context, const Sums& sums) const {
    check(sums).require(context);
    SquareRootInformation result = *this;
    result.add(sums);
    refuse_if(sums.count() > 0 && result.is_too_small(), context,
              "a column and its prior are both in units under the limit of 1e-90; rescale them");
    return result;
  }

  /// The log marginal likelihood of the rows that have been added to `prior`.
  [[nodiscard]] Real log_evidence_since(const SquareRootInformation& prior) const {
    const Real count = (dof_ - prior.dof_).high;
    const auto growth = [&](std::int64_t j) -> Real {
      return std::max((factor_.pivot(j) - prior.factor_.pivot(j)).high, Real{0});
    };
    const auto log_growth = [&](std::int64_t j) -> Real {
      return log1p_ratio(growth(j), prior.factor_.pivot(j).high);
    };
    DoubleDouble<Real> sum = -count * static_cast<Real>(outputs()) / 2 * log_two_pi<Real>;
    for (std::int64_t j = 0; j < inputs_; ++j) {
      sum += -static_cast<Real>(outputs()) / 2 * log_growth(j);
    }
    if (known_variance_ > 0) {
      return sum.value() - (count * std::log(known_variance_) + growth(inputs_)) / 2;
    }
    // Bartlett's decomposition: each pivot of the precision is a Gamma, of a shape lower by ½.
    for (std::int64_t j = inputs_; j < factor_.size(); ++j) {
      const Real lower = static_cast<Real>(j - inputs_) / 2;
      sum += log_gamma_marginal<Real>(prior.dof_.value() / 2 - lower,
                                      prior.factor_.pivot(j).high / 2, count / 2, growth(j) / 2) -
             lower * log_growth(j);
    }
    return sum.value();
  }

  /// The same for one more row, at a cost of O(d²). It is nothing if the row is bad or extreme.
  template <Number X, Number Y>
  [[nodiscard]] std::optional<Real> row_log_predictive(const RowSlice<X, Y>& rows) const {
    typename Factor::Row row{factor_.size()};
    if (rows.count() != 1 || rows.inputs.columns != inputs_ || rows.outputs.columns != outputs() ||
        !read_row(rows, rows.first, row)) {
      return std::nullopt;
    }
    factor_.forward_substitute(row.high);
    Real spread = known_variance_ > 0 ? known_variance_ : 1;
    Real distance = 0;
    Real log_determinant = 0;
    for (std::int64_t j = 0; j < (known_variance_ > 0 ? inputs_ : factor_.size()); ++j) {
      (j < inputs_ ? spread : distance) += row.high[j] / factor_.pivot(j).high * row.high[j];
      log_determinant += j < inputs_ ? 0 : std::log(factor_.pivot(j).high);
    }
    const auto q = static_cast<Real>(outputs());
    const Real log_shape = known_variance_ > 0
                               ? -row.high[inputs_] / spread * row.high[inputs_] / 2
                               : log_gamma_marginal<Real>((dof_ - (q - 1)).high / 2, Real{0.5},
                                                          q / 2, distance / spread / 2);
    const Real result =
        log_shape - (q * (log_two_pi<Real> + std::log(spread)) + log_determinant) / 2;
    return is_finite(result) ? std::optional{result} : std::nullopt;
  }

  /// M.
  [[nodiscard]] Matrix<Real, Inputs, Outputs> coefficients() const {
    Matrix<Real, Inputs, Outputs> result = Matrix<Real, Inputs, Outputs>::Zero(inputs_, outputs());
    for (std::int64_t k = 0; k < outputs(); ++k) {
      result.col(k) = factor_.coefficients(inputs_, inputs_ + k).high.head(inputs_);
    }
    return result;
  }

  /// Ψ.
  [[nodiscard]] PositiveDefinite<Real, Outputs> scale() const {
    return {factor_, inputs_, outputs()};
  }

  template <std::floating_point P>
  [[nodiscard]] MultivariateNormal<P, Inputs> as_normal() const {
    return {coefficients(), coefficient_covariance()};
  }

  template <std::floating_point P>
  [[nodiscard]] InverseWishart<P, Outputs> as_inverse_wishart() const {
    return {dof_.value(), scale()};
  }

  template <std::floating_point P>
  [[nodiscard]] MatrixNormalInverseWishart<P, Inputs, Outputs> as_matrix_normal() const {
    return {coefficients(), coefficient_covariance(), as_inverse_wishart<P>()};
  }

  /// Λ, where there is one input.
  [[nodiscard]] Real first_pivot() const noexcept { return factor_.pivot(0).value(); }

 private:
  /// Whether entries that a factor counts as 0 could matter beside the prior.
  [[nodiscard]] bool is_too_small() const noexcept {
    const bool is_known = known_variance_ > 0;
    Real least = is_known ? 1 : plus_infinity<Real>();
    for (std::int64_t j = 0; j < (is_known ? inputs_ : factor_.size()); ++j) {
      least = std::min(least, factor_.pivot(j).high);
    }
    return least < Real{1e10} * Factor::least_pivot * precision().high;
  }

  void add_observation(typename Factor::Row& row) noexcept {
    dof_ += 1;
    factor_.add(row, precision());
  }

  /// Once a prior or further rows keep the factor regular, any ridge that removals needed can
  /// come off.
  template <class Column>
  void take_off(const Column& ridge, DoubleDouble<Real> weight) {
    if (ridge.maxCoeff() > 0) {
      if (Factor bare = factor_; bare.add_diagonal(ridge, -weight)) {
        factor_ = std::move(bare);
      }
    }
  }

  /// The weight of a row.
  [[nodiscard]] DoubleDouble<Real> precision() const noexcept {
    return known_variance_ > 0 ? 1 / DoubleDouble<Real>{known_variance_} : 1;
  }

  [[nodiscard]] PositiveDefinite<Real, Inputs> coefficient_covariance() const {
    return PositiveDefinite<Real, Inputs>{factor_, 0, inputs_}.inverse();
  }

  template <std::floating_point P, int Size>
  void set_block(std::int64_t first, const PositiveDefinite<P, Size>& matrix) {
    const PositiveDefinite<P, Size> uninverted = matrix.uninverted();
    for (std::int64_t j = 0; j < uninverted.size(); ++j) {
      factor_.set_pivot(first + j, static_cast<Real>(uninverted.pivot(j)));
      for (std::int64_t k = j + 1; k < uninverted.size(); ++k) {
        factor_.set_entry(first + j, first + k, static_cast<Real>(uninverted.factor()(j, k)));
      }
    }
  }

  template <std::floating_point P, class Mean>
  void set_coefficients(const PositiveDefinite<P, Inputs>& covariance, const Mean& mean) {
    set_block(0, covariance.inverse());
    for (std::int64_t j = 0; j < inputs_; ++j) {
      for (std::int64_t output = 0; output < outputs(); ++output) {
        DoubleDouble<Real> sum = static_cast<Real>(mean(j, output));
        for (std::int64_t k = j + 1; k < inputs_; ++k) {
          sum += factor_.entry(j, k) * static_cast<Real>(mean(k, output));
        }
        factor_.set_entry(j, inputs_ + output, sum.normalized());
      }
    }
  }

  Factor factor_;
  std::int64_t inputs_;
  DoubleDouble<Real> dof_;
  Real known_variance_ = 0;
};

}  // namespace conjugate::detail
