"""Each kind of study through each interface, in wall time on two cores: python -m benchmarks.features."""

import sys
import tempfile
from pathlib import Path

import pandas as pd

from benchmarks.interfaces import ANALYSE, RUN, gathered_runs, wall_seconds, write_study

SOLVER = """
import math, random

def solve(instance, setting, seed, budget=1):
    size, density = map(float, instance.read_text().split())
    draw, move = random.Random(seed), "abcdefgh".index(setting["move"])
    gain = 0.02 * move * math.cos(move * density) / budget + 0.1 * setting.get("rate", 0) ** 2
    cost, slow = size * math.exp(gain + draw.gauss(0, 0.1)), math.exp(0.2 * move + draw.gauss(0, 1))
    return RESULT
"""
CONFIG = """
studies:
  own:
    solver: {function: "own_solver:solve"}
    instances: {files: data, features: features.csv}
"""
DRAWN = [
    "settings: 8",
    "parameters: {move: [a, b, c, d, e, f, g, h], rate: 'uniform(0, 1)', depth: 'integer(1, 9)'}",
]
KINDS = {
    "One cost": ("cost", DRAWN, {}),
    "Three outcomes": (
        "{'cost': cost, 'memory': slow, 'moves': cost * slow}",
        [*DRAWN, "outcomes: {cost: {}, memory: {}, moves: {}}"],
        {"outcomes": ["memory", "moves"]},
    ),
    "Censored times": ("min(slow, 4)", [*DRAWN, "outcomes: {cost: {cutoff: 4}}"], {"cutoff": 4}),
    "Yes or no": ("{'cost': slow > 2}", DRAWN, {}),
    "Two budgets": (
        "cost",
        ["settings: 4", DRAWN[1], "budget: 1", "budgets: [1, 10]"],
        {"contexts": ["budget"]},
    ),
    "A comparison of eight": ("cost", ["settings: all", "parameters: {move: [a, b, c, d, e, f, g, h]}"], {}),
    "`precision`": ("cost", [*DRAWN, "precision: PRECISION"], None),
}
"""What the solver returns, the study's keys, and the keywords of `hl.analyse`."""
OPTIONS = {"outcomes": "--outcome", "cutoff": "--cutoff", "contexts": "--context"}
FIGURE = [
    "-m",
    "heurlens",
    "figure",
    "results/own/figures/importance.pdf",
    "--width",
    "7",
    "--out",
    "wide.pdf",
]


def timed(folder, instances, result, keys, keywords):
    config = CONFIG + "".join(f"    {key}\n" for key in keys).replace(
        "PRECISION", f"{60 / instances**0.5:.2g}"
    )
    write_study(folder, instances, SOLVER.replace("RESULT", result), config)
    commands = {"Snakemake": RUN, "`heurlens figure`": FIGURE}
    found = {name: wall_seconds([sys.executable, *words], folder) for name, words in commands.items()}
    runs = gathered_runs(folder)
    if keywords is not None:
        runs.to_csv(folder / "runs.csv", index=False)
        options = [
            word
            for key, given in keywords.items()
            for each in pd.Series(given)
            for word in (OPTIONS[key], str(each))
        ]
        program = f"import heurlens; heurlens.analyse('runs.csv', **{keywords}).save('saved')"
        found["Command"] = wall_seconds([sys.executable, *ANALYSE, *options], folder)
        found["Python"] = wall_seconds([sys.executable, "-c", program], folder)
    return {"Runs": len(runs)} | found


def main(wanted=""):
    rows = []
    for name, kind in KINDS.items():
        for instances in (150, 3000) if wanted in name else ():
            with tempfile.TemporaryDirectory() as folder:
                rows.append({"Study": name} | timed(Path(folder), instances, *kind))
    print(pd.DataFrame(rows).to_markdown(index=False, floatfmt=".1f", intfmt=",").replace("nan", "   "))


if __name__ == "__main__":
    main(*sys.argv[1:])
