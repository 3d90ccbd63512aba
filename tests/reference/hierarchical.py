#!/usr/bin/env python3
"""Prints hierarchical.tsv: posteriors of hierarchical models, by brute force with SciPy.

The mean has the coordinate u (itself, its logit or its log), and v is the log of the spread. Both
get fixed Gauss-Legendre panels. For a cdf at x, the panels of u also close in on x geometrically.
The columns are the case, the quantity, the point at which a cdf is taken, and the value.
"""
from dataclasses import dataclass
from typing import Callable

import numpy as np
from scipy import special, stats

SCHOOLS = [(28, 15), (8, 10), (-3, 16), (7, 11), (-1, 9), (1, 11), (18, 10), (12, 18)]


def panels(edges):
    nodes, weights = np.polynomial.legendre.leggauss(12)
    edges = np.unique(edges)
    half = np.diff(edges)[:, None] / 2
    return (edges[:-1, None] + half * (1 + nodes)).ravel(), (half * weights).ravel()


class Normal:
    link = inverse = staticmethod(lambda x: x)
    log_slope = staticmethod(lambda u: 0 * u)

    @staticmethod
    def log_marginal(mean, spread, y, error):
        return stats.norm.logpdf(y, mean, np.hypot(spread, error))

    @staticmethod
    def posterior(mean, spread, y=0, error=np.inf):
        precision = spread**-2 + error**-2
        return stats.norm((mean / spread**2 + y / error**2) / precision, precision**-0.5)


class Beta:
    link, inverse = special.logit, special.expit
    log_slope = staticmethod(lambda u: special.log_expit(u) + special.log_expit(-u))

    @staticmethod
    def log_marginal(mean, spread, k, n):
        a, b = mean * spread, (1 - mean) * spread
        ways = np.log(special.comb(n, k))
        return ways + special.betaln(a + k, b + (n - k)) - special.betaln(a, b)

    @staticmethod
    def posterior(mean, spread, k=0, n=0):
        return stats.beta(mean * spread + k, (1 - mean) * spread + (n - k))


class Gamma:
    link, inverse = np.log, np.exp
    log_slope = staticmethod(lambda u: u)

    @staticmethod
    def log_marginal(mean, shape, k, t):
        ratio = mean * t / shape
        ways = -special.betaln(shape, k) - np.log(k) if k else 0
        return ways + k * np.log(ratio) - (shape + k) * np.log1p(ratio)

    @staticmethod
    def posterior(mean, shape, k=0, t=0):
        return stats.gamma(shape + k, scale=1 / (shape / mean + t))


@dataclass
class Case:
    name: str
    family: type
    groups: list
    mean_prior: Callable
    spread_prior: Callable
    u: np.ndarray
    v: np.ndarray
    points: list

    def grid(self, near=None):
        """The mean, the spread and the unnormalised weight at each node."""
        edges = self.u
        if near is not None:
            steps = 3.0 ** np.arange(-12, 0)
            close = self.family.link(near) + np.concatenate([-steps, [0], steps])
            edges = np.concatenate([edges, close[(close > edges[0]) & (close < edges[-1])]])
        (u, du), (v, dv) = panels(edges), panels(self.v)
        mean, spread = self.family.inverse(u)[:, None], np.exp(v)[None, :]
        log = self.mean_prior(mean) + self.spread_prior(spread)
        log = log + (self.family.log_slope(u) + np.log(du))[:, None] + v + np.log(dv)
        for group in self.groups:
            log = log + self.family.log_marginal(mean, spread, *group)
        return mean, spread, np.exp(log)

    def rows(self):
        mean, spread, weight = self.grid()
        total = weight.sum()
        yield "log_evidence", 0, np.log(total)
        yield "mean_of_mean", 0, (weight * mean).sum() / total
        yield "mean_of_log_spread", 0, (weight * np.log(spread)).sum() / total
        for x in self.points:
            mean, spread, weight = self.grid(x)
            yield "mean_cdf", x, (weight * (mean < x)).sum() / total
            for name, group in ("group_cdf", self.groups[0]), ("new_cdf", ()):
                cdf = self.family.posterior(mean, spread, *group).cdf(x)
                yield name, x, (weight * cdf).sum() / total


def log_normal(centre, width):
    return stats.lognorm(width, scale=np.exp(centre)).logpdf


def two_normals(x):
    return np.logaddexp(stats.norm.logpdf(x, -2, 1), stats.norm.logpdf(x, 16, 1)) - np.log(2)


def steps(first, last, count):
    return np.linspace(first, last, count + 1)


HALF_CAUCHY = stats.halfcauchy(0, 5).logpdf
WIDE = np.sinh(steps(-9, 9, 72)) * 3
TAU = np.concatenate([steps(-24, -4, 10), steps(-4, 8, 24)])
SIZE = steps(-11, 17, 28)
CASES = [
    Case("cauchy", Normal, SCHOOLS, stats.cauchy(0, 5).logpdf, HALF_CAUCHY, WIDE, TAU, [-4, 2, 9]),
    Case("bounded", Normal, SCHOOLS, stats.uniform(0, 6).logpdf, stats.uniform(0, 2).logpdf,
         steps(0, 6, 12), np.append(steps(-24, -4, 10), steps(-4, np.log(2), 10)),
         [0.02, 3, 5.9, 6.003]),
    Case("kinked", Normal, SCHOOLS, stats.laplace(0, 3).logpdf, stats.halfnorm(0, 0.05).logpdf,
         steps(-40, 50, 45), TAU[TAU < 1], [-0.03, 0.1, 5]),
    Case("bimodal", Normal, SCHOOLS, two_normals, HALF_CAUCHY, steps(-12, 26, 38), TAU,
         [-2, 7, 15]),
    Case("conflict", Normal, SCHOOLS, stats.norm(60, 5).logpdf, stats.halfnorm(0, 3).logpdf,
         steps(-10, 90, 50), np.append(steps(-24, 0, 12), steps(0, 4, 32)), [25, 35, 50]),
    Case("alike", Beta, [(20, 100), (22, 100), (9, 50)], stats.uniform().logpdf, log_normal(5, 2),
         np.sinh(steps(-3.5, 3.5, 40)) / 2 - 1.4, SIZE + 1, [0.15, 0.2, 0.3]),
    Case("zeros", Beta, [(0, 10), (0, 20), (0, 50)], stats.uniform().logpdf, log_normal(5, 2),
         steps(-30, 20, 50), SIZE + 1, [1e-6, 0.005, 0.05]),
    Case("one", Beta, [(3, 10)], stats.uniform(0.2, 0.2).logpdf, log_normal(5, 2),
         steps(special.logit(0.2), special.logit(0.4), 8), SIZE + 1, [0.199, 0.3, 0.41]),
    Case("pumps", Gamma, [(5, 94.3), (1, 15.7), (19, 31.4), (22, 10.5)], log_normal(0, 2),
         log_normal(1, 2), steps(-12, 14, 52), SIZE, [0.03, 0.1, 2]),
    Case("quiet", Gamma, [(0, 1), (0, 5), (1, 2)], log_normal(0, 2), log_normal(3, 2),
         steps(-14, 14, 56), SIZE, [0.01, 0.2, 1]),
]

if __name__ == "__main__":
    for case in CASES:
        for quantity, x, value in case.rows():
            print(f"{case.name}\t{quantity}\t{x}\t{value:.11g}")
