"""How often a study that grows with `precision` confirms an effect that is not there.

python -m benchmarks.precision [STUDIES]

The sizes are decided by the workflow's own rule. The costs are simulated, and no parameter changes them.
"""

import sys
from pathlib import Path

import numpy as np
import pandas as pd

from heurlens.analysis.contrasts.asking import contrast
from heurlens.analysis.findings.verdicts import CONFIRMED, SLIGHT, having, judge
from heurlens.analysis.runs import Runs
from heurlens.design.config import Config
from heurlens.design.domains import Levels, Range
from heurlens.design.space import Factor, Space
from heurlens.experiment.growing import grows, next_rounds
from heurlens.experiment.study import Study

SETTINGS, MOST_RUNS = 6, 20_000
CONFIG = Config.read(
    {
        "studies": {
            "null": {
                "solver": "ils",
                "instances": {"generator": "upmsp", "count": 8},
                "settings": SETTINGS,
                "parameters": {"p0": "integer(1, 100)"},
                "precision": 1,
                "most_runs": MOST_RUNS,
            }
        }
    }
)
SPACE = Space(
    (
        Factor("move", Levels(("a", "b", "c"))),
        Factor("rate", Range(0, 1)),
        Factor("size", Range(0, 1), "feature"),
    )
)


def grown_study(seed):
    """Its last round, and the contrasts then. Each round's runs include those before it."""
    random, codes = np.random.default_rng(seed), np.arange(MOST_RUNS) // SETTINGS
    table = pd.DataFrame({"instance": codes, "size": random.random(MOST_RUNS)[codes]})
    table["move"], table["rate"] = random.choice(["a", "b", "c"], MOST_RUNS), random.random(MOST_RUNS)
    table["cost"] = np.exp(table["size"] + random.normal(0, 0.02 + 0.04 * table["size"]))
    study = Study.of(CONFIG, "null", Path())
    while grows(study):
        runs = Runs.of(table[: 2 * study.config.instances.count * SETTINGS], SPACE)
        contrasts = contrast(runs, study.config.regression)
        study = Study.of(CONFIG, "null", Path(), next_rounds(study, contrasts))
    return study.rounds[-1], contrasts


if __name__ == "__main__":
    studies = map(grown_study, range(int(sys.argv[1]) if sys.argv[1:] else 2000))
    found = [(last, bool(having(judge(contrasts), CONFIRMED, SLIGHT))) for last, contrasts in studies]
    false = np.array([confirmed for _, confirmed in found])
    runs, widths = (np.array([getattr(last, name) for last, _ in found]) for name in ("runs", "width"))
    batches = [int(false[first : first + 200].sum()) for first in range(0, len(found), 200)]
    print(f"{false.sum()} of {len(found)} studies confirm an effect; in each 200: {batches}.")
    print(
        f"They end with {runs.min()} to {runs.max()} runs, and widths of {widths.min():.2f} to "
        f"{widths.max():.2f}%."
    )
