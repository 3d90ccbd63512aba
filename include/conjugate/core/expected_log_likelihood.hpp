/// \file
/// E[log p(x | θ)] under a distribution of θ, as variational inference needs it. By Jensen's
/// inequality it is below the log predictive, log E[p(x | θ)].
#pragma once

#include <concepts>
#include <optional>

#include <conjugate/core/conjugacy.hpp>
#include <conjugate/core/update.hpp>

namespace conjugate {
namespace detail {

template <class Posterior, class L>
concept HasExpectedLog =
    ConjugateTo<Posterior, L> &&
    requires(const Posterior& posterior, const KernelOf<L, Wide<RealOf<Posterior>>>& kernel) {
      conjugacy<Posterior, L>::expected_log(posterior, kernel);
    };

/// Of a whole summary. If it is not finite, only its high part has a meaning.
template <class Posterior, Likelihood L, std::floating_point Real>
DoubleDouble<Wide<Real>> expected_log_of(const Posterior& posterior,
                                         const Summary<L, Real>& summary) {
  DoubleDouble<Wide<Real>> sum = conjugacy<Posterior, L>::expected_log(posterior, summary.kernel());
  return sum += SummaryAccess::log_constant(summary.statistic());
}

/// Of one observation, or nothing if it is bad.
template <std::floating_point Real, class Posterior, Likelihood L, class T>
std::optional<DoubleDouble<Real>> expected_log_of_one(const Posterior& posterior,
                                                      const L& likelihood, const T& x) {
  using Rule = conjugacy<Posterior, L>;
  if (!likelihood.check(x)) {
    return std::nullopt;
  }
  const auto& factor = factor_of<Real>(likelihood, x);
  auto kernel = likelihood.template kernel<Real>();
  std::optional<DoubleDouble<Real>> sum;
  if constexpr (requires { Rule::expected_log(posterior, kernel, factor); }) {
    sum = Rule::expected_log(posterior, kernel, factor);
  }
  if (!sum && kernel.multiply(factor)) {
    sum = Rule::expected_log(posterior, kernel);
  }
  if (sum) {
    *sum += log_constant_of<Real>(likelihood, x);
  }
  return sum;
}

template <std::floating_point Result, std::floating_point Real>
Result rounded_log(DoubleDouble<Real> log) noexcept {
  return static_cast<Result>(is_finite(log.high) ? log.value() : log.high);
}

}  // namespace detail

/// Σ wᵢ E[log p(xᵢ | θ)], with every constant, where θ has the distribution `posterior`.
template <class Posterior, Likelihood L, std::floating_point Real>
  requires detail::HasExpectedLog<Posterior, L>
[[nodiscard]] detail::RealOf<Posterior> expected_log_likelihood(const Posterior& posterior,
                                                                const Summary<L, Real>& summary) {
  return detail::rounded_log<detail::RealOf<Posterior>>(
      detail::expected_log_of(posterior, summary));
}

/// The same for one observation, a range or a table.
template <class Posterior, Likelihood L, DataOf<L> Data>
  requires detail::HasExpectedLog<Posterior, L>
[[nodiscard]] detail::RealOf<Posterior> expected_log_likelihood(const Posterior& posterior,
                                                                const L& likelihood, Data&& data) {
  using Real = detail::RealOf<Posterior>;
  const auto many = [&](auto& all) -> Real {
    return expected_log_likelihood(
        posterior, detail::summary_for<Posterior>(likelihood, all, Purpose::evidence));
  };
  const auto one = [&](const auto& x) -> Real {
    const auto log = detail::expected_log_of_one<detail::Wide<Real>>(
        posterior, static_cast<detail::Fitted<Posterior, L>>(likelihood), x);
    return log ? detail::rounded_log<Real>(*log) : many(x);
  };
  return detail::one_or_many(likelihood, data, one, many);
}

// The overloads below only put a misuse into words.

#define CONJUGATE_DETAIL_NO_EXPECTATION                                                           \
  "this needs a proper, untruncated posterior that is conjugate to the likelihood, and a kernel " \
  "with a const expected_log(posterior)"

template <class Posterior, class L, class Data>
  requires(!detail::HasExpectedLog<Posterior, L>)
void expected_log_likelihood(const Posterior&, const L&, Data&&)
    CONJUGATE_DETAIL_REFUSED_CALL(CONJUGATE_DETAIL_NO_EXPECTATION);

template <class Posterior, class L, class Real>
  requires(!detail::HasExpectedLog<Posterior, L>)
void expected_log_likelihood(const Posterior&, const Summary<L, Real>&)
    CONJUGATE_DETAIL_REFUSED_CALL(CONJUGATE_DETAIL_NO_EXPECTATION);

#undef CONJUGATE_DETAIL_NO_EXPECTATION

template <class Posterior, class L, class Data>
  requires(detail::HasExpectedLog<Posterior, L> && !DataOf<Data, L>)
void expected_log_likelihood(const Posterior&, const L&, Data&&)
    CONJUGATE_DETAIL_REFUSED_CALL("the likelihood does not take this type of observation");

template <class Posterior, class Data>
  requires(!detail::AnySummary<Data>)
void expected_log_likelihood(const Posterior&, const Data&) CONJUGATE_DETAIL_REFUSED_CALL(
    "name the likelihood, as in expected_log_likelihood(rate, likelihood::Poisson{}, 3)");

}  // namespace conjugate
