"""Quadrature, roots and continued fractions."""
from __future__ import annotations

from itertools import count
from typing import Callable

from mpmath import fsum, loggamma, mp, mpf

Curve = Callable[[mpf], mpf]
Values = list[int | float | mpf]  # ints are exact counts


def log_beta(*a: mpf) -> mpf:
    return fsum(map(loggamma, a)) - loggamma(fsum(a))


def integrate(f: Curve) -> mpf:
    """The trapezoid rule on the line, for an f that decays doubly exponentially."""
    step, total = mpf(1) / 4, f(mpf(0))
    for level in range(10):
        previous = 2 * step * total
        for sign in (-1, 1):
            for k in count(1, 2 if level else 1):
                total += (term := f(sign * k * step))
                if k * step > 3 and abs(term) <= 1e-45 * abs(total):
                    break
        if level and abs(step * total - previous) <= 1e-26 * abs(previous):
            return step * total
        step /= 2
    raise ArithmeticError("quadrature did not settle")


def solve(f: Callable[[mpf], tuple[mpf, mpf]], x: mpf, reach: mpf) -> mpf:
    """The root of an increasing f, which gives its value and slope, by Newton's method."""
    low, high = -mp.inf, mp.inf
    for _ in range(400):
        value, slope = f(x)
        if abs(value / slope) < 1e-27:
            return x - value / slope
        low, high = (x, high) if value < 0 else (low, x)
        x, reach = x - max(-reach, min(reach, value / slope)), 2 * reach
        x = x if low < x < high else (low + high) / 2
    raise ArithmeticError("no root")


def fraction(head: mpf, term: Callable[[int], tuple[mpf, mpf]]) -> mpf:
    """head + a1/(b1 + a2/(b2 + ...)) by Lentz's method, where term(n) = (an, bn)."""
    value, c, d, earlier = head, head, mpf(0), mpf(0)
    for n in range(1, 200_000):
        a, b = term(n)
        c, d = b + a / c, 1 / (b + a * d)
        value *= c * d
        if n % 4 == 0:
            if abs(value / earlier - 1 if earlier else 1) < 1e-42:
                return value
            earlier = value
    raise ArithmeticError("continued fraction did not settle")
