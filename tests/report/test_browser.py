"""The page in a real browser."""

from contextlib import contextmanager
from dataclasses import replace
from itertools import product

import numpy as np
import pandas as pd
import pytest

from heurlens.analysis.runs import Runs
from heurlens.design.domains import Levels, Range
from heurlens.design.space import Factor, Space
from heurlens.report.claims import COLUMNS
from heurlens.report.explorer import describe_model
from heurlens.report.formats import figure
from heurlens.report.page import render
from heurlens.report.section import AgainstPapers, Chapter, Group
from tests import toy
from tests.needs import need_module, need_program
from tests.report import studies
from tests.report.studies import AWKWARD, AWKWARD_PLAN, MARKUP, awkward_cost

SET = "(input, place) => { input.value = place; input.dispatchEvent(new Event('input')); }"


@pytest.fixture(scope="module")
def browser():
    need_module("playwright")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=need_program("chromium"))
        yield browser
        browser.close()


@contextmanager
def opened(browser, section, folder, *others, width=1280):
    """Fails on any console message, script error, or request beyond the file itself."""
    path, page, complaints, requests = (
        folder / "report.html",
        browser.new_page(viewport={"width": width, "height": 800}),
        [],
        [],
    )
    path.write_text(render([section, *others]), encoding="utf-8")
    page.on("console", lambda message: complaints.append(message.text))
    page.on("pageerror", lambda error: complaints.append(str(error)))
    page.on("request", lambda request: requests.append(request.url))
    page.goto(path.as_uri())
    yield page
    page.close()
    assert complaints == []
    assert {url for url in requests if not url.startswith("data:")} == {path.as_uri()}


def choose(fieldset, factors, random):
    """Sets each control at random, and returns the values."""
    chosen = {}
    for factor in factors:
        offered = factor["offered"]
        place = int(random.integers(len(offered)))
        fieldset.get_by_label(factor["name"], exact=True).and_(fieldset.locator("input, select")).evaluate(
            SET, place
        )
        chosen[factor["name"]] = offered[place]
    return chosen


@pytest.mark.parametrize(
    ("power", "shift", "measure"),
    [
        (-1, 0, "percent"),
        (1, -200, "difference"),
        *(pytest.param(power, 0, "percent", marks=pytest.mark.slow) for power in (0, 0.5, 1)),
    ],
)
def test_the_explorer_agrees_with_the_python_api(browser, awkward, tmp_path, power, shift, measure):
    runs = studies.simulate(AWKWARD, lambda table: awkward_cost(table) + shift, 3)
    plan = AWKWARD_PLAN | {"effects": ["a:b/..", "mean"], "response": {"power": power, "multiply": 1000}}
    model = studies.confirmed(runs, runs, {"plan": plan}, {"resamples": 0}).confirmation.model
    described, random = describe_model(model, runs, {}), np.random.default_rng(0)
    parameters, features = (
        [f for f in described["factors"] if f["role"] == role] for role in ("parameter", "feature")
    )
    switched_off = 0
    with opened(browser, replace(awkward.section, explorer=described), tmp_path) as page:
        boxes, answer = page.locator(".explorer fieldset").all(), page.locator(".answer")
        for round_ in range(4):
            first, second, instance = map(
                choose, boxes, (parameters, parameters, features), [random] * 3, strict=True
            )
            if round_ % 2:  # the settings agree in the screened parameter, so the planned model answers
                screened = [{"name": "größe", "offered": parameters[-1]["offered"][:1]}]
                first, second = (
                    (first | choose(boxes[0], screened, random)),
                    second | choose(boxes[1], screened, random),
                )
            switched_off += "=1+1" in (first["a:b/.."], second["a:b/.."])
            row = model.compare(first, second, instance).iloc[0]
            expected = [row[measure], row[f"{measure}_band_low"], row[f"{measure}_band_high"]]
            shown = answer.evaluate("p => [p.dataset.value, p.dataset.low, p.dataset.high].map(Number)")
            assert shown == pytest.approx(expected, rel=1e-6)
            assert figure(abs(float(f"{expected[0]:.3g}"))).rstrip("0").rstrip(".") in answer.inner_text()
    assert switched_off


