"""`heurlens solve`."""

import json
from pathlib import Path
from typing import Annotated

import typer

from heurlens.design.errors import InputError


def solve(
    file: Annotated[Path, typer.Argument(help="A Solomon, VRPLIB or Vallada-Ruiz instance.")],
    settings: Annotated[
        list[str] | None, typer.Option("--set", metavar="NAME=VALUE", help="A parameter; repeat for more.")
    ] = None,
    seconds: Annotated[float | None, typer.Option(help="A budget in CPU seconds.")] = None,
    iterations: Annotated[
        int | None, typer.Option(help="A budget in iterations, which repeats exactly.")
    ] = None,
    seed: Annotated[int, typer.Option(help="The run's seed.")] = 1,
    as_json: Annotated[bool, typer.Option("--json", help="Print the result as JSON.")] = False,
) -> None:
    """One run of a built-in solver on an instance file."""
    from heurlens.cli.compiling import announce_compiling
    from heurlens.experiment.solving import solve_file

    given = {}
    for entry in settings or []:
        name, equals, value = entry.partition("=")
        if not equals:
            raise InputError(f"--set {entry}: the value is missing; write --set NAME=VALUE")
        given[name.strip()] = value.strip()
    announce_compiling()
    outcome = solve_file(file, given, seed, iterations, seconds)
    figures = {
        "cost": outcome.cost,
        **outcome.extras,
        "iterations": outcome.iterations,
        "cpu_seconds": outcome.cpu_seconds,
    }
    if as_json:
        print(json.dumps(figures | {"solution": outcome.solution}))
        return
    for number, sequence in enumerate(outcome.solution, 1):
        print(f"{number}: {' '.join(map(str, sequence))}")
    print(
        ", ".join(
            f"{name} {round(float(value), 3):.12g}" for name, value in figures.items() if value is not None
        )
    )
