"""The further files that a solver may read: tables, shared libraries, and what `make` builds it from.

Their names cannot tell an input from an output, so they are no part of the solver's identity. Each stored run
remembers those that it left unchanged.
"""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from heurlens.solvers.external.dependencies import (
    MAX_SCRIPT_BYTES,
    SYSTEM,
    is_python,
    python_strings,
    written_by,
)
from heurlens.solvers.external.mentions import BUILT, SCRIPTS, SETTINGS, any_file_named_in, head

_MAX_PROGRAM_BYTES = 32_000_000
_OUTPUTS = {".err", ".lock", ".log", ".o", ".out", ".stderr", ".stdout", ".tmp"}

_DOCUMENTS = {".html", ".md", ".pdf", ".png", ".rst", ".svg", ".tex"}
_HEADERS = {".h", ".hpp"}
_LIBRARIES = {".dll", ".dylib", ".so"}
_MAKEFILES = ("GNUmakefile", "makefile", "Makefile")
_MACHINE = re.compile(r"/(dev|etc|proc|run|sys)/")
_PATH_IN_PROGRAM = re.compile(rb"(?<=\0)[\w./$@+-]{4,200}(?=\0)")


def data_files(sources: Sequence[Path], arguments: str, folder: Path) -> list[Path]:
    code = [source for source in sources if source.is_file()]
    folders = list(dict.fromkeys([folder, *(source.parent for source in code)]))
    found = {file.resolve() for source in code for file in _named_by(source, folders)}
    found |= {file.resolve() for file in any_file_named_in(arguments, folders)}
    return sorted(
        file
        for file in found.difference(sources)
        if file.suffix.lower() not in _OUTPUTS | _DOCUMENTS
        and (
            file.is_relative_to(folder.resolve())
            or not (SYSTEM.match(str(file)) or _MACHINE.match(str(file)))
        )
    )


def _named_by(source: Path, folders: list[Path]) -> Iterator[Path]:
    content = head(source, MAX_SCRIPT_BYTES)
    if b"\0" in content:
        words = set(_PATH_IN_PROGRAM.findall(head(source, _MAX_PROGRAM_BYTES)))
        named = any_file_named_in(b" ".join(word for word in words if b"." in word).decode(), folders)
        # A program also holds the names of its source files, which it does not read.
        yield from (file for file in named if file.suffix.lower() not in BUILT - _LIBRARIES | _HEADERS)
    elif source.suffix.lower() not in BUILT:
        text = content.decode("utf-8-sig", errors="replace")
        python = is_python(source, text)
        named = any_file_named_in(python_strings(text) if python else text, folders)
        written = written_by(text)
        yield from (f for f in named if f.name not in written and f.suffix.lower() not in SCRIPTS | SETTINGS)
        if re.search(r"(?m)^[^#\n]*\bmake\s", text) and not python:
            yield from _built_from(text, folders)


def _built_from(script: str, folders: list[Path]) -> Iterator[Path]:
    for makefile in any_file_named_in(f"{script}\n{' '.join(_MAKEFILES)}", folders):
        if makefile.name in _MAKEFILES:
            yield makefile
            yield from (f for f in makefile.parent.glob("*.*") if f.suffix in BUILT | _HEADERS)
