/// \file
/// The expected loss of a choice: where more is better, E[max(other − chosen, 0)].
#pragma once

#include <concepts>
#include <optional>
#include <type_traits>
#include <utility>

#include <conjugate/comparisons/better.hpp>
#include <conjugate/comparisons/detail/divergent_tails.hpp>
#include <conjugate/comparisons/detail/loss_integral.hpp>
#include <conjugate/comparisons/prob_greater.hpp>

namespace conjugate {
namespace detail {

/// For two Beta densities,
///     ∫ x(1 − x) f(x) g(x) dx = B(a + a′, b + b′)/(B(a, b) B(a′, b′)).
/// On the logit scale that is the ratio of fg to the density of Beta(a + a′, b + b′), at any point.
template <std::floating_point Real>
Real overlap(const LogitBetaDistribution<Real>& f, const LogitBetaDistribution<Real>& g) {
  const LogitBetaDistribution<Real> pooled{f.alpha + g.alpha, f.beta + g.beta};
  const auto log_density = [&](const LogitBetaDistribution<Real>& logit) -> Real {
    return logit.log_peak() - logit.drop(logit.at_odds(pooled.alpha, pooled.beta));
  };
  return std::exp(log_density(f) + log_density(g) - pooled.log_peak());
}

/// The density of log X − log Y at 0, for Gammas with these shapes and rates.
template <std::floating_point Real>
Real overlap(Real shape, Real rate, Real other_shape, Real other_rate) {
  const LogitBetaDistribution<Real> logit{shape, other_shape};
  return std::exp(logit.log_peak() - logit.drop(logit.at_odds(rate, other_rate)));
}

template <std::floating_point Real, Comparable A, Comparable B>
Real loss_by_quadrature(const A& chosen, const B& other) {
  const AnyDistribution<Real> gained{other};
  const AnyDistribution<Real> kept{chosen};
  return std::exp(ConvolutionIntegral<Real>{Operation::difference, gained, kept, 0}.log_excess());
}

/// For the families below, E[(X − mean) 1(X > x)] is a simple multiple of the density at x (Stein's
/// identity). So the loss is the difference of the means times P(other > chosen), plus a multiple
/// of `overlap`. Where the two terms cancel, quadrature is used instead.
template <std::floating_point Real, Comparable D>
Real loss_from(const D& chosen, const D& other, Real gap, Real overlap_term) {
  const Real loss = gap * prob_greater(other, chosen) + overlap_term;
  return loss >= overlap_term / 256 ? loss : loss_by_quadrature<Real>(chosen, other);
}

template <class D>
concept AnyAffine =
    std::same_as<D, Affine<std::remove_cvref_t<decltype(std::declval<D>().base())>>>;

/// `excess` from closed forms or from a table, if either can give it.
template <Comparable D, std::floating_point Real>
std::optional<Real> quick_excess(const D& d, Real z, Side side) {
  if constexpr (requires { typename D::pair_member; }) {
    using Member = typename D::pair_member;
    if (z == 0) {
      return d.mean_over_pairs([side](const Member& x, const Member& y) -> Real {
        return side == Side::lower ? expected_loss(x, y) : expected_loss(y, x);
      });
    }
  }
  if constexpr (BuildsTable<D>) {
    return DistributionAccess::fast_rule(d).excess(z, side);
  } else {
    return tabulated_excess<Real>({tabulated<Real>(d).get()}, ScaledTable<Real>::number(z), side);
  }
}

/// The mean distance by which X lies on `side` of z, counting 0 for the other side.
template <Comparable D, std::floating_point Real>
Real excess(const D& d, Real z, Side side) {
  if constexpr (Mixed<D>) {
    if (left_out_tail_diverges(d, side)) {
      return plus_infinity<Real>();
    }
    return component_average<Real>(
        d, [&](const typename D::component_type& part) -> Real { return excess(part, z, side); });
  } else if constexpr (AnyAffine<D>) {
    return magnitude(d.factor()) *
           excess(d.base(), (z - d.shift()) / d.factor(), d.factor() > 0 ? side : opposite(side));
  } else {
    if (diverges(d, side)) {
      return plus_infinity<Real>();
    }
    if (const std::optional<Real> value = quick_excess(d, z, side)) {
      return *value;
    }
    const AnyDistribution<Real> any{d};
    const Real reach = Real{1e12} * (magnitude(z) + magnitude(any.centre()));
    return excess_by_quadrature(any, z, side,
                                has_signed_divisor(d) ? std::optional{reach} : std::nullopt);
  }
}

}  // namespace detail

template <std::floating_point A, std::floating_point B>
[[nodiscard]] std::common_type_t<A, B> expected_loss(const Beta<A>& chosen, const Beta<B>& other) {
  using Real = detail::Wide<std::common_type_t<A, B>>;
  const detail::LogitBetaDistribution<Real> f{chosen.alpha(), chosen.beta()};
  const detail::LogitBetaDistribution<Real> g{other.alpha(), other.beta()};
  const Real gap =
      detail::cross_difference(g.alpha, f.beta, f.alpha, g.beta, f.a() + f.b()) / (g.a() + g.b());
  const Real term = detail::overlap(f, g) * (1 / (f.a() + f.b()) + 1 / (g.a() + g.b()));
  return static_cast<std::common_type_t<A, B>>(
      detail::loss_from(Beta<Real>{chosen}, Beta<Real>{other}, gap, term));
}

template <std::floating_point A, std::floating_point B>
[[nodiscard]] std::common_type_t<A, B> expected_loss(const Gamma<A>& chosen,
                                                     const Gamma<B>& other) {
  using Real = detail::Wide<std::common_type_t<A, B>>;
  const Gamma<Real> f{chosen};
  const Gamma<Real> g{other};
  const Real gap =
      detail::cross_difference<Real>(g.shape(), f.rate(), f.shape(), g.rate(), f.rate()) / g.rate();
  const Real term =
      detail::overlap(f.shape(), f.rate(), g.shape(), g.rate()) * (f.scale() + g.scale());
  return static_cast<std::common_type_t<A, B>>(detail::loss_from(f, g, gap, term));
}

template <std::floating_point A, std::floating_point B>
[[nodiscard]] std::common_type_t<A, B> expected_loss(const Normal<A>& chosen,
                                                     const Normal<B>& other) {
  using Real = detail::Wide<std::common_type_t<A, B>>;
  const Normal<Real> f{chosen};
  const Normal<Real> g{other};
  const Normal<Real> gap = difference(g, f);
  return static_cast<std::common_type_t<A, B>>(
      detail::loss_from(f, g, gap.mean(), gap.variance() * gap.pdf(0)));
}

/// For any two continuous distributions. It is +∞ if the other's mean is.
template <Comparable A, Comparable B>
[[nodiscard]] detail::CommonReal<A, B> expected_loss(const A& chosen, const B& other) {
  using Real = detail::Wide<detail::CommonReal<A, B>>;
  const auto by_tables = [&]() -> std::optional<Real> {
    const auto kept = detail::tabulated<Real>(chosen);
    const auto gained = kept ? detail::tabulated<Real>(other) : nullptr;
    return detail::tabulated_loss<Real>({kept.get()}, {{gained.get()}});
  };
  if constexpr (detail::Mixed<A> || detail::Mixed<B>) {
    detail::require_independent("expected_loss", chosen, other);
    if (detail::left_out_tail_diverges(other, detail::Side::upper) ||
        detail::left_out_tail_diverges(chosen, detail::Side::lower)) {
      return detail::plus_infinity<detail::CommonReal<A, B>>();
    }
    if (const auto loss = detail::has_many_pairs(chosen, other) ? by_tables() : std::nullopt) {
      return static_cast<detail::CommonReal<A, B>>(*loss);
    }
    return detail::average_over_pairs(
        chosen, other, [](const auto& x, const auto& y) -> Real { return expected_loss(x, y); });
  } else {
    if (detail::diverges(other, detail::Side::upper) ||
        detail::diverges(chosen, detail::Side::lower)) {
      return detail::plus_infinity<detail::CommonReal<A, B>>();
    }
    const std::optional<Real> loss = by_tables();
    return static_cast<detail::CommonReal<A, B>>(
        loss ? *loss : detail::loss_by_quadrature<Real>(chosen, other));
  }
}

/// A number stands for itself. `expected_loss(lift(b, a), 0.0)` is the relative risk of choosing b.
template <Comparable A, Number T, std::floating_point Real = detail::Wide<detail::RealOf<A>>>
[[nodiscard]] detail::RealOf<A> expected_loss(const A& chosen, T other) {
  const auto bar = detail::require_finite<Real>("expected_loss", "the number", other);
  return static_cast<detail::RealOf<A>>(detail::excess(chosen, bar, detail::Side::lower));
}

template <Number T, Comparable B, std::floating_point Real = detail::Wide<detail::RealOf<B>>>
[[nodiscard]] detail::RealOf<B> expected_loss(T chosen, const B& other) {
  const auto bar = detail::require_finite<Real>("expected_loss", "the number", chosen);
  return static_cast<detail::RealOf<B>>(detail::excess(other, bar, detail::Side::upper));
}

/// Where less is better, it is E[max(chosen − other, 0)].
template <class A, class B>
[[nodiscard]] auto expected_loss(const A& chosen, const B& other, Better better)
    -> decltype(expected_loss(chosen, other)) {
  // NOLINTNEXTLINE(readability-suspicious-call-argument): the roles are exchanged
  return better == Better::more ? expected_loss(chosen, other) : expected_loss(other, chosen);
}

}  // namespace conjugate
