"""The cost that is assigned to a failed run."""

import pandas as pd


def penalised(
    cost: pd.Series, instances: pd.Series, maximise: bool, penalty: float | None = None
) -> pd.Series:
    """Fills each missing cost with the penalty, or else with the worst cost on the same instance.

    For a yes/no outcome that is the worse answer.

    Where every run on an instance failed, none is worse than another, and the costs stay missing.
    """
    if penalty is None and cost.dropna().isin([0, 1]).all():
        penalty = 1.0 - maximise
    worst = cost.groupby(instances).transform("min" if maximise else "max")
    return cost.fillna(worst if penalty is None else penalty)
