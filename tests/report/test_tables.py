import re

import pandas as pd

from heurlens.analysis.runs import Runs
from heurlens.analysis.tuning import compare_best
from heurlens.design.domains import Range
from heurlens.design.space import Factor, Space
from heurlens.report.section import Table
from heurlens.report.tables.cells import MOST_ROWS, Numbers, tabulate
from heurlens.report.tables.exploring import best_settings, listing
from heurlens.report.tables.models import coefficients
from tests import toy
from tests.analysis.regression.studies import SPACE, study
from tests.needs import need_program


def test_a_tuners_settings_stand_beside_the_default_with_their_test():
    rows = [(instance, rate, instance + 10 * rate) for instance in range(6) for rate in (0.125, 0.5)]
    space = Space((Factor("runs", Range(0, 1), default=0.5),))
    table = best_settings(
        compare_best(Runs.of(pd.DataFrame(rows, columns=["instance", "runs", "cost"]), space))
    )
    assert (table.header[1], table.header[-1]) == ("best 1", "default")
    assert (table.rows[0][1], table.rows[0][-1]) == ("0.125", "0.5")
    assert table.rows[-1][:2] == ["p", "0.0312"]  # six wins of six: 2 / 2 ** 6


def test_a_listing_gives_the_totals_and_then_the_largest_effect(awkward):
    main = awkward.results.exploration.main
    rows = listing({"main": main}).rows
    assert [row[0] for row in rows[:3]] == ["all main effects", "all pairs", "a:b/.."]
    assert rows[2][1] == f"{100 * main.table['share'].max():.1f}"


def test_significant_coefficients_are_those_whose_interval_leaves_out_zero(awkward):
    model = awkward.results.confirmation.model
    shown = coefficients(model, {}, significant=True).rows
    assert (
        0
        < len(shown)
        == (model.coefficients["low"] * model.coefficients["high"] > 0).sum()
        < len(model.terms)
    )


def test_a_long_table_is_cut_and_its_data_are_not():
    data = pd.DataFrame({"n": range(MOST_ROWS + 1)})
    table = tabulate("Long", "", data, [("n", data["n"])])
    assert (len(table.rows), len(table.csv.splitlines())) == (MOST_ROWS, MOST_ROWS + 2)
    assert "the data have all" in table.reading


def test_a_features_own_form_is_told_apart_from_that_in_products():
    plan = {
        "effects": ["method"],
        "moderators": ["nodes"],
        "codings": {"nodes": "log"},
        "baseline": {"nodes": "sqrt"},
    }
    model = study(SPACE, lambda table: 0 * table["rate"], [], {"plan": plan}).model
    assert re.search(
        r"nodes by itself is sqrt about \d+, and in products is log", coefficients(model, {}, False).reading
    )


def test_latex_compiles_and_fits_an_articles_page(awkward, tmp_path):
    term = "RandomWorstRelated × GreedyRegret2 × mean_window_width"
    numbers = Numbers(["−1,234.5 to −1,000.2"] * 40)
    wide = [
        ("term", [term] * 40),
        *((name, numbers) for name in ("estimate", "95% interval", "paper's interval")),
    ]
    tables = [item for item in awkward.section.items().values() if isinstance(item, Table)]
    tables += [
        tabulate("Wide", "50% & more", pd.DataFrame(), columns) for columns in (wide, wide[1:] + wide[:1])
    ]
    body = "\n\n".join(rf"\noindent {table.latex}" for table in tables)
    start = r"\documentclass{article}\usepackage{booktabs,longtable}\begin{document}"
    (tmp_path / "paper.tex").write_text(f"{start}\n{body}\n\\end{{document}}\n", encoding="utf-8")
    said = toy.call(
        [need_program("pdflatex"), "-interaction=nonstopmode", "paper"], tmp_path, errors="replace"
    )
    assert "Overfull \\vbox" not in said
    assert [
        points for points in re.findall(r"Overfull \\hbox \(([0-9.]+)pt", said) if float(points) > 3
    ] == []


def test_a_coefficients_name_shows_its_transformation():
    plan = {
        "effects": ["rate"],
        "moderators": ["nodes"],
        "codings": {"nodes": "reciprocal"},
        "baseline": {"nodes": "log"},
    }
    model = study(SPACE, lambda table: 0 * table["rate"], [], {"plan": plan}).model
    assert {row[0] for row in coefficients(model, {}, False).rows} == {
        "Intercept",
        "rate",
        "log(nodes)",
        "rate × 1/nodes",
    }
