"""Stored runs are reused if, and only if, the solver is the same."""

import shutil
import subprocess
import sys
import zipfile

import pytest

from heurlens.design.errors import InputError
from heurlens.solvers.sources import digest_files
from tests import toy
from tests.needs import need_program
from tests.solvers.external.helpers import script

RUNS = 4 * 6


def write(folder, solver=None, **changes):
    solver = {"command": "./runner"} | solver if "function" not in (solver := solver or {}) else solver
    return toy.write_study(folder, files=4, solver=solver, parameters={"x": "integer(1, 9)"}, **changes)


def offset(config, **occasion):
    """Every solver here gives x plus an offset. Returns the offsets in the table, and the runs solved."""
    table, solved = toy.solve(config, **occasion)
    return set((table["cost"] - table["x"]).round()), solved


def put(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)


# Each sets up a solver with this offset in the folder, and returns its `solver` keys if they are not the
# usual.


def built_file_name(folder, value, monkeypatch):
    put(folder / "configs/fast.cfg", str(value))
    script(folder / "runner", "P=fast; echo $(($(cat configs/$P.cfg) + $6))")


def data_beside_the_folder(folder, value, monkeypatch):
    put(folder / "../tables/offset", str(value))
    script(folder / "runner", "echo $(($(cat ../tables/offset) + $6))")


def environment_variable(folder, value, monkeypatch):
    monkeypatch.setenv("BASE", str(value))
    script(folder / "runner", "echo $((BASE + $6))")


def import_path(folder, value, monkeypatch):
    put(folder / "src/heur.py", f"VALUE = {value}")
    imports = "import sys; sys.path.insert(0, 'src'); import heur"
    put(folder / "mine.py", f"{imports}\ndef solve(i, s, seed): return heur.VALUE + s['x']")
    return {"function": "mine:solve"}


def sources_that_the_runner_builds(folder, value, monkeypatch):
    put(folder / "src/main.sh", f"echo $(({value} + $6))")
    put(folder / "Makefile", "solver: src/main.sh\n\tcp src/main.sh solver\n")
    script(folder / "runner", f'{need_program("make")} -s >&2; sh solver "$@"')


def archive_outside(folder, value, monkeypatch):
    """As a jar is: found through a variable, and rebuilt in place."""
    with zipfile.ZipFile(folder.parent / "solver.zip", "w") as archive:
        archive.writestr("main.py", f"import sys; print({value} + int(sys.argv[6]))")
    monkeypatch.setenv("PYTHONPATH", str(folder.parent / "solver.zip"))
    return {"command": [sys.executable, "-S", "-m", "main"]}


def rebuilt_jar(folder, value, monkeypatch):
    main = f"public static void main(String[] a) {{ System.out.println({value} + Integer.parseInt(a[5])); }}"
    put(folder / "../Main.java", f"public class Main {{ {main} }}")
    (folder / "lib").mkdir(exist_ok=True)
    build = f"{need_program('javac')} ../Main.java && jar cf lib/solver.jar -C .. Main.class"
    subprocess.run(["sh", "-c", build], cwd=folder, check=True)
    return {"command": 'java -XX:TieredStopAtLevel=1 -cp "lib/*" Main'}


def shared_library(folder, value, monkeypatch):
    put(folder / "../lib/base.c", f"int base(void) {{ return {value}; }}")
    main = 'int base(void); int main(int c, char **v) { printf("%d\\n", base() + atoi(v[6])); }'
    put(folder / "main.c", f"#include <stdio.h>\n#include <stdlib.h>\n{main}")
    library = f"{need_program('cc')} -shared -fPIC ../lib/base.c -o ../lib/libbase.so"
    subprocess.run(
        ["sh", "-c", f"{library}; test -e runner || cc main.c -L../lib -lbase -o runner"],
        cwd=folder,
        check=True,
    )
    monkeypatch.setenv("LD_LIBRARY_PATH", str(folder.parent / "lib"))


def package_in(place):
    def package(folder, value, monkeypatch):
        if not (folder / place).exists():
            subprocess.run([sys.executable, "-m", "venv", "--without-pip", folder / place], check=True)
        put(next((folder / place).glob("lib/*/site-packages")) / "base.py", f"VALUE = {value}")
        put(folder / "run.py", "import sys, base; print(base.VALUE + int(sys.argv[6]))")
        return {"command": f"{place}/bin/python run.py"}

    return package


@pytest.mark.parametrize(
    "set_up",
    [
        built_file_name,
        data_beside_the_folder,
        environment_variable,
        import_path,
        sources_that_the_runner_builds,
        archive_outside,
        pytest.param(rebuilt_jar, marks=pytest.mark.slow),
        shared_library,
        package_in("venv"),
        package_in("../venv"),
    ],
)
def test_a_change_is_never_answered_with_old_runs_however_long_they_took(
    tmp_path, monkeypatch, capsys, set_up
):
    (folder := tmp_path / "study").mkdir()
    config = write(folder, set_up(folder, 100, monkeypatch))
    assert [offset(config), offset(config)] == [({100}, RUNS), ({100}, 0)]
    toy.pretend_runs_took(folder, 13)  # over five minutes in all, and under one for a replay
    set_up(folder, 5000, monkeypatch)
    assert offset(config) == ({5000}, RUNS)
    assert "Solving again, because the solver no longer gives its stored results" in capsys.readouterr().err


