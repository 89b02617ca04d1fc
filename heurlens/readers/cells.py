"""From rows of text to a table: the rows that hold data, and the type of each column."""

import unicodedata
from collections.abc import Iterable

import numpy as np
import pandas as pd

from heurlens.analysis.labels import fold
from heurlens.analysis.wording import listed
from heurlens.design.errors import InputError
from heurlens.design.spreadsheet import unguard
from heurlens.readers.features import instance_column
from heurlens.readers.header import Heading, Row, split_at_header
from heurlens.readers.numbers import with_numbers
from heurlens.readers.roles.columns import is_numeric
from heurlens.readers.summaries import summary_rows

MAX_COLUMNS = 1000
MAX_CELLS = 15_000_000

NOTES, HEADINGS = "heurlens notes", "heurlens headings"
"""Keys in a table's `attrs`: the reader's notes, and each column's `Heading`."""


def table_of(rows: list[Row], text: Iterable[str], separator: str | None) -> pd.DataFrame:
    headings, body = split_at_header(rows)
    if len(headings) > MAX_COLUMNS:
        raise InputError(f"the table has over {MAX_COLUMNS:,} columns; give one row for each run")
    require_few_cells(len(body), len(headings))
    cells = pd.DataFrame(
        [_fitted(row, len(headings)) for row in body], [line for line, _ in body], dtype=object
    )
    headings = [Heading(*map(_clean, heading)) for heading in headings]
    table, notes = without_summaries(_named(cells.apply(_clean_column), list(map(str, headings))), "line")
    kept = {fold(name) for name in (*text, instance_column(table))}
    typed = with_numbers(table, [name for name in table if fold(name) not in kept], separator)
    typed = typed.apply(lambda column: column if is_numeric(column) else _as_text(column))
    typed = typed.mask(typed.isin([""])).reset_index(drop=True)
    typed.attrs = {NOTES: notes, HEADINGS: {str(heading): heading for heading in headings if heading.group}}
    return typed


def without_summaries(table: pd.DataFrame, place: str) -> tuple[pd.DataFrame, list[str]]:
    """Drops summary rows, with a note on which. The index holds line or row numbers, as `place` says."""
    found = summary_rows(table)
    places = listed([str(at) for at in table.index[found]], 6)
    return table[~found], [f"Summaries were skipped: {place} {places}."] if places else []


def _fitted(row: Row, width: int) -> list[str]:
    line, cells = row
    if len(cells) == width:
        return cells
    if any(map(str.strip, cells[width:])):
        mend = "put quotation marks round a cell that holds the separator"
        raise InputError(f"line {line} has {len(cells)} cells, but the header has {width}; {mend}")
    return (cells + [""] * width)[:width]


def _clean(cell: str) -> str:
    return str(unguard(unicodedata.normalize("NFC", cell).strip()))


def _clean_column(column: pd.Series) -> pd.Series:
    codes, cells = pd.factorize(column.to_numpy())
    return pd.Series(np.array(list(map(_clean, cells)), dtype=object)[codes], column.index, dtype=object)


def _as_text(column: pd.Series) -> pd.Series:
    """The column as text. True and false become lower case, since each tool capitalises them its own way."""
    truths = {cell: fold(cell) for cell in column.unique() if fold(cell) not in ("", "na")}
    return (column.replace(truths) if set(truths.values()) == {"true", "false"} else column).astype(str)


def _named(cells: pd.DataFrame, header: list[str]) -> pd.DataFrame:
    """Names the columns, and drops unnamed empty ones, an unnamed index, and exact duplicates."""
    columns: dict[str, pd.Series] = {}
    for name, (position, column) in zip(header, cells.items(), strict=True):
        index = not columns and column.is_unique and column.str.isdigit().all()
        if not name and (index or (column == "").all()):
            continue
        name = name or f"column {position + 1}"
        if name in columns and not columns[name].equals(column):
            raise InputError(f"two different columns are named '{name}'; give each its own name")
        columns[name] = column
    return pd.DataFrame(columns)


def require_few_cells(rows: int, columns: int) -> None:
    if rows * columns > MAX_CELLS:
        raise InputError(f"the table has over {MAX_CELLS:,} cells; analyse a sample of its instances")
