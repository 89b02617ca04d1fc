"""Further outcomes, yes/no outcomes and contexts in a user's table."""

import numpy as np
import pandas as pd
import pytest
from matplotlib import rc_context

import heurlens as hl
from heurlens.report import studio
from heurlens.report.canvas import lay_out, paint
from heurlens.report.style import RC
from tests import toy
from tests.analysis.test_comparison import crossed
from tests.needs import need_program
from tests.report.legibility import faults

SMALL = {"trees": 4, "repeats": 2, "resamples": 2}


@pytest.fixture(scope="module")
def table():
    """`deep` search costs 10% less, and takes 3 times as long.

    `greedy` is 8% better only with few iterations.
    """
    rng, count = np.random.default_rng(3), 30 * 24
    runs = pd.DataFrame({"instance": np.repeat([f"i{at}" for at in range(30)], 24)})
    runs["bks"] = np.repeat(rng.integers(100, 900, 30), 24)
    runs["search"], runs["start"] = (
        rng.choice(["deep", "flat"], count),
        rng.choice(["greedy", "random"], count),
    )
    runs["iterations"] = rng.choice([10, 100, 1000], count)
    deep, greedy = runs["search"] == "deep", runs["start"] == "greedy"
    start = greedy * runs["iterations"].map({10: np.log(0.92), 100: 0, 1000: np.log(1.05)})
    runs["cost"] = runs["bks"] * np.exp(1 / np.log(runs["iterations"]) + np.log(0.9) * deep + start)
    runs["cost"] *= np.exp(rng.normal(0.2, 0.01, count))
    runs["time"] = runs["iterations"] * 3.0**deep * np.exp(rng.normal(0, 0.1, count))
    return runs.assign(feasible=np.where(rng.random(count) < np.where(deep, 0.99, 0.6), "yes", "no"))


@pytest.fixture(scope="module")
def result(table):
    return hl.analyse(
        table, outcomes=["time", "feasible"], contexts=["iterations"], best_known="bks", importance=SMALL
    )


def average(result, parameter):
    return result.contrasts.query("effect == @parameter").iloc[0]


def test_each_outcome_is_analysed_as_if_it_were_the_main_one(table, result):
    alone = hl.analyse(
        table, "time", contexts=["iterations"], ignore=["cost", "bks", "feasible"], importance=SMALL
    )
    pd.testing.assert_frame_equal(result.outcomes["time"].contrasts, alone.contrasts, rtol=1e-6)
    assert (found := average(alone, "search"))["low"] < -200 / 3 < found["high"]


def test_the_gap_is_in_points_and_may_be_the_main_outcome(table, result):
    gaps = 100 * (table["cost"] / table["bks"] - 1)
    assert result.outcomes["gap"].dataset.runs.table["gap"].mean() == pytest.approx(gaps.mean())
    assert " points " in result.outcomes["gap"].findings.sentences[0]
    first = hl.analyse(
        table, "gap", best_known="bks", contexts=["iterations"], ignore=["time", "feasible"], importance=SMALL
    )
    pd.testing.assert_frame_equal(first.contrasts, result.outcomes["gap"].contrasts, rtol=1e-6)


def test_the_advice_says_what_it_costs(table):
    runs = table.query("iterations == 100").drop(columns=["iterations", "bks", "feasible"])
    runs = runs[(runs["search"] == "flat") | (runs["time"].rank() % 4 > 0)]  # so `flat` is the reference
    advice = hl.analyse(runs, outcomes=["time"], importance=SMALL).advice
    assert "search = deep" in advice.sentences[0]
    assert pytest.approx(
        float(advice.table["other_outcomes"][0].split("about ")[1].split("%")[0]), rel=0.1
    ) == 100 * (3 - 1)


def test_yes_or_no_is_in_percentage_points_and_stays_a_share(result):
    feasible = result.outcomes["feasible"]
    found = average(feasible, "search")
    assert (found["unit"], found["a"]) == ("percentage points", "flat")
    assert found["low"] < -39 < found["high"]
    assert "share of feasible runs" in feasible.findings.sentences[0]
    predicted = feasible.confirmation.model.predict({"search": "deep"}).to_numpy()
    assert predicted.min() > 0.8
    assert predicted.max() == 1


def test_the_direction_of_an_unfamiliar_yes_is_asked_for(table):
    with pytest.raises(hl.InputError, match="Is a higher 'hit' better"):
        hl.analyse(table.rename(columns={"feasible": "hit"}), "hit", ignore=["cost", "time"])


