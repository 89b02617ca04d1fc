import numpy as np
import pytest

from benchmarks.importance import plain_error
from heurlens.analysis.importance import selection
from heurlens.analysis.importance.coded import code_runs
from heurlens.design.domains import Levels
from heurlens.design.importance_options import ImportanceOptions
from heurlens.design.space import Factor
from tests.analysis.importance.tables import UNIT, simulate, switch

FACTORS = [switch("a"), Factor("b", UNIT), Factor("c", UNIT, "feature"), Factor("idle", UNIT)]
OPTIONS = ImportanceOptions(costs="raw")


@pytest.fixture(scope="module")
def runs():
    factors = [*FACTORS, Factor("fixed", Levels((3,)))]
    return simulate(factors, lambda t: 4 * (t.a == "on") + 4 * t.b + 2 * t.c, 800, instances=40, noise=0.3)


def test_factors_come_in_order_of_importance_in_every_repeat(runs):
    result = selection.select(runs, OPTIONS, 0)
    assert list(result.table["factor"]) == ["a", "b", "c", "idle", "idle", "c", "b", "a"]
    assert result.stability == {"forward": 1, "backward": 1}
    assert "fixed" in result.notes[0]


def test_paths_are_those_of_a_plain_scikit_learn_loop(runs):
    rng = np.random.default_rng(0)
    parts = code_runs(runs, OPTIONS, rng).split(0.75, rng)
    assert not {*parts[0].cells[2]} & {*parts[1].cells[2]}, "an instance is on one side only"
    errors = selection.validation_error(*parts, rng), plain_error(*parts)
    for forward in (True, False):
        ours, theirs = (np.array(list(selection.walk(error, [0, 1, 2, 4], forward))) for error in errors)
        assert list(ours[:, 0]) == list(theirs[:, 0])
        assert ours[:, 1] == pytest.approx(theirs[:, 1], rel=0.1)


def test_the_order_of_idle_factors_is_unstable():
    runs = simulate([Factor(name, UNIT) for name in "abcde"], lambda t: 0.0, 100, instances=10, noise=1)
    assert selection.select(runs, OPTIONS, 0).stability["backward"] < 0.6


def test_of_many_factors_the_strongest_are_ordered(runs, monkeypatch):
    monkeypatch.setattr(selection, "MOST_FACTORS", 2)
    result = selection.select(runs, OPTIONS, 0)
    assert set(result.table["factor"]) == {"a", "b"}
    assert "largest fANOVA shares" in result.notes[-1]
