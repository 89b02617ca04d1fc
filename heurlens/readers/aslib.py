"""A scenario of ASlib, the algorithm selection library (Bischl et al., 2016)."""

from pathlib import Path
from typing import Any

import pandas as pd

from heurlens.analysis.labels import by_column, find_column
from heurlens.design.errors import InputError, located
from heurlens.design.schema import in_a_list
from heurlens.design.yaml_files import read_yaml
from heurlens.readers.questions import Options
from heurlens.readers.tables import read_table

_INSTANCE = "instance_id"


def is_scenario(folder: Path) -> bool:
    return (folder / "algorithm_runs.arff").is_file()


def read_scenario(folder: Path, given: Options) -> tuple[pd.DataFrame, Options]:
    """The runs, and the user's options with the scenario's as defaults."""
    with located(folder / "description.txt"):
        described = read_yaml(folder / "description.txt")
        if not isinstance(described, dict) or not described.get("performance_measures"):
            raise InputError("it names no performance_measures; analyse algorithm_runs.arff itself")
    runs = read_table(folder / "algorithm_runs.arff", [_INSTANCE, "algorithm"])
    measures = [find_column(runs, name) for name in in_a_list(described["performance_measures"])]
    cost = find_column(runs, next(iter(in_a_list(given.get("response", measures)))))

    def about_the_cost(key: str) -> Any:
        return dict(zip(measures, in_a_list(described.get(key)), strict=False)).get(cost)

    outcomes = by_column(runs, given.get("outcomes"))
    own = {
        "response": cost,
        "instance": _INSTANCE,
        "maximise": about_the_cost("maximize") is True,
        "literal_costs": True,
    }
    cutoff = described.get("algorithm_cutoff_time")
    if about_the_cost("performance_type") == "runtime" and isinstance(cutoff, int | float):
        own["cutoff"] = cutoff
    if (folder / "feature_values.arff").is_file():
        features = read_table(folder / "feature_values.arff", [_INSTANCE]).drop(
            columns="repetition", errors="ignore"
        )
        own["feature_table"] = features.groupby(_INSTANCE, as_index=False).mean(numeric_only=True)
    return runs.drop(columns=[name for name in measures if name not in (cost, *outcomes)]), own | given | {
        "response": cost
    }
