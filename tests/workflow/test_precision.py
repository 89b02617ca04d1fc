"""Studies that grow, and budgets, through the whole workflow."""

import os
import signal

import pandas as pd
import pytest
import yaml
from PIL import Image

import heurlens as hl
from tests import toy
from tests.workflow.test_workflow import start, wait_until

pytestmark = pytest.mark.slow


def test_a_growing_study_that_is_killed_ends_with_the_same_tables(tmp_path):
    calm, stormy = tmp_path / "calm", tmp_path / "stormy"
    instances = {"files": "data/*.txt", "features": "features.csv", "count": 6, "verify": 0}
    for folder in (calm, stormy):
        toy.write_study(
            folder, 24, instances=instances, precision=0.7, importance={"resamples": 2, "repeats": 2}
        )
    said = toy.call(toy.heurlens_command(), calm)
    assert "Adding runs" in said
    contrasts = pd.read_csv(calm / "results/toy/contrasts.csv").query("effect == 'move'")
    assert ((contrasts["high"] - contrasts["low"]) / 2 < 0.7 * 1.3).all()  # around a ratio of 1.3
    assert (calm / "results/toy/figures/precision.png").exists()

    process = start(toy.snakemake_command(), stormy, 0.01)
    wait_until(lambda: len(toy.calls(stormy)) > 100, process)
    os.killpg(process.pid, signal.SIGKILL)
    process.wait(60)
    (stormy / "results/.work/toy/rounds.json").unlink()
    toy.call(toy.heurlens_command("--forceall", "results/toy/contrasts.csv"), stormy)
    assert toy.tables(stormy) == toy.tables(calm)
    assert "Nothing to be done" in toy.call(toy.heurlens_command(), calm)


def test_the_better_main_machine_changes_with_the_budget(tmp_path):
    study = {
        "solver": "ils",
        "budget": "300 * jobs * machines",
        "budgets": ["1/16", 1],
        "outcomes": ["cost", "time"],
        "instances": {
            "generator": "upmsp",
            "count": 8,
            "jobs": "integer(50, 150)",
            "machines": "integer(10, 20)",
        },
        "settings": "all",
        "seeds": 2,
        "parameters": {"main_machine": ["random", "makespan"]},
        "importance": {"resamples": 2, "repeats": 2},
    }
    (tmp_path / "study.yaml").write_text(yaml.safe_dump({"studies": {"ils": study}}))
    results = hl.run(tmp_path / "study.yaml", cores=2, results=tmp_path / "a b") / "ils"
    found = pd.read_csv(results / "contrasts.csv").query("effect == 'budget:main_machine'").set_index("where")
    assert found["high"]["budget=0.0625"] < 0 < found["low"]["budget=1"]
    assert "reverses with budget" in (results / "findings.md").read_text()
    toy.call(
        [*toy.HEURLENS, "figure", str(results / "figures/overview.pdf"), "--width", "7", "--out", "a.png"],
        tmp_path,
    )
    assert Image.open(tmp_path / "a.png").width == 7 * 220
    advice = pd.read_csv(results / "advice.csv").set_index("region")
    assert advice["observed_gain_low"]["budget = 0.0625"] > 0
    assert "in the new runs" in advice["other_outcomes"]["budget = 0.0625"]


def test_a_mistake_reaches_python(tmp_path):
    with pytest.raises(hl.InputError, match="needs a list of values"):
        hl.run(toy.write_study(tmp_path, settings="all"))
