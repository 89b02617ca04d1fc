"""The workflow's lock. Unlike Snakemake's, the operating system releases it after a kill."""

import fcntl
import os
import threading
from pathlib import Path
from typing import IO

from heurlens.design.errors import InputError

_ONE_WORKFLOW, _ALIVE = 0, 1
"""The two locked bytes. Jobs wait only on the second, so they never block a new workflow."""


def hold(path: Path) -> IO[str]:
    """Takes the lock. Closing the returned file releases it."""
    path.parent.mkdir(parents=True, exist_ok=True)
    file = path.open("a")
    if not _takes(file.fileno(), fcntl.LOCK_EX, _ONE_WORKFLOW):
        raise InputError(f"another workflow is using {path.parents[1]}; let it end, or use another folder")
    fcntl.lockf(file, fcntl.LOCK_EX, 1, _ALIVE)
    return file


def end_with_the_workflow(path: Path, local: bool) -> None:
    """Ends this job as soon as the workflow does, however it dies."""
    file = os.open(path, os.O_RDONLY)

    def wait() -> None:
        fcntl.lockf(file, fcntl.LOCK_SH, 1, _ALIVE)
        os._exit(1)

    # On some clusters a node does not see the locks of another.
    if local or not _takes(file, fcntl.LOCK_SH, _ALIVE):
        threading.Thread(target=wait, daemon=True).start()
    else:
        os.close(file)


def _takes(file: int, kind: int, byte: int) -> bool:
    try:
        fcntl.lockf(file, kind | fcntl.LOCK_NB, 1, byte)
    except BlockingIOError, PermissionError:
        return False
    return True
