"""Runs config/destroy-gap.yaml, and fits the paper's model to each study: python -m benchmarks.destroy_gap.

The model is fixed beforehand, so both splits go into one fit.
"""

import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd

import heurlens as hl
from heurlens.experiment.loading import Project

CONFIG = Path(__file__).parents[1] / "config" / "destroy-gap.yaml"
FORMULA = "y ~ repair * destroy * size + (1 + repair * destroy | instance)"
TERMS = {
    "Greedy": "repair[Greedy]",
    "Random": "destroy[Random]",
    "Related": "destroy[Related]",
    "Greedy × Random": "repair[Greedy]:destroy[Random]",
    "Greedy × Related": "repair[Greedy]:destroy[Related]",
}


def row(runs):
    centred = runs["customers"] - runs["customers"].mean()
    model = runs.assign(y=1e8 / runs["cost"], size=np.cbrt(centred))
    for name in ("repair", "destroy"):  # the longest name is the full set, which is the reference
        model[name] = pd.Categorical(runs[name], sorted(set(runs[name]), key=len, reverse=True))
    fit = hl.fit(model, FORMULA).table.set_index("term")
    shares = hl.fanova(runs, instance="instance").table.set_index("effect")["share"]
    cells = {name: "{estimate:+.0f} ({se:.0f})".format(**fit.loc[term]) for name, term in TERMS.items()}
    return cells | {effect: f"{shares[effect]:.1%}" for effect in ("destroy", "destroy:repair")}


def main():
    project = Project.load(CONFIG)
    tables = {
        name: [project.results / name / split / "runs.csv" for split in ("explore", "confirm")]
        for name in project.studies
    }
    targets = [path for paths in tables.values() for path in paths]
    command = [sys.executable, "-m", "heurlens", "run", CONFIG, *targets, *sys.argv[1:]]
    subprocess.run(command, cwd=CONFIG.parent, check=True)
    rows = {
        name: row(pd.concat(map(pd.read_csv, paths), ignore_index=True)) for name, paths in tables.items()
    }
    print(pd.DataFrame(rows).T.to_markdown())


if __name__ == "__main__":
    main()
