"""Runs the benchmarks, and prints each ratio, and then those that miss their goals.

Usage: report.py BUILD_FOLDER [REGEX]    The expression picks workloads by name.
"""
import json
import re
import resource
import shlex
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

from peers import time_peers

ROUNDS = 30


class Goal(NamedTuple):
    """`speedup` is the baseline's time over the library's."""

    workload: str
    title: str
    baseline: str
    speedup: float | None
    contender: str = "conjugate"


BASELINES = {
    "welford": "Welford",
    "eigen": "Eigen, two passes",
    "sum": "plain vector sum",
    "loop": "plain loop",
    "struct": "plain struct",
    "rank_update": "Eigen `rankUpdate`",
    "product": "Eigen, X′WX",
    "qr": "Eigen QR",
    "boost": "Boost.Math",
    "monte_carlo": "100k draws",
    "numpy": "NumPy",
    "hand": "by hand",
    "textbook": "plain Eigen",
    "statsmodels": "statsmodels",
}

GOALS = [
    Goal("normal", "Normal update, 32k doubles", "welford", 50),
    Goal("normal", "The same", "eigen", 3),
    Goal("normal", "The same, as a `Summary`", "welford", None, "summary"),
    Goal("normal_100m", "Normal update, 1e8 doubles", "sum", 0.8),
    Goal("add", "Normal `add`, one at a time", "welford", 0.8),
    Goal("add_known", "The same, with known variance", "welford", None),
    Goal("observe", "Bernoulli `observe`, one at a time", "struct", 0.8),
    Goal("bernoulli", "Bernoulli update, bytes", "loop", 40),
    Goal("poisson_small", "Poisson evidence, counts under 20", "loop", 20),
    Goal("poisson_large", "Poisson evidence, counts to 1e6", "loop", 5),
    Goal("categorical_16", "Categorical update, K = 16", "loop", 5),
    Goal("categorical_100000", "Categorical update, K = 1e5", "loop", 1),
    Goal("logs", "Sum of logs (Pareto update)", "loop", 30),
    Goal("log_normal", "Log-normal update", "welford", None),
    Goal("trials", "`Trials` update", "loop", 3),
    Goal("trials_evidence", "Their evidence", "loop", 3),
    Goal("events", "`Events` update", "loop", 3),
    Goal("events_evidence", "Their evidence", "loop", 3),
    Goal("lifetime", "`Lifetime` update, exponential", "loop", 3),
    Goal("lifetime_weibull", "The same, Weibull", "loop", 3),
    Goal("measurement", "`Measurement` update", "loop", 3),
    Goal("moments", "`Moments` update", "loop", None),
    Goal("counts", "`Counts` update, K = 8", "loop", None),
    Goal("weibull", "Weibull update", "loop", 3),
    Goal("rayleigh", "Rayleigh update", "loop", 3),
    Goal("laplace", "Laplace update", "loop", 3),
    Goal("inverse_gamma", "Inverse gamma update", "loop", 3),
    Goal("von_mises", "Von Mises update", "loop", 3),
    Goal("scatter_8", "Scatter matrix, d = 8, for each row", "rank_update", 4),
    Goal("scatter_64", "Scatter matrix, d = 64", "rank_update", 5),
    Goal("scatter_64", "The same, as a `Summary`", "rank_update", None, "summary"),
    Goal("weighted_scatter_8", "`observe` with `Weights`, d = 8", "product", 2),
    Goal("weighted_scatter_8", "The same", "rank_update", None),
    Goal("weighted_scatter_64", "`observe` with `Weights`, d = 64", "product", 2),
    Goal("weighted_scatter_64", "The same", "rank_update", None),
    Goal("weighted_normal", "Normal update with `Weights`", "welford", None),
    Goal("weighted_normal", "The same, as a `Summary`", "welford", None, "summary"),
    Goal("regression_8", "Regression, 8 columns", "qr", None),
    Goal("regression_50", "Regression, 50 columns", "qr", None),
    Goal("student_t", "Batch `log_pdf`, StudentT", "loop", 5),
    Goal("gamma_poisson_large", "Batch `log_pdf`, GammaPoisson", "loop", 4),
    Goal("beta_binomial_large", "Batch `log_pdf`, BetaBinomial", "loop", 4),
    Goal("gamma_poisson_small", "GammaPoisson, counts under 20", "loop", 30),
    Goal("beta_binomial_small", "BetaBinomial, counts under 20", "loop", 30),
    Goal("sample_each", "`sample_each`, 1,000 Betas", "loop", 10),
    Goal("sample_each", "`Bandit::choose`, 1,000 Betas", "loop", 10, "bandit"),
    Goal("beta_quantile_100", "Beta quantile, 1e2 trials", "boost", 5),
    Goal("beta_quantile_10000", "Beta quantile, 1e4 trials", "boost", 5),
    Goal("beta_quantile_1000000", "Beta quantile, 1e6 trials", "boost", 5),
    Goal("gamma_quantile", "Gamma quantile, shapes 100 to 500", "boost", None),
    Goal("prob_greater_1000", "`prob_greater`, 1e3 trials an arm", "monte_carlo", 2000),
    Goal("prob_greater_1000000", "`prob_greater`, 1e6 trials an arm", "monte_carlo", 2000),
    Goal("lift_interval", "A 95% interval of the `lift` of two Betas", "monte_carlo", 100),
    Goal("greater_product", "`prob_greater`, two products", "monte_carlo", 10),
    Goal("gibbs_real", "A Gibbs step, 12 normal clusters", "hand", 1),
    Goal("gibbs_row", "The same, rows of a real, a count and a category", "hand", 1),
    Goal("gibbs_vector", "The same, vectors with d = 10", "hand", 0.7),
    Goal("lda", "An LDA token, 50 topics and 10,000 words", "hand", 1),
    Goal("lda", "The same, by `sample_key`", "hand", None, "sample_key"),
    Goal("predict_normal", "`Model::log_predictive`, normal", "hand", 0.5),
    Goal("predict_poisson", "The same, Poisson", "hand", 0.5),
    Goal("predict_category", "The same, categorical", "hand", 0.5),
    Goal("changes", "`ChangePoints`, a change every 200", "numpy", 10),
    Goal("kalman_2", "`drift` and `update`, 2 states", "textbook", 0.5),
    Goal("kalman_13", "The same, 13 states", "textbook", 1),
    Goal("dynamic_filter", "`DynamicLinearModel`, a step of 13 states", "statsmodels", 3),
    Goal("dynamic_filter", "The same, with known variances", "statsmodels", 3, "known"),
    Goal("dynamic_smooth", "`smooth`, for each step", "statsmodels", 6),
    Goal("dynamic_smooth", "The same, with known variances", "statsmodels", 6, "known"),
    Goal("compile_scalar", "Compiling one model with an interval", "boost", 0.8),
    Goal("compile_readme", "Compiling the README's example", "boost", 0.85),
]

