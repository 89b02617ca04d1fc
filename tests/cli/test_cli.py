import json
import re
import subprocess
import sys
from pathlib import Path

import pytest

from heurlens.cli.configs import read_arguments
from heurlens.experiment.catalogue import built_in_problems
from heurlens.experiment.loading import PACKAGE_CONFIG, Project
from tests import toy


@pytest.fixture(scope="module")
def instances(tmp_path_factory):
    folder = tmp_path_factory.mktemp("instances")
    for study in Project.load(PACKAGE_CONFIG / "config.yaml").studies.values():
        source = study.instances
        source.problem.write(source.load(source.entry("explore", 0)), folder / source.problem.name)
    return folder


def test_help_and_import_load_no_heavy_library(tmp_path):
    probe = "import sys, heurlens.cli; print({'numpy', 'pydantic', 'snakemake'} & set(sys.modules))"
    assert toy.call([sys.executable, "-c", probe], tmp_path) == "set()\n"


@pytest.mark.parametrize("name", ["vrptw", "upmsp"])
def test_solve_prints_a_solution_of_the_cost_that_it_gives(instances, name):
    command = [*toy.HEURLENS, "solve", name, "--iterations", "200", "--json"]
    answer = json.loads(subprocess.check_output(command, cwd=instances))
    problem = built_in_problems()[name]
    assert problem.check(problem.read(instances / name), answer["solution"]) == answer["cost"]
    assert answer["iterations"] == 200


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["solve", "absent"], "absent: no such file"),
        (["solve", "vrptw", "--set", "repiar=Greedy"], "did you mean 'repair'"),
        (["solve", "upmsp", "--set", "p0=0.5"], "p0: 0.5 is not allowed; give a whole number"),
        (["solve", "upmsp", "--seconds", "nan"], "the budget is out of range"),
        (["run"], "heurlens init"),
        (["check", "absent.yaml"], "absent.yaml: cannot open it"),
    ],
)
def test_a_mistake_gets_one_line(instances, arguments, message):
    (line,) = toy.call([*toy.HEURLENS, *arguments], instances, succeeds=False).splitlines()
    assert message in line


def test_init_overwrites_nothing(tmp_path):
    (tmp_path / "study.yaml").write_text("mine")
    assert "exists" in toy.call([*toy.HEURLENS, "init", "."], tmp_path, succeeds=False)
    assert (tmp_path / "study.yaml").read_text() == "mine"


def test_check_tries_the_solver_and_stores_nothing(tmp_path):
    toy.write_study(tmp_path)
    said = toy.call([*toy.HEURLENS, "check"], tmp_path)
    assert "4 + 4 instances × 6 settings" in said
    assert (
        "watched: toy_solver.py (" in said and "it repeats exactly" in said and "the seed reaches it" in said
    )
    assert not (tmp_path / "results").exists()
    for seed, verdict in (("1", "the seed may not reach it"), ("None", "it does not repeat exactly")):
        toy.write_study(tmp_path, solver_source=toy.SOLVER.replace("Random(seed)", f"Random({seed})"))
        assert verdict in toy.call([*toy.HEURLENS, "check"], tmp_path)


@pytest.mark.parametrize(
    "line",
    [
        "my.yaml --config scale=0.1 only=a --cores 2",
        "--cores 2 my.yaml --scale 0.1 --only=a",
        "--config scale=0.1 --cores 2 --config only=a my.yaml",
        "old.yaml --configfile=my.yaml --only a scale=0.1 --cores 2",
        "--configfile my.yaml scale=0.1 --cores 2 -C only=a",
    ],
)
def test_arguments_mean_the_same_in_any_order(line):
    assert read_arguments(line.split()) == (Path("my.yaml"), {"scale": "0.1", "only": "a"}, ["--cores", "2"])


def test_only_can_be_repeated():
    assert read_arguments(["my.yaml", *["--only", "a"], *["--only", "b"], "only=c"]).overrides == {
        "only": "[a, b, c]"
    }


def test_snakemakes_own_arguments_pass_through():
    words = ["results/a/plan.yaml", "--profile", "site/config.yaml", "--set-resources", "fit:mem_mb=8"]
    assert read_arguments(["my.yaml", *words]) == (Path("my.yaml"), {}, words)


def test_check_takes_overrides_and_shows_the_call(tmp_path):
    toy.write_study(tmp_path, solver={"command": "sh run.sh"})
    (tmp_path / "run.sh").write_text("echo 1")
    said = toy.call([*toy.HEURLENS, "check", "--scale", "0.5"], tmp_path)
    assert "2 + 2 instances" in said and "size (1" in said
    assert re.search(r"a call: sh run.sh 1 \d+ \d+ \S+txt --move \w+ --x 0", said)
