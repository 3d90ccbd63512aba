"""The distributions with a density on the line."""
from __future__ import annotations

from dataclasses import dataclass
from typing import Callable

from mpmath import digamma, exp, log, log1p, loggamma, mpf, pi, sqrt

from .calculus import Curve, Values, log_beta
from .kernel import Kernel, beta_greater


@dataclass
class Continuous:
    """Given twice: by its textbook formulas, and as a change of variable x(t) of a Kernel."""

    kernel: Kernel
    to_t: Curve
    to_x: Curve
    log_jacobian: Curve
    log_pdf: Curve
    entropy: Callable[[], mpf]
    decreasing: bool = False
    centre: mpf | None = None  # for symmetric distributions, where t describes |x - centre|

    def tails(self, x: mpf, second: bool) -> tuple[mpf, mpf]:
        lower, upper = self.kernel.tails(self.to_t(x), second)
        if self.centre is not None:
            return (upper / 2, 1 - upper / 2) if x < self.centre else (1 - upper / 2, upper / 2)
        return (upper, lower) if self.decreasing else (lower, upper)

    def quantile(self, below: mpf, above: mpf, second: bool = False) -> mpf:
        if self.centre is None:
            return self.to_x(
                self.kernel.quantile(
                    *((above, below) if self.decreasing else (below, above)), second
                )
            )
        x = self.to_x(self.kernel.quantile(abs(above - below), 2 * min(below, above), second))
        return 2 * self.centre - x if below < above else x


def beta(a: mpf, b: mpf) -> Continuous:
    return Continuous(
        Kernel(a, b),
        lambda x: log(x / (1 - x)),
        lambda t: 1 / (1 + exp(-t)),
        lambda t: t - 2 * log(1 + exp(t)),
        lambda x: (a - 1) * log(x) + (b - 1) * log1p(-x) - log_beta(a, b),
        lambda: log_beta(a, b)
        - (a - 1) * digamma(a)
        - (b - 1) * digamma(b)
        + (a + b - 2) * digamma(a + b),
    )


def gamma(a: mpf, rate: mpf) -> Continuous:
    return Continuous(
        Kernel(a),
        lambda x: log(rate * x),
        lambda t: exp(t) / rate,
        lambda t: t - log(rate),
        lambda x: a * log(rate) + (a - 1) * log(x) - rate * x - loggamma(a),
        lambda: a - log(rate) + loggamma(a) + (1 - a) * digamma(a),
    )


def inverse_gamma(a: mpf, s: mpf) -> Continuous:
    return Continuous(
        Kernel(a),
        lambda x: log(s / x),
        lambda t: s * exp(-t),
        lambda t: log(s) - t,
        lambda x: a * log(s) - (a + 1) * log(x) - s / x - loggamma(a),
        lambda: a + log(s) + loggamma(a) - (1 + a) * digamma(a),
        decreasing=True,
    )


def normal(m: mpf, v: mpf) -> Continuous:
    return Continuous(
        Kernel(0.5),
        lambda x: log((x - m) ** 2 / (2 * v)),
        lambda t: m + sqrt(2 * v * exp(t)),
        lambda t: (t + log(2 * v)) / 2,
        lambda x: -((x - m) ** 2 / v + log(2 * pi * v)) / 2,
        lambda: (1 + log(2 * pi * v)) / 2,
        centre=m,
    )


def student_t(n: mpf, m: mpf, s: mpf) -> Continuous:
    log_norm = log(s * sqrt(n * pi)) + loggamma(n / 2) - loggamma((n + 1) / 2)
    return Continuous(
        Kernel(0.5, n / 2),
        lambda x: log(((x - m) / s) ** 2 / n),
        lambda t: m + s * sqrt(n * exp(t)),
        lambda t: t / 2 + log(s * sqrt(n)),
        lambda x: -(n + 1) / 2 * log1p(((x - m) / s) ** 2 / n) - log_norm,
        lambda: log_norm + (n + 1) / 2 * (digamma((n + 1) / 2) - digamma(n / 2)),
        centre=m,
    )


def lomax(a: mpf, s: mpf) -> Continuous:
    return Continuous(
        Kernel(1, a),
        lambda x: log(x / s),
        lambda t: s * exp(t),
        lambda t: t + log(s),
        lambda x: log(a / s) - (a + 1) * log1p(x / s),
        lambda: log(s / a) + 1 + 1 / a,
    )


CONTINUOUS: dict[str, Callable[..., Continuous]] = {
    f.__name__: f for f in (beta, gamma, inverse_gamma, normal, student_t, lomax)
}


def continuous_value(
    family: Callable[..., Continuous], p: Values, function: str, x: Values, second: bool
) -> mpf:
    subject, dist = family.__name__, family(*p)

    def log_pdf_at(t: mpf, of: Continuous = dist) -> mpf:
        return of.kernel.log_density(t) - of.log_jacobian(t)

    if function == "log_pdf":
        return log_pdf_at(dist.to_t(*x)) if second else dist.log_pdf(*x)
    if function in ("cdf", "sf"):
        return dist.tails(x[0], second)[function == "sf"]
    if function == "quantile":
        return dist.quantile(x[0], 1 - x[0], second)
    if function == "upper_quantile":
        return dist.quantile(1 - x[0], x[0], second)
    if function == "entropy":
        return -dist.kernel.mean(log_pdf_at) if second else dist.entropy()
    if function in ("hdi_lower", "hdi_upper"):
        return dist.to_x(dist.kernel.hdi(x[0], second)[function == "hdi_upper"])
    (a, b), (c, d), other = p, x, family(*x)
    if function == "prob_greater":
        return (
            beta_greater(a, b, c, d, second)
            if subject == "beta"
            else Kernel(c, a).tails(log(d / b), second)[0]
        )
    if second:  # kl by quadrature
        shift = log(d / b) if subject == "gamma" else 0
        return dist.kernel.mean(lambda t: log_pdf_at(t) - log_pdf_at(t + shift, other))
    if subject == "gamma":
        return (a - c) * digamma(a) - loggamma(a) + loggamma(c) + c * log(b / d) + a * (d - b) / b
    return (
        log_beta(c, d)
        - log_beta(a, b)
        + (a - c) * digamma(a)
        + (b - d) * digamma(b)
        + (c + d - a - b) * digamma(a + b)
    )
