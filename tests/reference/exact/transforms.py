"""The distributions that are a change of variable away from a Gamma or a Beta."""
from __future__ import annotations

import random
from dataclasses import replace
from typing import Callable, Iterator

from mpmath import digamma, euler, exp, log, log1p, mpf

from .calculus import log_beta
from .cases import HARD_PAIRS, ORDINARY, Case, log_uniform
from .continuous import Continuous, gamma, lomax, normal, student_t
from .kernel import Kernel


def exponentiated(y: Continuous, mean: mpf, scale: mpf = 1, sign: int = 1) -> Continuous:
    """The distribution of scale * exp(sign * Y), where Y has the given mean."""
    return Continuous(
        y.kernel,
        lambda x: y.to_t(sign * log(x / scale)),
        lambda t: scale * exp(sign * y.to_x(t)),
        lambda t: y.log_jacobian(t) + log(scale) + sign * y.to_x(t),
        lambda x: y.log_pdf(sign * log(x / scale)) - log(x),
        lambda: y.entropy() + log(scale) + sign * mean,
        decreasing=sign < 0,
    )


def doubled(dist: Continuous, times: mpf, **changes: object) -> Continuous:
    """With `times` the density, by folding or unfolding."""
    return replace(
        dist,
        log_jacobian=lambda t: dist.log_jacobian(t) - log(times),
        entropy=lambda: dist.entropy() - log(times),
        **changes,
    )


def folded(dist: Continuous) -> Continuous:
    return doubled(dist, mpf(2), log_pdf=lambda x: dist.log_pdf(x) + log(2), centre=None)


def two_sided(dist: Continuous, centre: mpf) -> Continuous:
    return doubled(
        dist,
        mpf(0.5),
        to_t=lambda x: dist.to_t(abs(x - centre)),
        to_x=lambda t: centre + dist.to_x(t),
        log_pdf=lambda x: dist.log_pdf(abs(x - centre)) - log(2),
        centre=centre,
    )


def rooted(kernel: Kernel, k: mpf, s: mpf, *formulas: Callable[..., mpf]) -> Continuous:
    """The kernel is the distribution of k log(x/s)."""
    to_t, to_x = (lambda x: k * log(x / s)), (lambda t: s * exp(t / k))
    return Continuous(kernel, to_t, to_x, lambda t: log(s / k) + t / k, *formulas)


def weibull(k: mpf, s: mpf) -> Continuous:
    return rooted(
        Kernel(1),
        k,
        s,
        lambda x: log(k / s) + (k - 1) * log(x / s) - (x / s) ** k,
        lambda: euler * (1 - 1 / k) + log(s / k) + 1,
    )


def burr(k: mpf, a: mpf, s: mpf) -> Continuous:
    return rooted(
        Kernel(1, a),
        k,
        s,
        lambda x: log(k * a / s) + (k - 1) * log(x / s) - (a + 1) * log1p((x / s) ** k),
        lambda: 1 + 1 / a + log(s / (k * a)) + (1 - 1 / k) * (euler + digamma(a)),
    )


def beta_prime(a: mpf, b: mpf, s: mpf) -> Continuous:
    return rooted(
        Kernel(a, b),
        mpf(1),
        s,
        lambda x: (a - 1) * log(x / s) - (a + b) * log1p(x / s) - log_beta(a, b) - log(s),
        lambda: log_beta(a, b)
        + log(s)
        - (a - 1) * digamma(a)
        - (b + 1) * digamma(b)
        + (a + b) * digamma(a + b),
    )


def pareto(a: mpf, m: mpf) -> Continuous:
    return exponentiated(gamma(mpf(1), a), 1 / a, m)


def power_function(a: mpf, m: mpf) -> Continuous:
    return exponentiated(gamma(mpf(1), a), 1 / a, m, -1)


def log_lomax(a: mpf, b: mpf, m: mpf) -> Continuous:
    return exponentiated(lomax(a, b), b / (a - 1), m)


def inverse_log_lomax(a: mpf, b: mpf, m: mpf) -> Continuous:
    return exponentiated(lomax(a, b), b / (a - 1), m, -1)


def half_normal(v: mpf) -> Continuous:
    return folded(normal(mpf(0), v))


def half_student_t(n: mpf, s: mpf) -> Continuous:
    return folded(student_t(n, mpf(0), s))


def laplace(m: mpf, rate: mpf) -> Continuous:
    return two_sided(gamma(mpf(1), rate), m)


def double_lomax(a: mpf, m: mpf, s: mpf) -> Continuous:
    return two_sided(lomax(a, s), m)


TRANSFORMS: dict[str, Callable[..., Continuous]] = {
    f.__name__: f
    for f in (weibull, burr, beta_prime, pareto, power_function, log_lomax, inverse_log_lomax)
    + (half_normal, half_student_t, laplace, double_lomax)
}


def transform_cases(rng: random.Random) -> Iterator[Case]:
    for ranges in HARD_PAIRS[1:7] + HARD_PAIRS[8:10]:
        a, b = (log_uniform(rng, *bounds) for bounds in ranges)
        k, s = log_uniform(rng, 0.1, 1e3), log_uniform(rng, *ORDINARY)
        parameters = {
            "weibull": [k, b],
            "burr": [k, a, b],
            "beta_prime": [a, b, s],
            "pareto": [a, b],
            "power_function": [a, b],
            "log_lomax": [a, a * s / 100, b],
            "inverse_log_lomax": [a, a * s / 100, b],
            "half_normal": [b],
            "half_student_t": [a, b],
            "laplace": [s, 1 / b],
            "double_lomax": [a, s, a * b],
        }
        for subject, p in parameters.items():
            dist = TRANSFORMS[subject](*map(mpf, p))
            for function in ("log_pdf", "cdf", "sf"):
                tail = mpf(log_uniform(rng, rng.choice((1e-3, 1e-10, 1e-100)), 0.5))
                lower = function == "cdf" or (function == "log_pdf" and rng.random() < 0.5)
                if abs(t := dist.kernel.quantile(tail, 1 - tail)) > 5000 and "log_" in subject:
                    continue
                if abs(dist.kernel.quantile(1 - tail, tail) - t) > 300 and "log_" in subject:
                    continue
                x = float(dist.quantile(tail, 1 - tail) if lower else dist.quantile(1 - tail, tail))
                if 1e-290 < abs(x) < 1e290 and x != b:
                    yield subject, p, function, [x]
            if a > 0.5 or "log_" not in subject:
                yield subject, p, "quantile", [log_uniform(rng, 1e-6, 1)]
            if a > 10 or "log_" not in subject:
                yield subject, p, "entropy", []
