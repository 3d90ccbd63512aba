/// \file
/// Improper priors. The posterior is the kernel times the prior, normalised. It
/// throws while that is still improper, and there is no marginal likelihood.
#pragma once

#include <concepts>
#include <string_view>

#include <conjugate/core/conjugacy.hpp>
#include <conjugate/core/fields.hpp>

namespace conjugate {

/// Bayes' postulate: flat in the parameter that the likelihood names, such as a Poisson's rate or a
/// normal's mean and variance.
struct Flat {
  static constexpr std::string_view name = "Flat";
  [[nodiscard]] static constexpr Fields<> fields() noexcept { return {}; }
};

/// The square root of the Fisher information; for a normal, the independence form, 1/variance.
struct Jeffreys {
  static constexpr std::string_view name = "Jeffreys";
  [[nodiscard]] static constexpr Fields<> fields() noexcept { return {}; }
};

namespace detail {

/// The kernel, for a result that rests on the data alone. A likelihood may refuse that.
template <Likelihood L, std::floating_point Real>
constexpr const typename Summary<L, Real>::kernel_type& estimable_kernel(
    std::string_view context, const Summary<L, Real>& summary) {
  if constexpr (requires { summary.likelihood().check_estimable(summary.kernel()); }) {
    summary.likelihood().check_estimable(summary.kernel()).require(context);
  } else {
    static_assert(
        !requires(L& other, KernelOf<L, Wide<Real>>& kernel) { other.check_estimable(kernel); },
        "check_estimable must be static or const, and take the kernel by const reference");
  }
  return summary.kernel();
}

}  // namespace detail

template <Likelihood L>
struct conjugacy<Flat, L> {
  static constexpr bool reads_kernel_alone = true;

  template <std::floating_point Real>
  static constexpr auto posterior(Flat /*prior*/, const Summary<L, Real>& summary)
      -> decltype(summary.kernel().normalized(Flat::name)) {
    return detail::estimable_kernel(Flat::name, summary).normalized(Flat::name);
  }

  template <Kernel K>
  static auto predictive_cache(Flat /*prior*/, const L& /*likelihood*/, const K& kernel)
      -> decltype(kernel.improper_predictive_cache()) {
    return kernel.improper_predictive_cache();
  }
};

template <Likelihood L>
struct conjugacy<Jeffreys, L> {
  static constexpr bool reads_kernel_alone = true;

  template <std::floating_point Real>
  static constexpr auto posterior(Jeffreys /*prior*/, const Summary<L, Real>& summary)
      -> decltype(summary.kernel().normalized(Jeffreys::name, summary.likelihood().jeffreys)) {
    return detail::estimable_kernel(Jeffreys::name, summary)
        .normalized(Jeffreys::name, summary.likelihood().jeffreys);
  }

  template <std::same_as<L> Same, Kernel K>
  static auto predictive_cache(Jeffreys /*prior*/, const Same& likelihood, const K& kernel)
      -> decltype(kernel.improper_predictive_cache(likelihood.jeffreys)) {
    return kernel.improper_predictive_cache(likelihood.jeffreys);
  }
};

}  // namespace conjugate
