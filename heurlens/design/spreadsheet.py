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
    written = table.apply(_written)
    return str(written.to_csv(index=False, header=list(map(guard, table.columns)), lineterminator="\n"))


def _written(column: pd.Series) -> pd.Series:
    import numpy as np

    if column.dtype == np.float64:
        # Spelling a float is slow and values recur, so each is spelt once. The bits tell 0.0 from -0.0.
        bits, codes = np.unique(column.to_numpy().view(np.int64), return_inverse=True)
        texts = np.array([repr(x) if x == x else "" for x in bits.view(np.float64).tolist()], dtype=object)
        return type(column)(texts[codes], column.index, dtype=object)
    if column.dtype.kind in "biuf":
        return column
    return column.astype(object).map(lambda cell: str(guard(cell)), na_action="ignore")
