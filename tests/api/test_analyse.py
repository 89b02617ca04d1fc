"""From a user's table or log to the results, through `hl.analyse` and `heurlens analyse`."""

import csv
import re
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from typer.testing import CliRunner

import heurlens as hl
from heurlens.api.next_study import FILE_NAME, confirming_study
from heurlens.api.starting import start
from heurlens.cli.app import app
from heurlens.design.analysis_options import AnalysisOptions
from heurlens.experiment.loading import Project
from heurlens.readers.dataset import read_dataset
from heurlens.readers.options import ReadOptions
from heurlens.readers.tables import read_table
from heurlens.stages.running import confirm, explore
from tests.analysis.made_runs import race, random_design
from tests.needs import need_program

ROOT = Path(__file__).parents[2]
ODD_LEVELS = {"swap": "<script>alert(1)</script>", "insert": "=1+1", "reverse": "$x_$"}


def analyse(*arguments):
    result = CliRunner().invoke(app, ["analyse", *map(str, arguments)], catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.output


def leading(analysis):
    return next(effect for effect in analysis.importance.effects if len(effect) == 1)


def split(dataset, seed):
    results = start(dataset, AnalysisOptions(), seed, keep_back=True)
    return results[explore].runs, results[confirm].runs


def test_the_split_is_by_instance_and_by_seed():
    table = random_design()
    dataset = read_dataset(table.assign(cost=table["cost"].mask(table["rate"] > 0.9)), ReadOptions())
    assert [len(half) + half.dropped for half in split(dataset, 0)] == [180, 180]
    first, second = (set(half.table["instance"]) for half in split(dataset, 0))
    assert (len(first), len(second), len(first | second)) == (12, 12, 24)
    backwards = replace(dataset, runs=dataset.runs.rows(np.arange(len(dataset.runs))[::-1]))
    assert set(split(backwards, 0)[0].table["instance"]) == first
    assert set(split(dataset, 1)[0].table["instance"]) != first


def test_a_planned_design_is_confirmed_on_instances_that_chose_nothing():
    table = random_design()
    analysis = hl.analyse(table, response="cost", instance="instance")
    assert leading(analysis) == ("move",)
    assert "move" in analysis.findings.table["sentence"].iloc[0]
    assert analysis.findings.table["sentence"].iloc[0] in repr(analysis)

    kept_back = table["instance"].isin(analysis.confirm.table["instance"])
    noise = np.random.default_rng(0).uniform(0.9, 1.1, len(table))
    other = hl.analyse(table.assign(cost=table["cost"].mask(kept_back, table["cost"] * noise)))
    assert other.plan.formula == analysis.plan.formula
    pd.testing.assert_frame_equal(other.importance.table, analysis.importance.table)
    assert not np.allclose(other.fit.estimates, analysis.fit.estimates)


@pytest.mark.parametrize(
    "table, cause",
    [
        (race(), "better settings were run more often"),
        (random_design(instances=4, settings=40), "the runs have 4"),
        (random_design(instances=1, settings=100).drop(columns="instance"), "no instances"),
    ],
)
def test_runs_that_cannot_confirm_are_called_exploratory(table, cause):
    analysis = hl.analyse(table)
    assert (analysis.plan, analysis.fit, analysis.findings) == (None, None, None)
    assert re.search(f"Exploratory results only: .*{cause}", analysis._repr_html_())
    assert leading(analysis) == ("move",)
    assert len(analysis.explore) == len(table)


def load_confirming_study(dataset, folder, suffix=""):
    (folder / FILE_NAME).write_text(confirming_study(dataset, 0), encoding="utf-8")
    (folder / "instances").mkdir()
    for number in range(8):
        (folder / "instances" / f"{number}{suffix}").write_text(str(number))
    (folder / "target-runner").write_text("#!/bin/sh\necho 1\n")
    (folder / "target-runner").chmod(0o755)
    project = Project.load(folder / FILE_NAME)
    return project.check(project.studies["confirming"]).space


def test_the_confirming_study_has_the_tables_parameters(tmp_path):
    table = random_design(instances=4).replace({"move": {"swap": "on", "insert": "null", "reverse": "it's"}})
    dataset = read_dataset(table.rename(columns={"move": "a:b", "rate": "größe (m)"}), ReadOptions())
    space = load_confirming_study(dataset, tmp_path)
    assert [(f.name, f.domain, f.when) for f in space.parameters] == [
        (f.name, f.domain, f.when) for f in dataset.runs.space.parameters
    ]


@pytest.mark.parametrize(
    "log, suffix", [("irace_acotsp_v4/irace-acotsp.Rdata", ".tsp"), ("smac_spear_qcp", ""), ("smac2_mlp", "")]
)
def test_the_confirming_study_has_the_logs_parameters(shared, tmp_path, log, suffix):
    need_program("Rscript")
    dataset = read_dataset(shared / "runs" / log, ReadOptions())
    space, declared = load_confirming_study(dataset, tmp_path, suffix), dataset.runs.space
    assert [(f.name, f.when) for f in space.parameters] == [(f.name, f.when) for f in declared.parameters]
    assert space.forbidden == declared.forbidden


@pytest.mark.slow
def test_odd_names_levels_and_paths(tmp_path):
    table = random_design().replace({"move": ODD_LEVELS})
    table["class"] = np.random.default_rng(0).choice(["None", "on", "1"], len(table))
    table["cost"] *= 1 + 0.08 * (table["class"] == "None")
    table["instance"] = "=i<b>" + table["instance"]
    table["cost"] = table["cost"].astype(object).mask(table.index == 7, "@timeout")
    names = {"cost": "time (s)", "move": "a:b", "size": "größe", "rate": "-x & y_%", "instance": "Fall"}
    path, out = tmp_path / 'my "runs" [1].csv', tmp_path / "it's $HOME"
    table.rename(columns=names).to_csv(path, index=False, sep=";", decimal=",", encoding="utf-8-sig")
    printed = analyse(path, "--cost", "Time (S)", "--instance", "fall", "--out", out)

    assert re.search(r"class +parameter +levels 1, None, on\n", printed)
    assert {"a:b", "class"} <= set(read_table(out / "importance.csv")["effect"][:3])
    assert set(read_table(out / "confirm/runs.csv")["a:b"]) == set(ODD_LEVELS.values())
    assert read_table(out / "failures.csv")["status"].tolist() == ["@timeout"]
    page = (out / "report.html").read_text(encoding="utf-8")
    assert "&lt;script&gt;alert(1)" in page
    assert "<script>alert(1)" not in page and "i<b>" not in page
    for file in out.rglob("*.csv"):
        cells = {cell for row in csv.reader(file.read_text(encoding="utf-8").splitlines()) for cell in row}
        assert not [cell for cell in cells if re.match(r"[=@]|[-+][a-hj-z]", cell)], file


@pytest.mark.slow
@pytest.mark.parametrize("kind", ["negative", "zero", "maximised"])
def test_costs_of_any_sign_and_direction(tmp_path, kind):
    table = random_design()
    gap = table["cost"] - table.groupby("instance")["cost"].transform("min")
    table["cost"] = {"negative": table["cost"] - 2500, "zero": gap, "maximised": 1e4 - table["cost"]}[kind]
    table.to_csv(tmp_path / "runs.csv", index=False)
    analyse(
        tmp_path / "runs.csv", "--cost", "cost", "--out", tmp_path, *["--maximise"] * (kind == "maximised")
    )
    assert read_table(tmp_path / "importance.csv")["effect"][0] == "move"
    assert read_table(tmp_path / "advice.csv")["setting"].str.contains("reverse").all()
    pd.testing.assert_frame_equal(pd.read_csv(tmp_path / "runs.csv"), table)


def test_a_users_file_stops_the_command_with_one_line(tmp_path):
    (tmp_path / "study.yaml").write_text("mine")
    command = [sys.executable, "-m", "heurlens", "analyse", "runs.csv", "--out", "."]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=False)
    assert (done.returncode, done.stderr.count("\n")) == (1, 1)
    assert "study.yaml is yours" in done.stderr
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]


