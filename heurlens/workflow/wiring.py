"""One call of Snakemake: its rules, which stages are out of date, and what happens at its start and end."""

import atexit
import shutil
import signal
import sys
import threading
import time
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import replace
from functools import cached_property, partial
from pathlib import Path
from typing import Any

from heurlens.design.errors import InputError, located
from heurlens.design.splits import CONFIRM, EXPLORE, VERIFY
from heurlens.experiment.batch import Recognised
from heurlens.experiment.growing import grows
from heurlens.experiment.loading import PACKAGE_CONFIG, Project
from heurlens.experiment.recognition import Occasion, Recognition
from heurlens.experiment.results_folder import ResultsFolder
from heurlens.files import fetch
from heurlens.messages import ending_in_a_message
from heurlens.stages.analysing import contrasts
from heurlens.stages.declaring import all_stages
from heurlens.workflow import requests
from heurlens.workflow.fingerprints import Fingerprints
from heurlens.workflow.lock import hold
from heurlens.workflow.progress import Display
from heurlens.workflow.quiet import Quiet
from heurlens.workflow.rounds import Rounds, Tally, earlier_rounds, start_again
from heurlens.workflow.rules import Rule
from heurlens.workflow.server import serving
from heurlens.workflow.sizing import Size, expected_loads, size_of
from heurlens.workflow.solvers import recognise_solvers
from heurlens.workflow.summary import failure_summary, success_summary


