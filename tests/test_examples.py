"""The examples that bring a solver, run as their comments say."""

import json
import os
import runpy
import shutil
import sys
from pathlib import Path

import pandas as pd
import pytest
import yaml

from tests import toy
from tests.needs import need_module, need_program, need_r_package
from tests.test_docs import blocks

pytestmark = pytest.mark.slow


@pytest.fixture
def example(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}")

    def copy(name, *build):
        folder = shutil.copytree(toy.REPOSITORY / "examples" / name, tmp_path / "my study")
        toy.call(build or [sys.executable, "make_instances.py"], folder)
        return folder

    return copy


def leading_effect(folder):
    effects = pd.read_csv(folder / "importance.csv")
    return effects["effect"][0]


def test_a_heuristic_in_c(example):
    need_program("cc")
    folder = example("c-runner", need_program("make"))
    said = toy.call([*toy.HEURLENS, "check"], folder)
    assert (
        "maxcut, maxcut.c and target-runner" in said
        and "it repeats exactly" in said
        and "the seed reaches it" in said
    )
    toy.call(toy.heurlens_command(), folder)
    runs = pd.read_csv(folder / "results/maxcut/explore/runs.csv")
    assert len(runs) == 400
    assert runs["temperature"].notna().equals(runs["accept"] == "anneal")
    assert "temperature" in leading_effect(folder / "results/maxcut")
    assert (folder / "results/report.html").exists()


def test_a_python_function(example):
    folder = example("python-function")
    toy.call(toy.heurlens_command(*toy.targets("knapsack")), folder)
    runs = pd.read_csv(folder / "results/knapsack/explore/runs.csv")
    assert runs["skip"].notna().equals(runs["randomise"])
    shares = runs["cost"] / runs.groupby("instance")["cost"].transform("max")
    assert shares.groupby(runs["ranking"]).mean().idxmax() == "ratio"


def test_irace_tunes_the_ils_and_its_log_is_explained(example, tmp_path):
    need_r_package("irace")
    folder = example("irace")
    shutil.move(folder, folder := tmp_path / "tuning")  # irace gives instances' paths to a shell unquoted
    with (folder / "scenario.txt").open("a") as scenario:
        scenario.write("maxExperiments = 36\nnbIterations = 1\nmu = 2\nfirstTest = 2\nminNbSurvival = 2\n")
    tune = (
        'get(grep("^irace.cmdline$", getNamespaceExports("irace"), value = TRUE)[1], asNamespace("irace"))()'
    )
    assert "# Best configurations" in toy.call(["Rscript", "-e", tune], folder)
    toy.call([*toy.HEURLENS, "analyse", "irace.Rdata", "--out", "explained"], folder)
    assert leading_effect(folder / "explained") == "neighbourhoods"
    assert (folder / "explained/report.html").exists()


def test_iraces_files_serve_as_a_study(example):
    folder = example("irace")
    config = yaml.safe_load((folder / "study.yaml").read_text())
    config["studies"]["ils"] |= {"settings": 2, "instances": {"files": "instances", "count": 2, "verify": 0}}
    (folder / "study.yaml").write_text(yaml.safe_dump(config))
    toy.call(toy.heurlens_command(*toy.targets("ils")), folder)
    runs = pd.read_csv(folder / "results/ils/confirm/runs.csv")
    assert len(runs) == 4 and (runs["cost"] > 0).all() and runs["jobs"].between(30, 80).all()


@pytest.fixture
def tutorial(example, tmp_path):
    """Runs a tutorial's commands as they are printed. Variables of make shrink the study."""

    def run(name, **variables):
        folder = shutil.copytree(toy.REPOSITORY / "examples" / name, tmp_path / "examples" / name)
        commands = "\n".join(blocks(toy.REPOSITORY / "docs/examples" / f"{name}.md", "sh"))
        toy.call(["bash", "-euo", "pipefail", "-c", commands], tmp_path, env=os.environ | variables)
        return folder

    return run


def test_pyvrp_on_generated_instances_and_on_solomons(tutorial, shared):
    need_module("pyvrp")
    folder = tutorial("pyvrp", OPTIONS="--scale 0.1 --effort 0.1")
    runs = pd.read_csv(folder / "results/pyvrp/explore/runs.csv")
    best = runs.groupby("instance")["cost"].transform("min")
    assert list(runs["gap"]) == pytest.approx(list(100 * (runs["cost"] / best - 1)))
    assert (folder / "results/pyvrp/outcomes/time/importance.csv").exists()

    toy.call([sys.executable, "make_instances.py", shared / "vrptw/solomon"], folder)
    assert len(pd.read_csv(folder / "instances/features.csv").value_counts(["layout", "horizon"])) == 6
    setting = {"neighbours": 50, "perturbations": 25, "history": 300}
    solved = runpy.run_path(folder / "routing.py")["solve"](folder / "instances/C101.vrp", setting, 1, 500)
    assert solved["cost"] == pytest.approx(828.94, abs=0.01)  # the known optimum


def test_minisat_with_a_cut_off(tutorial):
    need_program("minisat")
    folder = tutorial("minisat", OPTIONS="--scale 0.1")
    runs = pd.read_csv(folder / "results/minisat/explore/runs.csv")
    assert len(runs) == 50 and runs["time"].between(0, 1.1).all() and runs["solved"].any()
    assert set(pd.read_csv(folder / "instances/features.csv")["answer"]) == {"satisfiable", "unsatisfiable"}

    easy = ["./target-runner", "1", "1", "7", "easy.cnf", "1", "-no-luby"]
    (folder / "easy.cnf").write_text("p cnf 1 2\n1 0\n-1 0\n")
    assert json.loads(toy.call(easy, folder))["solved"] is True


def test_irace_tunes_irace(tutorial):
    need_r_package("irace")
    tuning = "--max-experiments 24 --iterations 1 --mu 2 --first-test 2 --min-survival 2"
    folder = tutorial("irace-on-irace", OPTIONS="--scale 0.1", TUNING=tuning) / "results"
    best = pd.read_csv(folder / "analysis/best_settings.csv", index_col=0)
    assert (best["nbIterations"]["default"], best["testType"]["default"]) == (4, "t-test")
    assert all((folder / f"analysis/tables/table-3{part}.tex").exists() for part in "ab")
    assert len(list(folder.glob("analysis/figures/figure-[34][abc].pdf"))) == 6
    assert set(pd.read_csv(folder / "check/check/comparison/ranks.csv").iloc[:, 0]) == {"Default", "Tuned"}
