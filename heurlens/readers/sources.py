"""Whatever a user hands over, as a table or as a tuner's log."""

from os import PathLike
from pathlib import Path
from typing import Any

import pandas as pd

from heurlens.analysis.labels import with_plain_labels
from heurlens.design.errors import InputError, located
from heurlens.readers.cells import HEADINGS, NOTES, without_summaries
from heurlens.readers.header import Heading
from heurlens.readers.irace import read_irace
from heurlens.readers.log import Log
from heurlens.readers.smac import read_smac
from heurlens.readers.tables import read_table
from heurlens.readers.trials import (
    is_optuna_file,
    is_trials_table,
    read_stored_study,
    read_study,
    read_trials,
)

_LOG_NAMES = ("runhistory.json", "irace.Rdata")


def read_source(
    source: Any, response: str, instance: str | None, text: list[str], sheets: list[str]
) -> pd.DataFrame | Log:
    """`text` names the columns of a table file that hold names, even if they look like numbers."""
    if isinstance(source, str | PathLike):
        path = _file_in(Path(source).expanduser())
        if is_optuna_file(path):
            with located(path):
                return read_stored_study(path, sheets, response, instance)
        if path.suffix.lower() in (".rdata", ".rda"):
            with located(path):
                return read_irace(path)
        if path.suffix.lower() == ".json":
            with located(path):
                return read_smac(path, response)
        table = read_table(path, text, sheets)
        return read_trials(table, response, instance) if is_trials_table(table) else table
    if hasattr(type(source), "trials_dataframe"):
        return read_study(source, response, instance)
    if not isinstance(source, pd.DataFrame):
        kinds = "a DataFrame, an Optuna study, or the path of a table or a log"
        raise InputError(f"the runs are a {type(source).__name__}; give {kinds}")
    headings = {}
    if isinstance(source.columns, pd.MultiIndex):  # as from trials_dataframe(multi_index=True), or a pivot
        parts = [
            [str(part) for part in each if str(part) and not str(part).startswith("Unnamed: ")] or [""]
            for each in source.columns
        ]
        found = [Heading(each[-1], "_".join(each[:-1])) for each in parts]
        source, headings = (
            source.set_axis(list(map(str, found)), axis=1),
            {str(x): x for x in found if x.group},
        )
    if is_trials_table(source):
        return read_trials(source, response, instance)
    table, notes = without_summaries(with_plain_labels(source), "row")
    table.attrs = {NOTES: [*source.attrs.get(NOTES, ()), *notes], HEADINGS: headings}
    return table


def _file_in(path: Path) -> Path:
    if not path.is_dir():
        return path
    for name in _LOG_NAMES:
        if (path / name).exists():
            return path / name
    raise InputError(
        f"{path}: this folder holds no {', '.join(_LOG_NAMES)} or ASlib scenario; name the file with the runs"
    )
