/// \file
/// The weight, the mean and the centred sum of squares of some numbers: the base of the normal
/// kernels.
///
/// It keeps Σw, Σwx and Σwx² as triple-doubles. Centring cancels at most two of the three parts,
/// so an offset costs no digits, and an outlier can be removed again.
#pragma once

#include <algorithm>
#include <concepts>
#include <cstdint>

#include <conjugate/core/detail/exact_sum.hpp>
#include <conjugate/core/detail/restoring.hpp>
#include <conjugate/core/detail/triple_double.hpp>
#include <conjugate/core/detail/weighted_sums.hpp>
#include <conjugate/core/error.hpp>
#include <conjugate/core/fields.hpp>
#include <conjugate/detail/support/double_double.hpp>
#include <conjugate/detail/support/floating_point.hpp>
#include <conjugate/kernels/detail/moment_error.hpp>

namespace conjugate::detail {

/// The count, Σx and Σx² of some numbers.
template <std::floating_point Real>
struct PowerSums {
  std::int64_t count;
  TripleDouble<Real> sum;
  TripleDouble<Real> squares;

  /// From Σ(x − centre) and Σ(x − centre)².
  static constexpr PowerSums about(Real centre, std::int64_t count, DoubleDouble<Real> deviations,
                                   DoubleDouble<Real> squares) noexcept {
    const TripleDouble<Real> shift{deviations.high, deviations.low};
    const TripleDouble<Real> sum = ExactSum<Real>{count}.expanded() * centre + shift;
    return {count, sum, (sum + shift) * centre + TripleDouble<Real>{squares.high, squares.low}};
  }
};

/// The `PowerSums` of groups that a database has summarised. It has rounded their means and their
/// centred squares, which matters if a group is removed value by value.
template <std::floating_point Real>
struct Aggregates {
  PowerSums<Real> sums;
  Real squares = 0;   // within the groups
  Real rounding = 0;  // Σ `rounding_of` each group
  Real each = 1;      // the weight of each value

  /// What the rounding of one group is relative to.
  static constexpr Real rounding_of(Real mean, Real squares) noexcept {
    return squares > 0 ? squares + std::sqrt(squares) * magnitude(mean) : 0;
  }
};

/// Some numbers that each have a weight of their own.
template <std::floating_point Real>
struct WeightedSample {
  WeightedSums<Real> sums;
  Real tolerance = 0;  // by how much a removal may overshoot the weight
};

template <class Derived, std::floating_point Real>
class NormalStatistic {
 public:
  [[nodiscard]] constexpr Real mean() const noexcept { return exact_mean().high; }

  /// Σ w (x − mean)².
  [[nodiscard]] constexpr Real squares() const noexcept { return squares_at(exact_mean()); }

  constexpr Status multiply(const Derived& other) noexcept {
    NormalStatistic result = *this;
    result.weight_ += other.weight_;
    result.sum_ = sum_ + other.sum_;
    result.squares_ = squares_ + other.squares_;
    result.values_ = std::min(values_ + other.values_, most_values);
    result.tolerance_ += other.tolerance_;
    result.aggregate_error_ += other.aggregate_error_;
    result.weight_error_ = weight_error_.merged(other.weight_error_);
    return become(result);
  }

  constexpr Status multiply(const WeightedSample<Real>& batch) noexcept {
    Derived group;
    group.weight_ = {0, batch.sums.weight, batch.tolerance};
    group.sum_ = batch.sums.sum;
    group.squares_ = batch.sums.squares;
    group.values_ = std::min(batch.sums.count, most_values);
    return multiply(group);
  }

  constexpr Status multiply(const Aggregates<Real>& groups) noexcept {
    Derived group = group_of(groups.sums, groups.each);
    group.aggregate_error_ = epsilon<Real> * groups.squares * groups.each;
    group.tolerance_ = rounding_allowance<Real> * groups.rounding * groups.each;
    return groups.sums.count == 0 ? Status{} : multiply(group);
  }

