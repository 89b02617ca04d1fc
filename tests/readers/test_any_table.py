import pytest
from markdown_it import MarkdownIt
from matplotlib.figure import Figure

import heurlens as hl
from heurlens.design.errors import InputError
from heurlens.readers.questions import Questions
from heurlens.report import studio
from heurlens.report.section import Picture
from tests.analysis.made_runs import random_design
from tests.readers.any_table import any_table

SMALL = {"trees": 2, "repeats": 1, "resamples": 2}


def sketch_only(sketch):
    """Runs a figure's own code. Laying it out and saving it would take four fifths of the time."""
    sketch.draw(Figure().add_subplot())
    return Picture(sketch.title, sketch.reading, "", b"", b"", (1, 1))


def further(seed):
    """Options for a third of the tables. Some name a column that the table lacks."""
    choices = [{"cutoff": 500}, {"contexts": ["p1"]}, {"outcomes": ["p1"]}, {"best_known": "f0"}]
    return choices[seed // 3 % len(choices)] if seed % 3 == 0 else {}


def analysed(path, **given):
    try:
        return hl.analyse(path, **given, importance=SMALL)
    except Questions as asked:
        options = next(iter(asked.questions[0].readings.values()))
    try:
        return hl.analyse(path, **options, importance=SMALL)
    except Questions:
        pytest.fail(f"a second question about {path}")


@pytest.mark.slow
@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize("first", range(0, 300, 50))
def test_any_table_gives_a_report_or_a_message(tmp_path, monkeypatch, first):
    monkeypatch.setattr(studio, "paint", sketch_only)
    reports = 0
    for seed in range(first, first + 50):
        (path := tmp_path / f"{seed}.csv").write_text(any_table(seed))
        try:
            reports += analysed(path, **further(seed)).save(tmp_path / "out").exists()
        except InputError:
            continue
    assert reports > 12


def test_a_small_table_with_many_parameters_gets_an_explorer(tmp_path, monkeypatch):
    monkeypatch.setattr(studio, "paint", sketch_only)
    table = random_design(20, 3).drop(columns="depth")
    table = table.assign(
        **{f"p{at}": table["rate"].sample(frac=1, random_state=at).to_numpy() for at in range(6)}
    )
    assert "explorer" in hl.analyse(table, importance=SMALL).save(tmp_path).read_text()


def test_text_stays_text_in_the_findings():
    levels = {
        "swap": "![x](http://a.b/c) <img src=x>",
        "insert": "**b** `c` a@b.cd",
        "reverse": "[l](m) $x$ &amp; _e_",
    }
    table = (
        random_design()
        .replace({"move": levels})
        .rename(columns={"move": "# - <i>", "size": "1. *n*", "cost": "<u>|"})
    )
    text = hl.analyse(table, "<u>|", importance=SMALL).confirmation.statements()["findings.md"]
    inline = [each for block in MarkdownIt("commonmark").parse(text) for each in block.children or ()]
    assert {each.type for each in inline} == {"text"}
    assert all(level in "".join(each.content for each in inline) for level in levels.values())
