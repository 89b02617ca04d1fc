"""import-linter holds the layers' imports; see pyproject.toml."""

import re

import pytest

from tests.toy import REPOSITORY


@pytest.mark.parametrize("layer", ["analysis", "heurlens/report"])
def test_the_analyses_and_the_report_name_no_built_in_problem(layer):
    named = re.compile(r"\b(lns|ils|vrptw|upmsp|repair|customers|neighbourhoods)\b", re.IGNORECASE)
    sources = {path.name: path.read_text() for path in (REPOSITORY / layer).rglob("*.py")}
    assert sources
    assert [(name, word) for name, text in sources.items() for word in named.findall(text)] == []
