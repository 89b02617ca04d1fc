"""The papers' figures and claims, on runs that are simulated from the published coefficients."""

import math
from dataclasses import replace
from unittest import mock

import numpy as np
import pandas as pd
import pytest

from heurlens.analysis.importance.result import Importance
from heurlens.analysis.importance.selection import Selection
from heurlens.design.domains import Levels, Range
from heurlens.design.report_options import PAPERS, ReportOptions
from heurlens.design.space import Factor, Space
from heurlens.design.yaml_files import read_yaml
from heurlens.report.claims import claims_table
from heurlens.report.measures import Coefficient, term_key, term_keys
from heurlens.report.page import render
from heurlens.report.papers import judge_claims, read_coefficients, read_paper
from heurlens.report.tables.models import coefficients
from tests.report import studies

LNS = Space(
    (
        Factor("destroy", Levels.subsets(["Random", "Worst", "Related"])),
        Factor("repair", Levels.subsets(["Greedy", "Regret2"])),
        *(
            Factor(name, Range(0, 1))
            for name in ("determinism", "noise", "cooling_rate", "start_temperature")
        ),
        Factor("customers", Range(25, 400, integer=True), "feature"),
        *(
            Factor(name, Range(20, 60), "feature")
            for name in ("runtime", "mean_demand", "mean_service_time", "mean_window_width")
        ),
    )
)
ILS = Space(
    (
        Factor("neighbourhoods", Levels.subsets(["Shift", "Switch", "TaskMove", "Swap"])),
        *(Factor(name, Levels(("a", "b"))) for name in ("policy", "main_machine")),
        *(Factor(name, Range(0, 1)) for name in ("p0", "p_max", "rna_max", "iter_max")),
        Factor("jobs", Range(6, 250, integer=True), "feature"),
        Factor("machines", Range(2, 30, integer=True), "feature"),
        Factor("setup_max", Range(9, 124), "feature"),
    )
)


def published_sum(name, table, scale):
    total = 0
    for term, (estimate, _, _) in read_coefficients(name)["paper"].items():
        parts = [part.partition("=") for part in term]
        columns = [table[f] == level if level else scale(table[f] - table[f].mean()) for f, _, level in parts]
        total += estimate * math.prod(columns)
    return total


COSTS = {
    "lns": lambda table: 1e8 / published_sum("lns", table, np.cbrt),
    "ils": lambda table: np.exp(published_sum("ils", table, np.positive)),
}


def shipped(name, space, plans=("paper", "extended"), **keys):
    """The shipped analyses. One sample serves as both splits, so that the centres are the planted ones."""
    study = read_yaml(PAPERS.parent / "config.yaml")["studies"][name]
    runs = studies.simulate(space, COSTS[name], 5, instances=40, settings=30, noise=0.0005)
    variants = {
        key: each | {"resamples": 0, "trees": 3} for key, each in study["importance"]["variants"].items()
    }
    regression = {"plans": {plan: study["regression"]["plans"][plan] for plan in plans}}
    options = ReportOptions.read(study["report"])
    return studies.confirmed(
        runs, runs, regression, {"variants": variants, "resamples": 0}, options=options, **keys
    )


@pytest.fixture(scope="module")
def lns():
    return shipped("lns", LNS, ["paper"], changed=[])


def claims_of(results):
    return judge_claims(read_paper(results.options.paper), results)[0].set_index("claim")


def test_the_published_model_reproduces_its_own_claims(lns):
    claims = claims_of(lns)
    planted = claims[claims["source"] == "Corstjens, Table 3"]
    assert len(planted) == 13
    assert set(planted["verdict"]) == {"reproduced"}
    assert planted["ours"].to_numpy() == pytest.approx(
        planted["paper"].to_numpy(dtype=float), rel=0.05, abs=3
    )
    assert claims["verdict"]["With Regret2, Random costs less than Related (%)"] == "reproduced"
    # -16.98 / 2.91 is -5.8, so Regret2 gains nothing at the smallest size, and clearly does at the mean.
    assert 25 < claims["ours"]["Customers from which Regret2 beats both repairs"] < 211


def test_a_difference_is_the_published_models(lns):
    root = np.cbrt(400 - lns.explore.table["customers"].mean())
    both = 4151.65 - 453.86 * root
    expected = 100 * (both / (both - 133.46 - 16.51 * root) - 1)
    found = claims_of(lns)["ours"]["Greedy alone costs more than both repairs at 400 customers (%)"]
    assert found == pytest.approx(expected, rel=0.05)


def test_thresholds_lie_to_each_side_of_the_planted_crossing():
    results = shipped("ils", ILS, ["paper"], changed=[])
    crossing = results.explore.table["jobs"].mean() + 0.44 / 0.003
    thresholds = claims_of(results).filter(like="Jobs from which", axis=0)
    not_worse, better = thresholds["ours"]
    assert crossing - 2 < not_worse < better < crossing + 2
    assert "extrapolation" in thresholds["note"].iloc[1]


def test_leaders_are_counted_in_any_order(lns):
    orders = [["customers", "repair", "destroy", "noise"], ["repair", "customers", "noise", "destroy"]]
    rows = [
        (direction, repeat, step, factor, 1.0)
        for direction in ("forward", "backward")
        for repeat, order in enumerate(orders)
        for step, factor in enumerate(["", *order])
    ]
    paths = pd.DataFrame(rows, columns=["direction", "repeat", "step", "factor", "rmse"])
    claims = claims_of(replace(lns, selection=Selection(paths, "cost", [])))
    assert list(claims.filter(like="always", axis=0)["ours"]) == [50, 0]


