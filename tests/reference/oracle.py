#!/usr/bin/env python3
"""Prints a table of reference values, computed with mpmath.

  oracle.py accuracy SEED    seed 1 gives accuracy.tsv
  oracle.py tails SEED       seed 1 gives tails.tsv
  oracle.py evidence SEED    seed 1 gives evidence.tsv
  oracle.py catalogue SEED   seed 1 gives catalogue.tsv
  oracle.py again TABLE      works out the rows of TABLE afresh; its last two columns may be missing

docs/accuracy.md describes the columns.
"""
import random
import sys
from ast import literal_eval
from itertools import chain
from pathlib import Path
from typing import Iterator

from exact.cases import Case, accuracy_cases, tail_cases
from exact.evidence import evidence_cases
from exact.matrices import matrix_cases
from exact.others import other_cases
from exact.rows import HEADER, make_row
from exact.transforms import transform_cases

PLANS = {
    "accuracy": accuracy_cases,
    "tails": tail_cases,
    "evidence": evidence_cases,
    "catalogue": lambda rng: chain(transform_cases(rng), other_cases(rng), matrix_cases(rng)),
}


def cases_in(table: Path) -> Iterator[Case]:
    for line in table.read_text(encoding="utf-8-sig").splitlines()[1:]:
        subject, parameters, function, argument = line.split("\t")[:4]
        yield subject, literal_eval(f"[{parameters}]"), function, literal_eval(f"[{argument}]")


def main(arguments: list[str]) -> None:
    match arguments:
        case [kind, seed] if kind in PLANS and seed.isdecimal():
            cases = PLANS[kind](random.Random(int(seed)))
        case ["again", table]:
            cases = cases_in(Path(table))
        case _:
            sys.exit(__doc__)
    print(HEADER)
    for case in cases:
        try:
            print(make_row(*case))
        except ArithmeticError as reason:
            print(f"dropped {case}: {reason}", file=sys.stderr)


if __name__ == "__main__":
    main(sys.argv[1:])