# Arithmetic limits these, so their goals are halved where the registers are half as wide.
WIDE = re.compile(
    "normal$|bernoulli|poisson|categorical_16|logs|scatter|student_t|beta_binomial|gamma_poisson"
    "|trials|events|lifetime|measurement|weibull|rayleigh|laplace|inverse_gamma|von_mises"
    "|sample_each|kalman|dynamic"
)
CPU = Path("/proc/cpuinfo")
HAS_AVX512 = CPU.exists() and "avx512f" in CPU.read_text()

CALLS = [
    ("`expected_loss`, two Betas", "expected_loss"),
    ("A tail of their `difference`", "difference_tail"),
    ("A quantile of their `quotient`", "quotient_quantile"),
    ("`prob_greater`, two StudentTs", "greater_student"),
    ("The same, two log-normal hurdles of about 12 buyers", "greater_hurdle"),
    ("3 variants × 4 metrics: chance to win, lift interval and risk", "experiment"),
    ("`prob_best`, 100 Betas of 50 trials", "best_50"),
    ("The same, of 1e6 trials", "best_1000000"),
    ("The same, of 1 to 1e9 trials", "best_unequal"),
    ("`expected_log_likelihood` of a normal value", "expected_normal"),
    ("The same, of a vector with d = 2", "expected_vector"),
    ("`prob_reaching`, 1e4 more trials", "reaching"),
    ("`hierarchical`, eight schools, with every group's interval", "eight_schools"),
]

