"""Log evidences: by the textbook's formula, or as prior times likelihood over posterior."""
from __future__ import annotations

import random
from typing import Callable, Iterator

from mpmath import log, loggamma, mpf, pi, sqrt

from .cases import HARD_PAIRS, ORDINARY, Case, log_uniform
from .continuous import gamma, inverse_gamma, normal


def gamma_kernel(a: mpf, b: mpf, count: mpf, time: mpf, second: bool) -> mpf:
    if second:  # at a rate of 1
        return gamma(a, b).log_pdf(1) - time - gamma(a + count, b + time).log_pdf(1)
    return loggamma(a + count) - loggamma(a) + a * log(b) - (a + count) * log(b + time)


def gamma_events(a: mpf, b: mpf, count: int, exposure: mpf, second: bool) -> mpf:
    return count * log(exposure) - loggamma(count + 1) + gamma_kernel(a, b, count, exposure, second)


def gamma_lifetimes(a: mpf, b: mpf, count: int, each: mpf, second: bool) -> mpf:
    """So many failures, all at one age."""
    return gamma_kernel(a, b, count, count * each, second)


def normal_moments(m: mpf, v: mpf, known: mpf, n: int, mean: mpf, spread: mpf, second: bool) -> mpf:
    """The spread is the sample variance."""
    peak = -(n * log(2 * pi * known) + (n - 1) * spread / known) / 2
    if second:  # at the sample's mean
        after = 1 / (1 / v + n / known)
        posterior = normal(after * (m / v + n * mean / known), after)
        return normal(m, v).log_pdf(mean) + peak - posterior.log_pdf(mean)
    return peak - (log(1 + n * v / known) + (mean - m) ** 2 / (v + known / n)) / 2


def normal_inverse_gamma_moments(
    m: mpf, kappa: mpf, a: mpf, b: mpf, n: int, mean: mpf, spread: mpf, second: bool
) -> mpf:
    added = ((n - 1) * spread + kappa * n / (kappa + n) * (mean - m) ** 2) / 2
    if second:  # at a variance of 1
        given_variance = normal_moments(m, 1 / kappa, mpf(1), n, mean, spread, True)
        posterior = inverse_gamma(a + mpf(n) / 2, b + added)
        return inverse_gamma(a, b).log_pdf(1) + given_variance - posterior.log_pdf(1)
    return gamma_kernel(a, b, mpf(n) / 2, added, False) - (n * log(2 * pi) + log(1 + n / kappa)) / 2


PAIRS: tuple[Callable[..., mpf], ...] = (
    gamma_events,
    gamma_lifetimes,
    normal_moments,
    normal_inverse_gamma_moments,
)
EVIDENCES = {pair.__name__: pair for pair in PAIRS}


def evidence_cases(rng: random.Random) -> Iterator[Case]:
    """Data that the prior expects, since that is where the terms cancel."""
    for ranges in 2 * HARD_PAIRS:
        a, b = (log_uniform(rng, *bounds) for bounds in ranges)
        n = int(log_uniform(rng, 2, 1e12))
        noise = float(mpf(2) ** (rng.uniform(-1, 1) * min(1, sqrt(1 / a + 1 / n))))
        yield "gamma_events", [a, b], "log_evidence", [n, n * b / a * noise]
        yield "gamma_lifetimes", [a, b], "log_evidence", [n, b / a * noise]
        m, spread = log_uniform(rng, 1, 1e11), b / a * noise
        mean, kappa = m + rng.uniform(-2, 2) * spread**0.5, log_uniform(rng, *ORDINARY)
        yield "normal_moments", [m, a, b / a], "log_evidence", [n, mean, spread]
        yield "normal_inverse_gamma_moments", [m, kappa, a, b], "log_evidence", [n, mean, spread]
