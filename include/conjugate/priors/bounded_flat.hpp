/// \file
/// `Truncated{Flat{}, lower, upper}`: the flat prior on a bounded range. It is proper, so it has a
/// marginal likelihood, and a posterior whatever the data.
#pragma once

#include <algorithm>
#include <concepts>
#include <string_view>

#include <conjugate/kernels/beta.hpp>
#include <conjugate/kernels/gamma.hpp>
#include <conjugate/kernels/normal_mean.hpp>
#include <conjugate/priors/improper.hpp>
#include <conjugate/priors/truncated.hpp>

namespace conjugate {

/// Like `Flat`, it is flat in the parameter that the likelihood names, and is no distribution.
template <>
class Truncated<Flat> {
 public:
  static constexpr std::string_view name = "Truncated";

  template <Number A, Number B>
  Truncated(Flat /*base*/, A lower, B upper)
      : range_{detail::require_range<double>(name, lower, upper)} {
    detail::require_finite<double>(name, "the width of a flat prior", range_.upper - range_.lower);
  }

  [[nodiscard]] static constexpr Flat base() noexcept { return {}; }
  [[nodiscard]] double lower() const noexcept { return range_.lower; }
  [[nodiscard]] double upper() const noexcept { return range_.upper; }
  [[nodiscard]] Fields<Field<"base", Flat>, Field<"lower", double>, Field<"upper", double>> fields()
      const {
    static constexpr Flat flat;
    return {flat, range_.lower, range_.upper};
  }

 private:
  Interval<double> range_;
};

namespace detail {

// The member of a kernel's family that is flat on the range, to within rounding.

template <std::floating_point Real>
Beta<Real> flat_member(const BetaKernel<Real>& /*kernel*/, const Truncated<Flat>& /*range*/) {
  return {1, 1};
}

template <std::floating_point Real>
Gamma<Real> flat_member(const GammaKernel<Real>& /*kernel*/, const Truncated<Flat>& range) {
  return {1, Rate{epsilon<Real> / 16 / std::max(range.upper(), range.upper() - range.lower())}};
}

template <std::floating_point Real>
Normal<Real> flat_member(const NormalMeanKernel<Real>& /*kernel*/, const Truncated<Flat>& range) {
  const Real width = range.upper() - range.lower();
  return {range.lower() + width / 2, StdDev{4 * width / std::sqrt(epsilon<Real>)}};
}

}  // namespace detail

template <Likelihood L>
  requires detail::Truncatable<detail::PosteriorOf<Flat, L>>
struct conjugacy<Truncated<Flat>, L>
    : detail::CompositeRule<Truncated<Flat>, detail::PosteriorOf<Flat, L>, L> {
  template <std::floating_point Real, class Family = detail::PosteriorOf<Flat, L, Summary<L, Real>>>
  static Truncated<Family> posterior(const Truncated<Flat>& prior,
                                     const Summary<L, Real>& summary) {
    if constexpr (requires { detail::flat_member(summary.kernel(), prior); }) {
      return update(as_member(prior, summary), summary);
    } else {
      return {update(Flat{}, summary), prior.lower(), prior.upper()};
    }
  }

  template <std::floating_point Real, class Wide = detail::Wide<Real>>
  static detail::DoubleDouble<Wide> relative_evidence(const Truncated<Flat>& prior,
                                                      const Summary<L, Real>& summary) {
    if constexpr (requires { detail::flat_member(summary.kernel(), prior); }) {
      return detail::relative_evidence(as_member(prior, summary), summary);
    } else {
      if (summary.count() == 0) {
        return 0;
      }
      // The kernel is Z f(θ) for a density f. Under the prior f, its marginal likelihood is
      // Z f(θ)²/posterior(θ).
      const auto f = update(Flat{}, summary);
      const Wide middle = f.quantile(0.5);
      const Wide rest = update(f, summary).log_pdf(middle) - 2 * f.log_pdf(middle) +
                        detail::log_mass_in_range(f, prior) -
                        std::log(prior.upper() - prior.lower());
      return detail::is_finite(rest) ? detail::relative_evidence(f, summary) + rest : rest;
    }
  }

 private:
  template <std::floating_point Real, class Family = detail::PosteriorOf<Flat, L, Summary<L, Real>>>
  static Truncated<Family> as_member(const Truncated<Flat>& prior,
                                     const Summary<L, Real>& summary) {
    const Family member = detail::flat_member(summary.kernel(), prior);
    const auto [first, last] = member.support();
    if (prior.lower() < first) {
      Status{prior.lower(), "the parameter is at least {}", first}.in("lower").require("Truncated");
    }
    if (prior.upper() > last) {
      Status{prior.upper(), "the parameter is at most {}", last}.in("upper").require("Truncated");
    }
    return {member, prior.lower(), prior.upper()};
  }
};

}  // namespace conjugate
