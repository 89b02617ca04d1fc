"""Studies at the edge of what can be analysed still get a legible report."""

from dataclasses import replace

import numpy as np
import pytest

from heurlens.design.domains import Levels, Range
from heurlens.design.space import Factor, Space
from heurlens.report.page import render
from tests.report import studies

SWITCH = Factor("switch", Levels((False, True)), default=False)
MANY = Factor("many", Levels(tuple(f"a level with a rather long name, number {n}" for n in range(60))))
LONG = Factor("a_parameter_whose_name_goes_on_" * 3, Range(1e-9, 1e-3, log=True))
SIZE = Factor("size", Range(1e6, 1e9), "feature")

CASES = {
    "equal costs": ((SWITCH,), lambda table: np.ones(len(table)), {"noise": 0, "instances": 3}),
    "one instance, maximised and negative": (
        (SWITCH, LONG),
        lambda table: 1e12 * (table["switch"].astype(str).str.len() - 6),
        {"instances": 1, "settings": 40, "instance": None, "maximise": True},
    ),
    "many levels": (
        (MANY, SIZE),
        lambda table: np.exp(table["many"].str[-2:].astype(int) * (0.05 + table["size"] / 1e10)),
        {"instances": 12, "settings": 90},
    ),
}


@pytest.mark.slow
@pytest.mark.parametrize("case", CASES)
def test_the_report_is_whole_and_legible(case):
    factors, cost, keys = CASES[case]
    first, second = (studies.simulate(Space(factors), cost, seed, **keys) for seed in (1, 2))
    drawn = studies.drawn(replace(studies.confirmed(first, second), **studies.stepwise(first)))
    assert drawn.faults == []
    assert "figures/importance.pdf" in drawn.section.files()
    assert ">Findings</h3>" in render([drawn.section])
