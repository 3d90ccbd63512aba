"""Log-normal distributions, angles, waiting times and draws without replacement."""
from __future__ import annotations

import random
from typing import Callable, Iterator

from mpmath import besseli, cos, exp, fsum, log, log1p, loggamma, mp, mpf, pi, quad, sqrt

from .calculus import Values, log_beta
from .cases import HARD_PAIRS, ORDINARY, Case, log_uniform
from .continuous import Continuous, continuous_value, normal, student_t
from .kernel import Kernel, beta_greater

Subject = Callable[[Values, str, Values, bool], mpf]


def of_logs(family: Callable[..., Continuous]) -> Subject:
    def value(p: Values, function: str, x: Values, second: bool) -> mpf:
        jacobian = log(x[0]) if function == "log_pdf" else 0
        return continuous_value(family, p, function, [log(x[0])], second) - jacobian

    return value


def on_circle(density: Callable[[mpf], mpf], width: mpf, x: mpf, second: bool) -> mpf:
    """The mass from x to pi."""
    step = min(width, width * width / x) * (1.5 if second else 1)
    breaks = [b for j in range(40) if (b := x + step * (2**j - 1)) < pi][:10] + [pi]
    with mp.workdps(45):
        return density(x) * quad(lambda y: density(y) / density(x), breaks)


def von_mises(p: Values, function: str, x: Values, second: bool) -> mpf:
    """With two concentrations it is the compound distribution."""
    location, kappa, other = (*p, None)[:3]
    norm = 2 * pi * besseli(0, kappa) * (besseli(0, other) if other else 1)

    def density(d: mpf) -> mpf:
        if not other:
            return exp(kappa * cos(d)) / norm
        return besseli(0, sqrt(kappa**2 + other**2 + 2 * kappa * other * cos(d))) / norm

    width = min(1, sqrt(1 / kappa + (1 / other if other else 0)))
    if function == "sf":
        return on_circle(density, width, x[0] - location, second)
    whole = 2 * on_circle(density, width, mpf(10) ** -40, True) if second else 1
    return log(density(x[0] - location) / whole)


def log_ways(r: mpf, k: int, second: bool) -> mpf:
    return log(mp.binomial(r + k - 1, k)) if second else -log_beta(r, k + 1) - log(r + k)


def negative_binomial(p: Values, function: str, x: Values, second: bool) -> mpf:
    (r, share), k = p, x[0]
    if function == "log_pdf":
        return log_ways(r, k, second) + r * log(share) + k * log1p(-share)
    return Kernel(r, k + 1).tails(log(share / (1 - share)), second)[function == "sf"]


def beta_negative_binomial(p: Values, function: str, x: Values, second: bool) -> mpf:
    (r, a, b), k = p, x[0]

    def log_mass(j: int) -> mpf:
        return log_ways(r, j, second) + log_beta(a + r, b + j) - log_beta(a, b)

    if function == "log_pdf":
        return log_mass(k)
    if second and k < 2000 and function == "cdf":
        return fsum(exp(log_mass(j)) for j in range(k + 1))
    betas = ((a, b), (r, mpf(k + 1)))[:: 1 if function == "cdf" else -1]
    return beta_greater(*betas[0], *betas[1], second)


def hypergeometric(p: Values, function: str, x: Values, second: bool) -> mpf:
    (total, marked, n), k = p, x[0]

    def log_mass(j: int) -> mpf:
        cells = (j, n - j, marked - j, total - marked - n + j, total)
        margins = (n, total - n, marked, total - marked)
        return fsum(loggamma(m + 1) for m in margins) - fsum(loggamma(c + 1) for c in cells)

    if function == "log_pdf" and second:
        return log(
            mp.binomial(marked, k) * mp.binomial(total - marked, n - k) / mp.binomial(total, n)
        )
    if function == "log_pdf":
        return log_mass(k)
    if k < 2000 and not second:
        return fsum(exp(log_mass(j)) for j in range(max(0, n + marked - total), k + 1))
    return beta_greater(*map(mpf, (k + 1, n - k, marked - k, total - marked - n + k + 1)), second)


def negative_multinomial(p: Values, function: str, x: Values, second: bool) -> mpf:
    """The probabilities are Dirichlet. The second method takes one count at a time."""
    r, alpha = p[0], p[1:]
    if second:
        return fsum(
            beta_negative_binomial([r + sum(x[:i]), fsum(alpha[: i + 1]), a], function, [k], True)
            for i, (a, k) in enumerate(zip(alpha[1:], x))
        )
    ways = loggamma(r + sum(x)) - loggamma(r) - fsum(loggamma(k + 1) for k in x)
    return ways + log_beta(*(a + k for a, k in zip(alpha, [r, *x]))) - log_beta(*alpha)


OTHERS: dict[str, Subject] = {
    "log_normal": of_logs(normal),
    "log_student_t": of_logs(student_t),
    "von_mises": von_mises,
    "compound_von_mises": von_mises,
    "negative_binomial": negative_binomial,
    "beta_negative_binomial": beta_negative_binomial,
    "hypergeometric": hypergeometric,
    "dirichlet_negative_multinomial": negative_multinomial,
}


def other_cases(rng: random.Random) -> Iterator[Case]:
    def near(mean: float, variance: float, side: int) -> int:
        return int(max(0, min(1e15, mean + side * log_uniform(rng, 0.1, 10) * sqrt(variance))))

    for ranges in HARD_PAIRS[1:7] + HARD_PAIRS[8:10]:
        a, b = (log_uniform(rng, *bounds) for bounds in ranges)
        r, m, s = log_uniform(rng, *ORDINARY), rng.uniform(-20, 20), min(3, b**-0.5)
        share, mean = rng.uniform(0.01, 0.99), r * b / a
        total = int(log_uniform(rng, 1e3, 1e12))
        marked, n = int(total * share), int(log_uniform(rng, 50, total / 2))
        for function, side in (("log_pdf", rng.choice((-1, 1))), ("cdf", -1), ("sf", 1)):
            x = float(exp(m + side * s * log_uniform(rng, 0.1, 30)))
            yield "log_normal", [m, s * s], function, [x]
            yield "log_student_t", [a, m, s], function, [x]
            odds = (1 - share) / share
            yield "negative_binomial", [a, share], function, [
                near(a * odds, a * odds / share, side)
            ]
            k = near(mean, mean + mean * mean * (1 / r + 1 / a + 1 / b), side)
            yield "beta_negative_binomial", [r, a, b], function, [k]
            if function != "sf":
                k = min(near(n * share, n * share * (1 - share), side), n - 1, marked - 1)
                yield "hypergeometric", [total, marked, n], function, [max(k, n + marked - total)]
            if function != "cdf":
                z = log_uniform(rng, 0.1, 20)
                yield "von_mises", [m, a], function, [m + min(z / a**0.5, 3 * share)]
                gap = min(z * (1 / a + 1 / b) ** 0.5, 3 * share)
                yield "compound_von_mises", [m, a, b], function, [m + gap]
        counts = [near(mean, mean, 1), near(r * r / a, r * r / a, -1)]
        yield "dirichlet_negative_multinomial", [r, a, b, r], "log_pdf", counts
