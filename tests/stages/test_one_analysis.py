"""Snakemake, the command and the Python functions give the same answers on the same runs."""

import numpy as np
import pandas as pd
import pytest
import yaml

import heurlens as hl
from heurlens.saving import contents
from tests import toy
from tests.analysis.made_runs import random_design

OPTIONS = {"importance": {"trees": 8, "resamples": 10}, "regression": {"margin": 2, "confidence": 0.9}}
PARAMETERS = {"move": ["fast", "slow"], "x": "uniform(0, 1)"}
SAME = [
    "importance.csv",
    "plan.yaml",
    "coefficients.csv",
    "contrasts.csv",
    "findings.csv",
    "verdicts.csv",
    "importance/selection.csv",
]


def texts(folder):
    return {name: (folder / name).read_text() for name in SAME}


@pytest.mark.slow
def test_every_interface_gives_a_studys_shares_and_findings(tmp_path):
    toy.write_study(tmp_path, files=24, settings=10, parameters=PARAMETERS, **OPTIONS)
    toy.call(toy.snakemake_command(), tmp_path)
    expected = texts(tmp_path / "results/toy")
    assert "confirmed" in expected["verdicts.csv"]
    halves = [
        pd.read_csv(path, dtype=str).assign(split=path.parent.name) for path in toy.table_paths(tmp_path)
    ]
    pd.concat(halves).to_csv(tmp_path / "runs.csv", index=False)

    (tmp_path / "options.yaml").write_text(yaml.safe_dump(OPTIONS))
    declared = ["--parameter", "move=[fast, slow]", "--parameter", "x=uniform(0, 1)"]
    command = ["analyse", "runs.csv", "--out", "out", "--seed", "5", "--options", "options.yaml", *declared]
    toy.call([*toy.HEURLENS, *command], tmp_path)
    assert texts(tmp_path / "out") == expected

    runs = pd.read_csv(tmp_path / "runs.csv")
    hl.analyse(runs, parameters=PARAMETERS, seed=5, **OPTIONS).save(tmp_path / "python")
    assert texts(tmp_path / "python") == expected

    shares = hl.fanova(runs, instance="instance", parameters=PARAMETERS, seed=5, **OPTIONS["importance"])
    assert contents(shares)["importance.csv"] == expected["importance.csv"]


def test_fanova_and_analyse_both_see_through_marks_of_failure():
    table = random_design()
    failed = np.random.default_rng(1).random(len(table)) < 0.05
    table = table.assign(cost=table["cost"].mask(failed, 1e9))
    analysis = hl.analyse(table)
    explored = table["instance"].astype(str).isin(analysis.explore.table["instance"])
    shares = hl.fanova(
        table.assign(split=np.where(explored, "explore", "confirm")), "cost", "instance", resamples=30
    )
    pd.testing.assert_frame_equal(shares.table, analysis.importance.table)

    on_all_runs = hl.fanova(table, "cost", "instance")
    assert on_all_runs.effects[0] == ("move",)
    assert any("mark a failed run" in note for note in on_all_runs.notes)
    literal = hl.fanova(table, "cost", "instance", literal_costs=True)
    assert literal.table["share"][0] < on_all_runs.table["share"][0] / 2


def test_analyse_takes_a_margin_a_confidence_level_and_a_plan(tmp_path):
    table = random_design()
    plan = {"effects": ["move"], "response": {"power": 0}}
    usual, wide = (hl.analyse(table, regression={"plan": plan, "confidence": level}) for level in (0.8, 0.99))
    assert usual.plan.effects == (("move",),)
    assert (wide.findings.table["high"] - wide.findings.table["low"])[0] > 1.2 * (
        usual.findings.table["high"] - usual.findings.table["low"]
    )[0]
    lenient = hl.analyse(table, regression={"margin": 90})
    assert "confirmed" not in set(lenient.findings.verdicts["verdict"])
    lenient.save(tmp_path)
    assert yaml.safe_load((tmp_path / "study.yaml").read_text())["regression"] == {"margin": 90}


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"regression": {"margn": 1}}, "regression: unknown key 'margn'.*margin"),
        ({"regression": {"plan": {"effects": ["mve"]}}}, "regression: plan: 'mve'.*move"),
        ({"importance": {"subset": ["mve"]}}, "importance: subset: 'mve'.*move"),
    ],
)
def test_a_wrong_option_is_named(options, message):
    with pytest.raises(hl.InputError, match=message):
        hl.analyse(random_design(), **options)


def test_an_instance_cannot_be_in_both_splits():
    table = random_design()
    with pytest.raises(hl.InputError, match="is in both splits"):
        hl.analyse(table.assign(split=np.resize(["Explore", "Confirm"], len(table))))


def test_a_slip_in_the_column_of_splits_is_named():
    table = random_design()
    sides = np.where(pd.factorize(table["instance"])[0] % 2, "explore", "confirm")
    with pytest.raises(hl.InputError, match="'split' holds 'explor' in run 1;"):
        hl.analyse(table.assign(split=["explor", *sides[1:]]))
