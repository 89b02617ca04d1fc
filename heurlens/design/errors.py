"""The error that a user can fix."""

from collections.abc import Iterable
from difflib import get_close_matches


class InputError(ValueError):
    """Bad input. The message names the place, the cause and the fix, and is shown with no traceback."""


def suggest(word: object, known: Iterable[object]) -> str:
    """A hint for an unknown name: the nearest known name, or else all of them."""
    names = {str(name).lower(): str(name) for name in known}
    if near := get_close_matches(str(word).lower(), names, n=1):
        return f"did you mean '{names[near[0]]}'?"
    shown = list(names.values())
    if not shown:
        return "remove it"
    return f"use one of {', '.join(shown[:20])}{', ...' if len(shown) > 20 else ''}"


class located:
    """Puts a file or a key before the message of an InputError raised inside.

    It is a class, because every draw enters one, and `contextmanager` takes three times as long.
    """

    def __init__(self, place: object) -> None:
        self._place = place

    def __enter__(self) -> None:
        pass

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        if isinstance(error, InputError):
            error.args = (f"{self._place}: {error}",)
