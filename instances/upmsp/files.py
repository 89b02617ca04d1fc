"""Vallada and Ruiz's file format.

`jobs machines 1`; a line to ignore; one row of `machine time` pairs per job; `SSD`; then for each machine
`M<k>` and its setup times, with a row for each previous job.
"""

import re
import warnings
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple, TextIO

import numpy as np
from charset_normalizer import from_bytes
from numpy.typing import NDArray

from heurlens.instances.problem import InstanceError
from heurlens.instances.upmsp.data import Instance, Times, as_times, check_size

MAX_LINE_LENGTH = 1_000_000
MAX_TITLE_LINES = 100

_SEPARATORS = str.maketrans(',;|"\xa0\ufeff', " " * 6)
_HEADER = re.compile(r"([0-9]{1,9})\s+([0-9]{1,9})(\s+1)?")


class Line(NamedTuple):
    number: int
    text: str


def recognises(path: Path) -> bool:
    with _open(path) as file:
        head = file.read(MAX_LINE_LENGTH).translate(_SEPARATORS)
    return bool(
        re.match(r"\s*[0-9]+[ \t]+[0-9]+[ \t]+1\s", head) or re.search(r"(?im)^[ \t]*SSD[ \t]*$", head)
    )


def read(path: Path) -> Instance:
    try:
        with _open(path) as file:
            return _parse(_lines(file))
    except InstanceError as error:
        raise InstanceError(f"{path}: {error}") from None


def write(instance: Instance, path: Path) -> None:
    machines = np.broadcast_to(np.arange(instance.machines), instance.processing.T.shape)
    pairs = np.stack([machines, instance.processing.T], axis=2).reshape(instance.jobs, -1)
    with path.open("w", encoding="ascii", newline="\n") as file:
        file.write(f"{instance.jobs}  {instance.machines}  1\n{instance.machines}\n")
        file.write(_spell_rows(pairs.tolist(), indent="\t") + "SSD\n")
        for machine, setup in enumerate(instance.setup):
            file.write(f"M{machine}\n{_spell_rows(setup.tolist())}")


def _spell_rows(rows: list[list[int]], indent: str = "") -> str:
    template = indent + "\t".join(["%d"] * len(rows[0])) + "\n"
    return "".join(template % tuple(row) for row in rows)


def _open(path: Path) -> TextIO:
    with path.open("rb") as file:
        guess = from_bytes(file.read(1024), cp_isolation=["utf_8", "utf_16"], threshold=1).best()
    return path.open(encoding=guess.encoding if guess else "utf_8", errors="replace")


def _lines(file: TextIO) -> Iterator[Line]:
    for number, line in enumerate(iter(lambda: file.readline(MAX_LINE_LENGTH), ""), start=1):
        if len(line) == MAX_LINE_LENGTH:
            raise InstanceError(
                f"line {number} has over {MAX_LINE_LENGTH:,} characters; put each row on a line of its own"
            )
        if text := line.translate(_SEPARATORS).strip():
            yield Line(number, text)


def _parse(lines: Iterator[Line]) -> Instance:
    jobs, machines = _read_size(lines)
    processing = _read_processing(lines, jobs, machines)
    setup = np.stack([_read_setups(lines, jobs, machine) for machine in range(machines)])
    setup[:, range(jobs), range(jobs)] = 0
    for line in lines:
        if line.text[0].isdigit() or re.fullmatch(r"(?i)M\s*[0-9]+", line.text):
            raise InstanceError(
                f"line {line.number} follows the last machine's setups; mend the header's size"
            )
    return Instance(processing, setup, int(setup.max()))


def _read_size(lines: Iterator[Line]) -> tuple[int, int]:
    for line in islice(lines, MAX_TITLE_LINES):
        if header := _HEADER.fullmatch(line.text):
            jobs, machines = int(header[1]), int(header[2])
            check_size(jobs, machines)
            return jobs, machines
    raise InstanceError("found no header; start with a line `jobs machines 1`")


def _read_processing(lines: Iterator[Line], jobs: int, machines: int) -> Times:
    rows = _take(lines, jobs + 1, "the processing times")
    if rows[-1].text.upper() == "SSD":  # the line to ignore was blank
        rows.pop()
    else:
        _expect(lines, "SSD", f"the processing times of {jobs} jobs")
        rows.pop(0)
    pairs = _read_table(rows, 2 * machines).reshape(jobs, machines, 2)
    named, times = pairs[..., 0], pairs[..., 1]
    for job in np.flatnonzero((np.sort(named) != np.arange(machines)).any(axis=1)):
        mend = f"write `machine time` for each machine from 0 to {machines - 1}"
        raise InstanceError(f"line {rows[job].number} does not name every machine once; {mend}")
    return np.ascontiguousarray(np.take_along_axis(times, np.argsort(named), axis=1).T)


def _read_setups(lines: Iterator[Line], jobs: int, machine: int) -> Times:
    _expect(lines, f"M{machine}", f"{jobs} rows of setup times" if machine else "SSD")
    return _read_table(_take(lines, jobs, f"the setup times of M{machine}"), jobs)


def _take(lines: Iterator[Line], count: int, what: str) -> list[Line]:
    taken = list(islice(lines, count))
    if len(taken) < count:
        raise InstanceError(f"the file ends before it has given {what}; is it cut off?")
    return taken


def _expect(lines: Iterator[Line], label: str, after: str) -> None:
    [line] = _take(lines, 1, f"the line `{label}`")
    if "".join(line.text.split()).upper() != label:
        found = f"line {line.number} starts {line.text[:20]!r}"
        raise InstanceError(f"{found}, but `{label}` must follow {after}; mend the rows or the header's size")


def _read_table(rows: list[Line], width: int) -> Times:
    try:
        with warnings.catch_warnings(action="error"):  # before 2.3, NumPy only warns as it cuts a fraction
            return as_times(_numbers([row.text for row in rows], width, np.int64))
    except ValueError:  # go through it again, seven times as slowly, to read `12.0` or to name the line
        return np.concatenate([_read_row(row, width) for row in rows])


def _read_row(row: Line, width: int) -> Times:
    try:
        return as_times(_numbers([row.text], width, np.float64))
    except InstanceError as error:
        raise InstanceError(f"line {row.number}: {error}; use a unit of time in which all are") from None
    except ValueError:
        count = len(row.text.split())
        fault = f"has {count} values" if count != width else "has a value that is no number"
        mend = f"it needs {width} whole numbers; is the file cut off or edited?"
        raise InstanceError(f"line {row.number} {fault}, but {mend}") from None


def _numbers(texts: list[str], width: int, kind: type) -> NDArray[Any]:
    table: NDArray[Any] = np.loadtxt(texts, kind, comments=None, ndmin=2)
    return table.reshape(len(table), width)  # raises ValueError for another width
