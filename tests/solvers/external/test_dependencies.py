"""Which files make stored runs stale."""

import os
import shutil
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from heurlens.solvers.external import command_solver, function_solver
from heurlens.solvers.sources import digest_files
from tests.solvers.external.helpers import NO_PARAMETERS, perform, script

BINARY = b"\x7fELF\0"


def lay_out(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())


def solver_of(folder, command=("./runner",)):
    return command_solver(list(command), NO_PARAMETERS, folder, 60, ())


def names(solver, folder):
    return {os.path.relpath(file, folder) for file in solver.sources}


@pytest.mark.parametrize(
    ("body", "files"),
    [
        ('./solver "$4" | awk -f last.awk | grep -o 1', {"solver": BINARY, "last.awk": ""}),
        ('exec "$(dirname "$0")/bin/solver" "$@"', {"bin/solver": BINARY}),
        ("BIN=../build\nEXE=${BIN}/solver\n$EXE", {"../build/solver": BINARY}),
        ('"$HERE/my solver" $4', {"my solver": BINARY}),
        ("./solver-$6", {"solver-a": BINARY, "solver-b": BINARY}),
        ("java -jar lib/x.jar --settings=x.cfg", {"lib/x.jar": b"PK\0", "x.cfg": ""}),
        ("java -cp out my.Main", {"out/my/Main.class": b"\0", "out/my/Move.class": b"\0"}),
        ("sh ./inner.sh", {"inner.sh": "Rscript h.R", "h.R": 'source("moves.R")', "moves.R": ""}),
        ("python3 -m h", {"h/__init__.py": "", "h/__main__.py": "from . import moves", "h/moves.py": ""}),
        ("python3 h.py", {"h.py": 'run([HERE / "build" / "x" / "solver"])', "build/x/solver": BINARY}),
    ],
)
def test_what_a_runner_calls_is_found_and_nothing_else(tmp_path, body, files):
    folder = tmp_path / "study"
    script(folder / "runner", f"# see study.yaml\n{body}")
    lay_out(folder, files | {"study.yaml": "", "plot.py": "", "other": BINARY, "solver-1.log": ""})
    assert names(solver_of(folder), folder) == {"runner", *files}


def test_a_program_of_ones_own_on_the_path_or_at_home_is_found(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", f"{tmp_path / 'bin'}:{os.environ['PATH']}")
    monkeypatch.setenv("HOME", str(tmp_path))
    for name in ("bin/mine", "tools/one", "tools/two"):
        script(tmp_path / name, "")
    script(tmp_path / "study/runner", "mine | ~/tools/one | $HOME/tools/two | sort | python3")
    assert names(solver_of(tmp_path / "study"), tmp_path) == {
        "study/runner",
        "bin/mine",
        "tools/one",
        "tools/two",
    }


def test_an_interpreter_stands_for_its_script(tmp_path):
    lay_out(tmp_path, {"h.py": "import moves, numpy", "moves.py": "", "a.ini": "", "run.log": ""})
    solver = solver_of(tmp_path, [sys.executable, "h.py", "--settings", "a.ini", "--log", "run.log"])
    assert names(solver, tmp_path) == {"h.py", "moves.py", "a.ini"}


def test_the_identity_survives_runs_and_a_move_but_not_a_rebuild(tmp_path):
    def identity(folder):
        return digest_files(solver_of(folder).sources)

    folder = tmp_path / "here"
    script(
        folder / "runner", 'echo "$@" > now.cfg; ./solver now.cfg > c$1.stdout; tee -a runs.log < c$1.stdout'
    )
    script(folder / "solver", "echo 1")
    before = identity(folder)
    assert perform(solver_of(folder)).cost == 1
    assert identity(folder) == identity(shutil.copytree(folder, tmp_path / "there")) == before
    script(folder / "solver", "echo 2")
    assert identity(folder) != before


def test_a_functions_imports_are_followed(tmp_path, monkeypatch):
    source = '''"""See plot.py."""
import json, numpy, edited
from parts.moves import swap
def solve(*_):
    import late
    open("last.yaml", "w")
'''
    used = {"mine.py": source, "late.py": "", "parts/moves.py": "from .costs import *", "parts/costs.py": ""}
    used |= {"../src/edited/__init__.py": "", "../src/edited/deep/code.py": ""}
    folder = tmp_path / "study"
    lay_out(folder, used | {"plot.py": "", "parts/unused.py": "", "last.yaml": ""})
    monkeypatch.syspath_prepend(tmp_path / "src")
    assert names(function_solver("mine:solve", folder, 60, ()), folder) == set(used)
    installed = function_solver("edited.deep.code:solve", folder, 60, (folder / "plot.py",))
    assert names(installed, folder) == {"../src/edited/__init__.py", "../src/edited/deep/code.py", "plot.py"}


PIECES = st.sampled_from([*"$*{}'\"~>#. \n\0", "x/", "-m ", "import ", "from ", "x" * 300]) | st.text(
    max_size=2
)


@given(st.lists(PIECES).map("".join), st.sampled_from(["/bin/sh", "/bin/python"]))
def test_any_script_has_an_identity(tmp_path_factory, text, interpreter):
    folder = tmp_path_factory.mktemp("any")
    assert script(folder / "runner", text, interpreter) in solver_of(folder).sources


@pytest.mark.parametrize(
    ("body", "files", "data"),
    [
        (
            './solver "$4" < weights.txt > last.txt 2>> run.log',
            {"last.txt": "", "run.log": ""},
            ["weights.txt"],
        ),
        ("LIB=lib ./solver", {"solver": BINARY + b"\0libmove.so\0main.c\0", "main.c": ""}, ["libmove.so"]),
        ("./solver", {"solver": BINARY + b"\0tables/tabu.dat\0/proc/cpuinfo\0"}, ["tables/tabu.dat"]),
        ("make -s solver; ./solver", {}, ["Makefile", "main.cpp", "moves.h"]),
        ("python3 h.py", {"h.py": '"""See notes.md."""\nopen(HERE / "data" / "t.csv")'}, ["data/t.csv"]),
    ],
)
def test_the_data_that_a_runner_may_read_are_found(tmp_path, body, files, data):
    script(tmp_path / "runner", f"# see notes.md\n{body}")
    lay_out(tmp_path, {"solver": BINARY, "notes.md": "", "study.yaml": ""} | dict.fromkeys(data, "") | files)
    assert [os.path.relpath(file, tmp_path) for file in solver_of(tmp_path).data_files()] == data
