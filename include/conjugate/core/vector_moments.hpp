/// \file
/// A group of vectors as a database returns it: `COUNT`, each column's `AVG`, and `COVAR_SAMP`.
#pragma once

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <string_view>
#include <utility>
#include <vector>

#include <conjugate/core/checks.hpp>
#include <conjugate/core/detail/tables.hpp>
#include <conjugate/core/parameters.hpp>
#include <conjugate/detail/numerics/linear_algebra/ldlt.hpp>
#include <conjugate/detail/support/diagnostics.hpp>
#include <conjugate/detail/support/eigen.hpp>

namespace conjugate {
namespace detail {
template <std::floating_point Real>
struct GroupRows;
}  // namespace detail

/// The covariance matrix of a sample, with divisor n − 1. It evaluates and owns it.
template <detail::MatrixLike T>
struct SampleCovariance : detail::Named<T> {
  constexpr explicit SampleCovariance(T covariance) noexcept
      : detail::Named<T>{std::move(covariance)} {}
};

template <detail::MatrixLike T>
SampleCovariance(T) -> SampleCovariance<detail::Evaluated<T>>;

/// It stands for its rows in any model of vectors. In a regression the last column is the outcome,
/// and the others are the predictors. The covariance may be singular. That of one row may be NaN,
/// as may both statistics of none.
template <std::floating_point Real = double>
class VectorMoments {
 public:
  template <Number N, detail::VectorLike Mean = std::initializer_list<Real>, detail::MatrixLike S>
  VectorMoments(N count, Mean&& mean, const SampleCovariance<S>& covariance)
      : count_{detail::require_count(name, "count", count)},
        precision_{
            std::max(static_cast<Real>(detail::epsilon<detail::DeducedReal<typename S::Scalar>>),
                     Real{detail::epsilon<double>})} {
    if constexpr (detail::MatrixLike<std::remove_cvref_t<Mean>>) {
      read_mean(mean.eval());
    } else {
      read_mean(mean);
    }
    const S& s = covariance.value;
    detail::check_size("the number of rows of the covariance", s.rows(), size()).require(name);
    detail::check_size("the number of columns of the covariance", s.cols(), size()).require(name);
    covariance_.setZero(size(), size());
    for (std::int64_t j = 0; j < size(); ++j) {
      for (std::int64_t k = 0; k < size(); ++k) {
        covariance_(j, k) = read("covariance entry", j * size() + k, s(j, k), count_ <= 1);
      }
    }
    factorize();
  }

  template <Number N, class Mean, class S>
    requires detail::MatrixLike<S> || MatrixSpread<S>
  VectorMoments(N, Mean&&, const S&)
      CONJUGATE_DETAIL_REFUSED("say SampleCovariance, whose divisor is n - 1");

  [[nodiscard]] std::int64_t count() const noexcept { return count_; }
  [[nodiscard]] std::int64_t size() const noexcept { return std::ssize(mean_); }

  [[nodiscard]] Eigen::Vector<Real, Eigen::Dynamic> mean() const {
    return Eigen::Map<const Eigen::Vector<Real, Eigen::Dynamic>>(mean_.data(), size());
  }

  [[nodiscard]] Eigen::Matrix<Real, Eigen::Dynamic, Eigen::Dynamic> sample_covariance() const {
    return covariance_;
  }

  /// The same with a first column of ones, for a regression's intercept.
  [[nodiscard]] VectorMoments with_intercept() const {
    VectorMoments result = *this;
    result.mean_.insert(result.mean_.begin(), 1);
    result.covariance_.setZero(size() + 1, size() + 1);
    result.covariance_.bottomRightCorner(size(), size()) = covariance_;
    result.factorize();
    return result;
  }

  /// The same, for a regression whose outcomes are the last so many columns.
  template <Number N>
  [[nodiscard]] VectorMoments with_outcomes(N outcomes) const {
    VectorMoments result = *this;
    result.outcomes_ = detail::require_count(name, "outcomes", outcomes);
    if (result.outcomes_ < 1 || result.outcomes_ >= size()) {
      Status{outcomes, "it must be from 1 to {}", size() - 1}
          .in("outcomes")
          .of_size()
          .require(name);
    }
    return result;
  }

  [[nodiscard]] std::int64_t outcomes() const noexcept { return outcomes_; }

 private:
  template <std::floating_point>
  friend struct detail::GroupRows;
  static constexpr std::string_view name = "VectorMoments";

