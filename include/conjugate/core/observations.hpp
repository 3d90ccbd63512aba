/// \file
/// Observations that carry more than one number.
#pragma once

#include <array>
#include <concepts>
#include <cstdint>
#include <limits>

#include <conjugate/core/checks.hpp>
#include <conjugate/core/concepts.hpp>
#include <conjugate/core/parameters.hpp>
#include <conjugate/detail/support/diagnostics.hpp>
#include <conjugate/detail/support/double_double.hpp>

namespace conjugate {
namespace detail {

/// A field that takes a count of any arithmetic type, and throws if it is none. It has no default,
/// so it cannot be left out.
template <FixedString Owner, FixedString Name>
class CountField {
 public:
  template <Number T>
  constexpr CountField(T count) : value_{require_count(Owner.text, Name.text, count)} {}

  constexpr operator std::int64_t() const noexcept { return value_; }

  constexpr CountField& operator+=(CountField x) {
    return *this = static_cast<std::uint64_t>(value_) + static_cast<std::uint64_t>(x.value_);
  }
  constexpr CountField& operator-=(CountField x) { return *this = value_ - x.value_; }
  constexpr CountField& operator++() { return *this += 1; }

 private:
  std::int64_t value_;
};

/// A field that holds any number without loss. The likelihood checks it.
///
/// A `long double` is slow to read, so the number is kept as a `double`. One that no `double` holds
/// is wide: (leading + remainder) × 2^(64 × scale).
class RealField {
 public:
  template <Number T>
  constexpr RealField(T value) noexcept {
    if constexpr (std::numeric_limits<T>::digits <= std::numeric_limits<double>::digits) {
      leading_ = static_cast<double>(value);
    } else {
      split(static_cast<long double>(value));
    }
  }

  constexpr operator double() const noexcept {
    return is_wide() ? static_cast<double>(exact()) : leading_;
  }

  [[nodiscard]] constexpr long double exact() const noexcept {
    if (!is_wide()) [[likely]] {
      return leading_;
    }
    long double value = 0;
    for (const float part : remainder_) {
      value += part;
    }
    value += leading_;
    for (int left = scale_; left != 0; left += left > 0 ? -1 : 1) {
      value *= left > 0 ? 0x1p64L : 0x1p-64L;
    }
    return value;
  }

  [[nodiscard]] constexpr bool is_wide() const noexcept { return form_ == Form::wide; }

  /// The number, unless it is wide.
  [[nodiscard]] constexpr double leading() const noexcept { return leading_; }

 private:
  friend class ExposureField;

  enum class Form : std::uint16_t { plain, wide, left_out };  // NOLINT(performance-enum-size)

  constexpr void split(long double value) noexcept {
    if (!is_finite(value) || (magnitude(value) <= std::numeric_limits<double>::max() &&
                              as_rounded(static_cast<double>(value)) == value)) {
      leading_ = static_cast<double>(value);
      return;
    }
    for (; magnitude(value) > 0x1p60L; ++scale_) {
      value *= 0x1p-64L;
    }
    for (; magnitude(value) < 0x1p-6L; --scale_) {
      value *= 0x1p64L;
    }
    leading_ = as_rounded(static_cast<double>(value));
    value -= leading_;
    for (float& part : remainder_) {
      part = as_rounded(static_cast<float>(value));
      value -= part;
    }
    form_ = Form::wide;
  }

  // The SIMD loops read the first 16 bytes, of which the last 8 are 0 for a plain number.
  double leading_ = 0;
  std::int16_t scale_ = 0;
  Form form_ = Form::plain;
  std::array<float, std::numeric_limits<long double>::digits <= 64 ? 1 : 3> remainder_{};
};

/// A field can be changed in place, as in `lifetime.time /= 3600`.
template <std::derived_from<RealField> F>
constexpr F& operator+=(F& field, RealField x) noexcept {
  return field = field.exact() + x.exact();
}
template <std::derived_from<RealField> F>
constexpr F& operator-=(F& field, RealField x) noexcept {
  return field = field.exact() - x.exact();
}
template <std::derived_from<RealField> F>
constexpr F& operator*=(F& field, RealField x) noexcept {
  return field = field.exact() * x.exact();
}
template <std::derived_from<RealField> F>
constexpr F& operator/=(F& field, RealField x) noexcept {
  return field = field.exact() / x.exact();
}

/// An exposure, which reads as 1 if it is left out.
class ExposureField : public RealField {
 public:
  constexpr ExposureField() noexcept : RealField{1} { form_ = Form::left_out; }

