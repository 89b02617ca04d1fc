"""Where a table's header is, and what its one, two or three rows call each column."""

from collections import Counter
from typing import NamedTuple

from heurlens.design.errors import InputError
from heurlens.readers.numbers import is_number

Row = tuple[int, list[str]]
"""A line's number in the file, and its cells."""


class Heading(NamedTuple):
    name: str
    group: str = ""
    """The heading above it, such as an algorithm's name above `Best` and `Mean`."""

    def __str__(self) -> str:
        return "_".join(filter(None, (self.group, self.name)))


def split_at_header(rows: list[Row]) -> tuple[list[Heading], list[Row]]:
    """The headings and data rows. Drops empty rows, titles, notes, units and repeated headers."""
    filled = [(row, count) for row in rows if (count := sum(map(bool, map(str.strip, row[1]))))]
    if len(filled) < 2:
        raise InputError("there is no table here; give a header row, and under it one row for each run")
    full = sorted(count for _, count in filled)[len(filled) * 3 // 4]
    texts = [[cell.strip() for cell in cells] for (_, cells), _ in filled[:100]]
    start = next(at for at, (_, count) in enumerate(filled) if count > full / 2 and count >= full - 1)
    # The data start at the first full row with a number that has a row of words above it.
    numeric = [any(map(is_number, row)) for row in texts]
    worded = next((at for at, row in enumerate(texts) if not numeric[at] and any(row[1:])), len(texts))
    data = next((at for at in range(worded, len(texts)) if numeric[at] and filled[at][1] > full / 2), 0)
    headings = _stacked(texts[:data], max(map(len, texts))) if data <= start + 3 else []
    if not headings:
        (line, header), data = filled[start][0], start + 1
        if all(is_number(name.strip()) for name in header if name.strip()):
            raise InputError(
                f"line {line} holds numbers, not names; add a row above it that names the columns"
            )
        headings = [Heading(name.strip()) for name in header]
        data += _is_units(texts[data:])
    above, notes = (
        [cells for (_, cells), _ in filled[:data]],
        int(full > 2),
    )  # in a wide table, a row of one cell is a note
    if not (body := [row for row, count in filled[data:] if count > notes and row[1] not in above]):
        raise InputError(
            f"there are no rows under the header on line {filled[start][0][0]}; give one for each run"
        )
    width = Counter(len(cells) for _, cells in body).most_common(1)[0][0]
    if width == len(headings) + 1 and all(cells[-1].strip() for _, cells in body):
        headings = [Heading(""), *headings]  # R's write.table has no heading for row names
    return headings, body


def _stacked(rows: list[list[str]], width: int) -> list[Heading]:
    """Combines a header of several rows. Empty if one row names every column."""
    rows, index = [row + [""] * (width - len(row)) for row in rows], []
    # pandas gives the names of its index a row of their own.
    if len(rows) > 2 and "" in rows[-1] and not any(rows[-1][rows[-1].index("") :]):
        index = list(filter(None, rows.pop()))
    if len(rows := [row for row in rows if any(row[1:])]) < 2:
        return []
    upper, lower = rows[-2:]
    used = [at for at in range(1, width) if upper[at] or lower[at]]
    if not index and any(len({row[at] for at in used} - {""}) == len(used) for row in (upper, lower)):
        return []
    headings, group = [], ""
    for top, name in zip(upper, lower, strict=True):
        group = (top or group) if name else ""
        headings.append(Heading(name, group) if name and name != top else Heading(top))
    return [*map(Heading, index), *headings[len(index) :]]


def _is_units(rows: list[list[str]]) -> bool:
    """Whether the first row holds units: words, and only in numeric columns."""
    numeric = {at for row in rows[1:] for at, cell in enumerate(row) if is_number(cell)}
    return bool(rows) and all(
        at in numeric and not is_number(cell) for at, cell in enumerate(rows[0]) if cell
    )
