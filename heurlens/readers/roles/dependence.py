"""How the columns of a run table depend on each other: conditional parameters and dependent features."""

from itertools import combinations

import numpy as np
import pandas as pd

from heurlens.design.expression import Expression
from heurlens.design.space import joined
from heurlens.design.syntax import Call, Literal, Name, written_membership, written_name, written_value
from heurlens.design.values import Value
from heurlens.readers.roles.columns import MANY_VALUES, is_numeric

_PLAIN_CORRELATION = 0.5


def condition_of(child: str, parameters: pd.DataFrame) -> Expression | None:
    """Infers the child's condition: the levels of one parent at which, and only at which, it has a value."""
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
    text = (
        written_membership(name, values)
        if values[1:]
        else f"{written_name(name)} == {written_value(values[0])}"
    )
    return Expression.of(text, Call("in", (Name(name), Call("c", tuple(map(Literal, values))))))


def dependent_groups(features: pd.DataFrame) -> tuple[tuple[str, ...], ...]:
    """Groups of strongly correlated features. Takes one row per instance."""
    varying = [name for name in features if features[name].nunique() > 1]
    pairs = list(combinations(varying, 2))
    scores = {name: _scores(features[name]) for name in varying}
    # The correlation must exceed what chance gives among this many pairs, and be large enough to matter.
    needed = max(_PLAIN_CORRELATION, np.sqrt(2 * np.log(100 * max(len(pairs), 1)) / len(features)))
    tied = [(a, b) for a, b in pairs if np.abs(scores[a].T @ scores[b]).max() > min(needed, 0.99)]
    return joined(varying, tied)


def _scores(column: pd.Series) -> np.ndarray:
    """Ranks, or one indicator per level, standardised so that their dot products are correlations."""
    raw = column.rank(na_option="top").to_frame() if is_numeric(column) else pd.get_dummies(column)
    centred = raw.to_numpy(dtype=float) - raw.to_numpy(dtype=float).mean(axis=0)
    return np.asarray(centred / np.maximum(np.linalg.norm(centred, axis=0), np.finfo(float).tiny))
