"""The distributions of counts."""
from __future__ import annotations

from bisect import bisect_left
from itertools import accumulate
from typing import Iterator, Sequence

from mpmath import exp, fsum, log, log1p, loggamma, mp, mpf, sqrt

from .calculus import Values, log_beta
from .kernel import Kernel, beta_greater


def log_polya(alpha: Sequence[mpf], counts: Sequence[int], ordered: bool, second: bool) -> mpf:
    """Dirichlet-multinomial log probability, by log-gammas or by rising factorials."""
    if second:
        ways = 1 if ordered else mp.fprod(map(mp.binomial, accumulate(counts), counts))
        return log(ways * mp.fprod(map(mp.rf, alpha, counts)) / mp.rf(fsum(alpha), sum(counts)))
    ways = 0 if ordered else loggamma(sum(counts) + 1) - fsum(loggamma(k + 1) for k in counts)
    return ways + log_beta(*(a + k for a, k in zip(alpha, counts))) - log_beta(*alpha)


def count_value(subject: str, p: Values, function: str, x: Values, second: bool) -> mpf:
    """beta_binomial and gamma_poisson. On a short support, one method is summation."""
    n, a, b = p if subject == "beta_binomial" else (None, *p)

    def log_pmf(k: int) -> mpf:
        if n:
            return log_polya((a, b), (k, n - k), False, second)
        ways = log(mp.binomial(a + k - 1, k)) if second else -log_beta(a, k + 1) - log(a + k)
        return ways + a * log(b) - (a + k) * log1p(b)

    def masses(last: int) -> Iterator[mpf]:
        ratios = (
            (a + k) / (k + 1) * ((n - k) / (b + n - k - 1) if n else 1 / (1 + b))
            for k in range(last)
        )
        return accumulate(ratios, lambda mass, ratio: mass * ratio, initial=exp(log_pmf(0)))

    def tail(k: int, upper: bool, method: bool) -> mpf:
        if not 0 <= k < (n or mp.inf):
            return mpf((k < 0) == upper)
        if n and n <= 5000 and not method:
            terms = list(masses(n))
            return fsum(terms[k + 1 :] if upper else terms[: k + 1])
        if n:  # K <= k when the (k + 1)th of n ordered uniforms exceeds the success probability
            order = mpf(k + 1), mpf(n - k)
            return (
                beta_greater(a, b, *order, method) if upper else beta_greater(*order, a, b, method)
            )
        return (
            fsum(masses(k))
            if method and k <= 5000 and not upper
            else Kernel(a, k + 1).tails(log(b), method)[upper]
        )

    if function == "log_pdf":
        return log_pmf(*x)
    if function == "entropy":
        last = n or int((a + 80 * sqrt(a * (1 + b))) / b + 80 / log1p(b))
        if last > 5000:
            raise ArithmeticError("support too long to sum")
        return -fsum(
            q * log(q)
            for q in ((exp(log_pmf(k)) for k in range(last + 1)) if second else masses(last))
        )
    if function == "quantile":
        if n and n > 5000:
            raise ArithmeticError("support too long to search")
        last = n or int((a + 80 * sqrt(a * (1 + b))) / b + 80 / log1p(b))
        k = bisect_left(range(last), x[0], key=lambda k: tail(k, False, False))
        if second and not tail(k - 1, False, True) * (1 + 1e-12) < x[0] < tail(k, False, True) * (
            1 - 1e-12
        ):
            raise ArithmeticError("too close to a jump")
        return mpf(k)
    return tail(x[0], function == "sf", second)


def sampling_value(subject: str, p: Values, function: str, k: int, second: bool) -> mpf:
    """poisson and binomial, whose tails are those of a Gamma and a Beta."""
    if subject == "poisson":
        kernel, t, to_mass = Kernel(k + 1), log(p[0]), 1 / p[0]
        textbook = k * t - p[0] - loggamma(k + 1)
    else:
        n, share = p
        kernel, t, to_mass = Kernel(k + 1, n - k), log(share / (1 - share)), 1 / (share * (n - k))
        textbook = log(mp.binomial(n, k)) + k * log(share) + (n - k) * log1p(-share)
    if function == "log_pdf":
        return kernel.log_density(t) + log(to_mass) if second else textbook
    return kernel.tails(t, second)[function == "cdf"]
