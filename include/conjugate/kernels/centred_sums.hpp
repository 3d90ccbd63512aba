/// \file
/// The weight, the mean and the centred sum of squares of some numbers: the base of the normal
/// kernels.
///
/// The sums are taken about an origin among the data, so an offset costs no digits and an addition
/// needs no division. They carry twice the usual digits, so removing an outlier restores the rest.
#pragma once

#include <algorithm>
#include <array>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <utility>

#include <conjugate/core/compensated.hpp>
#include <conjugate/core/error.hpp>
#include <conjugate/core/total.hpp>

namespace conjugate::detail {

/// A block of numbers, as a vector loop sums it.
struct CentredBlock {
  std::int64_t count;
  double centre;
  double deviations;
  double squares;
};

template <class Derived, std::floating_point Real>
class CentredSums {
  using Extended = Compensated<Real>;

  struct Single {
    Real value = 0;
    Real weight = 0;

    [[nodiscard]] Fields<Field<"value", Real>, Field<"weight", Real>> fields() const {
      return {value, weight};
    }
  };

 public:
  [[nodiscard]] constexpr Real mean() const noexcept { return exact_mean().high; }

  /// Σ w (x − mean)².
  [[nodiscard]] constexpr Real squares() const noexcept {
    return std::max(signed_squares(), Real{0});
  }

  constexpr Status multiply(const Derived& other) noexcept {
    if (other.weight_.value() == 0) {
      return {};
    }
    // The origin of the heavier side is the likelier to be among the data.
    const bool lighter = weight_.value() < other.weight_.value();
    const CentredSums& theirs = other;
    CentredSums result = lighter ? theirs : *this;
    const CentredSums& added = lighter ? *this : theirs;
    result.weight_ += added.weight_;
    result.slack_ += added.slack_;
    result.gather(added, 1);
    result.singles_ = added.weight_.value() == 0 ? result.singles_ : settled;
    return become(result);
  }

  constexpr Status divide(const Derived& other) noexcept {
    CentredSums result = *this;
    if (!result.weight_.subtract(other.weight_)) {
      return impossible_removal;
    }
    result.slack_ += other.slack_ + gathered_error(squares_);
    result.gather(other, -1);
    result.singles_ = settled;
    result.squares_ = result.squares_.normalized();
    result.deviations_ = result.deviations_.normalized();
    if (!result.weight_.is_negligible()) {
      // The error of the mean is magnified as the weight left shrinks.
      const Real allowance = result.slack_ * (1 + other.weight_.value() / result.weight_.value());
      const Real left = result.signed_squares();
      const bool single =
          Derived::weights_are_counts && result.weight_.is_whole() && result.weight_.whole == 1;
      if (!(left >= -allowance) || (single && left > allowance)) {
        return impossible_removal;
      }
      result.move_origin_if_stale(single ? 0 : left);
    }
    return become(result);
  }

  constexpr Status raise(Real power) noexcept {
    CentredSums result = *this;
    result.weight_ = weight_.times(power);
    result.singles_ = result.weight_.value() > 0 ? settled : 0;
    result.deviations_ = deviations_ * power;
    result.squares_ = Extended::product(squares_.high, power);
    result.residual_ = result.squares_.low + residual_ * power;
    result.squares_.low = squares_.low * power;
    result.slack_ =
        slack_ * power + (is_count(power) ? 0 : rounding_allowance<Real> * result.squares_.high);
    if (result.weight_.value() > 0 && is_finite(result.squares_.high)) {
      result.move_origin_if_stale(result.signed_squares());
    }
    return become(result);
  }

  /// Becomes 1 if it is that but for rounding.
  constexpr bool clear_if_negligible() noexcept {
    if (!weight_.is_negligible() || magnitude(squares_.value() + residual_) > slack_) {
      return false;
    }
    clear();
    return true;
  }

  friend constexpr bool operator==(const CentredSums& a, const CentredSums& b) noexcept {
    return a.weight_ == b.weight_ && a.mean() == b.mean() && a.squares() == b.squares();
  }

