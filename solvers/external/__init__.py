"""The user's own solver: any program, by irace's target-runner protocol, or a Python function."""

from heurlens.solvers.external.clock import Limits
from heurlens.solvers.external.command import command_solver
from heurlens.solvers.external.function import function_solver

__all__ = ["Limits", "command_solver", "function_solver"]
