"""The examples that bring a solver, run as their comments say."""

import os
import shutil
import sys
from pathlib import Path

import pandas as pd
import pytest
import yaml

from tests import toy
from tests.needs import need_program, need_r_package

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
        "maxcut, maxcut.c, target-runner" in said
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
