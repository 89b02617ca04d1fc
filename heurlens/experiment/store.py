"""The run store: every finished run, kept permanently, out of Snakemake's reach.

    store/FORMAT                               the format version
    store/<solver>/<instance>/<writer>.runs    one line for each run: its CRC-32, a space, and its JSON

`versions.py` describes each solver in its folder.

No two processes ever append to one file, so a shared file system needs no locks. A line that was cut short
or garbled fails its checksum, and that run alone is done again.
"""

import json
import os
import time
import uuid
import zlib
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple

from heurlens.design.errors import InputError
from heurlens.design.values import Setting, Value
from heurlens.files import write_whole
from heurlens.solvers.protocol import Run

FORMAT_VERSION = 1
_SYNC_SECONDS = 1.0


class Record(NamedTuple):
    """What came of a run."""

    status: str
    cost: float | None
    iterations: int | None
    extras: dict[str, Value]
    solution: Any
    cpu_seconds: float | None
    wall_seconds: float
    time_limit: float | None
    message: str
    cpu_limit: float | None = None
    attempt: int = 0
    """The value of `Version.attempt` when the run was made."""
    inputs: Sequence[tuple[str, str]] = ()
    """Only in 0.2.0's records: the name and digest of each data file that the run may have read."""

    @property
    def result(self) -> float | None:
        """What a replay compares: the cost, or else the first other number, or else the time."""
        numbers = {name: x for name, x in self.extras.items() if not isinstance(x, str | bool)}
        ranked = [
            self.cost,
            *(numbers[name] for name in sorted(numbers, key="time".__eq__)),
            self.cpu_seconds,
        ]
        return next((each for each in ranked if each is not None), None)


_BESIDE_THE_RECORD = tuple(Record._field_defaults)
"""Fields stored outside a line's `record`, since version 0.2.0 would reject them inside it."""


def check_format(folder: Path) -> None:
    """Refuses a store from a newer release, before anything is written."""
    marker = folder / "FORMAT"
    found = marker.read_bytes().strip() if marker.exists() else b""
    if found.isdigit() and int(found) > FORMAT_VERSION:
        raise InputError(
            f"{folder} has format {int(found)} and this heurlens reads up to {FORMAT_VERSION}; "
            "upgrade heurlens, or choose another results folder"
        )


def create_store(folder: Path) -> None:
    check_format(folder)
    if not (folder / "FORMAT").exists():
        write_whole(folder / "FORMAT", f"{FORMAT_VERSION}\n")


class Key(NamedTuple):
    instance: str
    """A fingerprint of its content."""
    instance_seed: int
    run: Run


class StoredRuns:
    """The runs of one version of a solver. It holds one instance's runs in memory at a time."""

    def __init__(self, folder: Path, defaults: Setting | None = None) -> None:
        """`defaults` fill in the parameters that a solver has gained since a run was stored."""
        self._folder, self._defaults = folder, defaults or {}
        self._read: tuple[str, dict[str, list[Record]]] = ("", {})
        self._file: BinaryIO | None = None
        self._synced = time.monotonic()

    def find(self, key: Key) -> list[Record]:
        """The stored records of this run, earliest first."""
        if self._read[0] != key.instance:
            self._read = (key.instance, {})
            for path in sorted((self._folder / key.instance).glob("*.runs")):
                for entry in _intact_entries(path):
                    beside = {name: entry[name] for name in _BESIDE_THE_RECORD if name in entry}
                    self._records(entry["run"]).append(Record(**entry["record"], **beside))
        return self._records(_written(key))

    def _records(self, run: dict[str, Any]) -> list[Record]:
        setting = _active({**self._defaults, **run["setting"]})
        return self._read[1].setdefault(json.dumps(run | {"setting": setting}), [])

    def add(self, key: Key, record: Record) -> None:
        folder = self._folder / key.instance
        if self._file is None or Path(self._file.name).parent != folder:
            self.close()
            folder.mkdir(parents=True, exist_ok=True)
            self._file = (folder / f"{time.time_ns()}-{uuid.uuid4().hex[:12]}.runs").open("xb")
        fields = record._asdict()
        beside = {name: value for name in _BESIDE_THE_RECORD if (value := fields.pop(name))}
        line = json.dumps({"run": _written(key), "record": fields, **beside}, separators=(",", ":")).encode()
        self._file.write(b"%08x %s\n" % (zlib.crc32(line), line))
        self._file.flush()
        if time.monotonic() - self._synced > _SYNC_SECONDS:
            os.fsync(self._file.fileno())
            self._synced = time.monotonic()
        if self._read[0] == key.instance:
            self._records(_written(key)).append(record)

    def close(self) -> None:
        file, self._file = self._file, None
        if file:
            file.close()


def _written(key: Key) -> dict[str, Any]:
    setting, seed, budget, _ = key.run
    return {
        "setting": _active(setting),
        "seed": seed,
        "instance_seed": key.instance_seed,
        "budget": list(budget),
    }


def _active(setting: Setting) -> Setting:
    return {name: value for name, value in sorted(setting.items()) if value is not None}


def _intact_entries(path: Path) -> Iterator[dict[str, Any]]:
    for line in path.read_bytes().split(b"\n"):
        checksum, _, text = line.partition(b" ")
        if text and checksum == b"%08x" % zlib.crc32(text):
            yield json.loads(text)