@pytest.fixture
def config(tmp_path, monkeypatch):
    """A finished study whose solver goes by an environment variable."""
    environment_variable(tmp_path, 100, monkeypatch)
    config = write(tmp_path)
    assert offset(config) == ({100}, RUNS)
    return config


def test_going_back_to_an_earlier_environment_solves_nothing(config, monkeypatch):
    for value, solved in ((5000, RUNS), (100, 0), (5000, 0)):
        monkeypatch.setenv("BASE", str(value))
        assert offset(config) == ({value}, solved)


@pytest.mark.parametrize("level", "abcdef")
def test_a_change_to_one_level_is_noticed(tmp_path, monkeypatch, level):
    script(tmp_path / "runner", 'test "$6" = "$SLOW" && echo 200 || echo 100')
    config = toy.write_study(tmp_path, solver={"command": "./runner"}, parameters={"move": list("abcdef")})
    toy.solve(config)
    monkeypatch.setenv("SLOW", level)
    table, _ = toy.solve(config)
    assert set(table["move"][table["cost"] == 200]) == {level}


def test_results_instances_configs_and_version_control_do_not_count(config, tmp_path):
    for name in (
        ".git/index",
        "other/store/FORMAT",
        "out/.heurlens.json",
        "src/__pycache__/a.pyc",
        ".runner.swp",
    ):
        put(tmp_path / name, "1")
    shutil.copy(config, tmp_path / "second.yaml")
    (tmp_path / "runner").chmod(0o700)
    write(tmp_path, instances={"files": "data/i[0-2].txt", "features": "features.csv"})
    moved = shutil.copytree(tmp_path, tmp_path.with_name(f"{tmp_path.name} moved"))
    assert offset(moved / "study.yaml") == ({100}, 0)
    put(moved / "weights.yaml", "alpha: 1")
    assert offset(moved / "study.yaml") == ({100}, 18)


def test_after_a_harmless_edit_a_quick_study_is_solved_again_and_a_long_one_asks(config, tmp_path, capsys):
    put(tmp_path / "notes.txt", "one")
    assert offset(config)[1] == RUNS
    assert "because notes.txt changed" in capsys.readouterr().err
    toy.pretend_runs_took(tmp_path, 15)
    put(tmp_path / "notes.txt", "two")
    with pytest.raises(
        InputError, match=r"notes.txt changed.*same results.*6 minutes.*--same-solver.*--new-solver"
    ):
        toy.solve(config)
    assert [offset(config, answer="same")[1], offset(config)[1]] == [0, 0]
    put(tmp_path / "notes.txt", "three")
    assert offset(write(tmp_path, {"ignore": "*.txt~"}), answer="new")[1] == RUNS
    assert [offset(config, answer="new")[1], offset(config)[1]] == [RUNS, 0]
    put(tmp_path / "notes.txt", "four")
    assert offset(write(tmp_path, {"ignore": "notes.*"}))[1] == 0


def test_same_solver_goes_back_to_the_stored_runs_after_a_needless_solving_was_stopped(config, tmp_path):
    put(tmp_path / "notes.txt", "one")
    assert [offset(config, splits=["explore"])[1], offset(config, answer="same")[1]] == [RUNS / 2, 0]


def test_same_solver_cannot_mix_two_solvers_unless_replays_are_off(config, tmp_path, monkeypatch):
    monkeypatch.setenv("BASE", "5000")
    with pytest.raises(InputError, match="One table cannot hold both"):
        toy.solve(config, answer="same")
    assert offset(write(tmp_path, {"replay": False})) == ({100}, 0)


def test_a_long_replay_is_made_only_before_runs_are_added(config, tmp_path, monkeypatch):
    toy.pretend_runs_took(tmp_path, 100)
    monkeypatch.setenv("BASE", "5000")
    assert offset(config) == ({100}, 0)
    with pytest.raises(InputError, match="no longer gives"):  # on a cluster, a job finds it
        toy.solve(write(tmp_path, settings=7), queued=True)
    assert offset(config) == ({5000}, 28)


def test_a_solver_that_does_not_repeat_is_known_by_its_files_and_modules(tmp_path, monkeypatch, capsys):
    cost = "late.VALUE + s['x'] + random.random() / 9"
    source = f"import random\ndef solve(i, s, seed):\n    import late\n    return {cost}"
    put(tmp_path / "study/mine.py", source)
    put(tmp_path / "packages/late.py", "VALUE = 100")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path / "packages"))
    config = write(tmp_path / "study", {"function": "mine:solve"})
    assert [offset(config)[1] for _ in range(3)] == [RUNS, 0, 0]
    assert capsys.readouterr().err.count("does not repeat exactly") == 1
    put(tmp_path / "packages/late.py", "VALUE = 100  # a comment")
    assert [offset(config, answer="same")[1], offset(config)[1]] == [0, 0]
    put(tmp_path / "packages/late.py", "VALUE = 5000")
    assert offset(config) == ({5000}, RUNS)


