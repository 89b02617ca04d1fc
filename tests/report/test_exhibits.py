import csv
import io
import pickle
import re
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from PIL import Image

from heurlens.analysis.findings.leading import leading_comparisons, opening
from heurlens.analysis.model.intervals import Intervals
from heurlens.design.domains import Levels, Range
from heurlens.design.errors import InputError
from heurlens.design.report_options import ReportOptions
from heurlens.design.space import Factor, Space
from heurlens.report.claims import claims_table
from heurlens.report.figures import marks
from heurlens.report.page import render
from heurlens.report.tables import factors
from tests.report import studies
from tests.report.studies import AWKWARD, MARKUP, awkward_cost


def test_a_study_gets_every_general_figure(awkward):
    stems = {name.removeprefix("figures/")[:-4] for name in awkward.section.files() if name.endswith(".pdf")}
    assert stems >= {
        "importance", "marginal-a-b", "selection-forward", "selection-backward", "ablation-forward",
        "ablation-reverse", "coefficients", "effect-a-b", "effect-a-b-by-time-s", "effect-größe",
        "overview", "runs-a-b", "runs-a-b-by-time-s", "effect-mean",
        "check-residuals", "check-qq", "check-vif", "check-influence", "check-variances",
    }  # fmt: skip


def test_files_are_what_their_names_say_and_stay_in_their_folders(awkward):
    for name, content in awkward.section.files().items():
        assert re.fullmatch(r"figures/[\w-]+\.(pdf|png)|tables/[\w-]+\.(csv|tex)", name)
        if name.endswith(".pdf"):
            assert content.startswith(b"%PDF")
            assert b"/Type3" not in content
        if name.endswith(".png"):
            assert Image.open(io.BytesIO(content)).width == 770


def test_no_label_is_clipped_or_overlaps_another(awkward):
    assert awkward.faults == []


def test_levels_are_drawn_as_they_are_spelt(awkward):
    assert awkward.texts >= {MARKUP, "=1+1", "$x_{$", "_50%", "real runs"}


def test_no_cell_of_a_download_is_a_formula(awkward):
    cells = {
        cell
        for item in awkward.section.items().values()
        for row in csv.reader(io.StringIO(item.csv))
        for cell in row
    }
    assert "'=1+1" in cells
    assert not [cell for cell in cells if cell.startswith("=")]


def test_an_effect_figure_holds_the_intervals_that_the_findings_rest_on(awkward):
    rows = list(csv.reader(io.StringIO(awkward.section.items()["effect-a-b-by-time-s"].csv)))
    drawn = np.array([row[3:] for row in rows if row[:2] == ["contrast", "$x_{$"]], dtype=float)
    table = awkward.results.confirmation.contrasts.table
    listed = table[(table["a"] == "$x_{$") & (table["b"] == "_50%") & table["where"].str.startswith("time")]
    assert drawn.shape == (3, 3)
    assert drawn == pytest.approx(listed[["estimate", "low", "high"]].to_numpy())
    curve = np.array([row[2:4] for row in rows if row[:2] == ["regression", "$x_{$"]], dtype=float)
    assert curve[:, 1] == pytest.approx(100 * np.expm1(0.05 * curve[:, 0] / 100), abs=0.5)


def test_the_page_answers_first_then_follows_its_order(awkward):
    headings = re.findall(r"<h3[^>]*>([^<]+)", render([awkward.section]))
    assert headings == [
        "What was varied", "Findings", "Advice", "The effects", "What they depend on", "Explorer",
        "Shares of the variance", "The regression", "Also drawn", "Failed runs", "Methods",
    ]  # fmt: skip


@pytest.mark.parametrize(
    "words", ["3 runs failed", "the seed 77", "heurlens 9.9", "no plan named &#39;absent&#39;"]
)
def test_the_page_says(awkward, words):
    assert words in render([awkward.section])


def test_the_opening_names_the_largest_effect_with_the_findings_own_numbers(awkward):
    first = awkward.section.opening[0]
    (size,) = re.findall(r"is ([\d.]+% \w+ \(.+?\)) than", first)
    assert first.startswith("The choice of a:b/.. matters most")
    assert any(size in each for each in awkward.section.findings)
    rows = list(csv.DictReader(io.StringIO(awkward.section.items()["overview"].csv)))
    assert {row["parameter"] for row in rows} == {"größe", "a:b/..", "mean"}


def test_the_runs_behind_a_finding_are_the_costs_against_their_instances_mean(awkward):
    table = awkward.results.runs.table
    logs = np.log(table["cost"])
    expected = 100 * np.expm1(logs - logs.groupby(table["instance"]).transform("mean"))
    rows = list(csv.DictReader(io.StringIO(awkward.section.items()["runs-a-b"].csv)))
    assert [float(row["against the mean"]) for row in rows] == pytest.approx(list(expected), abs=1e-4)


