"""Atomic writes, so that neither a reader nor a killed run ever sees half a file."""

import hashlib
import pickle
import uuid
from collections.abc import Mapping
from itertools import chain, count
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


def unused_name(path: Path) -> Path:
    """The path itself, or else with `-2`, `-3` and so on before its suffix."""
    numbered = (path.with_stem(f"{path.stem}-{number}") for number in count(2))
    return next(each for each in chain([path], numbered) if not each.exists())


def digest_of(content: str | bytes) -> str:
    return hashlib.sha256(content.encode() if isinstance(content, str) else content).hexdigest()


def digests_of(files: Mapping[str, str | bytes]) -> dict[str, str]:
    """Hashes of the files that we wrote, to detect a user's later edits."""
    return {name: digest_of(content) for name, content in files.items()}
