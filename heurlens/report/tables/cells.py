"""From data to a table as it is shown."""

import pandas as pd

from heurlens.design.spreadsheet import to_csv
from heurlens.report.formats import show, span
from heurlens.report.latex import to_latex
from heurlens.report.section import Table

MOST_ROWS = 250

Columns = list[tuple[str, pd.Series | list[str]]]


class Numbers(list[str]):
    """A column of numbers that are already formatted as text, to be right-aligned."""


def spans(low: pd.Series, high: pd.Series) -> Numbers:
    return Numbers(map(span, low, high, strict=True))


def tabulate(title: str, reading: str, data: pd.DataFrame, columns: Columns) -> Table:
    """Makes a table. `columns` is what is shown of `data`; empty columns are left out."""
    cells = [(name, list(map(show, column))[:MOST_ROWS], _is_numeric(column)) for name, column in columns]
    cells = [column for column in cells if any(column[1])] or cells
    header, numeric = [name for name, _, _ in cells], [right for _, _, right in cells]
    rows = list(map(list, zip(*(texts for _, texts, _ in cells), strict=True)))
    if len(columns[0][1]) > MOST_ROWS:
        reading += f" The first {MOST_ROWS} rows are shown; the data have all."
    return Table(
        title,
        reading,
        to_csv(data),
        to_latex(f"{title}. {reading}", header, rows, numeric),
        header,
        rows,
        numeric,
    )


def _is_numeric(column: pd.Series | list[str]) -> bool:
    return column.dtype.kind in "iuf" if isinstance(column, pd.Series) else isinstance(column, Numbers)
