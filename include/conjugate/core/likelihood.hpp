/// \file
/// What the library asks of a likelihood. docs/extending.md lists the optional members.
///
/// A likelihood splits the density of an observation x in two:
///
///     p(x | θ) = factor(x)(θ) × exp(log_constant(x))
#pragma once

#include <concepts>
#include <cstdint>
#include <ranges>
#include <span>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include <conjugate/core/concepts.hpp>
#include <conjugate/core/error.hpp>
#include <conjugate/core/fields.hpp>
#include <conjugate/core/kernel.hpp>
#include <conjugate/core/observations.hpp>
#include <conjugate/core/ranges.hpp>
#include <conjugate/detail/support/double_double.hpp>

namespace conjugate {

/// `name` starts its error messages, and `kernel<Real>()` is the kernel of no data.
template <class L>
concept Likelihood = detail::Copyable<L> && requires(const L& likelihood) {
  { L::name } -> std::convertible_to<std::string_view>;
  { likelihood.template kernel<double>() } -> Kernel;
};

namespace detail {

template <Likelihood L, std::floating_point Real>
using KernelOf = decltype(std::declval<const L&>().template kernel<Real>());

/// The type of observation that a `T` stands for: an element of `std::vector<bool>` is a `bool`.
template <class T, class Plain = std::remove_cvref_t<T>>
using Observed = std::conditional_t<std::same_as<Plain, std::vector<bool>::reference> ||
                                        std::same_as<Plain, std::vector<bool>::const_reference>,
                                    bool, Plain>;

template <std::floating_point Real, class L, class T>
[[gnu::always_inline]] constexpr auto factor_of(const L& likelihood, const T& x)
    -> decltype(likelihood.factor(x)) {
  return likelihood.factor(x);
}

template <std::floating_point Real, class L, class T>
[[gnu::always_inline]] constexpr auto factor_of(const L& likelihood, const T& x)
    -> decltype(likelihood.template factor_in<Real>(x)) {
  return likelihood.template factor_in<Real>(x);
}

/// The factor of a table, which has a row for each observation and can be cut into slices.
template <class Factor>
concept ManyRows = requires(const Factor& factor) { factor.slice(0, factor.count()); };

}  // namespace detail

/// The likelihood has `check(x)`, and a `factor(x)` that its kernel takes.
template <class T, class L>
concept ObservationOf = Likelihood<L> && requires(const L& likelihood, const detail::Observed<T>& x,
                                                  detail::KernelOf<L, double> kernel) {
  { likelihood.check(x) } -> std::same_as<Status>;
  { kernel.multiply(detail::factor_of<double>(likelihood, x)) } -> std::same_as<Status>;
};

/// One observation, or any input range of them.
template <class T, class L>
concept DataOf =
    (ObservationOf<T, L> && !(Number<std::remove_cvref_t<T>> && detail::Text<T>)) ||
    (detail::InputRange<T> && ObservationOf<detail::Element<T>, L> && !detail::Text<T>) ||
    (detail::SliceWithoutData<T> && std::remove_cvref_t<T>::IsVectorAtCompileTime != 0 &&
     ObservationOf<typename std::remove_cvref_t<T>::Scalar, L>);

/// Its kernel can be raised to a power, which gives weights and decay.
template <class L>
concept Weighable = Likelihood<L> && requires(detail::KernelOf<L, double> kernel) {
  { kernel.raise(0.5) } -> std::same_as<Status>;
};

/// Its kernel can be divided, which removes observations.
template <class L>
concept Removable = Likelihood<L> && requires(detail::KernelOf<L, double> kernel) {
  { kernel.divide(kernel) } -> std::same_as<Status>;
};

/// It takes lifetimes that are censored or entered late.
template <class L>
concept Censorable = ObservationOf<Lifetime, L>;

/// What a statistic is for, which decides the work that a batch needs.
enum class Purpose : std::uint8_t {
  posterior,  ///< The log constants are not read.
  evidence,   ///< They are, and sums may be rounded.
  removal,    ///< A value may be taken out again, so sums must be those that single values give.
};

/// The product of the factors of many observations, and the sum of their log constants.
template <class Factor>
struct Batch {
  Factor factor;
  detail::DoubleDouble<double> log_constant{};  ///< A `double` converts to it.
};

/// The likelihood has `batch(values, purpose)`, which gives an optional `Batch`. Its law is that
/// the result is what the values give one at a time. It may decline, as it must if a value is bad,
/// and they then do go one at a time.
template <class L, class T>
concept Batchable = ObservationOf<T, L> && requires(const L& likelihood, std::span<const T> values,
                                                    detail::KernelOf<L, double> kernel) {
  kernel.multiply(likelihood.batch(values, Purpose::evidence)->factor);
};

/// The likelihood has `batch(values, weights, purpose)`, with the same law. There is a checked
/// weight for each value, by which its factor is raised and its log constant multiplied.
template <class L, class T>
concept WeightedBatchable =
    ObservationOf<T, L> && Weighable<L> &&
    requires(const L& likelihood, std::span<const T> values, std::span<const double> weights,
             detail::KernelOf<L, double> kernel) {
      kernel.multiply(likelihood.batch(values, weights, Purpose::evidence)->factor);
    };

namespace detail {

/// A matrix or `RegressionData`, which a likelihood takes whole although it has many rows.
template <class Data, class L>
concept TableOf = requires(const L& likelihood, const Data& data) {
  { likelihood.factor(data) } -> ManyRows;
};

/// Why two likelihoods cannot share a summary, if they cannot.
template <Likelihood L>
constexpr Status check_same(const L& a, const L& b) {
  static_assert(
      std::is_empty_v<L> || can_compare<L>(),
      "to be merged, a likelihood that holds parameters needs a const fields() or operator==");
  if constexpr (!std::is_empty_v<L> && can_compare<L>()) {
    if constexpr (requires { a.categories(); }) {
      if (a.categories() != b.categories()) {
        return check_categories(b.categories(), a.categories());
      }
    }
    if (!same_value(a, b)) {
      return Status{"the two likelihoods have different fixed parameters"};
    }
  }
  return {};
}

}  // namespace detail
}  // namespace conjugate
