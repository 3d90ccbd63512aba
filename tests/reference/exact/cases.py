"""Random questions to put in a table."""
from __future__ import annotations

import random
from typing import Iterator, Sequence

from mpmath import exp, fsum, mpf, sqrt

from .calculus import Values
from .continuous import CONTINUOUS, Continuous

Case = tuple[str, Values, str, Values]  # subject, parameters, function, argument

ORDINARY, TINY, LARGE, HUGE = (0.5, 1e3), (1e-3, 0.1), (1e4, 1e9), (1e9, 1e12)
HARD_PAIRS = [
    (HUGE, HUGE),
    (TINY, TINY),
    (LARGE, LARGE),
    (ORDINARY, HUGE),
    (HUGE, LARGE),
    (TINY, HUGE),
    (ORDINARY, ORDINARY),
    (LARGE, HUGE),
    (HUGE, ORDINARY),
    (TINY, ORDINARY),
    (HUGE, HUGE),
    (LARGE, TINY),
]


def log_uniform(rng: random.Random, low: float, high: float) -> float:
    return float(low * (mpf(high) / low) ** rng.random())


def cases(
    rng: random.Random, hard: bool, ranges: Sequence[tuple[float, float]], everything: bool
) -> Iterator[Case]:
    """A random instance of each subject, or of beta and gamma alone, with points placed by mass."""

    def draw(low: float, high: float) -> float:
        return log_uniform(rng, low, high)

    def point(dist: Continuous, upper: bool, top: float) -> float:
        for depth in (rng.choice((1e-3, 1e-3, 1e-20, 1e-200)) if hard else 1e-3, 1e-3, 0.1, 0.4):
            tail = mpf(draw(depth, 0.5))
            x = float(dist.quantile(1 - tail, tail) if upper else dist.quantile(tail, 1 - tail))
            if 1e-290 < abs(x) < top:
                return x
        return draw(1e-6, 1)

    def probability() -> float:
        tail = draw(rng.choice((1e-3, 1e-14)) if hard else 1e-3, 0.5)
        return rng.choice((tail, 1 - tail, draw(1e-100, 0.5) if hard else tail))

    def near(mean: float, variance: float, side: int, top: float = 1e15) -> int:
        return int(max(0, min(top, mean + side * draw(0.1, 20 if hard else 3) * sqrt(variance))))

    a, b = (draw(*r) for r in ranges)
    m = rng.choice((-1, 1)) * draw(*rng.choice((ORDINARY, ranges[0])))
    spread = draw(*rng.choice((ORDINARY, TINY if hard else ORDINARY)))
    parameters = {
        "beta": [a, b],
        "gamma": [a, b],
        "inverse_gamma": [a, b],
        "lomax": [a, b],
        "normal": [m, b],
        "student_t": [a, rng.choice((0.0, rng.uniform(-10, 10))), spread],
    }
    for subject, p in list(parameters.items())[: None if everything else 2]:
        dist, top = CONTINUOUS[subject](*map(mpf, p)), 1 if subject == "beta" else 1e290
        for function, upper in (("log_pdf", rng.random() < 0.5), ("cdf", False), ("sf", True)):
            yield subject, p, function, [point(dist, upper, top)]
        yield from ((subject, p, "quantile", [probability()]), (subject, p, "entropy", []))
        if subject in ("beta", "gamma"):
            gap, mass = draw(1e-10, 1e-3) if hard else draw(0.05, 1), rng.choice(
                (0.5, 0.89, 0.95, 0.99, 0.999)
            )
            yield subject, p, "kl", [v * float(exp(rng.uniform(-gap, gap))) for v in p]
            gap, size = min(
                1, draw(1, 20 if hard else 4) / sqrt(min(p) if subject == "beta" else a)
            ), draw(0.3, 3)
            yield subject, p, "prob_greater", [
                v * size * float(exp(rng.uniform(-gap, gap))) for v in p
            ]
            if subject == "gamma" or max(p) > 1:  # a U-shaped Beta has no single interval
                yield from ((subject, p, end, [mass]) for end in ("hdi_lower", "hdi_upper"))
    n, share = int(draw(*rng.choice(((2, 1e3), (1e4, 1e10))) if hard else (2, 1e3))), a / (a + b)
    variance = n * share * (b / (a + b)) * (a + b + n) / (a + b + 1)
    counts: dict[str, tuple[Values, float, float, float]] = {
        "beta_binomial": ([n, a, b], n * share, variance, n - 1),
        "gamma_poisson": ([a, b], a / b, a * (1 + b) / b / b, 1e15),
    }
    for subject, (p, mean, var, top) in counts.items() if everything else ():
        for function, side in (("log_pdf", rng.choice((-1, 1))), ("cdf", -1), ("sf", 1)):
            yield subject, p, function, [near(mean, var, side, top)]
        yield from ((subject, p, "quantile", [probability()]), (subject, p, "entropy", []))
    successes = near(n * share, variance, rng.choice((-1, 1)), n)
    yield "beta_bernoulli", [a, b], "log_evidence", [successes, n - successes]
    alpha = [a, b] + [draw(*rng.choice(ranges)) for _ in range(rng.randint(1, 4))]
    weights = [v * exp(rng.uniform(-2, 2) / sqrt(1 + v)) for v in alpha]
    grains = [max(1, int(2**53 * w / fsum(weights))) for w in weights]
    grains[grains.index(max(grains))] += 2**53 - sum(grains)
    yield "dirichlet", alpha, "log_pdf", [g / 2**53 for g in grains]
    yield "dirichlet", alpha, "entropy", []
    means = [n * g / 2**53 for g in grains]
    yield "dirichlet_multinomial", alpha, "log_pdf", [
        near(mean, mean, rng.choice((-1, 1))) for mean in means
    ]


