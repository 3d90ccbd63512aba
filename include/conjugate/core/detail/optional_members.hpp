/// \file
/// The members that a likelihood or a kernel may leave out.
///
/// One that is there but cannot be called, for lack of a `const` say, would pass for absent and
/// change the answer. So each test here also tries the usual slips, and refuses to compile them.
#pragma once

#include <concepts>
#include <type_traits>

#include <conjugate/detail/support/linkage.hpp>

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

/// Whether removals have left a kernel nine digits. One that cannot tell is trusted.
template <class K>
constexpr bool is_precise(const K& kernel) {
  if constexpr (requires { kernel.is_precise(); }) {
    return kernel.is_precise();
  } else {
    static_assert(!requires(K& other) { other.is_precise(); }, "is_precise must be const");
    return true;
  }
}

/// The same for its posterior, in which a prior may outweigh the errors.
template <class K, class Prior>
constexpr bool is_precise(const K& kernel, const Prior& prior) {
  if constexpr (requires { kernel.is_precise(prior); }) {
    return kernel.is_precise(prior) || is_precise(kernel);
  } else {
    return is_precise(kernel);
  }
}

}  // namespace conjugate::detail
