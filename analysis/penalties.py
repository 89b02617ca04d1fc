"""What a failed run is made to cost."""

import pandas as pd


def penalised(
    cost: pd.Series, instances: pd.Series, maximise: bool, penalty: float | None = None
) -> pd.Series:
    """Fills each missing cost with the penalty, or else with the worst cost on the same instance.

    Where every run on an instance failed, none is worse than another, and the costs stay missing.
    """
    worst = cost.groupby(instances).transform("min" if maximise else "max")
    return cost.fillna(worst if penalty is None else penalty)