class Pipeline:
    def __init__(self, workflow: Any) -> None:
        self._quiet, self._so_far = Quiet(workflow), earlier_rounds() or Tally()
        # Snakemake sets `_nodes` (the number of jobs) only on a cluster, where `_cores` does not limit it.
        nodes, cores = (workflow.global_resources[name].value for name in ("_nodes", "_cores"))
        # A cluster's job starts Snakemake again, on one rule.
        self._is_job, self._server = not workflow.is_main_process, ExitStack()
        with ending_in_a_message():
            if not (nodes or self._is_job or workflow.output_settings.dryrun):
                self._server.enter_context(serving())  # first, so that it loads while the jobs are planned
            self._prepare(workflow, nodes, cores)

    def _prepare(self, workflow: Any, nodes: int | None, cores: int | None) -> None:
        given = workflow.config_settings
        if len(given.configfiles) > 1:
            raise InputError("--configfile takes one file; change single keys with --config")
        overrides = dict(given.config)
        if (answer := overrides.pop("solver", None)) not in (None, "same", "new"):
            raise InputError(
                f"--config solver={answer}: say solver=same to keep the stored runs, or solver=new"
            )
        answer = None if earlier_rounds() else answer
        self.project = Project.load(
            Path(next(iter(given.configfiles), PACKAGE_CONFIG / "config.yaml")), overrides
        )
        self.project.check_results_folder()
        self.folder = ResultsFolder(_as_rules_spell_it(self.project.results))
        self._rounds = Rounds(self.project, self.folder)
        self.project = self._rounds.grown()
        self.studies = list(self.project.studies)
        self._growing = [name for name, study in self.project.studies.items() if grows(study)]
        self._occasion = Occasion(
            self.project.results / "store", nodes or cores or 1, answer, queued=nodes is not None
        )
        self.sizes, self._dry = self._sizes(), True
        local = 0 if nodes or self._is_job else self._occasion.cores
        self.rules = [
            Rule(
                each,
                self.folder,
                self.studies,
                lambda: self._fingerprints,
                lambda: self._stale,
                self.sizes,
                local,
            )
            for each in all_stages().values()
        ]
        self._keys = [
            (study, each.name)
            for each in all_stages().values()
            for study in ([""] if each.shared else self.studies)
        ]
        # Snakemake has no hook between reading its options and deciding what to run.
        workflow.execute = partial(self._execute, workflow, workflow.execute)

    def _execute(self, workflow: Any, execute: Callable[..., object], **options: Any) -> object:
        if not self._is_job:
            settings = options["executor_plugin"].common_settings
            self._dry = settings.dryrun_exec or settings.touch_exec
            retry = workflow.dag_settings.forceall and not earlier_rounds()
            self._occasion = replace(self._occasion, retry_failures=retry)
            with ending_in_a_message():
                self._begin()
        with self._server:
            done = execute(**options)
        # Python would wait a second for the timers that Snakemake's scheduler leaves behind.
        for timer in (each for each in threading.enumerate() if isinstance(each, threading.Timer)):
            timer.cancel()
        if self._growing and not (self._is_job or self._dry):
            self._next_round()
        return done

    def _next_round(self) -> None:
        """Starts the next round, unless the user's targets did not include the contrasts."""
        wanted = {name: self._wanted(name, contrasts.name) for name in self._growing}
        ready = [
            name for name in wanted if requests.is_answered(self.folder, name, contrasts.name, wanted[name])
        ]
        for name in ready:
            self._rounds.decide(self.project, name, self._solvers)
        if ready:
            start_again(self._so_far)

    def _begin(self) -> None:
        if not self._dry:
            self._lock = hold(self.folder.lock)
            if not earlier_rounds() and self._rounds.forget_if_outdated(self.project, self._solvers):
                start_again(self._so_far)
        self._write_requests()

    @cached_property
    def _fingerprints(self) -> Fingerprints:
        return Fingerprints(self.project.studies, self._solvers)

    @cached_property
    def _solvers(self) -> dict[str, Recognised]:
        return (
            {name: fetch(self.folder.recognised(name)) for name in self.studies}
            if self._is_job
            else recognise_solvers(self.project, self._occasion, self._dry)
        )

    def _wanted(self, study: str, stage: str) -> str:
        return self._fingerprints.of(study, all_stages()[stage])

    @cached_property
    def _stale(self) -> list[tuple[str, str]]:
        return [key for key in self._keys if self._is_stale(*key)]

    def _is_stale(self, study: str, name: str) -> bool:
        stage = all_stages()[name]
        if stage.solves:  # its batches are deleted once they are gathered
            readers = [each for each in all_stages().values() if stage in each.inputs.values()]
            return any(self._is_stale(study, each.name) for each in readers)
        return not requests.is_answered(self.folder, study, name, self._wanted(study, name))

    def _sizes(self) -> dict[tuple[str, str], Size]:
        loads = {}
        for name, study in self.project.studies.items():
            trial = self.project.check(study)
            with located(f"{self.project.path}: studies.{name}"):
                loads[name] = expected_loads(study, trial)
        seconds = sum(load.seconds for splits, known in loads.values() if known for load in splits.values())
        return {
            (name, split): size_of(load, known, seconds, self._occasion.cores, self._occasion.queued)
            for name, (splits, known) in loads.items()
            for split, load in splits.items()
        }

    def _write_requests(self) -> None:
        project = self.project
        for name, stage in self._keys:
            wanted = self._wanted(name, stage)
            if (name, stage) in self._stale or not self.folder.request(name, stage, wanted).exists():
                own = {"only": [name]} if name else {}
                content = {
                    "module": all_stages()[stage].module,
                    "config": str(project.path),
                    "folder": str(project.folder),
                    "written": project.written | own,
                    "rounds": project.rounds,
                }
                requests.write_request(self.folder, name, stage, wanted, content)

    @property
    def results(self) -> list[str]:
        """Every stage's result, since Snakemake would not rebuild one that only finished stages read.

        While `precision` may still add runs, only the contrasts, which decide that.
        """
        if self._growing:
            return [str(self.folder.result(name, contrasts.name)) for name in self._growing]
        return [str(self.folder.result(*key)) for key in self._keys if not all_stages()[key[1]].solves]

    # For Snakemake's hooks.

    def start(self) -> None:
        # Left to Snakemake, TERM and a lone INT would wait for the running jobs, which may take hours.
        for kind in (signal.SIGTERM, signal.SIGINT):
            if signal.getsignal(kind) != signal.SIG_IGN:
                signal.signal(kind, self._stop)
        for key in self._keys:
            for copy in requests.copy_edited_files(self.folder, *key):
                print(
                    f"A result that you edited may be replaced, so {copy} keeps your version.",
                    file=sys.stderr,
                )
        for key in self._stale:
            requests.withdraw(self.folder, *key, self._wanted(*key))
        shutil.rmtree(self.folder.statuses, ignore_errors=True)
        self.folder.statuses.mkdir(exist_ok=True)
        self._quiet.start()
        splits = {key: all_stages()[key[1]].solves for key in self._stale}
        loads = {
            key: self.sizes[key[0], split].load
            for key, split in splits.items()
            if split in (EXPLORE, CONFIRM)
        }
        runs = sum(size.load.runs for (_, split), size in self.sizes.items() if split != VERIFY)
        plan = (
            f"{', '.join(self.studies)} from {self.project.path}: {runs:,} runs, into {self.folder.results}"
        )
        print(f"Running {plan}", file=sys.stderr)
        self._started, self._display = time.monotonic(), Display(self.folder.statuses, loads)
        self._display.start()
        atexit.register(self._display.stop)

    def _stop(self, *_: object) -> None:
        self._lock.close()  # which ends the jobs
        raise KeyboardInterrupt

    def _check_new_runs(self) -> None:
        for name in sorted({status.study for status in self._display.statuses.values() if status.solved}):
            solver = fetch(self.folder.recognised(name))
            try:
                with located(name):
                    recognition = Recognition(self.project.studies[name], solver.snapshot, self._occasion)
                    recognition.learn_whether_it_repeats(solver.version)
            except InputError:
                for key in (key for key in self._keys if key[0] in (name, "")):
                    requests.withdraw(self.folder, *key, self._wanted(*key))
                raise

    def end(self, log: list[str], succeeded: bool) -> None:
        atexit.unregister(self._display.stop)
        self._display.stop()
        if succeeded:
            self.folder.renewing.unlink(missing_ok=True)
            with ending_in_a_message():
                self._check_new_runs()
        statuses, before = self._display.statuses, self._so_far
        solved = sum(status.solved for status in statuses.values())
        # A round takes the earlier rounds' runs from the store again.
        reused = max(before.reused, sum(status.reused for status in statuses.values()) - before.solved)
        self._so_far = Tally(
            before.solved + solved, reused, before.seconds + time.monotonic() - self._started
        )
        if succeeded and self._growing:
            return
        summary = (
            success_summary(self.folder, statuses, self._so_far)
            if succeeded
            else failure_summary(self.folder, statuses, log, self._quiet.refusal)
        )
        print(summary, file=sys.stderr)


def _as_rules_spell_it(results: Path) -> Path:
    """Makes the path relative if possible, so that `snakemake results/report.html` finds its rule."""
    spelt = results.relative_to(Path.cwd()) if Path.cwd() in results.parents else results
    if {"{", "}"} & set(str(spelt)):
        raise InputError(f"Snakemake takes the braces in {spelt} for a wildcard; use another results folder")
    return spelt
