"""What one column of a run table holds: numbers or levels, and which cells are inactive."""

import re
from dataclasses import replace
from itertools import combinations
from typing import cast

import numpy as np
import pandas as pd

from heurlens.analysis import codes
from heurlens.analysis.arrays import Ints
from heurlens.design.domains import MAX_MEMBERS, Domain, Levels, Range, extent
from heurlens.design.errors import InputError
from heurlens.design.values import spell
from heurlens.readers.roles.names import NO, YES

INACTIVE = ("", "NA", "<NA>")
NO_NUMBER = ("", "na", "<na>", "n/a", "#n/a", "nan", "null", "?", "-", "–", "—")
"""The words for a missing value in a numeric column, in any letter case."""

MANY_VALUES = 20
"""More distinct numbers than this are a range, even if the table holds them as text."""


def is_numeric(column: pd.Series) -> bool:
    return column.dtype.kind in "iuf"


def as_numbers(column: pd.Series) -> pd.Series:
    """Floats, with NaN for whatever is no number."""
    column = column.dt.total_seconds() if column.dtype.kind == "m" else column
    if isinstance(column.dtype, pd.StringDtype):  # each distinct text is parsed once
        found, texts = pd.factorize(column, use_na_sentinel=False)
        return as_numbers(pd.Series(texts, dtype=object, name=column.name)).iloc[found].set_axis(column.index)
    numbers = column if is_numeric(column) else pd.to_numeric(column.astype(object), errors="coerce")
    return pd.Series(numbers.to_numpy(dtype=float, na_value=np.nan), index=column.index, name=column.name)


def as_outcome(column: pd.Series) -> pd.Series:
    """A column of yes and no, or of true and false, as 1 and 0. Any other as it is."""
    cells = column.dropna().unique() if not is_numeric(column) else ()
    if len(cells) and all(str(cell) in YES or str(cell) in NO for cell in cells):
        return column.astype(object).map({cell: float(str(cell) in YES) for cell in cells}).astype(float)
    return column


def as_levels(column: pd.Series, declared: tuple[str, ...] = ()) -> pd.Series:
    """Categorical text, with NaN where inactive. A pandas categorical keeps its order."""
    given = isinstance(column.dtype, pd.CategoricalDtype)
    if column.dtype == object:  # which may hold lists, and in which True equals 1
        column = column.map(spell, na_action="ignore")
    found, values = pd.factorize(column, sort=given)
    names = [name if name in declared else name.strip() for name in map(spell, values.tolist())]
    kept = [name for name in dict.fromkeys(names) if name not in INACTIVE or name in declared]
    position = {name: index for index, name in enumerate(kept if given else sorted(kept, key=_natural))}
    recoded = np.array([*(position.get(name, -1) for name in names), -1])[found]
    levels = pd.Categorical.from_codes(recoded, list(position), ordered=given and column.cat.ordered)
    return pd.Series(levels, index=column.index, name=column.name)


def _natural(name: str) -> list[tuple[int, str]]:
    """A sort key under which `2` comes before `10`."""
    return [(len(part) if part.isdigit() else 0, part) for part in re.split(r"([0-9]+)", name)]


def tidy(column: pd.Series) -> pd.Series:
    """An undeclared column as floats or as categorical text."""
    if is_numeric(column) or column.dtype.kind == "m":
        return as_numbers(column)
    levels = as_levels(column)
    numbers, words = _numbers_and_words(levels)
    only_numbers = all(word.lower() in (*NO_NUMBER, "none") for word in words)
    if numbers > MANY_VALUES and only_numbers and not isinstance(column.dtype, pd.CategoricalDtype):
        return as_numbers(column)
    return levels


def observed_domain(column: pd.Series) -> Domain:
    """The domain that a column's values span. The column must have been through `tidy`."""
    if not is_numeric(column):
        if word := stray_word(column):
            raise InputError(f"it holds numbers and also '{word}'; put a number there, or leave it empty")
        names = tuple(column.cat.categories)
        return _as_subsets(names) or Levels(names, ordered=bool(column.cat.ordered))
    values = np.unique(column.dropna())
    if np.isinf(values).any():
        if len(values) > MANY_VALUES:
            raise InputError("it holds an infinite value; put a large number there")
        return Levels(tuple(map(float, values)), ordered=True)
    return replace(cast(Range, extent(values.tolist())), log=_looks_logarithmic(column))


def stray_word(levels: pd.Series) -> str | None:
    """A word in a numeric column that looks like a mistake. A frequent word among few numbers is a level."""
    numbers, words = _numbers_and_words(levels)
    many = numbers > MANY_VALUES and len(words) < numbers / 4
    rare = numbers > 3 and levels.isin(words).sum() <= max(1, len(levels) / 100)
    return words[0] if words and (many or rare) else None


def constant_within(column: pd.Series | Ints, groups: Ints) -> bool:
    return bool(codes.constant_within(pd.factorize(column)[0], groups))


def is_crossed(column: pd.Series, instances: Ints, share: float = 0.8) -> bool:
    """Whether most instances have the same two or more values of the column, with the same counts."""
    values, (owners, distinct) = pd.factorize(column)[0] + 1, pd.factorize(instances)
    mixtures = np.zeros(len(distinct), dtype=np.uint64)  # sums of hashes, which do not depend on the order
    np.add.at(mixtures, owners, pd.util.hash_array(values))
    varied = np.bincount(owners, values != values[codes.first_rows(owners)][owners]) > 0
    usual = np.unique(mixtures[varied], return_counts=True)[1].max(initial=0)
    return bool(len(mixtures) > 2 and usual >= share * len(mixtures))


def evenly_spread(column: pd.Series) -> bool:
    """Whether uniform or log-uniform draws could have given these values (Kolmogorov's test at 0.1%)."""
    values = np.sort(column.dropna().to_numpy())
    scales = [values, np.log(values)] if values[0] > 0 else [values]
    return bool(
        np.isfinite(values).all() and min(map(_unevenness, scales)) < 1.95 / np.sqrt(column.nunique())
    )


def _unevenness(values: np.ndarray) -> float:
    """The Kolmogorov distance of sorted values from a uniform distribution over their range."""
    spread = (values - values[0]) / (values[-1] - values[0])
    return float(np.abs(spread - np.linspace(0, 1, len(values))).max())


def _looks_logarithmic(column: pd.Series) -> bool:
    values = np.sort(column.dropna().to_numpy())
    if values[0] <= 0 or values[-1] < 20 * values[0]:
        return False
    return 2 * _unevenness(np.log(values)) < _unevenness(values)


def _numbers_and_words(levels: pd.Series) -> tuple[int, list[str]]:
    names = pd.Series(levels.cat.categories)
    words = list(names[as_numbers(names).isna()])
    return len(names) - len(words), words


def _as_subsets(names: tuple[str, ...]) -> Levels | None:
    """`subsets(...)`, if the names are exactly its levels."""
    size = (len(names) + 1).bit_length() - 1
    if len(names) != 2**size - 1 or not 2 <= size <= MAX_MEMBERS or any(name.isdigit() for name in names):
        return None
    known = set(names)
    members = [
        name
        for name in names
        if not any(name[:cut] in known and name[cut:] in known for cut in range(len(name)))
    ]
    ordered = sorted(members, key=lambda member: sum(other + member in known for other in members))
    joins = {"".join(subset) for count in range(size) for subset in combinations(ordered[:size], count + 1)}
    # Three short names, such as Solomon's classes C, R and RC, fit by coincidence.
    convincing = size > 2 or min(map(len, members)) > 2
    return Levels.subsets(ordered) if joins == known and len(members) == size and convincing else None
