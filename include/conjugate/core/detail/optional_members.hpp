/// \file
/// The members that a likelihood may leave out.
///
/// One that is there but cannot be called, for lack of a `const` say, would pass for absent and
/// change the answer. So each test here also tries the usual slips, and refuses to compile them.
#pragma once

#include <concepts>
#include <type_traits>

#include <conjugate/detail/support/double_double.hpp>

namespace conjugate::detail {

/// Binds to any reference to a type that a `T` converts to.
template <class T>
struct AnyReference {
  template <class U>
    requires std::convertible_to<const T&, U>
  operator U&() const;
};

template <class L, class T>
concept HasLogConstant = requires(const L& likelihood, const T& x) {
  likelihood.log_constant(x);
} || requires(const L& likelihood, const T& x) { likelihood.template log_constant<double>(x); };

template <class L, class T>
concept MeansLogConstant =
    requires(L& likelihood, T& x) { likelihood.log_constant(x); } ||
    requires(L& likelihood, T x) { likelihood.log_constant(static_cast<T&&>(x)); } ||
    requires(L& likelihood, T& x) { likelihood.template log_constant<double>(x); } ||
    requires(L& likelihood, AnyReference<T> x) { likelihood.log_constant(x); } ||
    requires(L& likelihood) { likelihood.log_constant(); } ||
    requires(L& likelihood, T& x) { likelihood.log_constant(x, x); };

template <class L, class T>
consteval bool has_log_constant() {
  static_assert(HasLogConstant<L, T> || !MeansLogConstant<L, T>,
                "log_constant must be static or const, and take one observation by value or by "
                "const reference");
  return HasLogConstant<L, T>;
}

template <class L, class K, class Real>
consteval bool limits_removals() {
  constexpr bool callable = requires(const L& likelihood, const K& kernel, const Real& count) {
    likelihood.allows(kernel, count);
  };
  static_assert(
      callable || !(
                      requires { &L::allows; } ||
                      requires(L& likelihood, K& kernel, Real& count) {
                        likelihood.allows(kernel, count);
                      } || requires(L& likelihood, K& kernel) { likelihood.allows(kernel); }),
      "allows must be static or const, and take (const kernel&, count) in the summary's "
      "real type");
  return callable;
}

/// A likelihood takes over `plug_in` where the posterior's mode is not its own parameter.
template <class L, class Posterior>
consteval bool plugs_in_itself() {
  constexpr bool callable =
      requires(const L& likelihood, const Posterior& posterior) { likelihood.plug_in(posterior); };
  static_assert(
      callable || !requires(L& likelihood, Posterior& posterior) { likelihood.plug_in(posterior); },
      "plug_in must be static or const, and take the posterior by value or by const reference");
  return callable;
}

/// The library's own likelihoods give theirs in any real type, as a double-double.
template <std::floating_point Real, class L, class T>
[[gnu::always_inline]] constexpr DoubleDouble<Real> log_constant_of(const L& likelihood,
                                                                    const T& x) {
  if constexpr (!has_log_constant<L, T>()) {
    return {};
  } else if constexpr (requires { likelihood.template log_constant<Real>(x); }) {
    return likelihood.template log_constant<Real>(x);
  } else {
    return static_cast<Real>(likelihood.log_constant(x));
  }
}

/// How many observations `x` stands for. `true` is the 1 that is quickest to add.
template <class L, class T>
[[gnu::always_inline]] constexpr auto count_of(const L& likelihood, const T& x) {
  if constexpr (requires { likelihood.count_of(x); }) {
    return likelihood.count_of(x);
  } else {
    static_assert(
        !requires(L& other, T& y) { other.count_of(y); },
        "count_of must be static or const, and take its argument by value or by const reference");
    return true;
  }
}

struct WithLogConstant {
  int log_constant;
};

template <class L>
struct BesideLogConstant : L, WithLogConstant {};

/// Whether a likelihood has no `log_constant` at all, for which that name would be ambiguous here.
template <class L>
concept LacksLogConstant = !std::is_final_v<L> && requires { &BesideLogConstant<L>::log_constant; };

}  // namespace conjugate::detail
