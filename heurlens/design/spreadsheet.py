"""CSV that a spreadsheet opens as data: no cell of text is taken for a formula."""

import re
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import pandas as pd

# A signed number, such as the level -1, is no formula.
_FORMULA = re.compile(r"(?![-+]?[0-9.]+([eE][-+]?[0-9]+)?\Z)'*[=+\-@\t\r]")


def guard(cell: object) -> object:
    """Text that a spreadsheet would compute gets a leading apostrophe."""
    return f"'{cell}" if isinstance(cell, str) and _FORMULA.match(cell) else cell


def unguard(cell: object) -> object:
    """The inverse of `guard`."""
    return cell[1:] if isinstance(cell, str) and cell[:1] == "'" and _FORMULA.match(cell, 1) else cell


def to_csv(table: pd.DataFrame) -> str:
    guarded = table.apply(lambda column: column if column.dtype.kind in "biuf" else _guard_column(column))
    return str(guarded.to_csv(index=False, header=list(map(guard, table.columns)), lineterminator="\n"))


def _guard_column(column: pd.Series) -> pd.Series:
    return column.astype(object).map(lambda cell: str(guard(cell)), na_action="ignore")
