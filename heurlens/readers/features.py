"""Instances and their features: finding the column that names them, and joining a table of features."""

import re
from collections.abc import Sequence
from pathlib import PureWindowsPath

import pandas as pd

from heurlens.analysis.labels import fold, words
from heurlens.design.errors import InputError
from heurlens.readers.roles.columns import as_levels

_INSTANCE_NAMES = (
    r"(problem |test |name |nome |nombre )?(instance|instanz|instancia|instância|istanza|instantie|inst)",
    r"problem|benchmark|data ?set|file|filename|input|test ?case|graph",
)


def instance_column(table: pd.DataFrame) -> str | None:
    """The column whose name says that it names the instances."""
    for suffix in ("", " (name|file|path)", " (id|no|nr|number)"):
        for name in _INSTANCE_NAMES:
            for column in table:
                if re.fullmatch(f"({name}){suffix}", words(column)):
                    return str(column)
    return None


def features_of(
    names: pd.Series, features: pd.DataFrame, instance: str, listed: Sequence[str] = ()
) -> pd.DataFrame:
    """One row of features per name. A table without names is matched by position to the tuner's list."""
    features = features.rename(columns=str)
    features = features.reset_index() if features.index.name else features
    key = next((name for name in features if fold(name) == fold(instance)), None) or instance_column(features)
    if key is None and len(features) != len(listed):
        raise InputError(f"no column says which instance a row is; add one named '{instance}'")
    keys = list(listed) if key is None else list(as_levels(features.pop(key), declared=("NA",)).astype(str))
    names = as_levels(names, declared=("NA",))
    rows = _rows(list(names.cat.categories), keys, features)
    return features.iloc[[rows[code] for code in names.cat.codes]].set_axis(names.index)


def _rows(names: list[str], keys: list[str], features: pd.DataFrame) -> list[int]:
    """Each name's row: by the whole name, else by a path's last part, else by that without its suffix."""
    missing = names
    for form in (str, fold, _file_name, _bare_name):
        rows = features.reset_index(drop=True).groupby([form(key) for key in keys]).indices
        missing = min(missing, [name for name in names if form(name) not in rows], key=len)
        if all(form(name) in rows for name in names) and len(set(map(form, names))) == len(names):
            for name in names:
                if len(found := rows[form(name)]) > 1 and len(features.iloc[found].drop_duplicates()) > 1:
                    raise InputError(f"two different rows describe '{name}'; remove one")
            return [rows[form(name)][0] for name in names]
    raise InputError(f"no row is named '{(missing or names)[0]}'; add one for every instance")


def _file_name(name: str) -> str:
    return fold(PureWindowsPath(name).name)  # which splits at both kinds of slash


def _bare_name(name: str) -> str:
    return re.sub(r"(\.[a-z]\w*)+$", "", _file_name(name))


def telling_features(features: pd.DataFrame) -> list[str]:
    """The first features that vary, at most one fewer than the instances. Takes one row per instance."""
    varying = features.loc[:, features.nunique() > 1]
    if len(varying.columns) < len(varying):
        return list(varying)
    orders = varying.rank(method="dense").T
    return list(orders.index[~orders.duplicated()][: len(varying) - 1])