@pytest.mark.slow
def test_localsearch_leads_as_in_the_paper(shared, tmp_path):
    need_program("Rscript")
    analyse(shared / "runs/dang_acotsp/irace.Rdata", "--cost", "cost", "--out", tmp_path)
    assert read_table(tmp_path / "importance.csv")["effect"][0] == "localsearch"
    steps = read_table(tmp_path / "importance/ablation.csv")
    assert steps.loc[steps.groupby("direction")["gain"].idxmax(), "parameter"].tolist() == ["localsearch"] * 2
    assert read_table(tmp_path / "best_settings.csv")["localsearch"].tolist() == [3, 3, 3, 3, 3, 0]
    assert "Exploratory results only" in (tmp_path / "report.html").read_text(encoding="utf-8")


@pytest.mark.slow
def test_a_log_with_rejected_settings_gives_a_report(shared, tmp_path):
    need_program("Rscript")
    assert "3 of 89 runs did not finish" in analyse(
        shared / "runs/iraceplot/dummy-reject.Rdata", "--out", tmp_path
    )
    assert "3 runs failed" in (tmp_path / "report.html").read_text(encoding="utf-8")


def test_the_example_table_is_its_scripts_output():
    from examples.table.make_runs import runs

    first = ["" if cell is None else str(cell) for cell in next(runs())]
    # The last column hangs on ties between equal tours, which Python's sum rounds differently from 3.12 on.
    assert (ROOT / "examples/table/runs.csv").read_text().splitlines()[1].split(",")[:-1] == first[:-1]


