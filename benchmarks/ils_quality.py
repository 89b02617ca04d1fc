"""The ILS's defaults on Vallada and Ruiz's large instances, at 10 CPU seconds each. Takes 80 seconds."""

import csv
import sys
from statistics import mean

from benchmarks.harness import SHARED
from heurlens.experiment.solving import solve_file

SECONDS = 10
TARGET = 0.06


def gaps():
    with (SHARED / "upmsp" / "index.csv").open() as file:
        large = [row for row in csv.DictReader(file) if row["file"].startswith("large/")]
    for row in large:
        cost = solve_file(SHARED / "upmsp" / row["file"], {}, seed=1, seconds=SECONDS).cost
        gap = cost / int(row["best_value"]) - 1
        print(f"{row['instance']:20} {cost:4.0f}  best known {row['best_value']:>4}  {gap:6.1%}", flush=True)
        yield gap


if __name__ == "__main__":
    mean_gap = mean(gaps())
    print(f"Mean gap: {mean_gap:.2%}; the target is at most {TARGET:.0%}.")
    sys.exit(mean_gap > TARGET)