@pytest.mark.parametrize("failing", ["exit 1", "echo -1 && exit"])
def test_failures_are_tried_again_once_their_cause_is_mended(tmp_path, monkeypatch, failing):
    script(tmp_path / "runner", f'test $6 -gt 6 && test -z "$LICENCE" && {failing}; echo $((100 + $6))')
    config = write(tmp_path, failures="drop", failed="cost < 0")
    failed = toy.solve(config)[0]["cost"].isna().sum()
    assert failed > 0
    assert [toy.solve(config)[1], toy.solve(config, retry_failures=True)[1]] == [0, failed]
    monkeypatch.setenv("LICENCE", "1")
    assert offset(config) == ({100}, failed)


def as_an_earlier_release_left_it(folder):
    [described] = folder.glob("results/store/*/solver.json")
    described.unlink()
    described.parent.rename(described.parents[1] / "0123456789abcdef01234567")


@pytest.mark.parametrize(("value", "solved"), [(100, 0), (5000, RUNS)])
def test_runs_of_an_earlier_release_are_adopted_if_they_repeat(config, tmp_path, monkeypatch, value, solved):
    as_an_earlier_release_left_it(tmp_path)
    monkeypatch.setenv("BASE", str(value))
    assert [offset(config), offset(config)] == [({value}, solved), ({value}, 0)]


@pytest.mark.parametrize("edited", [False, True])
def test_an_earlier_releases_runs_on_other_data_are_not_adopted(config, tmp_path, edited):
    as_an_earlier_release_left_it(tmp_path)
    put(tmp_path / "tables/weights", "1")
    inputs = [["weights", digest_files([tmp_path / "tables/weights"])]]
    toy.rewrite_stored_runs(tmp_path, lambda entry: entry.update(inputs=inputs))
    put(tmp_path / "tables/weights", "2" if edited else "1")
    assert offset(config)[1] == (RUNS if edited else 0)


def test_a_built_in_solver_is_replayed_only_before_runs_are_added(tmp_path):
    instances, parameters = {"generator": "vrptw", "count": 2, "customers": 25}, {"noise": "uniform(0, 1)"}
    study = {"solver": "lns", "budget": 20, "instances": instances, "parameters": parameters}
    toy.solve(config := toy.write_study(tmp_path, **study))
    toy.rewrite_stored_runs(tmp_path, lambda entry: entry["record"].update(cost=1.0))
    assert toy.solve(config)[1] == 0
    table, solved = toy.solve(toy.write_study(tmp_path, settings=7, **study))
    assert (solved, 1.0 in set(table["cost"])) == (28, False)


def test_a_built_in_solvers_runs_are_adopted_though_it_has_gained_a_parameter(tmp_path):
    instances = {"generator": "vrptw", "count": 2, "customers": 25}
    config = toy.write_study(
        tmp_path, solver="lns", budget=20, instances=instances, parameters={"repair": ["Greedy", "Regret2"]}
    )
    toy.solve(config)
    as_an_earlier_release_left_it(tmp_path)
    toy.rewrite_stored_runs(tmp_path, lambda entry: entry["run"]["setting"].pop("regret_rule"))
    assert toy.solve(config)[1] == 0


@pytest.mark.parametrize(
    ("line", "message", "ignored"),
    [
        ("echo $6 >> {}/run.log", r"run.log changed while.*`ignore: \[run.log\]`", "run.log"),
        ('echo $6 > "${{4%.txt}}_sol.txt"', r"_sol.txt is among the instances, and appeared", "*_sol.txt"),
    ],
)
def test_a_file_written_by_its_full_path_stops_the_study_until_it_is_ignored(
    tmp_path, line, message, ignored
):
    script(tmp_path / "runner", f"{line.format(tmp_path)}; echo $((100 + $6))")
    with pytest.raises(InputError, match=message):
        toy.solve(write(tmp_path))
    assert not list(tmp_path.rglob("*.runs"))
    assert offset(write(tmp_path, {"ignore": ignored})) == ({100}, RUNS)


def test_an_edit_during_the_study_mixes_nothing_and_chmod_is_no_edit(tmp_path):
    put(tmp_path / "weights", "100")
    edit = (
        f"chmod +x {tmp_path}/runner; touch {tmp_path}/weights; test $1 = 6 && echo 5000 > {tmp_path}/weights"
    )
    script(tmp_path / "runner", f"sleep 0.05; {edit}; echo $(($(cat {tmp_path}/weights) + $6))")
    with pytest.raises(InputError, match="weights changed while the study ran"):
        toy.solve(config := write(tmp_path))
    assert b'"cost":5' not in b"".join(path.read_bytes() for path in tmp_path.rglob("*.runs"))
    assert offset(config) == ({5000}, RUNS)