  constexpr Status divide(const Derived& other, Real weight_error = 0) noexcept {
    if (other.weight_.value() == 0) {
      return {};
    }
    NormalStatistic result = *this;
    if (!result.weight_.subtract(other.weight_, 0)) {
      return impossible_removal;
    }
    result.sum_ = sum_ - other.sum_;
    result.squares_ = squares_ - other.squares_;
    result.values_ = std::max<std::int64_t>(values_ - other.values_, 0);
    result.tolerance_ += other.tolerance_;
    // An aggregate that is removed whole takes its rounding error with it.
    result.aggregate_error_ = magnitude(aggregate_error_ - other.aggregate_error_);
    if (weight_error > 0) {
      result.weight_error_ = weight_error_.merged(other.moments().times(weight_error));
    }
    return result.settle(other) ? become(result) : impossible_removal;
  }

  constexpr Status raise(Real power) noexcept {
    NormalStatistic result;
    result.weight_ = weight_.times(power);
    if (result.weight_.value() > 0) {
      result.sum_ = sum_ * power;
      result.squares_ = squares_ * power;
      result.values_ = values_;
      result.aggregate_error_ = aggregate_error_ * power;
      result.weight_error_ = weight_error_.times(power);
    }
    result.tolerance_ = tolerance_ * power;
    return become(result);
  }

  /// Becomes 1 if it is that but for rounding.
  constexpr bool clear_if_negligible() noexcept {
    if (!weight_.is_negligible() || values_ > 0) {
      return false;
    }
    weight_.clear();
    sum_ = squares_ = {};
    aggregate_error_ = 0;
    weight_error_ = {};
    return true;
  }

  friend constexpr bool operator==(const NormalStatistic& a, const NormalStatistic& b) noexcept {
    return a.weight_ == b.weight_ && a.mean() == b.mean() && a.squares() == b.squares();
  }

  /// The last bounds what rounded aggregates and weights have cost the centred sum of squares.
  [[nodiscard]] Fields<Field<"weight", ExactSum<Real>>, Field<"sum", TripleDouble<Real>>,
                       Field<"sum_of_squares", TripleDouble<Real>>,
                       ComputedField<"centred_error_bound", Real>>
  fields() const {
    return {weight_, sum_, squares_, aggregate_error_ + weight_error_.about(mean())};
  }

 private:
  friend Derived;
  friend Restorer;

  static constexpr std::int64_t most_values = INT64_MAX / 4;

  constexpr NormalStatistic() noexcept = default;

  void resume(const ExactSum<Real>& weight, TripleDouble<Real> sum, TripleDouble<Real> squares,
              Real error) {
    weight_ = weight;
    sum_ = sum;
    squares_ = squares;
    aggregate_error_ = saved_nonnegative("centred_error_bound", error);
    tolerance_ = 4096 * (error + std::sqrt(epsilon<Real> * error) * magnitude(mean()));
    const bool is_counted =
        weight.value() == 0 || (Derived::weights_are_counts && weight.is_whole());
    values_ = is_counted ? std::min(weight.whole, most_values) : most_values;
    const TripleDouble<Real> centred = signed_squares();
    // Sums that decay has taken close to underflow have lost their digits, and count for nothing.
    require_saved(weight.is_negligible() || weight.value() < Real{1e-250} ||
                      (is_finite(centred.high) &&
                       centred.high >= -16 * (tolerance_ + centred.error_bound + squares_error())),
                  "sum_of_squares", "be at least the square of the sum over the weight");
  }

  /// One number, whose weight is `true` for 1, or else any positive number.
  template <Number W = bool>
  [[gnu::always_inline]] constexpr Status add(Real x, W weight = true) noexcept {
    if constexpr (std::same_as<W, bool>) {
      const DoubleDouble<Real> square = DoubleDouble<Real>::product(x, x);
      if (!is_finite(squares_.high + square.high)) [[unlikely]] {
        return summary_overflow;
      }
      sum_.accumulate(x);
      squares_.accumulate(square);
    } else {
      const DoubleDouble<Real> weighted = DoubleDouble<Real>::product(weight, x);
      const DoubleDouble<Real> square = DoubleDouble<Real>::product(weighted.high, x);
      if (!is_finite(squares_.high + square.high) || !weight_.can_add(weight)) [[unlikely]] {
        return summary_overflow;
      }
      sum_.accumulate(weighted);
      squares_.accumulate(square, DoubleDouble<Real>::product(weighted.low, x));
    }
    weight_ += weight;
    ++values_;
    return {};
  }

