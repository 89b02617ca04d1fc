"""From rows of text to a table: the header, the rows that hold data, and the type of each column."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable

import numpy as np
import pandas as pd

from heurlens.analysis.labels import fold
from heurlens.design.errors import InputError
from heurlens.design.spreadsheet import unguard
from heurlens.readers.features import instance_column
from heurlens.readers.numbers import is_number, with_numbers
from heurlens.readers.roles.columns import is_numeric

MAX_COLUMNS = 1000

MAX_CELLS = 15_000_000

_SUMMARY = re.compile(
    r"(grand )?(total|totals|sum|mean|average|avg|median|min|max|minimum|maximum|std|sd|count|"
    r"summe|gesamt|mittelwert|moyenne|media|promedio|totale|totaal)[.:]?"
)

Row = tuple[int, list[str]]
"""A line's number in the file, and its cells."""


def table_of(rows: list[Row], text: Iterable[str], separator: str | None) -> pd.DataFrame:
    (_, header), *body = _from_header(rows)
    width = Counter(len(cells) for _, cells in body).most_common(1)[0][0]
    if width == len(header) + 1 and all(cells[-1].strip() for _, cells in body):
        header = ["", *header]  # R's write.table gives the row names no heading
    if len(header) > MAX_COLUMNS:
        raise InputError(
            f"the table has over {MAX_COLUMNS:,} columns; give a row a run, a column a parameter"
        )
    lines = [line for line, _ in body]
    cells = pd.DataFrame([_fitted(row, len(header)) for row in body], index=lines, dtype=object)
    table = _named(cells.apply(_clean_column), [_clean(name) for name in header])
    kept = {fold(name) for name in (*text, instance_column(table))}
    typed = with_numbers(table, [name for name in table if fold(name) not in kept], separator)
    typed = typed.apply(lambda column: column if is_numeric(column) else _one_spelling(column).astype(str))
    return typed.mask(typed.isin([""])).reset_index(drop=True)


def _from_header(rows: list[Row]) -> list[Row]:
    """Without empty rows, titles, notes, units, totals, and the header's repeats where files were joined."""
    filled = [(row, count) for row in rows if (count := sum(map(bool, map(str.strip, row[1]))))]
    if len(filled) < 2:
        raise InputError("there is no table here; give a header row, and under it a row a run")
    full = sorted(count for _, count in filled)[len(filled) * 3 // 4]
    start = next(at for at, (_, count) in enumerate(filled) if count > full / 2 and count >= full - 1)
    line, header = filled[start][0]
    if all(is_number(name.strip()) for name in header if name.strip()):
        raise InputError(f"line {line} holds numbers, not names; add a row above it that names the columns")
    notes = int(full > 2)  # a lone cell among such rows is a note
    body = [row for row, count in filled[start + 1 :] if row[1] != header and count > notes]
    if not body:
        raise InputError(f"there are no rows under the header on line {line}; give a row a run")
    while len(body) > 2 and _is_summary(body[-1][1], body[:-1]):
        body.pop()
    return [(line, header), *body[_is_units(body[0][1], body[1:100]) :]]


def _is_summary(cells: list[str], above: list[Row]) -> bool:
    position, label = next((position, cell) for position, cell in enumerate(cells) if cell.strip())
    return bool(_SUMMARY.fullmatch(fold(label))) and all(row[position:][:1] != [label] for _, row in above)


def _is_units(cells: list[str], below: list[Row]) -> bool:
    """Words above numbers only. A failed run would also have its setting."""
    filled = [position for position, cell in enumerate(cells) if cell.strip()]
    numeric = {at for _, row in below for at, cell in enumerate(row) if is_number(cell.strip())}
    return numeric.issuperset(filled) and not any(is_number(cell.strip()) for cell in cells)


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


def _one_spelling(column: pd.Series) -> pd.Series:
    """A slip such as `ACS` or `acs.` among many `acs` is mended. Spellings in regular use stay apart."""
    counts = column.value_counts().to_dict()
    if {fold(cell) for cell in counts} - {"", "na"} == {"true", "false"}:
        return column.replace({cell: fold(cell) for cell in counts if fold(cell) != "na"})
    usual = {fold(cell).rstrip("."): cell for cell in reversed(counts)}
    slips = {cell: usual[fold(cell).rstrip(".")] for cell in counts if len(cell) > 2}
    return column.replace({cell: meant for cell, meant in slips.items() if 3 * counts[cell] <= counts[meant]})


def _named(cells: pd.DataFrame, header: list[str]) -> pd.DataFrame:
    """Without empty columns that have no name, an unnamed index, and exact copies."""
    columns: dict[str, pd.Series] = {}
    for name, (position, column) in zip(header, cells.items(), strict=True):
        index = not columns and column.is_unique and column.str.isdigit().all()
        if not name and (index or (column == "").all()):
            continue
        name = name or f"column {position + 1}"
        if name in columns and not columns[name].equals(column):
            raise InputError(f"two different columns are named '{name}'; give each its own name, in one row")
        columns[name] = column
    return pd.DataFrame(columns)


def require_few_cells(rows: int, columns: int) -> None:
    if rows * columns > MAX_CELLS:
        raise InputError(f"the table has over {MAX_CELLS:,} cells; analyse a sample of its instances")
