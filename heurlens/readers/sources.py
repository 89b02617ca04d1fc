"""Whatever a user hands over, as a table or as a tuner's log."""

from os import PathLike
from pathlib import Path
from typing import Any

import pandas as pd

from heurlens.design.errors import InputError, located
from heurlens.readers.irace import read_irace
from heurlens.readers.log import Log
from heurlens.readers.smac import read_smac
from heurlens.readers.tables import read_table
from heurlens.readers.trials import is_trials_table, read_study, read_trials

_LOG_NAMES = ("runhistory.json", "irace.Rdata")


def read_source(
    source: Any, response: str, instance: str | None, text: list[str], sheets: list[str]
) -> pd.DataFrame | Log:
    """`text` names the columns of a table file that hold names, even if they look like numbers."""
    if isinstance(source, str | PathLike):
        path = _file_in(Path(source).expanduser())
        if path.suffix.lower() in (".rdata", ".rda"):
            with located(path):
                return read_irace(path)
        if path.suffix.lower() == ".json":
            with located(path):
                return read_smac(path, response)
        source = read_table(path, text, sheets)
    if hasattr(type(source), "trials_dataframe"):
        return read_study(source, response, instance)
    if not isinstance(source, pd.DataFrame):
        kinds = "a DataFrame, an Optuna study, or the path of a table or a log"
        raise InputError(f"the runs are a {type(source).__name__}; give {kinds}")
    if isinstance(source.columns, pd.MultiIndex):  # as from trials_dataframe(multi_index=True), or a pivot
        source = source.set_axis(
            ["_".join(filter(None, map(str, parts))) for parts in source.columns], axis=1
        )
    return read_trials(source, response, instance) if is_trials_table(source) else source


def _file_in(path: Path) -> Path:
    if not path.is_dir():
        return path
    for name in _LOG_NAMES:
        if (path / name).exists():
            return path / name
    raise InputError(f"{path}: this folder holds no {' or '.join(_LOG_NAMES)}; name the file with the runs")