  /// Numbers that each have the weight `each`.
  constexpr Status add_group(const PowerSums<Real>& sums, Real each = 1) noexcept {
    return multiply(group_of(sums, each));
  }

  constexpr Status add_aggregate(std::int64_t count, Real centre, Real squares,
                                 Real each = 1) noexcept {
    return multiply(Aggregates<Real>{PowerSums<Real>::about(centre, count, 0, squares), squares,
                                     Aggregates<Real>::rounding_of(centre, squares), each});
  }

  static constexpr Derived group_of(const PowerSums<Real>& sums, Real each) noexcept {
    Derived group;
    group.weight_ += sums.count;
    group.sum_ = sums.sum;
    group.squares_ = sums.squares;
    if constexpr (!Derived::weights_are_counts) {
      group.weight_ = {0, group.weight_.expanded() * each};
      group.sum_ = sums.sum * each;
      group.squares_ = sums.squares * each;
    }
    group.values_ = std::min(sums.count, most_values);
    return group;
  }

  [[nodiscard]] constexpr MomentError<Real> moments() const noexcept {
    return {weight_.value(), mean(), squares()};
  }

  /// After `removed` has gone: makes a sum of squares that is 0 but for rounding exactly 0, and is
  /// false if no data could give what is left.
  constexpr bool settle(const NormalStatistic& removed) noexcept {
    const Real weight = weight_.value();
    const Real centre = weight_.is_negligible() ? removed.mean() : mean();
    if (weight_.tolerance > 0) {
      tolerance_ += rounding_allowance<Real> * removed.moments().about(centre);
    }
    if (weight_.is_negligible()) {
      const TripleDouble<Real> left = squares_about(centre).squares;
      const bool nothing =
          magnitude(left.high) <= tolerance_ + 2 * (left.error_bound + weight_error_.about(centre));
      values_ = nothing ? 0 : std::max<std::int64_t>(values_, 1);
      if (nothing || weight == 0) {
        return nothing;
      }
    }
    const bool single = Derived::weights_are_counts && weight_.is_whole() && weight_.whole == 1;
    if (!single && squares() > 2 * squares_error()) {
      return true;
    }
    // The error of the mean is magnified as the weight left shrinks.
    const TripleDouble<Real> left = signed_squares();
    const Real allowance = (tolerance_ + 2 * (left.error_bound + squares_error())) *
                           (1 + removed.weight_.value() / weight);
    squares_ = squares_ - TripleDouble<Real>{left.high, left.middle, left.low};
    return magnitude(left.high) <= allowance;
  }

  /// A bound on the error of `squares()`.
  [[nodiscard]] constexpr Real squares_error() const noexcept {
    const Real size = magnitude(mean());
    return squares_.error_bound + size * (2 * sum_.error_bound + size * weight_.rest.error_bound) +
           weight_error_.about(mean()) + aggregate_error_;
  }

  /// Whether the errors are small beside the sums, with what a prior adds to them.
  [[nodiscard]] constexpr bool is_precise_beside(Real prior_weight,
                                                 Real prior_squares) const noexcept {
    constexpr Real tolerance = removal_tolerance<Real>;
    const Real error = squares_error();
    if (!weight_.is_precise(prior_weight, weight_error_.weight)) {
      return false;
    }
    if (error <= tolerance * (squares() + prior_squares)) {
      return true;
    }
    // Squares of 0 have no digits to compare with. They are right if one value is left, if the
    // values agree to ten digits, or if they add up to exactly 0.
    const Real sum_error =
        sum_.error_bound + std::sqrt(weight_error_.weight) * std::sqrt(weight_error_.about(mean()));
    return squares() == 0 && sum_error <= tolerance * magnitude(sum_.value()) &&
           (values_ == 1 || error <= Real{1e-20} * squares_.high || sum_.is_zero());
  }

