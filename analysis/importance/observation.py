"""Real runs beside an ablation's predictions."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from heurlens.analysis.arrays import Floats
from heurlens.analysis.findings.scale import Scale
from heurlens.analysis.model.intervals import Intervals


def gains(costs: Floats) -> Floats:
    """Each step's share of the difference between a path's ends; NaN at the start, or if they are equal."""
    whole = costs[-1] - costs[0]
    differ = abs(whole) > 1e-13 * abs(costs[0])
    return np.diff(costs, prepend=np.nan) / (whole if differ else np.nan) + 0.0


def observe_steps(
    steps: pd.DataFrame, costs: pd.DataFrame, scale: Scale, family_of: Mapping[str, str]
) -> tuple[dict[str, Floats], list[str]]:
    """For each step: the mean change from the source, its 95% interval, and the step's gain. With notes.

    Settings are compared on the same instances.
    """
    finite = costs[np.isfinite(costs["cost"].astype(float))]
    wide = finite.pivot_table(index="instance", columns="setting", values="cost", observed=True).dropna()
    notes = []
    if failed := len(costs) - len(finite):
        notes.append(
            f"{failed:,} real runs failed. The {len(wide):,} instances that have the rest are compared."
        )
    if wide.empty or 0 not in wide or (scale.log and wide.min(axis=None) <= 0):
        return dict.fromkeys(["observed", "low", "high", "observed_gain"], np.full(len(steps), np.nan)), notes
    measured = np.log(wide) if scale.log else wide
    change = measured.sub(measured[0], axis=0).reindex(columns=steps["setting"])
    found = Intervals.of_mean(change, family_of, 0.95)
    gain = (
        pd.Series(found.value, steps.index)
        .groupby(steps["direction"])
        .transform(lambda path: gains(path.to_numpy()))
    )
    ends = {"observed": found.value, "low": found.low, "high": found.high}
    return {name: scale.shown(values) for name, values in ends.items()} | {
        "observed_gain": gain.to_numpy()
    }, notes
