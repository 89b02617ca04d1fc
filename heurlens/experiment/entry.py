"""One instance of a study, without its data."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from heurlens.design.seeds import Place
from heurlens.design.values import Value


@dataclass(frozen=True)
class Entry:
    name: str
    split: str
    index: int
    place: Place
    """The key from which its settings and seeds are drawn."""
    digest: str
    """A fingerprint of its content."""
    features: Mapping[str, Value | None]
    quantities: Mapping[str, float]
    """The numbers that a budget may use."""
    path: Path | None = None
    copy_of: str | None = None
    """An earlier instance with the same content and features. The analyses count the two as one."""
    family: str | None = None
    words: tuple[str, ...] = ()
    """The instance as command-line arguments."""
    best_known: float | None = None


def scaled(count: int, scale: float) -> int:
    return max(min(count, 2), round(count * scale))