  [[nodiscard]] constexpr DoubleDouble<Real> exact_mean() const noexcept {
    return weight_.value() == 0 ? DoubleDouble<Real>{} : sum_.rounded() / weight_.exact();
  }

  /// The same with one division, but its leading part may not be the nearest number.
  [[nodiscard]] DoubleDouble<Real> quick_mean() const noexcept {
    const DoubleDouble<Real> weight = weight_.exact();
    if (weight.high < Real{1e-300}) {
      return exact_mean();
    }
    const DoubleDouble<Real> sum = sum_.rounded();
    const Real inverse = 1 / weight.high;
    const Real mean = as_rounded(sum.high * inverse);
    return {mean, (fused(-mean, weight.high, sum.high) + (sum.low - mean * weight.low)) * inverse};
  }

  /// `squares()`, given the exact mean.
  [[nodiscard]] constexpr Real squares_at(DoubleDouble<Real> centre) const noexcept {
    // A double-double is enough, unless the mean is a million times the spread.
    const Real rough = (squares_.rounded() += -(centre * sum_.rounded())).value();
    if (rough > Real{0x1p-40} * squares_.high) {
      return rough;
    }
    const TripleDouble<Real> centred = signed_squares();
    return centred.high > 2 * centred.error_bound ? centred.high : 0;
  }

  /// Σ w (x − centre) and Σ w (x − centre)².
  [[nodiscard]] constexpr PowerSums<Real> squares_about(Real centre) const noexcept {
    const TripleDouble<Real> deviations = sum_ - weight_.expanded() * centre;
    return {values_, deviations, squares_ - (sum_ + deviations) * centre};
  }

  /// Rounding may leave it just below 0.
  [[nodiscard, gnu::noinline]] constexpr TripleDouble<Real> signed_squares() const noexcept {
    if (weight_.value() == 0) {
      return {};
    }
    const PowerSums<Real> sums = squares_about(mean());
    const DoubleDouble<Real> excess = sums.sum.rounded() / weight_.exact() * sums.sum.rounded();
    return sums.squares - TripleDouble<Real>{excess.high, excess.low, 0,
                                             4 * epsilon<Real> * epsilon<Real> * excess.high};
  }

  /// The mean less `location`, with its own last digits.
  [[nodiscard]] constexpr Real gap_from(Real location) const noexcept {
    return gap(exact_mean(), location);
  }

  static constexpr Real gap(DoubleDouble<Real> centre, Real location) noexcept {
    return as_rounded(centre.high - location) + centre.low;
  }

  /// The average of `location` and the mean, in the ratio `prior_share` to `data_share`, which add
  /// up to 1. It starts from the heavier, which a distant lighter one then cannot blur.
  [[nodiscard]] constexpr Real blend(Real location, Real prior_share,
                                     Real data_share) const noexcept {
    const DoubleDouble<Real> centre = exact_mean();
    return prior_share >= data_share
               ? location + data_share * gap_from(location)
               : centre.high + (centre.low - prior_share * gap_from(location));
  }

  constexpr Status become(const NormalStatistic& result) noexcept {
    if (result.weight_.overflowed() || !is_finite(result.squares_.value())) {
      return summary_overflow;
    }
    *this = result;
    return {};
  }

  ExactSum<Real> weight_;
  TripleDouble<Real> sum_;      // Σ w x
  TripleDouble<Real> squares_;  // Σ w x²
  std::int64_t values_ = 0;     // how many there are, whatever their weights
  Real tolerance_ = 0;          // by how much a removal may overshoot the centred squares
  Real aggregate_error_ = 0;    // the rounding of the squares that came as `Moments`
  MomentError<Real> weight_error_;
};

}  // namespace conjugate::detail