def test_a_reader_can_use_the_page(browser, awkward, tmp_path):
    with opened(browser, awkward.section, tmp_path) as page:
        first, second, instance = page.locator(".explorer fieldset").all()
        first.locator("select").select_option(label="=1+1")
        second.locator("select").select_option(label=MARKUP)
        assert first.get_by_role("slider", name="mean").is_disabled()
        assert second.get_by_role("slider", name="mean").is_enabled()
        before = page.locator(".answer").inner_text()
        instance.get_by_role("slider").press("End")
        assert before != page.locator(".answer").inner_text()
        assert page.locator(".answer").inner_text().endswith("A is better.")
        assert page.locator(".explorer polygon").count() == 1

        assert page.locator("h2").first.inner_text() == MARKUP
        assert page.locator("script").count() == 2
        assert page.evaluate("[...document.images].every((image) => image.naturalWidth > 0)")

        page.evaluate("document.querySelectorAll('details').forEach((fold) => (fold.open = true))")
        for width in (400, 1400):
            page.set_viewport_size({"width": width, "height": 900})
            assert page.evaluate("document.documentElement.scrollWidth") <= width


def test_the_first_screen_has_each_studys_answer_and_picture(browser, awkward, tmp_path):
    with opened(browser, awkward.section, tmp_path, replace(awkward.section, name="second")) as page:
        for card in page.locator(".answers article").all():
            assert "a:b/.. matters most" in card.inner_text()
            box = card.locator("img").bounding_box()
            assert box["y"] + box["height"] < 800
        assert page.locator(".answers article").count() == 2


def test_after_back_the_explorers_answer_is_for_the_settings_that_it_shows(browser, awkward, tmp_path):
    with opened(browser, awkward.section, tmp_path, width=390) as page:
        first, second, instance = page.locator(".explorer fieldset").all()
        first.locator("select").select_option(label=MARKUP)
        second.locator("select").select_option(label="=1+1")
        instance.get_by_role("slider").press("End")
        before = page.locator(".answer").inner_text()
        page.goto("data:text/html,elsewhere")
        page.go_back()
        shown = [each.locator("option:checked").inner_text() for each in (first, second)]
        assert (shown, page.locator(".answer").inner_text()) == ([MARKUP, "=1+1"], before)
        assert f"A (a:b/.. = {MARKUP}" in before
        assert "B (a:b/.. = =1+1" in before
        assert before.endswith("B is better.")


GRID = Space(
    (
        Factor("move", Levels(("swap", "shift"))),
        Factor("jobs", Range(6, 250, integer=True), "feature"),
        Factor("machines", Range(2, 30, integer=True), "feature"),
    ),
    dependent_features=(("jobs", "machines"),),
)


def test_the_explorer_starts_on_a_real_instance_and_takes_typed_values(browser, awkward, tmp_path):
    sizes = [*product([6, 8, 10, 12], [2, 3, 5]), *product([50, 100, 150, 250], [10, 20, 30])]
    rows = [(f"i{at}", *size, move) for at, size in enumerate(sizes) for move in ["swap", "shift"] * 3]
    table = pd.DataFrame(rows, columns=["instance", "jobs", "machines", "move"])
    logs = 0.02 * np.log(table["jobs"]) * (table["move"] == "swap") + np.random.default_rng(0).normal(
        0, 0.01, len(rows)
    )
    runs = Runs.of(table.assign(cost=np.exp(logs)), GRID)
    plan = {"effects": ["move"], "moderators": ["jobs", "machines"], "codings": {"jobs": "log"}}
    model = studies.confirmed(runs, runs, {"plan": plan}, {"resamples": 0}).confirmation.model
    section = replace(awkward.section, explorer=describe_model(model, runs, {}))
    with opened(browser, section, tmp_path, width=390) as page:
        boxes, answer = page.locator(".explorer input[type=text]").all(), page.locator(".answer")

        def said_at(*values):
            for box, value in zip(boxes, values, strict=True):
                box.fill(str(value))
                box.press("Enter")
            return answer.inner_text()

        assert tuple(int(box.input_value()) for box in boxes) in sizes
        assert "At jobs = 77, machines = 13" in said_at("76,9", "13.2")
        first, second = (each.inner_text() for each in page.locator(".explorer option:checked").all())
        expected = model.compare({"move": first}, {"move": second}, {"jobs": 77, "machines": 13})["percent"][
            0
        ]
        assert float(answer.get_attribute("data-value")) == pytest.approx(expected, rel=1e-6)
        assert all(said_at(*size).startswith("No instance was run") for size in [(6, 30), (12, 10), (250, 2)])
        assert "At jobs = 250" in said_at(9999, 30)


