"""The tails and quantiles of the Beta and the Gamma, from which all others follow."""
from __future__ import annotations

from bisect import bisect_left

from mpmath import cosh, digamma, exp, fsum, log, loggamma, mp, mpc, mpf, pi, sinh, sqrt

from .calculus import Curve, fraction, integrate, log_beta, solve


class Kernel:
    """Log-concave distribution of t = logit Beta(a, b), or of t = log Gamma(a) when b is None."""

    def __init__(self, a: mpf, b: mpf | None = None) -> None:
        self.a, self.b = a, b = mpf(a), b and mpf(b)
        self.log_norm = log_beta(a, b) if b else loggamma(a)
        self.mode, self.size = (log(a / b), min(a, b)) if b else (log(a), a)
        self.width = 1 / sqrt(1 + self.size)

    def log_density(self, t: mpf) -> mpf:
        return (
            self.a * t - ((self.a + self.b) * log(1 + exp(t)) if self.b else exp(t)) - self.log_norm
        )

    def slope(self, t: mpf) -> mpf:
        return self.a - ((self.a + self.b) / (1 + exp(-t)) if self.b else exp(t))

    def density(self, t: mpf) -> mpf:
        return mpf(0) if not self.b and t > self.mode + 100 else exp(self.log_density(t))

    def mean(self, g: Curve) -> mpf:
        def integrand(u: mpf) -> mpf:
            weight = self.density(t := self.mode + self.width * sinh(u))
            return weight and weight * g(t) * self.width * cosh(u)

        return integrate(integrand)

    def tails(self, t: mpf, second: bool = False) -> tuple[mpf, mpf]:
        """P(T < t) and P(T > t), by quadrature or a continued fraction, whichever is faster."""
        a, b, x = self.a, self.b, exp(t)
        if (self.size > 1e4 and abs(t - self.mode) < 4 * self.width) != second:
            lower, scale = t < self.mode, 1 / (1 / self.width + abs(self.slope(t)))

            def integrand(u: mpf) -> mpf:
                s = scale * exp(u - exp(-u))
                return self.density(t - s if lower else t + s) * s * (1 + exp(-u))

            tail = integrate(integrand)
        elif b:  # DLMF 8.17.22
            lower = x < (a + 1) / (b + 1)
            a, b, x = (a, b, x / (1 + x)) if lower else (b, a, 1 / (1 + x))
            tail = self.density(t) / fraction(
                a,
                lambda n: (
                    x * (-(a + n // 2) * (a + b + n // 2) if n % 2 else n // 2 * (b - n // 2)),
                    a + n,
                ),
            )
        elif lower := x < a + 1:  # DLMF 8.9.1
            tail = self.density(t) / fraction(
                a, lambda n: (x * (-(a + n // 2) if n % 2 else n // 2), a + n)
            )
        else:  # Legendre's fraction
            tail = exp(self.log_density(t)) / fraction(
                x + 1 - a, lambda n: (n * (a - n), x + 2 * n + 1 - a)
            )
        return (tail, 1 - tail) if lower else (1 - tail, tail)

    def quantile(self, below: mpf, above: mpf, second: bool = False) -> mpf:
        def residual(t: mpf, method: bool = False) -> tuple[mpf, mpf]:
            tail = self.tails(t, method)[below > above]
            return log(above / tail if below > above else tail / below), self.density(t) / tail

        t = solve(residual, self.mode, 4 * self.width)
        return solve(lambda t: residual(t, True), t, self.width) if second else t

    def hdi(self, mass: mpf, second: bool) -> list[mpf]:
        """Ends (as t) of the shortest interval for the Beta or Gamma variable itself."""
        if self.a <= 1:
            return [-mp.inf, self.quantile(mass, 1 - mass, second)]
        if self.b and self.b <= 1:
            return [self.quantile(1 - mass, mass, second), mp.inf]
        shape = Kernel(self.a - 1, self.b and self.b - 1)  # proportional to the density in x

        def ends(drop: mpf) -> list[mpf]:
            level = shape.log_density(shape.mode) - drop

            def end(sign: int) -> mpf:
                return solve(
                    lambda t: (sign * (level - shape.log_density(t)), -sign * shape.slope(t)),
                    shape.mode + sign * shape.width * sqrt(drop),
                    shape.width,
                )

            return [end(-1), end(1)]

        def residual(log_drop: mpf, method: bool = False) -> tuple[mpf, mpf]:
            both = ends(exp(log_drop))
            outside = self.tails(both[0], method)[0] + self.tails(both[1], method)[1]
            rate = exp(log_drop) * fsum(self.density(t) / abs(shape.slope(t)) for t in both)
            return log((1 - mass) / outside), rate / outside

        root = solve(residual, log(-log(1 - mass)), mpf(1))
        return ends(exp(solve(lambda v: residual(v, True), root, mpf(1)) if second else root))


def beta_greater(a: mpf, b: mpf, c: mpf, d: mpf, second: bool) -> mpf:
    """P(Beta(a, b) > Beta(c, d)), as a Mellin-Barnes integral through or beside its saddle."""
    if a * d > b * c:
        return 1 - beta_greater(c, d, a, b, second)

    def log_f(s: mpc) -> mpc:
        return loggamma(a + s) + loggamma(b - s) + loggamma(c - s) + loggamma(d + s) - log(s)

    def gradient(s: mpf) -> mpf:
        return digamma(a + s) - digamma(b - s) - digamma(c - s) + digamma(d + s) - 1 / s

    edge = min(b, c)
    with mp.workdps(25):
        saddle = (
            edge
            * bisect_left(range(2**40), 0, 1, key=lambda k: gradient(edge * k / 2**40))
            / 2**40
        )
    width = 1 / sqrt(
        saddle**-2
        + fsum(1 / v + v**-2 for v in (a + saddle, b - saddle, c - saddle, d + saddle))
    )
    centre, log_norm = saddle - second * width / 3, fsum(map(loggamma, (a, b, c, d)))
    seen: dict[mpf, mpf] = {}

    def integrand(u: mpf) -> mpf:
        if abs(u) not in seen:  # the integrand is even
            seen[abs(u)] = exp(log_f(mpc(centre, width * sinh(u))) - log_norm).real * cosh(u)
        return seen[abs(u)]

    return width * integrate(integrand) / (2 * pi)
