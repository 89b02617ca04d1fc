"""Turns a user's runs and options into the inputs of the analysis stages."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from heurlens.analysis.runs import Runs
from heurlens.design.analysis_options import AnalysisOptions
from heurlens.design.regression_options import is_numeric
from heurlens.design.seeds import require_seed
from heurlens.design.splits import CONFIRM, EXPLORE, shuffled
from heurlens.experiment.run_table import SplitRuns, analysed_table
from heurlens.readers.dataset import Dataset
from heurlens.readers.failures import LEFT_OUT
from heurlens.stages.declaring import Results
from heurlens.stages.given import IMPORTANCE, PAINTED, REGRESSION, REPORT, SEED
from heurlens.stages.running import confirm, explore


def start(dataset: Dataset, options: AnalysisOptions, seed: int, keep_back: bool) -> Results:
    """With `keep_back`, some instances are held out for confirmation. Otherwise all are explored."""
    require_seed(seed)
    kept_back = (dataset.confirming or _random_half(dataset.runs, seed)) if keep_back else []
    return Results(
        {
            explore: _split(dataset, EXPLORE, kept_back),
            confirm: _split(dataset, CONFIRM, kept_back) if kept_back else None,
            IMPORTANCE: options.importance,
            REGRESSION: options.regression,
            REPORT: options.report,
            PAINTED: True,
            SEED: seed,
        }
    )


def plain(value: Any) -> Any:
    """Converts the NumPy and pandas scalars in options to Python's."""
    if isinstance(value, Mapping | pd.Series):
        return {key: plain(item) for key, item in value.items()}
    if pd.api.types.is_scalar(value) and pd.isna(value):
        return None
    return value.item() if isinstance(value, np.generic) else value


def _random_half(runs: Runs, seed: int) -> list[str]:
    """The instances to hold out: whole families, and half of each class, whatever the order of the rows."""
    table = runs.table.drop_duplicates(runs.instance).sort_values(runs.instance, ascending=False)
    names = table[runs.instance]
    families = names.map(runs.family_of) if runs.family_of else names
    classes = table[
        [factor.name for factor in runs.space.features if not is_numeric(factor) and not factor.context]
    ].astype(object)
    pack = shuffled(dict(zip(families, map(str, classes.to_numpy().tolist()), strict=True)), (seed, "split"))
    return list(names[families.isin(pack[len(pack) // 2 :])])


def _split(dataset: Dataset, split: str, kept_back: list[str]) -> SplitRuns:
    runs, failures, others = dataset.runs, dataset.failures, dataset.others
    if kept_back:
        failed_later, later = failures["instance"].isin(kept_back), split == CONFIRM
        dropped_later = int((failed_later & (failures["fate"] == LEFT_OUT)).sum())

        def half(whole: Runs) -> Runs:
            own = whole.rows(whole.table[whole.instance].isin(kept_back) == later)
            moved = min(dropped_later, whole.dropped)
            return replace(own, dropped=moved if later else whole.dropped - moved)

        runs, others = half(runs), {name: half(each) for name, each in others.items()}
        failures = failures[failed_later == later]
    return SplitRuns(
        runs, failures.assign(split=split), {f"{split}/runs": analysed_table(runs)}, others=others
    )
