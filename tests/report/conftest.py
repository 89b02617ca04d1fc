from dataclasses import replace

import pandas as pd
import pytest

from heurlens.design.report_options import ReportOptions
from heurlens.report.results import Provenance
from tests.report import studies
from tests.report.studies import AWKWARD, AWKWARD_PLAN, MARKUP, awkward_cost


@pytest.fixture(scope="session")
def awkward():
    """A drawn study whose names and levels mean something in HTML, LaTeX, mathtext or a spreadsheet."""
    first, second = (studies.simulate(AWKWARD, awkward_cost, seed) for seed in (1, 2))
    exhibits = {
        "mine": {"title": MARKUP, "parts": [{"kind": "listing"}, {"kind": "coefficients", "plan": "absent"}]}
    }
    failures = [("explore", f"i{n}", "crashed", MARKUP) for n in range(3)]
    results = studies.confirmed(
        first,
        second,
        {"plan": AWKWARD_PLAN},
        options=ReportOptions.read({"exhibits": exhibits}),
        failures=pd.DataFrame(failures, columns=["split", "instance", "status", "message"]),
        notes=[MARKUP],
        provenance=Provenance(77, {"heurlens": "9.9"}, {MARKUP: "=1+1"}, {}),
        **studies.stepwise(first, awkward_cost),
    )
    real = studies.real_runs(second, results.confirmation.settings, awkward_cost)
    return studies.drawn(replace(results, confirmation=results.confirmation.observe(real)))
