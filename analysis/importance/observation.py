"""Real runs beside an ablation's predictions."""

import numpy as np
import pandas as pd

from heurlens.analysis.arrays import Floats
from heurlens.analysis.importance.costs import min_max


def gains(costs: Floats) -> Floats:
    """Each step's share of the difference between a path's ends; NaN at the start, or if they are equal."""
    whole = costs[-1] - costs[0]
    differ = abs(whole) > 1e-13 * abs(costs[0])
    return np.diff(costs, prepend=np.nan) / (whole if differ else np.nan) + 0.0


def observe_steps(
    steps: pd.DataFrame, costs: pd.DataFrame, normalise: bool
) -> tuple[dict[str, Floats], list[str]]:
    """For each step: the mean change from the source, its 95% interval, and the step's gain. With notes.

    Settings are compared on the same instances. The gains are of normalised costs if the forest's are.
    """
    from scipy.special import stdtrit

    finite = costs[np.isfinite(costs["cost"].astype(float))]
    wide = finite.pivot_table(index="instance", columns="setting", values="cost", observed=True).dropna()
    notes = []
    if failed := len(costs) - len(finite):
        notes.append(
            f"{failed:,} real runs failed. The {len(wide):,} instances that have the rest are compared."
        )
    if wide.empty or 0 not in wide:
        return dict.fromkeys(["observed", "low", "high", "observed_gain"], np.full(len(steps), np.nan)), notes
    change = wide.sub(wide[0], axis=0).reindex(columns=steps["setting"])
    mean, margin = change.mean().to_numpy(), stdtrit(len(wide) - 1, 0.975) * change.sem().to_numpy()
    if normalise:
        instances = np.repeat(np.arange(len(wide)), wide.shape[1])
        scaled = min_max(wide.to_numpy(dtype=float).ravel(), instances).reshape(wide.shape)
        wide = pd.DataFrame(scaled, columns=wide.columns)
    level = steps["setting"].map(wide.mean())
    gain = level.groupby(steps["direction"]).transform(lambda path: gains(path.to_numpy()))
    columns = {
        "observed": mean,
        "low": mean - margin,
        "high": mean + margin,
        "observed_gain": gain.to_numpy(),
    }
    return columns, notes