def accuracy_cases(rng: random.Random) -> Iterator[Case]:
    """Every function of the posteriors and predictives: ordinary shapes first, then hard ones."""
    for index in range(6):
        yield from cases(rng, False, (ORDINARY, ORDINARY), index < 5)
    for index, ranges in enumerate(HARD_PAIRS):
        yield from cases(rng, True, ranges, index < 10)


def tail_cases(rng: random.Random) -> Iterator[Case]:
    """Log tails, also where they underflow; upper quantiles; Poissons and binomials."""
    for ranges in HARD_PAIRS:
        a, b = (log_uniform(rng, *bounds) for bounds in ranges)
        for subject, family in CONTINUOUS.items():
            p = [a, 0.0, b] if subject == "student_t" else [a, b]
            dist = family(*map(mpf, p))
            yield subject, p, "upper_quantile", [log_uniform(rng, 1e-40, 0.5)]
            for function in ("log_cdf", "log_sf"):
                tail = exp(-log_uniform(rng, 1, 5000))
                levels = (tail, 1 - tail) if function == "log_cdf" else (1 - tail, tail)
                x = float(dist.quantile(*levels))
                if 1e-290 < abs(x) < (1 if subject == "beta" else 1e290):
                    yield subject, p, function, [x]
        n, share = int(a + b) + 2, min(a, b) / (a + b)
        counts: list[tuple[str, Values, float, float]] = [
            ("poisson", [a], a, a),
            ("binomial", [n, share], n * share, n * share * (1 - share)),
            ("gamma_poisson", [a, b], a / b, a * (1 + b) / b / b),
            ("beta_binomial", [n, min(a, b), max(a, b)], n * share, 2 * n * share),
        ]
        for subject, p, mean, variance in counts:
            last = n - 1 if "binomial" in subject else 1e15
            for function, side in (("log_pdf", 1), ("log_cdf", -1), ("log_sf", 1)):
                k = mean + side * log_uniform(rng, 0.1, 100) * sqrt(variance + 1)
                yield subject, p, function, [int(max(0, min(last, k)))]