def test_a_notebook_shows_the_advice_and_the_figures():
    analysis = hl.analyse(random_design())
    assert "use move = reverse" in analysis._repr_html_()
    assert analysis.figures["importance"]._repr_html_().startswith('<img src="data:image/png;base64,iVBOR')


def test_a_sole_parameter_clears_the_noise_floor_only_if_it_matters():
    random = np.random.default_rng(0)
    table = pd.DataFrame({"instance": np.repeat(range(20), 6), "algorithm": np.tile(list("abc"), 40)})
    for effect, clears in ((0.1, True), (0, False)):
        cost = np.exp(effect * (table["algorithm"] == "b") + 0.02 * random.normal(size=len(table)))
        assert list(hl.analyse(table.assign(cost=cost)).importance.table["clears_floor"]) == [clears]


def test_each_parameter_has_a_row():
    analysis = hl.analyse(random_design())
    table = analysis.parameters.set_index("parameter")
    assert set(table.index) == {factor.name for factor in analysis.explore.space.parameters}
    assert tuple(table.loc["move", ["verdict", "best"]]) == ("confirmed", "reverse")
    assert table["verdict"]["idle"] != "confirmed" and pd.isna(table["best"]["idle"])
    largest = analysis.contrasts.query("effect == 'move'")["estimate"].abs().max()
    assert abs(table["estimate"]["move"]) == pytest.approx(largest, rel=0.15)


def test_the_order_of_a_studys_own_rows_does_not_matter():
    table = random_design()
    own = table.drop(columns=["seed", "cost"], errors="ignore").assign(
        seed=range(len(table)), cost=table["cost"], status="ok"
    )
    first, second = (hl.fanova(each, instance="instance").table for each in (own, own[::-1]))
    pd.testing.assert_frame_equal(first, second)


def test_a_parameter_that_matters_only_beside_another_is_confirmed_in_its_row():
    table = pd.MultiIndex.from_product(
        [range(20), ["x", "y"], ["x", "y"], range(2)], names=["instance", "p", "q", "seed"]
    ).to_frame(index=False)
    table["cost"] = np.exp(
        0.05 * (table["p"] == table["q"]) + 0.005 * np.random.default_rng(0).normal(size=len(table))
    )
    rows = hl.analyse(table).parameters.set_index("parameter").sort_index()
    assert list(rows["verdict"]) == ["confirmed"] * 2 and list(rows["depends_on"]) == ["q", "p"]
    assert list(rows["where"].str[0]) == ["q", "p"] and rows["estimate"].abs().between(4, 6).all()
