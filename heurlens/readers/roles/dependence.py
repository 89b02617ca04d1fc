"""How the columns of a run table hang on each other: conditional parameters and dependent features."""

from itertools import combinations

import numpy as np
import pandas as pd

from heurlens.design.expression import Expression
from heurlens.design.space import joined
from heurlens.design.syntax import Call, Literal, Name, written_name, written_value
from heurlens.design.values import Value
from heurlens.readers.roles.columns import MANY_VALUES, is_numeric

_PLAIN_CORRELATION = 0.5


def condition_of(child: str, parameters: pd.DataFrame) -> Expression | None:
    """The levels of one parent at which the child has a value, if they explain its gaps exactly."""
    active = parameters[child].notna()
    if active.all():
        return None
    counts = parameters.nunique()
    for parent in sorted(parameters, key=lambda name: (counts[name], name)):
        column = parameters[parent]
        if counts[parent] > MANY_VALUES or column.count() <= active.sum():  # so no circle can arise
            continue
        levels = column[active].unique()
        if column[active].notna().all() and not column[~active].isin(levels).any():
            return _among(parent, sorted(levels.tolist()))
    return None


def _among(name: str, values: list[Value]) -> Expression:
    """The condition that a parameter has one of these values. Built as a tree, so any name is safe."""
    listed = ", ".join(map(written_value, values))
    text = f"{written_name(name)} == {listed}" if len(values) == 1 else f"{written_name(name)} in [{listed}]"
    return Expression.of(text, Call("in", (Name(name), Call("c", tuple(map(Literal, values))))))


def dependent_groups(features: pd.DataFrame) -> tuple[tuple[str, ...], ...]:
    """Groups of features that plainly vary together, from a table with a row an instance."""
    varying = [name for name in features if features[name].nunique() > 1]
    pairs = list(combinations(varying, 2))
    scores = {name: _scores(features[name]) for name in varying}
    # Beyond chance for the strongest of so many pairs, and strong enough to matter.
    needed = max(_PLAIN_CORRELATION, np.sqrt(2 * np.log(100 * max(len(pairs), 1)) / len(features)))
    tied = [(a, b) for a, b in pairs if np.abs(scores[a].T @ scores[b]).max() > min(needed, 0.99)]
    return joined(varying, tied)


def _scores(column: pd.Series) -> np.ndarray:
    """Ranks, or an indicator a level, centred and of unit length: their products are correlations."""
    raw = column.rank(na_option="top").to_frame() if is_numeric(column) else pd.get_dummies(column)
    centred = raw.to_numpy(dtype=float) - raw.to_numpy(dtype=float).mean(axis=0)
    return np.asarray(centred / np.maximum(np.linalg.norm(centred, axis=0), np.finfo(float).tiny))