MILLIONS = ("1m", "10m", "100m")
THOUSANDS = ("10000", "100000", "1000000")
SCALING = [
    ("Normal update, from 1e6 values", "normal", MILLIONS),
    ("Bernoulli update, from 1e6 bytes", "bernoulli", MILLIONS),
    ("Poisson evidence, from 1e6 counts", "poisson", MILLIONS),
    ("`log_predictive` of 100 words, from K = 1e3", "document", ("1000", "10000", "100000")),
    ("Regression with 50 columns, from 1e4 rows", "rows", THOUSANDS),
    ("A row's `observe` and `forget`, from d = 4", "step", ("4", "40", "400")),
    ("A row's `log_predictive`, from d = 4", "forecast", ("4", "40", "400")),
    ("`empirical_bayes`, Beta, from 1e4 groups", "fit_beta", THOUSANDS),
    ("The same, Gamma", "fit_gamma", THOUSANDS),
    ("The same, Normal", "fit_normal", THOUSANDS),
    ("`hierarchical`, Beta, from 1e4 groups", "pool_beta", THOUSANDS),
    ("The same, Gamma", "pool_gamma", THOUSANDS),
    ("The same, Normal", "pool_normal", THOUSANDS),
    ("`leave_one_out`, normal, from 1e4 values", "left_out", THOUSANDS),
    ("A row in a `DirichletProcessMixture` sweep, from 1e4 rows", "sweep", THOUSANDS),
    ("`ChangePoints` on a steady stream, from 1e4 values", "steady", THOUSANDS),
]


def time_program(build: Path, pattern: str) -> dict[str, float]:
    """The least CPU time over interleaved rounds, in nanoseconds for each item."""
    output = build / "timings.json"
    subprocess.run(
        [
            build / "benchmarks" / "timings",
            f"--benchmark_filter={pattern}",
            f"--benchmark_repetitions={ROUNDS}",
            "--benchmark_enable_random_interleaving=true",
            "--benchmark_min_time=0.01",
            f"--benchmark_out={output}",
        ],
        check=True,
        stdout=subprocess.DEVNULL,
    )
    times: dict[str, float] = {}
    for run in json.loads(output.read_text() or "{}").get("benchmarks", []):
        if run["run_type"] == "iteration":
            time = run["cpu_time"] / run["items"]
            times[run["name"]] = min(time, times.get(run["name"], time))
    return times


def time_compiler(build: Path) -> dict[str, float]:
    """The least CPU time over seven rounds, in nanoseconds."""
    times: dict[str, float] = {}
    for entry in 7 * json.loads((build / "compile_commands.json").read_text()):
        source = Path(entry["file"])
        if source.parent.name == "compile":
            before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
            command = shlex.split(entry["command"])
            command[command.index("-o") + 1] = "compiled.o"
            subprocess.run(command, cwd=build, check=True)
            time = 1e9 * (sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before)
            name = "compile_" + source.stem.replace("_", "/")
            times[name] = min(time, times.get(name, time))
    return times


def figure(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"


def duration(nanoseconds: float | None) -> str:
    if nanoseconds is None:
        return ""
    for unit, size in (("s", 1e9), ("ms", 1e6), ("µs", 1e3)):
        if nanoseconds >= size:
            return f"{figure(nanoseconds / size)} {unit}"
    return f"{figure(nanoseconds)} ns"


def print_row(*cells: str) -> None:
    print("|", " | ".join(cells), "|")


def print_tables(times: dict[str, float]) -> None:
    print_row("Workload", "conjugate", "Baseline", "Its time", "Ratio", "NumPy, SciPy")
    print("|---|--:|---|--:|--:|--:|")
    missed = []
    for workload, title, baseline, goal, contender in GOALS:
        ours, theirs = times.get(f"{workload}/{contender}"), times.get(f"{workload}/{baseline}")
        if goal and WIDE.match(workload) and not HAS_AVX512:
            goal /= 2
        if ours and theirs:
            if goal and theirs / ours < goal:
                missed.append(f"{workload}/{contender}: {figure(theirs / ours)}× for {goal}×")
            measured = (duration(ours), BASELINES[baseline], duration(theirs))
            peer = duration(times.get(f"{workload}/numpy"))
            print_row(title, *measured, f"{figure(theirs / ours)}×", peer)
    print("\n| One call | Time |\n|---|--:|")
    for title, workload in CALLS:
        if cost := times.get(f"{workload}/conjugate"):
            print_row(title, duration(cost))
    print("\n| Time for each item | 1× | 10× | 100× |\n|---|--:|--:|--:|")
    for title, workload, sizes in SCALING:
        costs = [times.get(f"{workload}_{size}/conjugate") for size in sizes]
        if any(costs):
            print_row(title, *map(duration, costs))
    print("\nBelow their goals:", *missed or ["none"], sep="\n  ")


def main(build: str, pattern: str = ".") -> None:
    wanted = re.compile(pattern).search
    times = time_program(Path(build), pattern) | time_peers(wanted)
    print_tables(times | (time_compiler(Path(build)) if wanted("compile") else {}))


if __name__ == "__main__":
    main(*sys.argv[1:3])
