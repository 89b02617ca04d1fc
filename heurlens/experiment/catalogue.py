"""Finds problems and solvers by name: a built-in folder, or `module:NAME` from outside the package."""

import pkgutil
import sys
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import Any

from heurlens import instances, solvers
from heurlens.design.errors import InputError, suggest
from heurlens.instances.problem import Problem
from heurlens.solvers.protocol import Solver


def built_in_solvers() -> dict[str, Solver]:
    return _exposed(solvers, "SOLVER")


def built_in_problems() -> dict[str, Problem[Any]]:
    return _exposed(instances, "PROBLEM")


def find_solver(name: str, folder: Path) -> Solver:
    solver: Solver = _find(name, folder, Solver, built_in_solvers())
    return solver


def find_problem(name: str, folder: Path) -> Problem[Any]:
    problem: Problem[Any] = _find(name, folder, Problem, built_in_problems())
    return problem


def problem_of(path: Path) -> Problem[Any] | None:
    """The built-in problem whose format the file has."""
    return next((problem for problem in built_in_problems().values() if problem.recognises(path)), None)


def _exposed(package: ModuleType, attribute: str) -> dict[str, Any]:
    folders = [module.name for module in pkgutil.iter_modules(package.__path__) if module.ispkg]
    modules = {name: import_module(f"{package.__name__}.{name}") for name in folders}
    return {
        name: getattr(module, attribute) for name, module in modules.items() if hasattr(module, attribute)
    }


def _find(name: str, folder: Path, kind: type, built_in: dict[str, Any]) -> Any:
    module, colon, attribute = name.partition(":")
    if not colon:
        if name.lower() not in built_in:
            raise InputError(f"'{name}' is not a built-in {kind.__name__.lower()}; {suggest(name, built_in)}")
        return built_in[name.lower()]
    if str(folder) not in sys.path:
        sys.path.append(str(folder))
    try:
        found = getattr(import_module(module), attribute, None)
    except (ImportError, ValueError) as error:
        raise InputError(f"cannot import '{module}' ({error}); put it in {folder}, or install it") from None
    if not isinstance(found, kind):
        raise InputError(
            f"'{name}' is not a {kind.__name__}; for a plain function write {{function: {name}}}"
        )
    return found