  [[nodiscard]] Fields<
      Field<"weight", Total<Real>>, Field<"origin", Real>, Field<"deviations", Extended>,
      Field<"squares", Extended>, HiddenField<"residual", Real>, HiddenField<"slack", Real>,
      HiddenField<"singles", std::size_t>, HiddenField<"first_two", std::array<Single, 2>>>
  fields() const {
    return {weight_, origin_, deviations_, squares_, residual_, slack_, singles_, first_two_};
  }

 private:
  friend Derived;
  friend Restorer;

  static constexpr std::size_t settled = 3;

  constexpr CentredSums() noexcept = default;

  void resume(const Total<Real>& weight, Real origin, Extended deviations, Extended squares,
              Real residual, Real slack, std::size_t singles, std::array<Single, 2> first_two) {
    require_saved(singles <= settled, "singles", "be from 0 to 3");
    for (const Single single : first_two) {
      require_saved(is_finite(single.value) && check_nonnegative(single.weight), "first_two",
                    "hold finite values, and weights from 0 up");
    }
    weight_ = weight;
    origin_ = saved_finite("origin", origin);
    deviations_ = saved_finite("deviations", deviations);
    squares_ = saved_finite("squares", squares);
    residual_ = saved_finite("residual", residual);
    slack_ = saved_nonnegative("slack", slack);
    singles_ = singles;
    first_two_ = first_two;
    require_saved(weight.is_negligible() || squares.value() + residual >= -16 * slack, "squares",
                  "not be negative");
  }

  /// One number, whose weight is `true` for 1, or else any positive number.
  template <Number W = bool>
  [[gnu::always_inline]] constexpr Status add(Real x, W weight = true) noexcept {
    if (singles_ == settled) [[likely]] {
      return add_about_origin(x, weight);
    }
    if (singles_ > 0 || !is_finite(x) || !weight_.can_add(weight)) {
      return add_early(x, weight);
    }
    origin_ = x;
    weight_ += weight;
    first_two_[singles_++] = {x, static_cast<Real>(weight)};
    return {};
  }

  template <Number W>
  [[gnu::always_inline]] constexpr Status add_about_origin(Real x, W weight) noexcept {
    Extended deviation = Extended::sum(x, -origin_);
    Extended square = squared(deviation);
    if constexpr (std::floating_point<W>) {
      if (!(weight <= weight_.rest.high)) [[unlikely]] {  // it outweighs the rest, so is the origin
        return add_group({0, weight}, x, 0, 0);
      }
      deviation = deviation * weight;
      square = square * weight;
    }
    if (!is_finite(squares_.high + square.high) || !weight_.can_add(weight)) [[unlikely]] {
      return summary_overflow;
    }
    weight_ += weight;
    deviations_.accumulate(deviation.high, deviation.low);
    squares_.accumulate(square.high);
    residual_ += square.low;
    return {};
  }

  /// The origin is the first number, and then the median of the first three, which one outlier
  /// cannot be.
  template <Number W>
  [[gnu::noinline]] constexpr Status add_early(Real x, W weight) noexcept {
    std::array<Single, settled> singles{first_two_[0], first_two_[1]};
    singles[singles_] = {x, static_cast<Real>(weight)};
    const std::size_t count = singles_ + 1;
    for (std::size_t i = 0; count == settled && i < count; ++i) {
      const auto [low, high] = std::minmax(singles[1].value, singles[2].value);
      if (singles[0].value < low || singles[0].value > high) {
        std::swap(singles[0], singles[1 + i % 2]);
      }
    }
    CentredSums result = *this;
    result.clear();
    result.origin_ = singles[0].value;
    for (std::size_t i = 0; i < count; ++i) {
      if (!result.add_about_origin(singles[i].value, static_cast<W>(singles[i].weight))) {
        return summary_overflow;
      }
    }
    result.first_two_ = {singles[0], singles[1]};
    result.singles_ = count;
    return become(result);
  }

  constexpr void clear() noexcept {
    weight_.clear();
    deviations_ = squares_ = {};
    residual_ = 0;
    singles_ = 0;
  }

