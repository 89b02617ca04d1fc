"""Runs config/lns-variants.yaml, and fits the paper's model to each study.

    python -m benchmarks.lns_variants [RESULTS [SNAKEMAKE OPTIONS]]

The model is fixed beforehand, so only the confirming split is run. It has as many runs as the paper's fit.
"""

import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd

import heurlens as hl
from heurlens.experiment.loading import PACKAGE_CONFIG, Project

CONFIG = PACKAGE_CONFIG / "lns-variants.yaml"
FORMULA = "y ~ repair * destroy * size + (1 + repair * destroy | instance)"
TERMS = {
    "Greedy": "repair[Greedy]",
    "Random": "destroy[Random]",
    "Related": "destroy[Related]",
    "Greedy × Random": "repair[Greedy]:destroy[Random]",
    "Greedy × Worst": "repair[Greedy]:destroy[Worst]",
    "Greedy × Related": "repair[Greedy]:destroy[Related]",
    "Greedy × ∛customers": "repair[Greedy]:size",
}
SHARES = {"Share of destroy": "destroy", "Of destroy × repair": "destroy:repair"}


def row(runs):
    centred = runs["customers"] - runs["customers"].mean()
    model = runs.assign(y=1e8 / runs["cost"], size=np.cbrt(centred))
    for name in ("repair", "destroy"):  # the longest name is the full set, which is the reference
        model[name] = pd.Categorical(runs[name], sorted(set(runs[name]), key=len, reverse=True))
    fit = hl.fit(model, FORMULA).table.set_index("term")
    outcomes = ["iterations", "vehicles"]
    shares = hl.fanova(runs, instance="instance", ignore=outcomes).table.set_index("effect")["share"]
    cells = {name: "{estimate:+.0f} ({se:.0f})".format(**fit.loc[term]) for name, term in TERMS.items()}
    return cells | {name: f"{shares[effect]:.1%}" for name, effect in SHARES.items()}


def main(results=None, *options):
    project = Project.load(CONFIG, {"results": results} if results else {})
    tables = {name: project.results / name / "confirm" / "runs.csv" for name in project.studies}
    command = [sys.executable, "-m", "heurlens", "run", CONFIG, *tables.values()]
    # The targets are absolute paths, which the workflow knows only for results outside the working folder.
    subprocess.run([*command, "--results", project.results, *options], cwd=Path(__file__).parent, check=True)
    rows = {project.studies[name].config.title: row(pd.read_csv(path)) for name, path in tables.items()}
    print(pd.DataFrame(rows).T.to_markdown())


if __name__ == "__main__":
    main(*sys.argv[1:])