def test_a_rare_classs_interval_does_not_flatten_the_others():
    points = pd.DataFrame(
        {"value": [10, 40, 60, 300], "low": [5, 30, 45, -15000], "high": [15, 50, 75, 15600]}
    )
    shown = marks.cut_off(points, marks.reach_of(points))
    assert shown[["low", "high"]].abs().max(axis=None) == 150
    assert list(shown["cut_high"].notna()) == [False, False, False, True]
    assert marks.reach_of(points[:3]) > 75


def test_a_figure_is_drawn_again_at_another_size(awkward, tmp_path):
    picture = awkward.section.figures()["overview"]
    assert Image.open(picture.save(tmp_path / "wide.png", 7, 3)).size == (7 * 220, 3 * 220)
    assert picture.save(tmp_path / "same.pdf").read_bytes() == picture.pdf
    for name, size, message in (("a.jpg", 4, "must end in"), ("a.pdf", 180, "in inches")):
        with pytest.raises(InputError, match=message):
            picture.save(tmp_path / name, size)


def test_the_page_needs_no_drawing_library(awkward):
    program = (
        "import pickle, sys; from heurlens.report.page import render;"
        "render([pickle.load(sys.stdin.buffer)]); sys.exit('matplotlib' in sys.modules)"
    )
    subprocess.run([sys.executable, "-c", program], input=pickle.dumps(awkward.section), check=True)


def test_without_a_paper_there_are_no_claims(awkward):
    assert claims_table([awkward.section]).empty


def test_unconfirmed_results_are_called_exploratory_and_repeat_exactly():
    results = studies.explored(studies.simulate(AWKWARD, awkward_cost, 1, instances=8))
    first, second = studies.drawn(results).section, studies.drawn(results).section
    assert "exploratory only" in render([first])
    assert first.findings[0].startswith("a:b/.. explains")
    assert first.files() == second.files()
    assert render([first]) == render([second])


@pytest.mark.parametrize(
    ("part", "message"),
    [
        ({"kind": "marginal", "factors": ["grösse"]}, "did you mean 'größe'"),
        ({"kind": "marginal", "factors": ["mean", "mean"]}, "named twice"),
        ({"kind": "contrast", "parameters": ["größe"]}, "not a parameter with levels"),
        ({"kind": "contrast", "parameters": ["a:b/.."], "at": {"time (s)": 900}}, "from 10 to 200"),
        ({"kind": "bands", "parameter": "value", "feature": "mean"}, "a feature under"),
    ],
)
def test_a_users_own_exhibit_is_checked_before_any_run(part, message):
    options = ReportOptions.read({"exhibits": {"mine": {"title": "Mine", "parts": [part]}}})
    with pytest.raises(InputError, match=f"exhibits: mine: .*{message}"):
        options.check(AWKWARD)


@pytest.mark.parametrize(
    ("written", "message"),
    [
        ({"paper": "lsn"}, "there is no paper 'lsn'"),
        ({"exhibits": {"../up": {"title": "", "parts": [{"kind": "shares"}]}}}, "cannot name a file"),
    ],
)
def test_bad_options_get_one_line(written, message):
    with pytest.raises(InputError, match=message):
        ReportOptions.read(written)


def test_the_opening_advises_only_what_makes_a_difference(awkward):
    confirmation = awkward.results.confirmation
    advice, one = confirmation.advice, confirmation.advice.recommendations[0]

    def last_line(**changes):
        changed = replace(advice, against="the reference setting", recommendations=[replace(one, **changes)])
        return opening([], changed, confirmation.contrasts)[-1]

    assert "größe = " in last_line(indifferent=())
    assert "größe = " not in last_line(indifferent=("größe",))
    unclear = Intervals(np.array(-0.01), np.array(0.05))
    assert (
        last_line(indifferent=tuple(advice.varied), predicted=unclear, observed=None)
        == "No setting is clearly the best."
    )


def test_a_wide_range_keeps_its_lower_end():
    space = Space((Factor("rate", Range(0.00001, 0.1, log=True)),))
    runs = studies.simulate(space, lambda table: 1 + table["rate"], 1)
    table = factors.parameters(studies.confirmed(runs, runs), [], {})
    assert table.rows[0][1] == "0.00001 to 0.1, on a log scale"


def test_a_dependence_with_no_clear_difference_in_it_still_has_its_row():
    space = Space((Factor("op", Levels(("x", "y"))), Factor("rate", Range(0, 1))))
    runs = studies.simulate(space, lambda table: 2 + (table["op"] == "x") * (table["rate"] - 0.5), 1)
    compared = studies.confirmed(runs, runs).confirmation.contrasts

    def blurred(answer):
        return replace(
            answer, differences=Intervals(answer.differences.value, 99 * answer.differences.half + 9)
        )

    unclear = replace(
        compared,
        answers=list(map(blurred, compared.answers)),
        converses=list(map(blurred, compared.converses)),
    )
    found = leading_comparisons(unclear)
    assert {each.axis.name for each in found} == {"op", "rate"}
    assert all(each.reach[0] < each.reach[1] and not each.clear for each in found)