def test_on_a_phone_the_menu_stays_in_reach_and_shows_the_place(browser, awkward, tmp_path):
    with opened(
        browser, awkward.section, tmp_path, replace(awkward.section, name="second"), width=390
    ) as page:
        assert page.locator("nav a").count() == 1 + page.locator("section h2, section h3").count()
        page.mouse.wheel(0, 3000)
        page.wait_for_function("() => scrollY > 0")
        page.locator("nav summary").click()
        page.locator("nav a[data-study=second]", has_text="Explorer").click()
        page.wait_for_function(
            "() => document.querySelector('nav summary').innerText.endsWith('second › Explorer')"
        )
        bar, heading = (page.locator(each).bounding_box() for each in ("nav", "#s2 h3:target"))
        assert bar["y"] == 0
        assert bar["height"] <= heading["y"] < 100
        assert page.evaluate("document.documentElement.scrollWidth") <= 390


def test_a_wide_table_says_that_it_scrolls_and_keeps_its_row_names(browser, awkward, tmp_path):
    with opened(browser, awkward.section, tmp_path, width=390) as page:
        table = page.locator("figure.table").first
        assert table.locator(".hint").is_visible()
        before = [cell.bounding_box()["x"] for cell in table.locator("td").all()[:2]]
        table.locator(".scroll").evaluate("(box) => (box.scrollLeft = 80)")
        assert [cell.bounding_box()["x"] for cell in table.locator("td").all()[:2]] == [
            before[0],
            before[1] - 80,
        ]
        page.set_viewport_size({"width": 1400, "height": 800})
        table.locator(".hint").wait_for(state="hidden")


def test_figures_and_tables_download_from_the_page(browser, awkward, tmp_path):
    picture, table = (awkward.section.items()[name] for name in ("overview", "parameters"))
    files = {
        "overview.pdf": picture.pdf,
        "overview.csv": picture.csv.encode(),
        "parameters.tex": table.latex.encode(),
    }
    with opened(browser, awkward.section, tmp_path, width=390) as page:
        for name, content in files.items():
            with page.expect_download() as download:
                page.locator(f"a[download='study-{name}']").click()
            assert download.value.path().read_bytes() == content
        assert page.locator("a[download$='.pdf']").count() == page.locator("img").count()


def test_a_print_has_all_that_is_folded(browser, awkward, tmp_path):
    with opened(browser, awkward.section, tmp_path, width=390) as page:
        assert not page.get_by_text("its fit converged").is_visible()
        page.pdf(path=tmp_path / "print.pdf")
        assert page.locator("main details[open]").count() == 0
    printed = " ".join(toy.call([need_program("pdftotext"), "print.pdf", "-"], tmp_path).split())
    assert [each.title for each in awkward.section.items().values() if f"{each.title}." not in printed] == []


def test_claims_can_be_filtered_and_lead_to_their_exhibits(browser, awkward, tmp_path):
    verdicts = ["reproduced", "not reproduced", "reproduced"]
    claims = pd.DataFrame(1.0, range(3), COLUMNS).assign(
        claim=list("abc"),
        source="Table 1",
        verdict=verdicts,
        note="",
        method="",
        reason="why",
        exhibit="mine",
    )
    exhibit = Group("Table 1", {"shown": awkward.section.items()["parameters"]}, folded=True, name="mine")
    chapters = [Chapter("Claims", [], "papers"), Chapter("Exhibits", [exhibit])]
    section = replace(awkward.section, papers=AgainstPapers("", "", claims, []), chapters=chapters)
    with opened(browser, section, tmp_path, width=390) as page:
        page.get_by_label("1 not reproduced").check()
        assert page.locator(".claims a:visible").all_inner_texts() == ["b"]
        page.locator(".claims a:visible").click()
        page.locator("#s1-mine table").wait_for(state="visible")
