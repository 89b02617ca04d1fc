"""Performs runs: one start solution per regret rule, then each run's two stages within its budget."""

from typing import Any

from heurlens.design.values import Setting
from heurlens.instances.vrptw.instance import Instance
from heurlens.solvers.lns.meter import Meter
from heurlens.solvers.lns.network import network_of
from heurlens.solvers.lns.options import DEFAULT_ITERATIONS, controls_of
from heurlens.solvers.lns.search import CONSTRUCT, MINIMISE_DISTANCE, MINIMISE_VEHICLES, advance, new_search
from heurlens.solvers.lns.solution import blank_solution, routes_of
from heurlens.solvers.protocol import Budget, Outcome, Run, RunFailed
from heurlens.solvers.randomness import new_state

STAGE_1_SHARE = 0.2


class Runner:
    """Performs runs on one instance. They share its starts and working memory, and affect no later run."""

    def __init__(self, instance: Instance) -> None:
        self.instance = instance
        self.network, self.search = network_of(instance), new_search(instance.customers)
        # Python hears Ctrl-C only between batches.
        self.largest_batch = 1 + 20_000_000 // (instance.customers + 10) ** 2
        self._starts: dict[object, tuple[Any, Any, Any]] = {}

    def __call__(self, run: Run) -> Outcome:
        self.go_to_start(run.setting)  # before the meter starts, so that no run pays for what all share
        meter = Meter(Budget(DEFAULT_ITERATIONS) if run.budget == Budget() else run.budget)
        best, vehicles = self.search.best, self.instance.vehicles
        self.search.state[:] = new_state(run.seed)

        self._perform(MINIMISE_VEHICLES, run.setting, meter, STAGE_1_SHARE)
        if best.totals["fleet"] > vehicles:
            self._perform(MINIMISE_VEHICLES, run.setting, meter, 1, enough=vehicles)
        if best.totals["fleet"] > vehicles:
            found = f"lns needs {best.totals['fleet']} vehicles where the instance allows {vehicles}"
            raise RunFailed("infeasible", f"{found}; raise the budget, or the instance's vehicles")
        self._perform(MINIMISE_DISTANCE, run.setting, meter, 1)

        routes, distance = routes_of(best), float(best.totals["distance"])
        return Outcome(distance, routes, meter.iterations, meter.seconds, {"vehicles": len(routes)})

    def go_to_start(self, setting: Setting) -> None:
        """Makes the start solution of the setting's regret rule the best so far."""
        rule, best = setting["regret_rule"], self.search.best
        if rule not in self._starts:
            start = blank_solution(self.instance.customers)
            search = self.search._replace(best=start)
            advance(self.network, controls_of(setting, 1, 1), search, CONSTRUCT, True, 1, 0)
            self._starts[rule] = start.stops, start.loads, start.totals.item()
        best.stops[:], best.loads[:], best.totals.base[0] = self._starts[
            rule
        ]  # a record is a view of an array of one

    def _perform(self, stage: int, setting: Setting, meter: Meter, until: float, enough: int = 1) -> None:
        """A stage, until a share of the budget is spent or, in stage 1, the fleet is small enough."""
        before = meter.iterations
        while batch := min(meter.next_batch(until), self.largest_batch):
            controls = controls_of(setting, self.instance.customers, until * meter.total() - before)
            fresh = meter.iterations == before
            done = advance(self.network, controls, self.search, stage, fresh, enough, batch)
            meter.iterations += done
            if done < batch:
                return
