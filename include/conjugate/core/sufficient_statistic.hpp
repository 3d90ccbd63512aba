/// \file
/// The state of a summary, and how single observations and other tallies change it. A change that
/// fails returns a bad `Status` and leaves the tally as it was.
#pragma once

#include <concepts>
#include <cstdint>
#include <span>
#include <type_traits>
#include <utility>

#include <conjugate/core/detail/cells.hpp>
#include <conjugate/core/detail/exact_sum.hpp>
#include <conjugate/core/detail/optional_members.hpp>
#include <conjugate/core/error.hpp>
#include <conjugate/core/likelihood.hpp>
#include <conjugate/core/observations.hpp>
#include <conjugate/detail/support/double_double.hpp>

namespace conjugate::detail {

/// What a tally is for, which decides the work. A posterior needs only the kernel, and an evidence
/// the constants too. For later removals a batch must give the sums that its values would singly.
enum class Purpose : std::uint8_t { posterior, evidence, removal };

/// A kernel that is a long table of counts, so that it is changed in place and at the cost of the
/// cells alone. It has `size()`, `total()`, `cells_of(factor)`, `multiply(cells, weight)` and
/// `divide(cells, weight)`, and a type `CellList` that gathers cells.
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

/// The library's own likelihoods give theirs in any real type, with twice its digits.
template <std::floating_point Real, class L, class T>
constexpr DoubleDouble<Real> log_constant_of(const L& likelihood, const T& x) {
  if constexpr (requires { likelihood.template log_constant<Real>(x); }) {
    return likelihood.template log_constant<Real>(x);
  } else {
    return static_cast<Real>(likelihood.log_constant(x));
  }
}

template <class L, class Real>
concept LimitsRemovals = limits_removals<L, KernelOf<L, Real>, Real>();

/// A few observations, as the cells that they add to a long kernel. No cell comes twice.
template <std::floating_point Real>
struct SparseStatistic {
  std::span<const CategoryCount> cells;
  std::int64_t count = 0;
  DoubleDouble<Real> log_constant{};
};

template <std::floating_point Real>
ExactSum<Real> total_of(std::span<const CategoryCount> cells, Real weight) noexcept {
  ExactSum<Real> sum;
  for (const CategoryCount cell : cells) {
    sum += cell.count;
  }
  return sum.times(weight);
}

template <Likelihood L, std::floating_point Real>
struct SufficientStatistic {
  KernelOf<L, Real> kernel;
  ExactSum<Real> count;
  DoubleDouble<Real> log_constant;

  /// Inlined, or g++ takes a likelihood that holds nothing for one that is not initialised.
  [[gnu::always_inline]] constexpr explicit SufficientStatistic(const L& likelihood)
      : kernel{likelihood.template kernel<Real>()} {}

  template <class T>
  [[gnu::always_inline]] constexpr Status add(const L& likelihood, const T& x,
                                              Purpose purpose = Purpose::evidence) {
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
    if constexpr (has_log_constant<L, T>()) {
      if (purpose != Purpose::posterior) {
        const DoubleDouble<Real> term = log_constant_of<Real>(likelihood, x);
        log_constant.accumulate(term.high, term.low);
      }
    }
    return {};
  }

  /// The likelihoods of tables keep their constants in the kernel.
  template <ManyRows Rows>
  Status add_rows(const Rows& rows, Purpose purpose = Purpose::removal) {
    const Status status = kernel.multiply(rows, purpose);
    count += status ? rows.count() : 0;
    return status;
  }

  /// The tally of x alone, with a weight, in place of an empty one.
  template <class T>
  constexpr Status set(const L& likelihood, const T& x, Real weight) {
    const Status status = add(likelihood, x);
    return status && weight != 1 ? raise(weight) : status;
  }

  Status merge(const SparseStatistic<Real>& part, Real weight) {
    ExactSum<Real> sum = count;
    sum += ExactSum<Real>{part.count}.times(weight);
    const Status status = sum.overflowed() ? summary_overflow : kernel.multiply(part.cells, weight);
    if (status) {
      count = sum;
      log_constant += part.log_constant * weight;
    }
    return status;
  }

  Status subtract(const SparseStatistic<Real>& part, Real weight) {
    ExactSum<Real> left = count;
    const ExactSum<Real> removed = ExactSum<Real>{part.count}.times(weight);
    if (!left.subtract(removed)) {
      return impossible_removal;
    }
    if (!keeps_constant(left, removed, part.log_constant * weight)) {
      return imprecise_removal;
    }
    if (left.value() == 0) {  // so no trial may be left either
      ExactSum<Real> trials = kernel.total();
      if (!trials.subtract(total_of(part.cells, weight)) || !trials.is_negligible()) {
        return impossible_removal;
      }
    }
    const Status status = kernel.divide(part.cells, weight);
    if (status) {
      count = left;
      log_constant -= part.log_constant * weight;
      if (count.is_negligible() && kernel.clear_if_negligible()) {
        count.clear();
        log_constant = {};
      }
    }
    return status;
  }

  template <Likelihood Other>
  constexpr Status merge(const SufficientStatistic<Other, Real>& other) {
    ExactSum<Real> sum = count;
    const Status status =
        (sum += other.count).overflowed() ? summary_overflow : kernel.multiply(other.kernel);
    if (status) {
      count = sum;
      log_constant = log_constant + other.log_constant;
    }
    return status;
  }

  /// `is_precise(kernel)` has the last word on what would be left.
  template <std::predicate<const KernelOf<L, Real>&> Precise>
  constexpr Status subtract(const L& likelihood, const SufficientStatistic& other,
                            Precise is_precise) {
    SufficientStatistic left = *this;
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
    if (!keeps_constant(left.count, other.count, other.log_constant) || !is_precise(left.kernel)) {
      return imprecise_removal;
    }
    *this = std::move(left);
    return {};
  }

  constexpr Status raise(Real power) {
    if constexpr (Weighable<L>) {
      const ExactSum<Real> product = count.times(power);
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
  /// Whether a weight that is known only roughly leaves the evidence its digits, if data is `left`.
  [[nodiscard]] constexpr bool keeps_constant(const ExactSum<Real>& left,
                                              const ExactSum<Real>& removed,
                                              DoubleDouble<Real> constant) const noexcept {
    const Real error = count.weight_error(removed);
    if (error == 0 || left.is_negligible()) {
      return true;
    }
    const Real size = 1 + left.value() + magnitude((log_constant - constant).high);
    return error * magnitude(constant.high) <= removal_tolerance<Real> * size;
  }

  /// After a removal: clears the rounding errors once no data is left, and is false if no data
  /// could give what is left.
  constexpr bool settle(const L& likelihood) {
    if (!count.is_negligible()) {
      if constexpr (LimitsRemovals<L, Real>) {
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
