"""Times pyAgrum on the marginals that networks.cpp has timed, and prints both.

Usage: agrum.py FOLDER_OF_NETWORKS RESULTS_FILE
"""

import csv
import math
import sys
import time
from pathlib import Path

import pyagrum

TOO_LARGE = {"link", "munin1"}  # pyAgrum needs over 8 GB, or minutes


def marginals(folder: Path, name: str) -> tuple[float, float]:
    """The least wall time of three runs, and the sum of the squares of all the marginals."""
    network = pyagrum.loadBN(str(folder / f"{name}.bif"))
    with open(folder / f"{name}_evidence.csv") as file:
        leaves = {row["variable"]: row["state"] for row in csv.DictReader(file)}
    least = math.inf
    for _ in range(3):
        start = time.perf_counter()
        engine = pyagrum.LazyPropagation(network)
        engine.setEvidence(leaves)
        engine.makeInference()
        found = [engine.posterior(node) for node in network.nodes()]
        least = min(least, time.perf_counter() - start)
    return least, sum(p * p for marginal in found for p in marginal.tolist())


def main() -> None:
    pyagrum.setNumberOfThreads(1)
    print("\n| Network | Time | Memory | pyAgrum | Speed |\n|---|--:|--:|--:|--:|")
    for name, seconds, memory, squares in csv.reader(Path(sys.argv[2]).read_text().splitlines()):
        beside = " | "
        if name not in TOO_LARGE:
            theirs, their_squares = marginals(Path(sys.argv[1]), name)
            # pyAgrum reads the file's numbers in single precision.
            if not math.isclose(float(squares), their_squares, rel_tol=1e-6):
                sys.exit(f"The marginals of {name} differ: {squares} and {their_squares}")
            beside = f"{1000 * theirs:.0f} ms | {theirs / float(seconds):.1f}×"
        ours = f"{1000 * float(seconds):.0f} ms | {float(memory) / 1e6:.0f} MB"
        print(f"| {name} | {ours} | {beside} |")


if __name__ == "__main__":
    main()
