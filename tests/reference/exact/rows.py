"""One row of a table."""
from __future__ import annotations

from mpmath import digamma, fsum, log, log1p, mp, mpf

from .calculus import Values, log_beta
from .continuous import CONTINUOUS, beta, continuous_value, gamma
from .counts import count_value, log_polya, sampling_value
from .evidence import EVIDENCES
from .matrices import MATRICES
from .others import OTHERS
from .transforms import TRANSFORMS

HEADER = "subject\tparameters\tfunction\targument\texpected\tcondition"
LOG_VALUED = {"log_pdf", "log_evidence", "entropy"}


def evaluate(subject: str, p: Values, function: str, x: Values, second: bool = False) -> mpf:
    p, x = ([mpf(v) if isinstance(v, float) else v for v in values] for values in (p, x))
    if function in ("log_cdf", "log_sf"):
        own, other = ("cdf", "sf") if function == "log_cdf" else ("sf", "cdf")
        mass = evaluate(subject, p, own, x, second)
        return log(mass) if mass < 0.5 else log1p(-evaluate(subject, p, other, x, second))
    if subject in EVIDENCES:
        return EVIDENCES[subject](*p, *x, second)
    if subject in ("poisson", "binomial"):
        return sampling_value(subject, p, function, x[0], second)
    if subject in CONTINUOUS | TRANSFORMS:
        return continuous_value((CONTINUOUS | TRANSFORMS)[subject], p, function, x, second)
    if subject in OTHERS | MATRICES:
        return (OTHERS | MATRICES)[subject](p, function, x, second)
    if subject in ("beta_binomial", "gamma_poisson"):
        return count_value(subject, p, function, x, second)
    if subject != "dirichlet":
        return log_polya(p, x, subject == "beta_bernoulli", second)
    if second and function == "log_pdf":  # stick-breaking into Beta distributions
        return fsum(
            beta(p[i], fsum(p[i + 1 :])).log_pdf(x[i] / fsum(x[i:])) - log(fsum(x[i:]))
            for i in range(len(p) - 1)
        )
    if second:  # entropy of independent Gammas, less that of their sum and the Jacobian
        return (
            fsum(gamma(a, 1).entropy() for a in p)
            - gamma(fsum(p), 1).entropy()
            - (len(p) - 1) * digamma(fsum(p))
        )
    logs = [log(v / fsum(x)) for v in x] or [digamma(a) - digamma(fsum(p)) for a in p]
    return (fsum((a - 1) * v for a, v in zip(p, logs)) - log_beta(*p)) * (1 if x else -1)


def make_row(subject: str, p: Values, function: str, x: Values) -> str:
    """Raises ArithmeticError unless both methods agree to 1e-22 and a double holds the value."""
    value = evaluate(subject, p, function, x)
    if value and not 1e-300 < abs(value) < 1e300:
        raise ArithmeticError("outside the range of double")
    scale = max(abs(value), function in LOG_VALUED)
    with mp.workdps(100):
        if not abs(evaluate(subject, p, function, x, True) - value) <= 1e-22 * scale:
            raise ArithmeticError("METHODS DISAGREE")
    inputs, step, change = p + x, mpf(2) ** -70, mpf(0)
    stepwise = function == "quantile" and subject not in CONTINUOUS | TRANSFORMS
    for i, v in enumerate(inputs):
        if isinstance(v, float) and scale and not stepwise:
            moved = inputs[:i] + [v * (1 + step)] + inputs[i + 1 :]
            change += abs(evaluate(subject, moved[: len(p)], function, moved[len(p) :]) - value) / (
                step * scale
            )
    return "\t".join(
        (
            subject,
            ",".join(map(repr, p)),
            function,
            ",".join(map(repr, x)),
            mp.nstr(value, 20, strip_zeros=False),
            f"{float(change):.3g}",
        )
    )
