"""Densities of vectors and matrices in three dimensions, and their evidences.

A symmetric matrix is given by its upper triangle, row by row.
"""
from __future__ import annotations

import random
from typing import Iterator

from mpmath import cholesky, det, eye, fdot, fsum, log, loggamma, matrix, mpf, pi

from .calculus import Values
from .cases import Case, log_uniform
from .others import Subject

UPPER = [(i, j) for i in range(3) for j in range(i, 3)]


def symmetric(values: Values) -> matrix:
    result = matrix(3)
    for (i, j), value in zip(UPPER, values):
        result[i, j] = result[j, i] = value
    return result


def log_det(a: matrix, second: bool) -> mpf:
    if second:
        root = cholesky(a)
        return 2 * fsum(log(root[i, i]) for i in range(a.rows))
    return log(det(a))


def trace(a: matrix) -> mpf:
    return fsum(a[i, i] for i in range(a.rows))


def log_gamma_d(a: mpf, d: int) -> mpf:
    return d * (d - 1) / 4 * log(pi) + fsum(loggamma(a - mpf(j) / 2) for j in range(d))


def elliptical(dof: mpf | None, gap: matrix, scale: matrix, second: bool) -> mpf:
    distance, d = (gap.T * scale**-1 * gap)[0], gap.rows
    if dof is None:
        return -(d * log(2 * pi) + log_det(scale, second) + distance) / 2
    norm = loggamma((dof + d) / 2) - loggamma(dof / 2) - d * log(dof * pi) / 2
    return norm - (log_det(scale, second) + (dof + d) * log(1 + distance / dof)) / 2


def log_wishart(dof: mpf, scale: matrix, x: matrix, second: bool) -> mpf:
    exponent = (dof - 4) * log_det(x, second) - trace(scale**-1 * x)
    return (exponent - dof * log_det(2 * scale, second)) / 2 - log_gamma_d(dof / 2, 3)


def multivariate_normal(p: Values, _: str, x: Values, second: bool) -> mpf:
    return elliptical(None, matrix(x) - matrix(p[:3]), symmetric(p[3:]), second)


def multivariate_student_t(p: Values, _: str, x: Values, second: bool) -> mpf:
    return elliptical(p[0], matrix(x) - matrix(p[1:4]), symmetric(p[4:]), second)


def wishart(p: Values, _: str, x: Values, second: bool) -> mpf:
    return log_wishart(p[0], symmetric(p[1:]), symmetric(x), second)


def inverse_wishart(p: Values, _: str, x: Values, second: bool) -> mpf:
    point = symmetric(x)
    return log_wishart(p[0], symmetric(p[1:]) ** -1, point**-1, second) - 4 * log(det(point))


def normal_inverse_wishart(p: Values, _: str, x: Values, second: bool) -> mpf:
    """The evidence of some vectors: by the closed form, or as a chain of predictives."""
    kappa, dof, mean, scale = p[0], p[1], matrix(p[2:5]), symmetric(p[5:])
    chain = mpf(0)
    for i in range(0, len(x), 3):
        gap = matrix(x[i : i + 3]) - mean
        chain += elliptical(dof - 2, gap, scale * (kappa + 1) / (kappa * (dof - 2)), False)
        mean, scale = mean + gap / (kappa + 1), scale + gap * gap.T * kappa / (kappa + 1)
        kappa, dof = kappa + 1, dof + 1
    if second:
        return chain
    volumes = p[1] * log(det(symmetric(p[5:]))) - dof * log(det(scale)) + 3 * log(p[0] / kappa)
    return (volumes - len(x) * log(pi)) / 2 + log_gamma_d(dof / 2, 3) - log_gamma_d(p[1] / 2, 3)


def regression(p: Values, _: str, x: Values, second: bool) -> mpf:
    """The evidence of rows (x, y): by the closed form, or as the density of all y at once."""
    a, b, mean, v = p[0], p[1], matrix(p[2:5]), symmetric(p[5:])
    rows = matrix([x[i : i + 4] for i in range(0, len(x), 4)])
    design, n = rows[:, :3], rows.rows
    gap = rows[:, 3] - design * mean
    if second:
        return elliptical(2 * a, gap, (eye(n) + design * v * design.T) * b / a, False)
    precision, pull = v**-1 + design.T * design, design.T * gap
    after = b + (gap.T * gap - pull.T * precision**-1 * pull)[0] / 2
    gammas = loggamma(a + mpf(n) / 2) - loggamma(a) + a * log(b) - (a + mpf(n) / 2) * log(after)
    return gammas - (n * log(2 * pi) + log(det(precision * v))) / 2


MATRICES: dict[str, Subject] = {
    f.__name__: f
    for f in (multivariate_normal, multivariate_student_t, wishart, inverse_wishart)
    + (normal_inverse_wishart, regression)
}


def matrix_cases(rng: random.Random) -> Iterator[Case]:
    for size in (3.5, 10.0, 1e2, 1e3, 1e4, 1e6, 1e9, 1e12):
        units = [log_uniform(rng, 1e-3, 1e3) for _ in range(3)]
        scale = [
            units[i] * units[j] * (1 if i == j else rng.uniform(-0.45, 0.45)) for i, j in UPPER
        ]
        mean = [unit * log_uniform(rng, 1, 1e3) for unit in units]
        points = [m + rng.gauss(0, unit) for _ in range(5) for m, unit in zip(mean, units)]
        yield "multivariate_normal", mean + scale, "log_pdf", points[:3]
        yield "multivariate_student_t", [size] + mean + scale, "log_pdf", points[:3]
        near = [v * (1 + rng.uniform(-0.1, 0.1) / size**0.5) for v in scale]
        if size <= 1e6:  # beyond, the error nears the tolerance; see docs/accuracy.md
            yield "wishart", [size] + scale, "log_pdf", [v * size for v in near]
            yield "inverse_wishart", [size] + scale, "log_pdf", [v / size for v in near]
        prior = [log_uniform(rng, 1e-3, 1e9), size] + mean + [v * size for v in scale]
        yield "normal_inverse_wishart", prior, "log_evidence", points
        rows = [[rng.gauss(0, 1) / unit for unit in units] for _ in range(5)]
        data = [v for row in rows for v in row + [rng.gauss(float(fdot(row, mean)), 2)]]
        yield "regression", [size, size * 3] + mean + scale, "log_evidence", data