def test_a_context_is_never_advised_but_effects_may_depend_on_it(result):
    assert "iterations" not in set(result.parameters["parameter"])
    assert not result.advice.table["setting"].str.contains("iterations").any()
    by_budget = result.contrasts.query("effect == 'iterations:start'").set_index("where")
    for budget, truth in {10: 100 / 0.92 - 100, 100: 0, 1000: 100 / 1.05 - 100}.items():
        assert by_budget["low"][f"iterations={budget}"] < truth < by_budget["high"][f"iterations={budget}"]
    said = " ".join(result.findings.sentences)
    assert "The effect of start reverses with iterations" in said
    assert "The effect of search holds at every value of iterations" in said
    assert "on 30 instances" in result.findings.preamble
    advised = dict(result.advice.table[["region", "setting"]].to_numpy())
    assert len(advised) == 3
    assert ["greedy" in advised[f"iterations = {budget}"] for budget in ("10", "1,000")] == [True, False]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"outcomes": ["tmie"]}, "did you mean 'time'"),
        ({"outcomes": ["search"]}, "'search' holds no numbers"),
        ({"outcomes": {"time": {"cutof": 1}}}, "did you mean 'cutoff'"),
        ({"outcomes": ["time"], "contexts": ["time"]}, "two roles"),
        ({"response": "feasible", "ignore": ["time", "cost"], "cutoff": 5}, "cannot be maximised"),
        ({"cutoff": 0}, "greater than 0"),
        ({"cutoff": 5, "maximise": True}, "cannot be maximised"),
        ({"best_known": "search"}, "a gap needs a number"),
    ],
)
def test_a_mistake_is_named(table, options, message):
    with pytest.raises(hl.InputError, match=message):
        hl.analyse(table, **options)


@pytest.mark.slow
def test_the_command_writes_every_chapter(table, tmp_path):
    table.rename(columns={"time": "../time"}).to_csv(tmp_path / "runs.csv", index=False)
    options = ["--outcome", "../time", "--cutoff", "2000", "--context", "iterations", "--ignore", "feasible"]
    toy.call([*toy.HEURLENS, "analyse", "runs.csv", "--out", "out", *options], tmp_path)
    wanted = [
        "comparison/pairs.csv",
        "figures/trade-off-time.png",
        "figures/effect-start-by-iterations.png",
        "outcomes/___time/figures/cactus-algorithm.png",
        "outcomes/solved/contrasts.csv",
    ]
    assert [name for name in wanted if not (tmp_path / "out" / name).exists()] == []
    redraw = [*toy.HEURLENS, "figure", "out/outcomes/solved/figures/overview.png", "--out", "again.pdf"]
    toy.call(redraw, tmp_path)
    assert (tmp_path / "again.pdf").read_bytes() == (
        tmp_path / "out/outcomes/solved/figures/overview.pdf"
    ).read_bytes()
    (tmp_path / "runs.csv").write_text("edited")
    assert "changed since" in toy.call(redraw, tmp_path, succeeds=False)


@pytest.mark.slow
@pytest.mark.parametrize(
    "names", [["GA", "$x$_&λΔ"], [f"a long name of an algorithm {at}" for at in range(7)]]
)
def test_a_comparisons_figures_are_legible_and_its_table_compiles(names, tmp_path, monkeypatch):
    found = []

    def checked(sketch):
        with rc_context(RC):
            figure = lay_out(sketch)
            figure.draw_without_rendering()
            found.extend(faults(figure) if sketch.title.startswith(("Critical", "Performance")) else [])
        return paint(sketch)

    monkeypatch.setattr(studio, "paint", checked)
    hl.analyse(crossed(instances=8, algorithms=names), importance=SMALL).save(tmp_path)
    assert found == []
    start = r"\documentclass{article}\usepackage{booktabs,longtable}\begin{document}"
    (tmp_path / "paper.tex").write_text(start + r"\input{tables/results-by-class}\end{document}")
    toy.call([need_program("pdflatex"), "-interaction=nonstopmode", "paper"], tmp_path, errors="replace")


def test_a_table_takes_the_report_options_of_a_study(table):
    report = {"exhibits": {"mine": {"title": "Mine", "parts": [{"kind": "marginal", "factors": ["start"]}]}}}
    runs = table[["instance", "search", "start", "cost"]]
    assert "mine" in hl.analyse(runs, importance=SMALL, report=report).figures
    with pytest.raises(hl.InputError, match="report: about"):
        hl.analyse(runs, report={"about": {"serch": "how deep"}})


def test_a_comparison_at_several_budgets_classes_each_instance_once(table):
    runs = table.drop(columns=["time", "feasible", "start"]).rename(columns={"bks": "size"})
    comparison = hl.analyse(runs, contexts=["iterations"], importance=SMALL).comparison
    assert len(comparison.contests) == 3
    assert sorted(comparison.classes.index) == sorted(set(table["instance"]))