  template <Number T>
  static Real read(const char* field, std::int64_t index, T value, bool is_unused) {
    if (!is_unused || !detail::is_nan(value)) {
      check_finite(static_cast<Real>(value)).in(field).at(index).require(name);
    }
    return is_unused ? 0 : static_cast<Real>(value);
  }

  template <class Range>
  void read_mean(Range&& mean) {
    for (const auto value : mean) {
      mean_.push_back(read("mean", size(), value, count_ == 0));
    }
    if (mean_.empty() || size() > detail::most_columns) {
      Status{size(), "it must be from 1 to the limit of {}", detail::most_columns}
          .in("the size of the mean")
          .of_size()
          .require(name);
    }
  }

  /// S = U′DU. A pivot within rounding of 0 is 0, since a column may be a sum of others.
  void factorize() {
    const Real tolerance = std::sqrt(precision_);
    const auto scale = [&](std::int64_t j, std::int64_t k) -> Real {
      return std::sqrt(covariance_(j, j)) * std::sqrt(covariance_(k, k));
    };
    for (std::int64_t j = 0; j < size(); ++j) {
      check_nonnegative(covariance_(j, j)).in("the variance of column").at(j).require(name);
    }
    factor_ = covariance_;
    for (std::int64_t j = 0; j < size(); ++j) {
      const Real pivot = factor_(j, j);
      const bool is_zero = pivot <= static_cast<Real>(8 * size()) * precision_ * covariance_(j, j);
      bool is_possible = pivot >= -tolerance * covariance_(j, j);
      for (std::int64_t k = j + 1; k < size(); ++k) {
        detail::refuse_if(
            detail::magnitude(covariance_(j, k) - covariance_(k, j)) > tolerance * scale(j, k),
            name, "the covariance is not symmetric");
        is_possible = is_possible && (!is_zero || detail::magnitude(factor_(j, k)) <=
                                                      std::sqrt(tolerance) * scale(j, k));
      }
      if (!is_possible) {
        Status{pivot, "the covariance must be positive semidefinite"}
            .in("the pivot of row")
            .at(j)
            .require(name);
      }
      if (is_zero) {
        factor_.row(j).setZero();
      } else {
        detail::eliminate(factor_, j);
      }
    }
  }

  std::int64_t count_;
  Real precision_;  // of the covariance as it was given
  std::int64_t outcomes_ = 1;
  std::vector<Real> mean_;
  detail::Matrix<Real> covariance_;
  detail::Matrix<Real> factor_;  // D on the diagonal, and U above it
};

template <Number N, class Mean, class S>
VectorMoments(N, Mean&&, SampleCovariance<S>)
    -> VectorMoments<detail::Wide<detail::DeducedReal<typename S::Scalar>>>;

template <Number N, Number T, class S>
VectorMoments(N, std::initializer_list<T>, SampleCovariance<S>)
    -> VectorMoments<detail::Wide<detail::DeducedReal<typename S::Scalar>>>;

template <Number N, class Mean, class S>
  requires detail::MatrixLike<S> || MatrixSpread<S>
VectorMoments(N, Mean&&, S) -> VectorMoments<>;

namespace detail {

/// The factor of a group. Its Σ z z′ is that of the mean with weight n, and of the rows of U with
/// weights (n − 1) D.
template <std::floating_point Real>
struct GroupRows {
  const VectorMoments<Real>* group;
  std::int64_t inputs;
  std::int64_t outputs;
  const long double* centre = nullptr;  // which is taken from the mean, unless it is null

  [[nodiscard]] Real precision() const noexcept { return group->precision_; }

  /// Calls `visit(row, weight)` for each, the mean first. A column before the group's is a 1.
  template <class Row, class Visit>
  void for_each(Row row, Visit visit) const {
    using Sum = decltype(row[0]);
    using Entry = decltype(Sum::high);
    const std::int64_t first = inputs + outputs - group->size();
    row.set(0, 1);
    for (std::int64_t k = 0; k < group->size(); ++k) {
      row.set(first + k, Sum::sum(static_cast<Entry>(group->mean_[static_cast<std::size_t>(k)]),
                                  centre == nullptr ? 0 : -static_cast<Entry>(centre[k])));
    }
    visit(row, Sum::from_count(group->count()));
    for (std::int64_t j = 0; j < group->size(); ++j) {
      for (std::int64_t k = -first; k < group->size(); ++k) {
        row.set(first + k, k > j ? static_cast<Entry>(group->factor_(j, k)) : Entry(k == j));
      }
      visit(row, Sum::from_count(group->count() - 1) * static_cast<Entry>(group->factor_(j, j)));
    }
  }
};

}  // namespace detail
}  // namespace conjugate
