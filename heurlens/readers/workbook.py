"""A table from an Excel or OpenDocument workbook."""

import io
import re
import zipfile
import zlib
from collections.abc import Sequence
from contextlib import suppress
from functools import reduce
from typing import Any

import pandas as pd
from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, SheetVisibleEnum

from heurlens.analysis.labels import fold
from heurlens.design.errors import InputError, located, suggest
from heurlens.design.values import spell
from heurlens.readers.cells import NOTES, require_few_cells, table_of
from heurlens.readers.header import Row

_BYTES_A_CELL = 100
"""More than a cell takes in a workbook's XML."""
_FILLED_CELL = re.compile(rb'<(?:\w+:)?c r="([A-Z]+)(\d+)"[^>]*(?<!/)>')


def read_workbook(content: bytes, text: list[str], wanted: Sequence[str]) -> pd.DataFrame:
    """The wanted sheets, stacked, with their names in the column `sheet`; or else the one with the runs."""
    merges = b"opendocument" not in content[:100]  # calamine has them for every other format
    try:
        _require_small_sheets(content)
        book = CalamineWorkbook.from_filelike(io.BytesIO(content))
        shown = [sheet.name for sheet in book.sheets_metadata if sheet.visible == SheetVisibleEnum.Visible]
        names = dict.fromkeys(_named(name, book.sheet_names) for name in wanted) or shown
        sheets = [book.get_sheet_by_name(name, load_merged_cells=merges) for name in names]
    except (CalamineError, zipfile.BadZipFile, zlib.error) as error:
        raise InputError(f"cannot open the workbook ({error}); save it again as .xlsx or CSV") from None
    if wanted:
        return _stacked({sheet.name: _table(sheet, text, merges) for sheet in sheets})
    sheet, *rest = sorted(sheets, key=lambda sheet: (sheet.width < 2, -sheet.height))
    table, rest = _table(sheet, text, merges), [other for other in rest if other.width > 1]
    for other in rest:
        if other.height > sheet.height / 2 or _has_columns(other, table, merges):
            mend = "name the sheet to read (--sheet, or sheet=), or several to stack them"
            raise InputError(f"the sheets '{sheet.name}' and '{other.name}' both hold a table; {mend}")
    if rest:
        others = ", ".join(f"'{other.name}'" for other in rest)
        table.attrs[NOTES] += [f"The sheet '{sheet.name}' was read, and not {others}."]
    return table


def _require_small_sheets(content: bytes) -> None:
    """Checks the size first: calamine allocates a sheet's bounding box, which one stray cell can inflate."""
    if not content.startswith(b"PK"):
        return  # an .xls sheet is small by its format
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        require_few_cells(sum(part.file_size for part in archive.infolist()) // _BYTES_A_CELL, 1)
        for name in (name for name in archive.namelist() if name.startswith("xl/worksheets/")):
            rows, columns = 0, 0
            with archive.open(name) as sheet:
                while chunk := sheet.read(2**22):
                    cells = _FILLED_CELL.findall(chunk)
                    rows = max([rows, *(int(row) for _, row in cells[-1:])])
                    for letters in {letters for letters, _ in cells}:
                        columns = max(
                            columns, reduce(lambda n, letter: 26 * n + letter - ord("@"), letters, 0)
                        )
                    require_few_cells(rows, columns)


def _named(name: str, names: list[str]) -> str:
    for other in names:
        if fold(other) == fold(name):
            return other
    raise InputError(f"there is no sheet '{name}'; {suggest(name, names)}")


def _stacked(tables: dict[str, pd.DataFrame]) -> pd.DataFrame:
    if len(tables) == 1:
        return next(iter(tables.values()))
    if any("sheet" in table for table in tables.values()):
        raise InputError("several sheets make a new column 'sheet', but there is one; rename it")
    stacked = pd.concat([table.assign(sheet=name) for name, table in tables.items()], ignore_index=True)
    stacked.attrs = next(iter(tables.values())).attrs
    return stacked


def _has_columns(sheet: CalamineSheet, table: pd.DataFrame, merges: bool) -> bool:
    """Whether the sheet has the same columns, and so holds more runs and not a summary."""
    with suppress(InputError):
        return set(_table(sheet, [], merges)) == set(table)
    return False


def _table(sheet: CalamineSheet, text: list[str], merges: bool) -> pd.DataFrame:
    with located(f"sheet '{sheet.name}'"):
        require_few_cells(sheet.total_height, sheet.total_width)
        return table_of(_rows(sheet, merges), text, separator=None)


def _rows(sheet: CalamineSheet, merges: bool) -> list[Row]:
    rows = [list(map(_cell, row)) for row in sheet.to_python(skip_empty_area=False)]
    for (top, left), (bottom, right) in (sheet.merged_cell_ranges or ()) if merges else ():
        for row in rows[top + 1 : bottom + 1] if left == right < sheet.total_width + 1 else ():
            row[left] = rows[top][left]  # a cell merged down a column holds for each of its rows
    return list(enumerate(rows, 1))


def _cell(value: Any) -> str:
    """The number 1.234 becomes `1.2340`, so that its point cannot be read as a thousands separator."""
    text = spell(value)
    return f"{text}0" if isinstance(value, float) and text[-4:-3] == "." else text