def test_a_parameter_or_feature_made_constant_stops_no_claim():
    edits = {"repair": Levels(("Regret2",)), "customers": Range(100, 100, integer=True)}
    space = Space(tuple(replace(factor, domain=edits.get(factor.name, factor.domain)) for factor in LNS))
    paper = read_paper("lns")
    claims, skipped = judge_claims(paper, shipped("lns", space, ["paper"], changed=list(edits)))
    assert len(claims) + len(skipped) == len(paper.claims)
    assert "Share of destroy (%)" in set(claims["claim"])
    assert any(line.startswith("Coefficient of Greedy:") for line in skipped)


def test_a_rank_is_judged_only_where_the_levels_stand_apart(lns):
    spread = {"sd": 0.02, "mean": [0.50, 0.60, 0.49, 0.50, 0.51, 0.50, 0.50]}
    marginal = pd.DataFrame(spread, index=LNS["destroy"].domain.names)
    with mock.patch.object(Importance, "marginal", return_value=marginal):
        claims = [claim for claim in read_paper("lns").claims if getattr(claim, "parameter", "") == "destroy"]
        assert [claim.measure(lns) for claim in claims] == [(6, 1, 6), (7, 7, 7)]


def test_shares_are_given_under_both_weightings(lns):
    row = claims_of(lns).loc["Share of repair (%)"]
    tables = [lns.importance(name).table.set_index("effect") for name in ("uniform", "main")]
    assert [row["ours"], row["ours_as_sampled"]] == [100 * table["share"]["repair"] for table in tables]


@pytest.mark.parametrize(
    ("changed", "words"), [(["customers"], "in customers"), (None, "not one of the shipped")]
)
def test_another_design_gets_values_but_no_verdicts(lns, changed, words):
    claims = claims_of(replace(lns, changed=changed))
    assert set(claims["verdict"]) == {"no longer applies"}
    assert claims["note"].str.contains(words).all()
    assert claims["ours"].notna().all()


@pytest.mark.parametrize("name", COSTS)
def test_claims_agree_with_the_published_tables(name):
    published = read_coefficients(name)
    for claim in read_paper(name).claims:
        if isinstance(claim, Coefficient):
            assert published[claim.plan][term_key(claim.term)] == [claim.paper, *claim.interval]


@pytest.mark.parametrize("name", COSTS)
def test_every_published_number_stands_in_a_paper(shared, name):
    text = "".join(path.read_text("utf-8") for path in (shared.parent / "papers").glob("*.txt")).replace(
        ",", ""
    )
    for claim in read_paper(name).claims:
        if claim.paper is not None and claim.kind != "cost":  # the cost is the intercept, transformed back
            assert f"{claim.paper:g}" in text


@pytest.mark.slow
@pytest.mark.parametrize(("name", "space"), [("lns", LNS), ("ils", ILS)])
def test_a_shipped_study_has_every_exhibit_and_claim(name, space):
    results = shipped(name, space, changed=[])
    drawn = studies.drawn(
        replace(results, **studies.stepwise(results.explore, lambda table: table["setting"] + 1.0))
    )
    paper, claims = read_paper(name), claims_table([drawn.section])
    assert drawn.section.papers.skipped == []
    assert drawn.faults == []
    (published,) = [each for each in drawn.section.chapters if each.title == "The papers' figures and tables"]
    assert sum(len(group.items) for group in published.groups) == sum(
        len(exhibit.parts) for exhibit in paper.exhibits.values()
    )
    assert len(claims) == len(paper.claims) > 20
    assert claims["ours"].notna().all()
    for plan, published in read_coefficients(name).items():
        assert set(term_keys(results.model(plan))) == set(published)


@pytest.mark.slow
def test_an_edited_study_loses_only_what_no_longer_suits_it():
    edits = {
        "destroy": Factor("destroy", Levels.subsets(["Random", "Related"])),
        "customers": Factor("customers", Range(50, 100, integer=True), "feature"),
    }
    space = Space(tuple(edits.get(factor.name, factor) for factor in LNS if factor.name != "noise"))
    section = studies.drawn(shipped("lns", space, changed=["customers", "destroy", "noise"])).section
    skipped = "\n".join(section.papers.skipped)
    assert (
        "Figure 4: the effect of Greedy (b): it is drawn at a value that the study does not sample" in skipped
    )
    assert "Coefficient of Worst" in skipped
    assert "no plan named 'extended' was fitted" in skipped
    assert {"corstjens-figure-2e", "corstjens-table-8"} <= section.items().keys()
    assert "no longer applies" in render([section])


def test_a_papers_table_has_the_papers_rows_whatever_ours_are(lns):
    model = lns.model("paper")
    published = {term: [0, -1, 1] for term in read_coefficients("lns")["paper"]}
    published[term_key("destroy=RandomRelated")] = [5, 4, 6]
    assert [row[0] for row in coefficients(model, published, True).rows] == ["RandomRelated"]
    assert len(coefficients(model, read_coefficients("lns")["paper"], True).rows) == 23


@pytest.mark.parametrize("name", ["lns", "ils"])
def test_each_claim_names_its_exhibit(name):
    paper = read_paper(name)
    assert {claim.exhibit for claim in paper.claims} <= set(paper.exhibits)


def test_a_claim_says_how_it_was_measured_and_why_it_fails(lns):
    claims = claims_of(lns)
    method = claims["method"]["Greedy alone costs more than both repairs at 400 customers (%)"]
    assert "paper's model" in method
    assert "The findings' method" in method
    assert list(claims["reason"] != "") == list(claims["verdict"] != "reproduced")
