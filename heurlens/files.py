"""Writing files so that a reader, or a run that was killed, never meets half of one."""

import pickle
import uuid
from pathlib import Path
from typing import Any


def write_whole(path: Path, content: str | bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{uuid.uuid4().hex}.draft")
    try:
        draft.write_bytes(content.encode() if isinstance(content, str) else content)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def keep(result: object, path: Path) -> None:
    """Leaves a result for a later job of the same workflow."""
    write_whole(path, pickle.dumps(result, protocol=pickle.HIGHEST_PROTOCOL))


def fetch(path: Path) -> Any:
    return pickle.loads(path.read_bytes())
