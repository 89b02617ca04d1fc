"""`heurlens-target-runner`."""

import sys

import pytest

from heurlens.cli.target_runner import main
from heurlens.experiment.solving import solve_file
from heurlens.instances.upmsp import PROBLEM
from tests.solvers.ils.helpers import random_instance


@pytest.fixture
def instance(tmp_path):
    PROBLEM.write(random_instance(30, 4), tmp_path / "shop.txt")
    return tmp_path / "shop.txt"


@pytest.fixture
def call(instance, monkeypatch, capsys):
    def call(seed, switches):
        monkeypatch.setattr(sys, "argv", ["runner", "1", "2", seed, str(instance), *switches.split()])
        main()
        return [float(word) for word in capsys.readouterr().out.split()]

    return call


def test_prints_the_cost_of_that_setting_and_seed(call, instance):
    cost, _ = call("1e+05", "--neighbourhoods Shift --main-machine=makespan --iterations 2e3")
    setting = {"neighbourhoods": "Shift", "main_machine": "makespan"}
    assert cost == solve_file(instance, setting, 100_000, 2000).cost != solve_file(instance, {}, 1, 2000).cost


def test_a_bound_is_seconds_unless_a_switch_gives_the_budget(call, instance):
    assert call("1", "0.05 --policy regular")[1] >= 0.05
    assert call("1", "1e9 --iterations 0")[0] == solve_file(instance, {}, 1, 0).cost


@pytest.mark.parametrize(
    ("seed", "switches", "message"),
    [
        ("x", "", "the seed cannot be 'x'"),
        ("1", "--policyregular", 'write each switch as "--name "'),
        ("1", "--polcy regular", "did you mean 'policy'"),
        ("1", "--iterations inf", "--iterations cannot be"),
        ("1", "--iterations 5 --seconds 1", "one budget"),
    ],
)
def test_a_bad_call_gets_one_line(call, seed, switches, message):
    with pytest.raises(SystemExit, match=message):
        call(seed, switches)
