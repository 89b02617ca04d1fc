"""The run store: every finished run, kept for good, out of Snakemake's reach.

    store/FORMAT                               the format version
    store/<solver>/<instance>/<writer>.runs    a line a run: its CRC-32, a space, and its JSON

`inputs.py` also notes here which data files a solver writes.

No two processes ever append to one file, so a shared file system needs no locks. A line that was cut short
or garbled fails its checksum, and that run alone is done again.
"""

import json
import os
import time
import uuid
import zlib
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple

from heurlens.design.errors import InputError
from heurlens.files import write_whole
from heurlens.solvers.protocol import Run

FORMAT_VERSION = 1
_SYNC_SECONDS = 1.0


class Record(NamedTuple):
    """What came of a run."""

    status: str
    cost: float | None
    iterations: int | None
    extras: dict[str, float]
    solution: Any
    cpu_seconds: float | None
    wall_seconds: float
    time_limit: float | None
    message: str

    inputs: Sequence[tuple[str, str]] = ()
    """The name and digest of each data file that the run may have read."""


def check_format(folder: Path) -> None:
    """Refuses a store from a newer release, before anything is written."""
    marker = folder / "FORMAT"
    found = marker.read_bytes().strip() if marker.exists() else b""
    if found.isdigit() and int(found) > FORMAT_VERSION:
        raise InputError(
            f"{folder} has format {int(found)} and this heurlens reads up to {FORMAT_VERSION}; "
            "upgrade heurlens, or choose another results folder"
        )


class StoredRuns:
    """The runs of one solver on one instance."""

    def __init__(self, folder: Path, files: ExitStack) -> None:
        self._folder, self._files = folder, files
        self._file: BinaryIO | None = None
        self._synced = time.monotonic()
        self._records: dict[str, list[Record]] = {}
        for path in sorted(folder.glob("*.runs")):
            for entry in _intact_entries(path):
                record = Record(**entry["record"], inputs=entry.get("inputs", ()))
                self._records.setdefault(json.dumps(entry["run"]), []).append(record)

    def find(self, run: Run, task_seed: int) -> list[Record]:
        return self._records.get(json.dumps(_key(run, task_seed)), [])

    def add(self, run: Run, task_seed: int, record: Record) -> None:
        if self._file is None:
            self._folder.mkdir(parents=True, exist_ok=True)
            name = f"{time.time_ns()}-{uuid.uuid4().hex[:12]}.runs"  # sorted, the earliest answer wins
            self._file = self._files.enter_context((self._folder / name).open("xb"))
        key = _key(run, task_seed)
        fields = record._asdict()
        inputs = fields.pop("inputs")
        entry = {"run": key, "record": fields} | ({"inputs": inputs} if inputs else {})
        line = json.dumps(entry, separators=(",", ":")).encode()
        self._file.write(b"%08x %s\n" % (zlib.crc32(line), line))
        self._file.flush()
        if time.monotonic() - self._synced > _SYNC_SECONDS:
            os.fsync(self._file.fileno())
            self._synced = time.monotonic()
        self._records.setdefault(json.dumps(key), []).append(record)


@contextmanager
def open_stored_runs(store: Path, solver: str, instance: str) -> Iterator[StoredRuns]:
    """`solver` and `instance` are fingerprints of their content."""
    check_format(store)
    if not (store / "FORMAT").exists():
        write_whole(store / "FORMAT", f"{FORMAT_VERSION}\n")
    with ExitStack() as files:
        yield StoredRuns(store / solver / instance, files)


def _key(run: Run, task_seed: int) -> dict[str, object]:
    setting = {name: value for name, value in sorted(run.setting.items()) if value is not None}
    return {"setting": setting, "seed": run.seed, "instance_seed": task_seed, "budget": list(run.budget)}


def _intact_entries(path: Path) -> Iterator[dict[str, Any]]:
    for line in path.read_bytes().split(b"\n"):
        checksum, _, text = line.partition(b" ")
        if text and checksum == b"%08x" % zlib.crc32(text):
            yield json.loads(text)
