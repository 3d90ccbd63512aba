/// \file
/// Observations that carry more than one number.
#pragma once

#include <concepts>
#include <cstdint>

#include <conjugate/core/checks.hpp>
#include <conjugate/core/concepts.hpp>
#include <conjugate/core/parameters.hpp>
#include <conjugate/detail/support/diagnostics.hpp>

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
class RealField {
 public:
  template <Number T>
  constexpr RealField(T value) noexcept : value_{static_cast<long double>(value)} {}

  constexpr operator double() const noexcept { return static_cast<double>(value_); }
  [[nodiscard]] constexpr long double exact() const noexcept { return value_; }

 private:
  long double value_;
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
  constexpr ExposureField() noexcept : RealField{1}, given_{false} {}

  template <Number T>
  constexpr ExposureField(T value) noexcept : RealField{value} {}

  [[nodiscard]] constexpr long double given_or(long double otherwise) const noexcept {
    return given_ ? exact() : otherwise;
  }

 private:
  bool given_ = true;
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

  [[nodiscard]] constexpr long double value() const noexcept { return value_; }
  [[nodiscard]] constexpr long double variance() const noexcept { return variance_; }

 private:
  long double value_;
  long double variance_;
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
