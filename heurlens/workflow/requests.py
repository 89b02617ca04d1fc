"""Decides when a stage runs again.

Snakemake uses file times, so it misses an edit to imported code and, once `.snakemake/` is gone, an edit to
the config. So each stage has a fingerprint, reads a request file, and records the fingerprint in a receipt
when it finishes. If the two fingerprints differ, the request is rewritten, and Snakemake sees an input that
is newer than the outputs.
"""

import glob
import json
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from heurlens.experiment.results_folder import ResultsFolder
from heurlens.files import digest_of, unused_name, write_whole


def read_receipt(folder: ResultsFolder, study: str, stage: str) -> dict[str, Any]:
    with suppress(FileNotFoundError, ValueError):
        return dict(json.loads(folder.receipt(study, stage).read_bytes()))
    with suppress(FileNotFoundError, ValueError):
        return _receipt_without_digests(folder, study, stage)
    return {"fingerprint": None, "files": {}}


def _receipt_without_digests(folder: ResultsFolder, study: str, stage: str) -> dict[str, Any]:
    """Reads a receipt from version 0.2.0. A file no newer than the stage's result counts as unedited."""
    names = json.loads((folder.work / study / f"{stage}.receipt").read_bytes())["files"]
    ended = folder.result(study, stage).stat().st_mtime + 2
    paths = {name: folder.public(study) / name for name in names if (folder.public(study) / name).is_file()}
    digests = {
        name: digest_of(p.read_bytes()) if p.stat().st_mtime < ended else "" for name, p in paths.items()
    }
    return {"fingerprint": None, "files": digests}


def is_answered(folder: ResultsFolder, study: str, stage: str, wanted: str) -> bool:
    receipt = read_receipt(folder, study, stage)
    files = [folder.result(study, stage), *(folder.public(study) / name for name in receipt["files"])]
    return receipt["fingerprint"] == wanted and all(file.exists() for file in files)


def write_request(
    folder: ResultsFolder, study: str, stage: str, wanted: str, content: dict[str, Any]
) -> None:
    # Include the time, since Snakemake ignores a newer input whose checksum is unchanged.
    request = {"study": study, "stage": stage, "fingerprint": wanted, "time": time.time(), **content}
    write_whole(folder.request(study, stage, wanted), json.dumps(request))


def write_receipt(
    folder: ResultsFolder, study: str, stage: str, answered: str | None, files: dict[str, str]
) -> None:
    """`files` holds the digest of each, by its name."""
    write_whole(folder.receipt(study, stage), json.dumps({"fingerprint": answered, "files": files}))


def _edited(folder: ResultsFolder, study: str, files: dict[str, str]) -> dict[str, str]:
    paths = {name: folder.public(study) / name for name in files}
    return {
        n: files[n]
        for n, path in paths.items()
        if path.is_file() and digest_of(path.read_bytes()) != files[n]
    }


def copy_edited_files(folder: ResultsFolder, study: str, stage: str) -> Iterator[Path]:
    """Backs up the result files that the user edited, before they are replaced. Yields each new copy."""
    for name in _edited(folder, study, read_receipt(folder, study, stage)["files"]):
        path = folder.public(study) / name
        content = path.read_bytes()
        if all(
            copy.read_bytes() != content for copy in path.parent.glob(f"{glob.escape(path.stem)}.edited*")
        ):
            write_whole(copy := unused_name(path.with_stem(f"{path.stem}.edited")), content)
            yield copy


def withdraw(folder: ResultsFolder, study: str, stage: str, wanted: str) -> None:
    """Deletes what a stage published for another config, so that no stale number stays in sight.

    A file that the user has edited stays.
    """
    files = read_receipt(folder, study, stage)["files"]
    edited = _edited(folder, study, files)
    for name in files.keys() - edited.keys():
        (folder.public(study) / name).unlink(missing_ok=True)
    write_receipt(folder, study, stage, None, edited)
    folder.result(study, stage).unlink(missing_ok=True)
    for request in (folder.work / study).glob(folder.request(study, stage, "*").name):
        if request != folder.request(study, stage, wanted):
            request.unlink()
