"""`heurlens-target-runner`: the built-in solvers behind irace's target-runner protocol."""

import math
import sys
from pathlib import Path

from heurlens.design.errors import InputError
from heurlens.design.values import spell
from heurlens.experiment.solving import solve_file
from heurlens.messages import ending_in_a_message
from heurlens.solvers.protocol import Outcome

USAGE = (
    "usage: heurlens-target-runner configID instanceID seed instance [bound] "
    "[--name value]... [--iterations N | --seconds S]"
)


def main() -> None:
    """Prints `cost time`. A bound is CPU seconds, as in irace, and applies if no switch gives a budget."""
    if sys.argv[1:] in (["-h"], ["--help"]):
        print(USAGE)
        return
    with ending_in_a_message():
        outcome = _perform(sys.argv[1:])
    print(spell(outcome.cost or 0), f"{outcome.cpu_seconds:.6f}")


def _perform(arguments: list[str]) -> Outcome:
    if len(arguments) < 4:
        raise InputError(USAGE)
    _, _, seed, instance, *switches = arguments
    bound = _number("the bound", switches.pop(0)) if switches and not switches[0].startswith("-") else None
    given = _read_switches(switches)
    iterations = int(_number("--iterations", given.pop("iterations"))) if "iterations" in given else None
    seconds = _number("--seconds", given.pop("seconds")) if "seconds" in given else None
    if iterations is None and seconds is None:
        seconds = bound
    return solve_file(Path(instance), given, int(_number("the seed", seed)), iterations, seconds)


def _read_switches(switches: list[str]) -> dict[str, str]:
    words = [part for word in switches for part in (word.split("=", 1) if word.startswith("--") else [word])]
    names, values = words[::2], words[1::2]
    if len(names) != len(values) or not all(name.startswith("--") for name in names):
        raise InputError(
            f'cannot read {" ".join(switches)!r}; write each switch as "--name " in parameters.txt'
        )
    return {name[2:].replace("-", "_"): value for name, value in zip(names, values, strict=True)}


def _number(what: str, text: str) -> float:
    """Parses with `float`, since R writes 100000 as 1e+05."""
    try:
        if 0 <= (number := float(text)) < math.inf:
            return number
    except ValueError:
        pass
    raise InputError(f"{what} cannot be {text!r}; give a number, 0 or more")
