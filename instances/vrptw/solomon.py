"""Solomon's layout, which Gehring and Homberger share, and Corstjens et al. with two more lines."""

import re
from pathlib import Path

import numpy as np

from heurlens.instances.problem import InstanceError
from heurlens.instances.vrptw.instance import COLUMNS, Instance
from heurlens.instances.vrptw.text import NUMBER, cells, numbers, whole_vehicles

SIGNATURE = re.compile(r"\bNUMBER\W+CAPACITY\b|\bXCOORD\W+YCOORD\b")
_FLEET = re.compile(r"\bNUMBER\W+CAPACITY\W*$")
_RUNTIME = re.compile(r"\W*RUNTIME\s*:(.*)")
_HEADER = """\
VEHICLE
NUMBER     CAPACITY
{vehicles:>6} {capacity:>12}

CUSTOMER
CUST NO.  XCOORD.   YCOORD.    DEMAND   READY TIME  DUE DATE   SERVICE TIME
"""

Line = tuple[int, str]


def parse_solomon(text: str) -> Instance:
    lines = [(number, line) for number, line in enumerate(text.split("\n"), 1) if cells(line)]
    heading = next((index for index, (_, line) in enumerate(lines[:-1]) if _FLEET.search(line)), None)
    if heading is None:
        raise InstanceError("the vehicles are missing; put 'NUMBER CAPACITY' over a line with those two")
    vehicles, capacity = numbers(*lines[heading + 1], ("vehicles", "capacity"))
    rows = lines[heading + 2 :]
    first = next((index for index, (_, line) in enumerate(rows) if NUMBER.match(cells(line)[0])), len(rows))
    rows = rows[first:]
    if rows and cells(rows[-1][1])[0] in ("AVERAGE", "EOF"):
        rows.pop()
    elif any("CUST ID" in line for _, line in lines[: heading + 2 + first]):
        raise InstanceError("the closing line of averages is missing, so the file is cut off; copy it again")
    elif not text[-1].isspace():
        _require_whole_last_number(rows)
    return Instance(_table(rows), capacity, whole_vehicles(vehicles), _runtime(lines[:heading]))


def _table(rows: list[Line]) -> np.ndarray:
    if not rows:
        raise InstanceError("the depot and the customers are missing, so the file is cut off; copy it again")
    table = np.array([numbers(*row, ("number", *COLUMNS)) for row in rows])
    for index in np.flatnonzero(table[:, 0] != np.arange(len(rows))):
        found = f"line {rows[index][0]}: node {table[index, 0]:g} stands in the place of node {index}"
        raise InstanceError(f"{found}; number the depot 0 and the customers from 1, in order")
    return table[:, 1:]


def _runtime(lines: list[Line]) -> float | None:
    for number, line in lines:
        if match := _RUNTIME.match(line):
            return numbers(number, match[1], ("runtime",))[0]
    return None


def _require_whole_last_number(rows: list[Line]) -> None:
    """Detects a file cut off inside its last service time; the layout has no row count to check."""
    services = [cells(line)[-1] for _, line in rows[1:]]
    if len(services) > 2 and len(set(services[:-1])) == 1:
        usual, last = services[-2:]
        if last != usual and usual.startswith(last) and len(cells(rows[-1][1])) > len(COLUMNS):
            found = f"line {rows[-1][0]} stops at the service time {last} where all others have {usual}"
            raise InstanceError(f"{found}; copy the file again if it is cut off, or else end the line")


def write_solomon(instance: Instance, path: Path) -> None:
    """The runtime takes the place of the name, so that other programs can read the file."""
    name = "vrptw" if instance.runtime is None else f"runtime:{_spell(instance.runtime)}"
    header = _HEADER.format(vehicles=instance.vehicles, capacity=_spell(instance.capacity))
    rows = [
        f"{node:>5}" + "".join(f" {_spell(value):>10}" for value in row)
        for node, row in enumerate(instance.table)
    ]
    path.write_text("\n".join([name, "", header, *rows, ""]), encoding="utf-8")


def _spell(value: float) -> str:
    return np.format_float_positional(float(value), trim="-")
