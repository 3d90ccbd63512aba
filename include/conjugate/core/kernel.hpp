/// \file
/// The kernel: the likelihood of some data as a function of the parameter, such as θˢ (1 − θ)ᶠ. It
/// is a product of one factor for each observation. docs/extending.md lists the optional members.
#pragma once

#include <concepts>
#include <utility>

#include <conjugate/core/error.hpp>

namespace conjugate {

/// `multiply` takes a factor, or another kernel. Its laws:
/// - the order of the multiplications does not matter, but for rounding;
/// - `divide` undoes `multiply`, and `raise(2)` is multiplication by itself, where they exist;
/// - a member that returns a bad `Status`, or throws, has changed nothing.
template <class K>
concept Kernel = detail::Copyable<K> && requires(K kernel, const K& other) {
  { kernel.multiply(other) } -> std::same_as<Status>;
};

/// A kernel with `size()` entries, of which an observation touches a few. It is `empty()` until one
/// has. Data shorter than the size is gathered in an `increment()`, which takes the same factors
/// and can be raised. The kernel multiplies and divides by it in place, at the increment's own
/// cost. Multiplying by what has just been divided out cannot fail.
template <class K>
concept SparseKernel = Kernel<K> && requires(K kernel, const K& same) {
  { same.size() } -> std::integral;
  { same.empty() } -> std::same_as<bool>;
  { kernel.multiply(same.increment()) } -> std::same_as<Status>;
};

/// A change that has been checked, and not yet made. If the status is good, its owner's
/// `commit(change)` cannot fail, provided that nothing else has changed the owner in between.
template <class Change>
struct [[nodiscard]] Prepared {
  Change change;
  Status status{};
};

namespace detail {

/// The first half of `target.multiply(arguments...)`. Unless the target has a `prepare` of its own,
/// the change is an updated copy.
template <class Target, class... Arguments>
constexpr auto prepare(Target& target, const Arguments&... arguments) {
  if constexpr (requires { target.prepare(arguments...); }) {
    return target.prepare(arguments...);
  } else {
    Prepared<Target> copy{target};
    copy.status = copy.change.multiply(arguments...);
    return copy;
  }
}

/// The second half. It uses the change up.
template <class Target, class Change>
constexpr void commit(Target& target, Change& change) {
  if constexpr (std::same_as<Change, Target>) {
    target = std::move(change);
  } else {
    target.commit(change);
  }
}

/// Whether removals have left a kernel nine digits, or `otherwise` if it cannot tell.
template <Kernel K>
constexpr bool is_precise_or(const K& kernel, [[maybe_unused]] bool otherwise) {
  if constexpr (requires { kernel.is_precise(); }) {
    return kernel.is_precise();
  } else {
    static_assert(!requires(K& other) { other.is_precise(); }, "is_precise must be const");
    return otherwise;
  }
}

template <Kernel K>
constexpr bool is_precise(const K& kernel) {
  return is_precise_or(kernel, true);
}

/// Whether the prior, or each component of a mixture, has the kernel's sizes.
template <Kernel K, class Prior>
constexpr Status check_fits([[maybe_unused]] const K& kernel, [[maybe_unused]] const Prior& prior) {
  Status status;
  if constexpr (requires { kernel.check_fits(prior); }) {
    status = kernel.check_fits(prior);
  } else if constexpr (requires { prior.components().front(); }) {
    for (const auto& component : prior.components()) {
      status = status ? check_fits(kernel, component) : status;
    }
  } else {
    static_assert(
        !requires(K& other, Prior& given) { other.check_fits(given); }, "check_fits must be const");
  }
  return status;
}

}  // namespace detail
}  // namespace conjugate
