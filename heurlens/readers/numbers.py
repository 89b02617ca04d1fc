"""Numbers as people write them: with a decimal point or comma, and with thousands separators."""

import re

import numpy as np
import pandas as pd

from heurlens.design.errors import InputError
from heurlens.readers.roles.columns import NO_NUMBER


def _pattern(mark: str, group: str) -> re.Pattern[str]:
    whole = rf"0|[1-9][0-9]*|[1-9][0-9]{{0,2}}([{group} '’\u00a0\u202f][0-9]{{3}})+"
    return re.compile(rf"[-+−]?(({whole})([{mark}][0-9]*)?|[{mark}][0-9]+)([eE][-+]?[0-9]+)?( ?%)?")


# Neither takes `007`, which is a name.
_PATTERNS = {".": _pattern(".", ","), ",": _pattern(",", ".")}
_INFINITE = ("inf", "+inf", "-inf", "infinity", "-infinity")


def is_number(cell: str) -> bool:
    return bool(_PATTERNS["."].fullmatch(cell) or _PATTERNS[","].fullmatch(cell))


def with_numbers(table: pd.DataFrame, names: list[str], separator: str | None) -> pd.DataFrame:
    """Converts those of the named columns that hold numbers. The index holds the file's line numbers."""
    distinct = {name: pd.factorize(table[name].to_numpy()) for name in names}
    numbers = {name: cells for name in names if (cells := _numbers_in(distinct[name][1].tolist()))}
    marks = {name: _possible_marks(cells) for name, cells in numbers.items()}
    shown = {found[0] for found in marks.values() if len(found) == 1}
    table = table.copy()
    for name, cells in numbers.items():
        mark = _decimal_mark(table[name], cells, marks[name], shown, separator)
        codes, written = distinct[name]
        table[name] = _converted(written.tolist(), dict(zip(cells, _plain(cells, mark), strict=True)))[codes]
    return table


def _numbers_in(cells: list[str]) -> list[str]:
    """The numbers among a column's distinct cells. Empty if they are levels, such as `1,2` beside `1,2,3`."""
    numbers = list(filter(is_number, cells))
    others = set(cells).difference(numbers) if len(numbers) < len(cells) else ()
    return numbers if sum(any(map(str.isdigit, cell)) for cell in others) <= len(numbers) / 20 else []


def _possible_marks(cells: list[str]) -> list[str]:
    return [mark for mark, pattern in _PATTERNS.items() if all(map(pattern.fullmatch, cells))]


def _decimal_mark(
    column: pd.Series, cells: list[str], marks: list[str], shown: set[str], separator: str | None
) -> str | None:
    """The column's decimal mark, or None if each cell can be read by itself."""
    if len(marks) == 1:
        return marks[0]
    doubtful = [cell for cell in cells if ("." in cell or "," in cell) and len(_possible_marks([cell])) == 2]
    if not doubtful:
        return "." if marks else None  # if both marks fit every cell, no cell has one
    if marks and len(shown) == 1:
        return next(iter(shown))
    written = "." if "." in doubtful[0] else ","
    # If this were a thousands separator, some smaller numbers would probably have none.
    if marks and ((written == "." and separator != ";") or (separator == ";" and doubtful == cells)):
        return written
    line = column.index[column == doubtful[0]][0]
    doubt = f"'{doubtful[0]}' in '{column.name}' may hold a decimal mark or a thousands separator"
    raise InputError(f"line {line}: {doubt}; save the numbers with a decimal point and no separator")


def _plain(cells: list[str], mark: str | None) -> list[str]:
    """Rewrites the cells with a decimal point and no separators. They are joined for speed."""
    if mark is None:
        return [_plain([cell], _possible_marks([cell])[0])[0] for cell in cells]
    joined = re.sub(rf"[^-0-9eE%\n{mark}]", "", "\n".join(cells).replace("−", "-")).replace(",", ".")
    return [repr(float(cell[:-1]) / 100) if cell[-1] == "%" else cell for cell in joined.split("\n")]


def _converted(cells: list[str], plain: dict[str, str]) -> np.ndarray:
    """The cells as numbers. If there are also words such as `timeout`, as text with decimal points."""
    words = [cell for cell in cells if cell not in plain]
    if any(word.lower() not in (*NO_NUMBER, *_INFINITE) for word in words):
        return np.array([plain.get(cell, cell) for cell in cells], dtype=object)
    plain |= {word: word if word.lower() in _INFINITE else "nan" for word in words}
    floats = np.array([float(plain[cell]) for cell in cells])
    whole = not words and np.abs(floats).max() <= 2**53 and (floats % 1 == 0).all()
    return floats.astype(np.int64) if whole else floats
