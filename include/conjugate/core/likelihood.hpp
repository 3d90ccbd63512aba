/// \file
/// What the library asks of a likelihood and of its kernel. docs/extending.md builds one of each.
///
/// A likelihood has
/// - `name`, which starts its error messages;
/// - `kernel<Real>()`, the kernel of no data;
/// - `check(x)`, a `Status`, for each type of observation that it takes;
/// - `factor(x)`, the part of the density of a checked x that depends on the parameter;
/// - `log_constant(x)`, the log of the other part, unless that is 1;
/// - `predictive(posterior)`, for the priors that its kernel takes.
///
/// A factor that takes arithmetic may be `factor_in<Real>(x)` instead, for the summary's real type.
/// It may add `distribution(θ)` for `plug_in` and `mle`, `jeffreys` for that prior, and
/// `allows(kernel, count)` to refuse a removal. One that holds anything has `fields()` or `==`.
#pragma once

#include <concepts>
#include <ranges>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include <conjugate/core/concepts.hpp>
#include <conjugate/core/error.hpp>
#include <conjugate/core/fields.hpp>
#include <conjugate/core/observations.hpp>
#include <conjugate/core/ranges.hpp>

namespace conjugate {

/// A product of factors. A `multiply` or `divide` that fails must change nothing, and the order of
/// the multiplications must not matter, but for rounding.
template <class K>
concept Kernel = detail::Copyable<K> && requires(K kernel, const K& other) {
  { kernel.multiply(other) } -> std::same_as<Status>;
};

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

/// The factor of a table of observations, which knows their number and can be cut into slices.
template <class Factor>
concept ManyRows = requires(const Factor& factor) { factor.slice(0, factor.count()); };

}  // namespace detail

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
    (std::ranges::input_range<T> && ObservationOf<detail::Element<T>, L> && !detail::Text<T>);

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

namespace detail {

/// Why two likelihoods cannot share a summary, if they cannot.
template <Likelihood L>
constexpr Status check_same(const L& a, const L& b) {
  if constexpr (!std::is_empty_v<L>) {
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
