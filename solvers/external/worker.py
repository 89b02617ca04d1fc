"""The process in which the user's function runs: a line of JSON in and one out for each call."""

import json
import os
import reprlib
import resource
import sys
import traceback
from collections.abc import Mapping
from pathlib import Path
from pkgutil import resolve_name
from typing import Any


def serve(reference: str) -> None:
    # The function gets an empty input, and all that it prints joins the error output.
    requests, replies = os.fdopen(os.dup(0)), os.fdopen(os.dup(1), "w")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    sys.path.insert(0, str(Path.cwd()))
    reported = set(sys.modules)
    for line in requests:
        status, answer = _answer(reference, json.loads(line))
        new = sys.modules.keys() - reported
        reported |= new
        files = {name: file for name in new if (file := _file_of(name))}
        print(json.dumps([status, answer, files]), file=replies, flush=True)


def _answer(reference: str, request: list[Any]) -> tuple[str, object]:
    """An empty request only imports the function."""
    try:
        function = resolve_name(reference)
    except Exception as error:
        return "unloadable", f"{type(error).__name__}: {str(error)[:200]}"
    if not request:
        return "ok", None
    (instance, is_file, setting, seed, extras), start = request, _cpu_seconds()
    try:
        cost = function(Path(instance) if is_file else instance, setting, seed, **extras)
    except Exception as error:
        traceback.print_exception(error.with_traceback(error.__traceback__ and error.__traceback__.tb_next))
        return "crashed", f"raised {type(error).__name__}"
    took = _cpu_seconds() - start
    if isinstance(cost, Mapping):
        return "ok", [{str(name): _plain(value) for name, value in cost.items()}, took]
    if type(number := _plain(cost)) is float:
        return "ok", [number, took]
    mend = "must return the cost as one number, or a dict of outcomes"
    return "unreadable", f"returned {reprlib.repr(cost)[:200]}, but {mend}"


def _plain(value: Any) -> object:
    """NumPy's numbers as Python's, and None for whatever is no single value."""
    if isinstance(value, str | bytes):
        return value if isinstance(value, str) else None
    try:
        return bool(value) if type(value).__name__ in ("bool", "bool_") else float(value)
    except TypeError, ValueError, OverflowError:
        return None


def _cpu_seconds() -> float:
    return sum(sum(resource.getrusage(who)[:2]) for who in (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))


def _file_of(module: str) -> str | None:
    """None for the standard library, and for the solver's folder, which is watched as a whole."""
    file = getattr(sys.modules.get(module), "__dict__", {}).get("__file__")
    if not isinstance(file, str) or module.partition(".")[0] in sys.stdlib_module_names:
        return None
    path = Path(file).resolve()
    return None if path.is_relative_to(_HOME) else str(path)


_HOME = Path.cwd()

if __name__ == "__main__":
    serve(sys.argv[1])