  template <Number T>
  constexpr ExposureField(T value) noexcept : RealField{value} {}

  [[nodiscard]] constexpr long double given_or(long double otherwise) const noexcept {
    return form_ == Form::left_out ? otherwise : exact();
  }
};

}  // namespace detail

/// `Trials{.successes = 7, .trials = 10}`.
struct Trials {
  detail::CountField<"Trials", "successes"> successes;
  detail::CountField<"Trials", "trials"> trials;
};

/// `Events{.count = 5, .exposure = 94.3}`. An exposure that is left out is the likelihood's.
struct Events {
  detail::CountField<"Events", "count"> count;
  detail::ExposureField exposure{};
};

/// A unit that failed at age `time`, or, if `censored`, was still working then. It came under watch
/// at age `entry`.
struct Lifetime {
  detail::RealField time;
  bool censored = false;
  detail::RealField entry = 0;
};

/// One step of a Markov chain: `Transition{.from = 0, .to = 2}`.
struct Transition {
  detail::CountField<"Transition", "from"> from;
  detail::CountField<"Transition", "to"> to;
};

/// A value with noise of known size: `Measurement{1.8, Variance{0.02}}`.
class Measurement {
 public:
  template <Number T, Spread V>
  constexpr Measurement(T value, V variance)
      : value_{detail::require_finite<long double>("Measurement", "value", value)},
        variance_{detail::require_variance<long double>("Measurement", variance)} {}

  template <Number T, Number V>
  Measurement(T, V) CONJUGATE_DETAIL_REFUSED(
      "say Variance, StdDev or Precision, as in Measurement{1.8, Variance{0.02}}");

  [[nodiscard]] constexpr long double value() const noexcept { return value_.exact(); }
  [[nodiscard]] constexpr long double variance() const noexcept { return variance_.exact(); }

 private:
  // For the SIMD loops.
  friend constexpr const detail::RealField& value_field(const Measurement& x) noexcept {
    return x.value_;
  }
  friend constexpr const detail::RealField& variance_field(const Measurement& x) noexcept {
    return x.variance_;
  }

  detail::RealField value_;
  detail::RealField variance_;
};

/// A group of observations as a database returns it: `COUNT`, `AVG` and `VAR_SAMP`. The variance of
/// one observation may be NaN, as may both statistics of none.
class Moments {
 public:
  template <Number N, Number M, Number V>
  constexpr Moments(N count, M mean, SampleVariance<V> variance)
      : count_{detail::require_count("Moments", "count", count)} {
    if (count_ > 0 || !detail::is_nan(mean)) {
      mean_ = detail::require_finite<long double>("Moments", "mean", mean);
    }
    if (count_ > 1 || !detail::is_nan(variance.value)) {
      variance_ = detail::require_nonnegative<long double>("Moments", "variance", variance.value);
    }
  }

  template <Number N, Number M, class V>
    requires Number<V> || Spread<V>
  Moments(N, M, V) CONJUGATE_DETAIL_REFUSED("say SampleVariance, whose divisor is n - 1");

  [[nodiscard]] constexpr std::int64_t count() const noexcept { return count_; }
  [[nodiscard]] constexpr long double mean() const noexcept { return mean_; }
  [[nodiscard]] constexpr long double sample_variance() const noexcept { return variance_; }

  /// Σ(x − mean)².
  [[nodiscard]] constexpr long double squares() const noexcept {
    return count_ > 1 ? static_cast<long double>(count_ - 1) * variance_ : 0;
  }

 private:
  std::int64_t count_;
  long double mean_ = 0;
  long double variance_ = 0;
};

}  // namespace conjugate
