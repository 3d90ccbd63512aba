"""The same workloads in NumPy and SciPy, on data of the same law and size."""
import timeit
from typing import Callable, Iterator

import numpy as np
from scipy import special, stats
from statsmodels.tsa.statespace.kalman_smoother import SMOOTHER_STATE, SMOOTHER_STATE_COV
from statsmodels.tsa.statespace.structural import UnobservedComponents

Workload = tuple[str, int, Callable[[], object]]  # name, items, work
STATES = SMOOTHER_STATE | SMOOTHER_STATE_COV
IN_CACHE = 32_768


def summaries(rng: np.random.Generator) -> Iterator[Workload]:
    """Each must be timed before the next is taken."""
    for name, size in (("normal", IN_CACHE), ("normal_100m", 10**8)):
        values = rng.normal(5, 2, size)
        yield name, size, lambda: (values.mean(), values.var())
    tosses = (rng.random(IN_CACHE) < 0.3).astype(np.uint8)
    yield "bernoulli", IN_CACHE, lambda: (tosses.max(), np.count_nonzero(tosses))
    for name, top in (("poisson_small", 19), ("poisson_large", 10**6)):
        counts = rng.integers(0, top + 1, IN_CACHE)
        yield name, IN_CACHE, lambda: (counts.sum(), special.gammaln(counts + 1).sum())
    for categories, size in ((16, IN_CACHE), (100_000, 10**7)):
        labels = rng.integers(0, categories, size)
        yield f"categorical_{categories}", size, lambda: np.bincount(labels, None, categories)


def distributions(rng: np.random.Generator) -> Iterator[Workload]:
    """Each must be timed before the next is taken."""
    points = rng.normal(1.5, 4, IN_CACHE)
    yield "student_t", IN_CACHE, lambda: stats.t.logpdf(points, 5, 1.5, 2)
    for size, top in (("small", 19), ("large", 100_000)):
        k = rng.integers(0, top + 1, IN_CACHE)
        yield f"gamma_poisson_{size}", IN_CACHE, lambda: stats.nbinom.logpmf(k, 2.5, 5 / (5 + top))
        yield f"beta_binomial_{size}", IN_CACHE, lambda: stats.betabinom.logpmf(k, top, 2.5, 3.5)
    alpha = rng.uniform(1, 100, 1000)
    beta = 1000 - 9 * alpha
    yield "sample_each", 1000, lambda: rng.beta(alpha, beta)
    levels, rates = np.tile([0.025, 0.975], 500), rng.uniform(0.1, 0.5, 1000)
    for trials in (100, 10_000, 1_000_000):
        a = 1 + np.round(rates * trials)
        yield f"beta_quantile_{trials}", 1000, lambda: special.betaincinv(a, trials + 2 - a, levels)
    yield "gamma_quantile", 1000, lambda: special.gammaincinv(1 + np.round(rates * 1000), levels)


def filter_changes(values: list[float], hazard: float) -> float:
    """The log evidence of the library's normal filter, over all runs at once.

    It drops each run that is improbable now, which is cheaper than the library's bound on its
    future, and it keeps no segmentation.
    The prior is NormalInverseGamma(0, 0.1, InverseGamma(1, 1)).
    """
    lengths = np.arange(len(values) + 1)
    kappas, shapes = 0.1 + lengths, 1 + lengths / 2
    shares = kappas / (kappas + 1)
    constants = (
        special.gammaln(shapes + 0.5) - special.gammaln(shapes) + np.log(shares / 2 / np.pi) / 2
    )
    length, mean, scale, log_weight = np.zeros(1, int), np.zeros(1), np.ones(1), np.zeros(1)
    log_stay, log_change, evidence = np.log1p(-hazard), np.log(hazard), 0.0
    for x in values:
        gap, share = x - mean, shares[length]
        rise = share * gap * gap / 2
        log_weight += constants[length] - np.log(scale) / 2
        log_weight -= (shapes[length] + 0.5) * np.log1p(rise / scale)
        top = log_weight.max()
        weight = np.exp(log_weight - top)
        total = weight.sum()
        log_total = top + np.log(total)
        evidence += log_total
        keep = weight > 1e-15 * total
        length = np.append(length[keep] + 1, 0)
        mean = np.append((x - share * gap)[keep], 0.0)
        scale = np.append((scale + rise)[keep], 1.0)
        log_weight = np.append(log_weight[keep] + (log_stay - log_total), log_change)
    return evidence


def decisions(rng: np.random.Generator) -> Iterator[Workload]:
    """The mean steps between 0 and 3 standard deviations."""
    values = (rng.normal(0, 1, 4000) + np.arange(4000) // 200 % 2 * 3).tolist()
    yield "changes", len(values), lambda: filter_changes(values, 0.005)


def dynamics(rng: np.random.Generator) -> Iterator[Workload]:
    """A trend and a season of 12, with known variances. The filter keeps no states."""
    values = rng.normal(0, 1, 2000)
    model = UnobservedComponents(values, "local linear trend", seasonal=12)
    model.update([1, 0.01, 0.01, 0.01])
    yield "dynamic_filter", len(values), model.ssm.loglike
    yield "dynamic_smooth", len(values), lambda: model.ssm.smooth(smoother_output=STATES)


def time_peers(wanted: Callable[[str], object]) -> dict[str, float]:
    """Nanoseconds for each item, by "workload/peer"."""
    times = {}
    for group in (summaries, distributions, decisions, dynamics):
        for name, items, work in group(np.random.default_rng(1)):
            if wanted(name):
                best = min(timeit.repeat(work, number=1, repeat=3 if items > 10**6 else 30))
                peer = "statsmodels" if group is dynamics else "numpy"
                times[f"{name}/{peer}"] = 1e9 * best / items
    return times
