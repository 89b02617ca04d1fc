"""The files that decide a solver's results, found by following what its scripts name and import."""

import ast
import re
import shlex
import sys
from collections.abc import Iterable, Iterator
from importlib.machinery import EXTENSION_SUFFIXES
from importlib.util import find_spec
from pathlib import Path

from heurlens.solvers.external.mentions import BUILT, SCRIPTS, SETTINGS, head, is_file, named_in

MAX_SCRIPT_BYTES = 1_000_000

# An update of these, or a move to another machine, must not cost a study its runs.
_INTERPRETER = re.compile(r"(python|pypy|R|Rscript|julia|java|node|perl|ruby|bash|sh|env|uv|conda)[0-9.]*")
SYSTEM = re.compile(r"/(usr/)?(s?bin|lib\w*|share)/|.*/(site|dist)-packages/")
_WRITTEN = re.compile(
    r"""(?:>|\btee\s)\s*["']?([^\s"'<>|;&]+)|["']([^"'\n]+)["'](?:,\s*(?:mode=)?["'][wax]|\)\.write_)"""
)


def command_files(command: list[str], folder: Path) -> list[Path]:
    program = Path(command[0])
    scripts = [folder / word for word in command[1:2] if _INTERPRETER.fullmatch(program.name)]
    arguments = shlex.join(command[1:])
    named = [*named_in(arguments, [folder], on_path=True), *_run_as_module(arguments, [folder])]
    return _with_dependencies([program, *filter(is_file, scripts), *named], folder)


def module_files(module: str, folder: Path) -> list[Path]:
    """Empty if there is no such module."""
    return _with_dependencies(_module_in(module, folder), folder) or _installed(module)


def _with_dependencies(roots: Iterable[Path], folder: Path) -> list[Path]:
    """In the order found, which does not depend on where the folder lies."""
    found: dict[Path, None] = {}
    waiting = list(roots)
    for path in waiting:
        file = path.resolve()
        foreign = _INTERPRETER.fullmatch(path.name) or SYSTEM.match(str(file))
        if file not in found and (file.is_relative_to(folder.resolve()) or not foreign):
            found[file] = None
            waiting += _used_by(file, [file.parent, folder])
    return list(found)


def _used_by(file: Path, folders: list[Path]) -> list[Path]:
    content = head(file, MAX_SCRIPT_BYTES)
    if b"\0" in content or file.suffix.lower() in BUILT | SETTINGS:
        return []
    text = content.decode("utf-8-sig", errors="replace")
    if is_python(file, text):
        used = list(_used_by_python(text, file, folders))
    else:
        shell = file.suffix == ".sh" or bool(re.match(r"#!.*sh\b", text))
        used = [*named_in(text, folders, on_path=shell), *_run_as_module(text, folders)]
    written = written_by(text)
    return [path for path in used if path.name not in written or path.suffix.lower() not in SETTINGS]


def _used_by_python(source: str, file: Path, folders: list[Path]) -> Iterator[Path]:
    for node in _nodes(source):
        if isinstance(node, ast.Import | ast.ImportFrom):
            package, level = getattr(node, "module", None), getattr(node, "level", 0)
            roots = list(file.parents[level - 1 : level]) if level else folders
            for alias in node.names:
                yield from _imported(f"{package}.{alias.name}" if package else alias.name, roots)
    yield from named_in(python_strings(source), folders, on_path=False)


def is_python(file: Path, text: str) -> bool:
    return file.suffix == ".py" or bool(re.match(r"#!.*python", text))


def written_by(script: str) -> set[str]:
    return {Path("".join(target)).name for target in _WRITTEN.findall(script)}


def python_strings(source: str) -> str:
    """All but the docstrings, quoted as a shell script would have them."""
    nodes = _nodes(source)
    docstrings = {node.value for node in nodes if isinstance(node, ast.Expr)}
    constants = [node.value for node in nodes if isinstance(node, ast.Constant) and node not in docstrings]
    return shlex.join(text for text in constants if isinstance(text, str))


def _nodes(source: str) -> list[ast.AST]:
    try:
        return list(ast.walk(ast.parse(source)))
    except (SyntaxError, RecursionError):
        return []  # the first run reports it


def _run_as_module(script: str, folders: list[Path]) -> Iterator[Path]:
    for module in re.findall(r"(?<!\S)-m\s+([A-Za-z_][\w.]*)", script):
        yield from _imported(f"{module}.__main__", folders)


def _imported(module: str, folders: list[Path]) -> list[Path]:
    """A module in one of the folders, or in a package that is installed to be edited."""
    local = [file for folder in folders for file in _module_in(module, folder)]
    if local or module.partition(".")[0] in {*sys.stdlib_module_names, "heurlens"}:
        return local
    return _installed(module, editable_only=True)


def _module_in(module: str, root: Path) -> Iterator[Path]:
    """The module's file, and those of the packages around it."""
    for part in module.split("."):
        names = [f"{part}/__init__.py", *(part + suffix for suffix in (".py", *EXTENSION_SUFFIXES))]
        yield from filter(is_file, (root / name for name in names))
        root /= part


def _installed(module: str, editable_only: bool = False) -> list[Path]:
    """All the code of its top-level package, found without importing it."""
    package = module.partition(".")[0]
    spec = None if package == "__main__" else find_spec(package)
    if spec is None:
        return []
    places = [Path(place) for place in spec.submodule_search_locations or [spec.origin or package]]
    places = [place for place in places if not (editable_only and SYSTEM.match(str(place)))]
    files = (file for place in places for file in [place, *sorted(place.rglob("*"))])
    return [file for file in files if file.suffix.lower() in SCRIPTS | BUILT and file.is_file()]