  /// A group of numbers, by its sums about `centre`, which rounding has put off by `error`.
  constexpr Status add_group(const Total<Real>& weight, Real centre, Extended deviations,
                             Extended squares, Real error = 0) noexcept {
    Derived group;
    group.weight_ = weight;
    group.origin_ = centre;
    group.deviations_ = deviations;
    group.squares_ = squares;
    group.slack_ = error;
    group.singles_ = settled;
    return is_finite(centre) ? multiply(group) : summary_overflow;
  }

  static constexpr Extended squared(Extended x) noexcept {
    Extended square = Extended::product(x.high, x.high);
    square.low += as_rounded(2 * x.high * x.low);
    return square;
  }

  /// Adds the sums of `other`, or subtracts them. With d the distance between the origins, they
  /// become Σw(x − o) + Wd and Σw(x − o)² + 2d Σw(x − o) + Wd².
  constexpr void gather(const CentredSums& other, Real sign) noexcept {
    const Extended weight = other.weight_.exact() * sign;
    if (weight.high == 0) {
      return;
    }
    const Extended distance = Extended::sum(other.origin_, -origin_);
    const Extended moved = squared(distance) * weight;
    deviations_ += distance * weight;
    squares_ += moved.high;
    residual_ += moved.low;
    if (other.squares_.high != 0 || other.squares_.low != 0 || other.deviations_.high != 0) {
      deviations_ += other.deviations_ * sign;
      squares_ += other.squares_ * sign;
      squares_ += distance * other.deviations_ * (2 * sign);
      residual_ += other.residual_ * sign;
    }
  }

  /// Data may drift from the origin as old values are removed or decay.
  constexpr void move_origin_if_stale(Real centred_squares) noexcept {
    if (squares_.high > Real{1e6} * centred_squares) {
      const Extended centre = exact_mean();
      slack_ += gathered_error(squares_);
      origin_ = centre.high;
      deviations_ = weight_.exact() * centre.low;
      squares_ = deviations_ * centre.low + std::max(centred_squares, Real{0});
      slack_ += rounding_allowance<Real> * squares_.high;
      residual_ = 0;
    }
  }

  [[nodiscard]] constexpr Extended exact_mean() const noexcept {
    if (weight_.value() == 0) {
      return {};
    }
    return deviations_ == 0 ? origin_ : deviations_ / weight_.exact() + origin_;
  }

  /// Rounding may leave it just below 0.
  [[nodiscard]] constexpr Real signed_squares() const noexcept {
    if (weight_.value() == 0) {
      return 0;
    }
    if (deviations_ == 0) {
      return squares_.high + (squares_.low + residual_);
    }
    return (squares_ + residual_ - deviations_ / weight_.exact() * deviations_).high;
  }

  /// The mean less `location`, with its own last digits.
  [[nodiscard]] constexpr Real gap_from(Real location) const noexcept {
    const Extended centre = exact_mean();
    return as_rounded(centre.high - location) + centre.low;
  }

  /// The average of `location` and the mean, in the ratio `prior_share` to `data_share`, which add
  /// up to 1. It starts from the heavier, which a distant lighter one then cannot blur.
  [[nodiscard]] constexpr Real blend(Real location, Real prior_share,
                                     Real data_share) const noexcept {
    const Extended centre = exact_mean();
    return prior_share >= data_share
               ? location + data_share * gap_from(location)
               : centre.high + (centre.low - prior_share * gap_from(location));
  }

  constexpr Status become(const CentredSums& result) noexcept {
    if (result.weight_.overflowed() || !is_finite(result.squares_.value() + result.residual_)) {
      return summary_overflow;
    }
    *this = result;
    return {};
  }

  Total<Real> weight_;
  Real origin_ = 0;
  Extended deviations_;  // Σ w (x − origin)
  Extended squares_;     // Σ w (x − origin)², but for the residual
  Real residual_ = 0;    // the squares' rounding errors, apart so that an outlier's swamps no data
  Real slack_ = 0;       // what the squares may be off by
  std::size_t singles_ = 0;  // how many numbers there are, until the origin is `settled`
  std::array<Single, 2> first_two_{};
};

}  // namespace conjugate::detail
