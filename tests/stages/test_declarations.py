"""What follows from a stage's declaration: its rule, its fingerprint and its place in `hl.analyse`."""

import json
import os
import re
import shutil
import sys

import pandas as pd
import pytest

import heurlens as hl
from heurlens.stages.declaring import all_stages
from tests import toy
from tests.analysis.made_runs import random_design

SHIPPED = toy.REPOSITORY / "config/config.yaml"
EXAMPLE = re.search(
    r"## Add a stage.*?```python\n(.*?)```", (toy.REPOSITORY / "docs/architecture.md").read_text(), re.DOTALL
)[1]

# Edits each file in turn, and prints the stages whose fingerprints then differ.
EDITS = """
import importlib, json, pathlib, sys
from heurlens.experiment.loading import Project
from heurlens.stages.declaring import all_stages
from heurlens.experiment.recognition import Occasion
from heurlens.workflow import fingerprints
from heurlens.workflow.solvers import recognise_solvers

project = Project.load(pathlib.Path(sys.argv[1]), {"only": ["lns"], "results": "none"})
solvers = recognise_solvers(project, Occasion(project.results, 1), dry=True)

def current():
    found = importlib.reload(fingerprints).Fingerprints(project.studies, solvers)
    return {name: found.of("" if each.shared else "lns", each) for name, each in all_stages().items()}

before, changed = current(), {}
for file in map(pathlib.Path, sys.argv[2:]):
    source = file.read_bytes()
    file.write_bytes(source + b"# edited")
    changed[str(file)] = [name for name, now in current().items() if now != before[name]]
    file.write_bytes(source)
print(json.dumps(changed))
"""


@pytest.fixture
def package(tmp_path):
    """A copy that can be edited."""
    skipped = shutil.ignore_patterns("__pycache__")
    return shutil.copytree(toy.REPOSITORY / "heurlens", tmp_path / "copy/heurlens", ignore=skipped)


def using(package):
    return os.environ | {"PYTHONPATH": str(package.parent)}


def file_of(package, module):
    path = package.joinpath(*module.split(".")[1:])
    return path / "__init__.py" if path.is_dir() else path.with_suffix(".py")


@pytest.mark.slow
def test_editing_any_module_that_a_stage_imports_makes_it_run_again(tmp_path, package):
    run = [
        *toy.HEURLENS,
        "run",
        SHIPPED,
        "--only",
        "lns",
        "--scale",
        "0.05",
        "--effort",
        "0.01",
        "--results",
        "r",
    ]
    # Without the server, each job's log lists all its imports.
    alone = "from heurlens.workflow import server; server._FORKS = False; import heurlens.__main__"
    unserved = [sys.executable, "-P", "-c", alone, *run[len(toy.HEURLENS) :]]
    toy.call(unserved, tmp_path, env=os.environ | {"PYTHONVERBOSE": "1"})
    importers = {}
    for log in (tmp_path / "r/.logs").glob("*.log"):
        stage = log.stem.removeprefix("lns-").split("-")[0]
        for module in re.findall(r"^import '(heurlens[\w.]*)'", log.read_text(), re.MULTILINE):
            importers.setdefault(str(file_of(package, module)), set()).add(stage)
    assert set().union(*importers.values()) == set(all_stages())
    assert len(importers) > 150

    edits = [sys.executable, "-P", "-c", EDITS, SHIPPED, *importers]
    changed = json.loads(toy.call(edits, tmp_path, env=using(package)))
    assert {
        file: stages - set(changed[file]) for file, stages in importers.items() if stages - set(changed[file])
    } == {}

    assert "Nothing to be done" in toy.call([*run, "--dry-run"], tmp_path, env=using(package))
    with (package / "analysis/findings/verdicts.py").open("a") as file:
        file.write("# edited\n")
    rules = set(re.findall(r"rule (\w+):", toy.call([*run, "--dry-run"], tmp_path, env=using(package))))
    assert {"fit", "conclude", "draw", "report"} <= rules
    assert not {"sample", "solve_explore", "explore"} & rules


@pytest.mark.slow
def test_a_new_stage_gets_a_rule(tmp_path, package):
    (package / "stages/spread.py").write_text(EXAMPLE)
    toy.write_study(tmp_path)
    toy.call(toy.heurlens_command("results/toy/spread.csv"), tmp_path, env=using(package))
    runs = pd.read_csv(toy.table_paths(tmp_path)[0])
    spread = pd.read_csv(tmp_path / "results/toy/spread.csv", index_col="instance")["cost"]
    assert spread.to_dict() == pytest.approx(runs.groupby("instance")["cost"].std().to_dict())


def test_a_new_stage_is_part_of_analyse(tmp_path, monkeypatch):
    module = {}
    exec(EXAMPLE, module)
    monkeypatch.setitem(all_stages(), "spread", module["spread"])
    hl.analyse(random_design()).save(tmp_path)
    assert len(pd.read_csv(tmp_path / "spread.csv")) == 12
