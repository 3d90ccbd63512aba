/// \file
/// What the likelihoods of regressions share: how they read `RegressionData`, and the row of
/// predictors at which they predict.
#pragma once

#include <algorithm>
#include <array>
#include <concepts>
#include <optional>
#include <ranges>
#include <string_view>
#include <utility>

#include <conjugate/core/detail/tables.hpp>
#include <conjugate/core/regression_data.hpp>
#include <conjugate/distributions/detail/linear_predictor.hpp>
#include <conjugate/kernels/detail/linear_fit.hpp>
#include <conjugate/likelihoods/detail/vectors.hpp>

namespace conjugate::detail {

/// x′β at any x, for coefficients β = centre + root × z, where z is standard normal or Student.
template <class Standard>
class RegressionLine {
  using Real = RealOf<Standard>;

 public:
  template <class Coefficients>
  RegressionLine(const Coefficients& d, Standard z)
      : centre_{d.mode().template cast<Real>()}, spread_{DistributionAccess::factor(d)}, z_{z} {}

  template <std::ranges::forward_range Row, RandomGenerator Generator>
  Real sample(const Row& x, Generator& generator) const {
    const auto [centre, scale] = location_and_scale(x);
    return centre + (scale > 0 ? scale * z_.sample(generator) : 0);
  }

  /// Its distribution at x. Where it is a constant, that is as narrow as it can be.
  template <std::ranges::forward_range Row>
  [[nodiscard]] Standard at(const Row& x) const {
    const auto [centre, scale] = location_and_scale(x);
    if constexpr (requires { z_.dof(); }) {
      return {z_.dof(), centre, Scale{std::max(scale, Real{1e-150})}};
    } else {
      return {centre, StdDev{std::max(scale, Real{1e-150})}};
    }
  }

 private:
  template <class Row>
  [[nodiscard]] std::pair<Real, Real> location_and_scale(const Row& row) const {
    check_size("the size of the context", std::ranges::distance(row), centre_.size())
        .require("Bandit");
    std::array<Real, most_columns> buffer;
    std::ranges::transform(row, buffer.begin(),
                           [](auto value) -> Real { return static_cast<Real>(value); });
    Eigen::Map<Eigen::VectorX<Real>> x{buffer.data(), centre_.size()};
    const Real centre = centre_.dot(x);
    return {centre, std::sqrt(spread_.quadratic_form(x))};
  }

  Vector<Real> centre_;
  PositiveDefinite<Real, Eigen::Dynamic> spread_;
  Standard z_;
};

/// With `OneOutput`, a vector y has an outcome for each observation. Otherwise two vectors are the
/// inputs and the outputs of one observation.
template <int Size, bool OneOutput>
class Predictors {
 public:
  using row_type = Vector<long double, Size>;
  static constexpr NoisePrior jeffreys = NoisePrior::jeffreys;

  /// For observations that carry their own predictors.
  Predictors() = default;

  template <VectorLike Row>
  Predictors(std::string_view context, Row& row)
      : row_{require_vector<long double, Size>(context, "predictor", row)}, has_row_{true} {}

  template <int Other>
  Predictors(std::string_view context, const Predictors<Other, OneOutput>& other) {
    if (other.has_row()) {
      *this = Predictors{context, other.row()};
    }
  }

  [[nodiscard]] bool has_row() const noexcept { return has_row_; }

  /// Throws if none was given.
  [[nodiscard]] const row_type& row() const& {
    check_has_row().require("Linear");
    return row_;
  }
  [[nodiscard]] row_type row() const&& { return row(); }

  [[nodiscard]] Fields<ComputedField<"row", std::optional<row_type>>> fields() const {
    return {has_row_ ? std::optional{row_} : std::nullopt};
  }

  /// The kernel checks the columns and the values as it reads them.
  template <class X, class Y>
  static Status check(const RegressionData<X, Y>& data) noexcept {
    return check_size("the number of outcomes", shape_of(data.y(), output_lay<X, Y>).first,
                      shape_of(data.x(), input_lay<X, Y>).first);
  }

  template <class X, class Y>
  [[nodiscard]] static Rows<Held<X>, Held<Y>> factor(const RegressionData<X, Y>& data) {
    return {held(data.x(), input_lay<X, Y>), held(data.y(), output_lay<X, Y>), input_lay<X, Y>,
            output_lay<X, Y>};
  }

  /// A bare outcome is taken at the likelihood's own row.
  template <class Y>
    requires(OneOutput ? Number<Y> : EigenVector<Y>)
  Status check(const Y& /*outcome*/) const noexcept {
    return check_has_row();
  }

  template <class Y>
    requires(OneOutput ? Number<Y> : EigenVector<Y>)
  [[nodiscard]] Rows<Strided<long double>, Held<Y>> factor(const Y& outcome) const {
    return {strided(row_, Lay::as_row), held(outcome, Lay::as_row)};
  }

  template <std::floating_point Real>
  static Status check(const VectorMoments<Real>& group) noexcept {
    return group.size() > 1 ? Status{}
                            : Status{group.size(), "it must count the predictors and the outcome"}
                                  .in("the number of columns")
                                  .of_size();
  }

  template <std::floating_point Real>
  [[nodiscard]] static GroupRows<Real> factor(const VectorMoments<Real>& group) noexcept {
    return {&group, group.size() - group.outcomes(), group.outcomes()};
  }

  template <std::floating_point Real>
  [[nodiscard]] static std::int64_t count_of(const VectorMoments<Real>& group) noexcept {
    return group.count();
  }

  template <std::derived_from<AnyRegressionStatistic> K>
  [[nodiscard]] static auto count_of(const K& kernel) noexcept -> decltype(kernel.count()) {
    return kernel.count();
  }

 protected:
  /// The mean of the outputs at the row. Its rounding error is judged beside `variance(output)`.
  template <class Coefficients, class Spread, class Real = typename Coefficients::Scalar>
  [[nodiscard]] Vector<Real, Coefficients::ColsAtCompileTime> fitted(
      const Coefficients& coefficients, Spread variance) const {
    const auto x =
        read_vector<Real, Coefficients::RowsAtCompileTime>("Linear", row(), coefficients.rows());
    return predictor_mean("Linear", coefficients, x, variance);
  }

 private:
  template <class T>
  static constexpr bool is_matrix = MatrixLike<T> && !EigenVector<T>;

  template <class T>
  static constexpr bool is_row = requires { requires T::RowsAtCompileTime == 1; };

  template <class X, class Y>
  static constexpr bool is_single = Number<Y> || (!OneOutput && !is_matrix<X> && !is_matrix<Y>);

  template <class X, class Y>
  static constexpr Lay input_lay = is_single<X, Y> || is_row<X> ? Lay::as_row : Lay::as_column;

  template <class X, class Y>
  static constexpr Lay output_lay = is_single<X, Y> ? Lay::as_row : Lay::as_column;

  Status check_has_row() const noexcept {
    return has_row_ ? Status{}
                    : Status{
                          "the predictors are not known; give the likelihood a row, as in "
                          "likelihood::Linear{row}"};
  }

  row_type row_ = row_type::Zero(std::max(Size, 0));
  bool has_row_ = false;
};

}  // namespace conjugate::detail
