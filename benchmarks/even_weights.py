"""Repair's share in the LNS study under even weights, by heurlens and by the `fanova` package.

    python -m benchmarks.even_weights RESULTS...

Each split of each results folder is one sample of instances. It needs `make install-fanova`.
"""

import sys
import warnings
from pathlib import Path

import ConfigSpace
import numpy as np
import pandas as pd

import heurlens as hl

LEVELS = ["destroy", "repair"]
PARAMETERS = [*LEVELS, "determinism", "noise", "cooling_rate", "start_temperature"]
FEATURES = ["customers", "runtime", "mean_demand", "mean_service_time", "mean_window_width"]
WITHOUT_DEMAND = [name for name in FEATURES if name != "mean_demand"]


def our_share(runs, features, weights):
    table = runs[["instance", "cost", *PARAMETERS, *features]]
    shares = hl.fanova(table, instance="instance", order=1, weights=weights).table
    return shares.set_index("effect")["share"]["repair"]


def package_share(runs, features):
    """As in the paper: its equation 4, every factor over its range, the seed too, and the default forest."""
    np.float = float  # the package uses this name, which NumPy has dropped
    from fanova import fANOVA

    costs = runs.groupby("instance")["cost"]
    low, high = costs.transform("min"), costs.transform("max")
    normalised = ((runs["cost"] - low) / (high - low)).where(~np.isclose(low, high, rtol=1e-13), 0)
    inputs, space = runs[[*PARAMETERS, "seed", *features]].copy(), ConfigSpace.ConfigurationSpace()
    for name, column in inputs.items():
        if name in LEVELS:
            inputs[name], levels = pd.factorize(column)
            space.add(ConfigSpace.CategoricalHyperparameter(name, list(range(len(levels)))))
        else:
            space.add(ConfigSpace.UniformFloatHyperparameter(name, column.min() - 1e-9, column.max() + 1e-9))
    key = (list(space).index("repair"),)
    with warnings.catch_warnings(action="ignore", category=DeprecationWarning):
        model = fANOVA(inputs.astype(float), normalised.to_numpy(), space, seed=1)
        return model.quantify_importance(key)[key]["individual importance"]


def row(runs):
    demand = runs.groupby("instance")["mean_demand"].first()
    middle = demand.quantile(0.95) - demand.quantile(0.05)
    return {
        "Even weight of the outer 10%": 1 - middle / np.ptp(demand),
        "As sampled": our_share(runs, FEATURES, "sampled"),
        "Even": our_share(runs, FEATURES, "uniform"),
        "Even, by the package": package_share(runs, FEATURES),
        "Even, without mean demand": our_share(runs, WITHOUT_DEMAND, "uniform"),
        "The same, by the package": package_share(runs, WITHOUT_DEMAND),
    }


def main(folders):
    paths = [path for folder in folders for path in sorted(Path(folder).glob("lns/*/runs.csv"), reverse=True)]
    rows = {
        f"{path.parents[2].name}, {path.parent.name}": row(pd.read_csv(path))
        for path in paths
        if path.parent.name != "verify"
    }
    print(pd.DataFrame(rows).T.to_markdown(floatfmt=".0%"))


if __name__ == "__main__":
    main(sys.argv[1:])
