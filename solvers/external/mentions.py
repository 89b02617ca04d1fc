"""The files that a script names."""

import os
import re
import shutil
from collections.abc import Iterator
from pathlib import Path

SCRIPTS = {".awk", ".bash", ".jl", ".js", ".lua", ".m", ".php", ".pl", ".py", ".r", ".rb", ".sh"}
BUILT = {".c", ".cc", ".class", ".cpp", ".dll", ".dylib", ".exe", ".go", ".jar", ".java", ".rs", ".so"}
SETTINGS = {".cfg", ".conf", ".ini", ".properties", ".toml", ".yaml", ".yml"}
_PROGRAM_MARKS = (b"#!", b"\x7fELF", b"\xcf\xfa\xed\xfe", b"\xca\xfe\xba\xbe")  # the last two are macOS's

_COMMENT = re.compile(r"(?m)(^|\s)#.*")
_HOME = re.compile(r"\$HOME\b|\$\{HOME\}")
_VARIABLE = re.compile(r"\$\{[^{}]*\}|\$\w+|\{\w*\}")

# Unlike Path's, these take any word: however long, and with any character.
is_file, _is_folder, _expand_user = os.path.isfile, os.path.isdir, os.path.expanduser


def named_in(script: str, folders: list[Path], on_path: bool) -> Iterator[Path]:
    """The programs, source code and settings."""
    words, folders = _words_and_folders(script, folders)
    for word in words:
        for folder in folders:
            yield from _matches(word, folder)
        if on_path and "/" not in word and (installed := shutil.which(word)):
            yield Path(installed)


def any_file_named_in(script: str, folders: list[Path]) -> Iterator[Path]:
    words, folders = _words_and_folders(script, folders)
    return filter(is_file, (folder / word for word in words for folder in folders))


def _words_and_folders(script: str, folders: list[Path]) -> tuple[list[str], list[Path]]:
    """A word may name a file from any of the folders, or from one that the script names: `$BIN/solver`."""
    words = _words(script)
    for _ in range(2):
        named = filter(_is_folder, [folder / word for folder in folders for word in words])
        folders = list(dict.fromkeys(folder.resolve() for folder in [*folders, *named]))
    return words, folders


def _words(script: str) -> list[str]:
    """What may be paths. A variable becomes `*`, and only what follows the last such folder is kept."""
    text = _VARIABLE.sub("*", _HOME.sub("~", _COMMENT.sub(" ", script)))
    quoted = ["".join(either) for either in re.findall(r""""([^"\n\0]*)"|'([^'\n\0]*)'""", text)]
    words = []
    for word in quoted + re.findall(r"[\w./~*+@-]+", text):
        tail = re.sub(r"^.*\*[^/]*/", "", word)
        words += [_expand_user(tail), tail.lstrip("/")]  # `$(dirname $0)/solver` leaves `/solver`
    return [word for word in dict.fromkeys(words) if word.strip("/") and not word.startswith("*")]


def _matches(word: str, folder: Path) -> list[Path]:
    path = folder / word
    if "*" in word:  # `./solver-$VARIANT`
        prefix = path.name.partition("*")[0]
        listable = prefix and _is_folder(path.parent) and os.access(path.parent, os.R_OK)
        siblings = sorted(path.parent.iterdir()) if listable else []
        return [file for file in siblings if file.name.startswith(prefix) and _is_program(file)]
    if is_file(path):
        return [path] if path.suffix.lower() in SCRIPTS | BUILT | SETTINGS or _is_program(path) else []
    if is_file(f"{folder}/{word.replace('.', '/')}.class"):  # `java -cp build Main`
        return sorted(folder.rglob("*.class"))
    return []


def _is_program(file: Path) -> bool:
    return head(file, 4).startswith(_PROGRAM_MARKS)


def head(file: Path, size: int) -> bytes:
    if not is_file(file) or not os.access(file, os.R_OK):
        return b""
    with file.open("rb") as stream:
        return stream.read(size)
