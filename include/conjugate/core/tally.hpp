/// \file
/// The state of a summary, and how single observations and other tallies change it. A change that
/// fails returns a bad `Status` and leaves the tally as it was.
#pragma once

#include <concepts>
#include <cstdint>
#include <type_traits>
#include <utility>

#include <conjugate/core/compensated.hpp>
#include <conjugate/core/error.hpp>
#include <conjugate/core/likelihood.hpp>
#include <conjugate/core/observations.hpp>
#include <conjugate/core/total.hpp>

namespace conjugate::detail {

/// Whether a tally keeps the parameter-free part of the likelihood, which only an evidence needs.
enum class Constants : bool { skip, keep };

/// A kernel that is long, so that it is changed in place and at the cost of the factor alone. It
/// has `size()`, `multiply(factor, weight)` and `divide(factor, weight)`, and a plain `multiply` of
/// a checked factor cannot fail.
template <class K>
inline constexpr bool is_long_kernel = false;

/// How many observations `x` stands for.
template <class T>
constexpr std::conditional_t<std::same_as<T, Moments>, std::int64_t, bool> count_of(
    const T& x) noexcept {
  if constexpr (std::same_as<T, Moments>) {
    return x.count();
  } else {
    return true;
  }
}

template <class L, class T>
concept HasLogConstant = requires(const L& likelihood, const T& x) {
  likelihood.log_constant(x);
} || requires(const L& likelihood, const T& x) { likelihood.template log_constant<double>(x); };

/// The library's own likelihoods give theirs in any real type, with twice its digits.
template <std::floating_point Real, class L, class T>
constexpr Compensated<Real> log_constant_of(const L& likelihood, const T& x) {
  if constexpr (requires { likelihood.template log_constant<Real>(x); }) {
    return likelihood.template log_constant<Real>(x);
  } else {
    return static_cast<Real>(likelihood.log_constant(x));
  }
}

template <Likelihood L, std::floating_point Real>
struct Tally {
  KernelOf<L, Real> kernel;
  Total<Real> count;
  Compensated<Real> log_constant;

  /// Inlined, or g++ takes a likelihood that holds nothing for one that is not initialised.
  [[gnu::always_inline]] constexpr explicit Tally(const L& likelihood)
      : kernel{likelihood.template kernel<Real>()} {}

  template <class T>
  [[gnu::always_inline]] constexpr Status add(const L& likelihood, const T& x,
                                              Constants constants = Constants::keep) {
    if (const Status status = likelihood.check(x); !status) [[unlikely]] {
      return status;
    }
    const auto& factor = factor_of<Real>(likelihood, x);
    if (const Status status = kernel.multiply(factor); !status) [[unlikely]] {
      return status;
    }
    if constexpr (ManyRows<decltype(factor)>) {
      count += factor.count();
    } else {
      count += count_of(x);
    }
    if constexpr (HasLogConstant<L, T>) {
      if (constants == Constants::keep) {
        const Compensated<Real> term = log_constant_of<Real>(likelihood, x);
        log_constant.accumulate(term.high, term.low);
      }
    }
    return {};
  }

  /// The likelihoods of tables keep their constants in the kernel.
  template <ManyRows Rows>
  Status add_rows(const Rows& rows) {
    const Status status = kernel.multiply(rows);
    count += status ? rows.count() : 0;
    return status;
  }

  template <class T>
  constexpr Status add(const L& likelihood, const T& x, Real weight) {
    if constexpr (is_long_kernel<KernelOf<L, Real>>) {
      Status status = likelihood.check(x);
      status = status ? kernel.multiply(likelihood.factor(x), weight) : status;
      if (status) {
        count += Total<Real>{count_of(x)}.times(weight);
        log_constant += weighted_constant(likelihood, x, weight);
      }
      return status;
    } else {
      Tally part{likelihood};
      const Status status = part.set(likelihood, x, weight);
      return status ? merge(part) : status;
    }
  }

  template <class T>
  constexpr Status remove(const L& likelihood, const T& x, Real weight) {
    if constexpr (is_long_kernel<KernelOf<L, Real>>) {
      if (Total<Real> left = count;
          left.subtract(Total<Real>{count_of(x)}.times(weight)) && !left.is_negligible()) {
        Status status = likelihood.check(x);
        status = status ? kernel.divide(likelihood.factor(x), weight) : status;
        if (status) {
          count = left;
          log_constant -= weighted_constant(likelihood, x, weight);
        }
        return status;
      }
    }
    Tally part{likelihood};
    const Status status = part.set(likelihood, x, weight);
    return status ? subtract(likelihood, part) : status;
  }

  template <Likelihood Other>
  constexpr Status merge(const Tally<Other, Real>& other) {
    Total<Real> sum = count;
    const Status status =
        (sum += other.count).overflowed() ? summary_overflow : kernel.multiply(other.kernel);
    if (status) {
      count = sum;
      log_constant = log_constant + other.log_constant;
    }
    return status;
  }

  constexpr Status subtract(const L& likelihood, const Tally& other) {
    Tally left = *this;
    if (!left.count.subtract(other.count)) {
      return impossible_removal;
    }
    if (const Status status = left.kernel.divide(other.kernel); !status) {
      return status;
    }
    left.log_constant -= other.log_constant;
    if (!left.settle(likelihood)) {
      return impossible_removal;
    }
    *this = std::move(left);
    return {};
  }

  constexpr Status raise(Real power) {
    if constexpr (Weighable<L>) {
      const Total<Real> product = count.times(power);
      const Status status = product.overflowed() ? summary_overflow : kernel.raise(power);
      if (status) {
        count = product;
        log_constant = log_constant * power;
      }
      return status;
    } else {
      return {};  // reached only with a power of 1
    }
  }

 private:
  /// Makes an empty tally that of x with a weight.
  template <class T>
  constexpr Status set(const L& likelihood, const T& x, Real weight) {
    const Status status = add(likelihood, x);
    return status && weight != 1 ? raise(weight) : status;
  }

  template <class T>
  static constexpr Compensated<Real> weighted_constant(const L& likelihood, const T& x,
                                                       Real weight) {
    if constexpr (HasLogConstant<L, T>) {
      return log_constant_of<Real>(likelihood, x) * weight;
    } else {
      return {};
    }
  }

  /// After a removal: clears the rounding errors once no data is left, and is false if no data
  /// could give what is left.
  constexpr bool settle(const L& likelihood) {
    if (!count.is_negligible()) {
      if constexpr (requires { likelihood.allows(kernel, count.value()); }) {
        return likelihood.allows(kernel, count.value() + 2 * count.slack);
      } else {
        return true;
      }
    }
    if constexpr (requires { kernel.clear_if_negligible(); }) {
      if (!kernel.clear_if_negligible()) {
        return count.value() > 0;
      }
    } else {
      kernel = likelihood.template kernel<Real>();
    }
    count.clear();
    log_constant = {};
    return true;
  }
};

}  // namespace conjugate::detail
