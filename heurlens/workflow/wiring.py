"""One call of Snakemake: its rules, which stages are out of date, and what happens at its start and end."""

import atexit
import fcntl
import shutil
import sys
import time
from datetime import timedelta
from pathlib import Path
from typing import Any

from heurlens.design.errors import InputError, located
from heurlens.design.splits import CONFIRM, EXPLORE, VERIFY
from heurlens.experiment.loading import PACKAGE_CONFIG, Project
from heurlens.experiment.results_folder import ResultsFolder
from heurlens.messages import ending_in_a_message
from heurlens.stages.declaring import all_stages
from heurlens.workflow import requests
from heurlens.workflow.fingerprints import Fingerprints
from heurlens.workflow.progress import Display
from heurlens.workflow.quiet import Quiet
from heurlens.workflow.rules import Rule
from heurlens.workflow.sizing import Size, expected_loads, size_of
from heurlens.workflow.summary import failure_summary, success_summary


class Pipeline:
    def __init__(self, workflow: Any) -> None:
        self._quiet = Quiet(workflow)
        with ending_in_a_message():
            self._prepare(workflow)

    def _prepare(self, workflow: Any) -> None:
        given = workflow.config_settings
        if len(given.configfiles) > 1:
            raise InputError("--configfile takes one file; change single keys with --config")
        self.project = Project.load(
            Path(next(iter(given.configfiles), PACKAGE_CONFIG / "config.yaml")), given.config
        )
        self.project.check_results_folder()
        self.folder = ResultsFolder(_as_rules_spell_it(self.project.results))
        self.studies = list(self.project.studies)
        self.sizes = self._sizes(workflow)
        stages, fingerprints = all_stages().values(), Fingerprints(self.project.studies)
        self.rules = [Rule(each, self.folder, self.studies, fingerprints, self.sizes) for each in stages]
        self._wanted = {
            (study, each.name): fingerprints.of(study, each)
            for each in stages
            for study in ([""] if each.shared else self.studies)
        }
        studies = self.project.studies.values()
        edited = {study.name for study in studies if requests.inputs_were_edited(self.folder, study)}
        self._stale = [key for key in self._wanted if self._is_stale(*key, edited)]
        if workflow.is_main_process:
            self._write_requests()

    def _is_stale(self, study: str, name: str, edited: set[str]) -> bool:
        """`edited` holds the studies in which a data file of the solver has changed."""
        stage = all_stages()[name]
        if stage.solves:  # its batches are deleted once they are gathered
            readers = [each for each in all_stages().values() if stage in each.inputs.values()]
            return any(self._is_stale(study, each.name, edited) for each in readers)
        read = {
            owner for each in stage.inputs.values() for owner in stage.owners_of(each, study, self.studies)
        }
        return bool(read & edited) or not requests.is_answered(
            self.folder, study, name, self._wanted[study, name]
        )

    def _sizes(self, workflow: Any) -> dict[tuple[str, str], Size]:
        loads = {}
        for name, study in self.project.studies.items():
            trial = self.project.check(study)
            with located(f"{self.project.path}: studies.{name}"):
                loads[name] = expected_loads(study, trial)
        seconds = sum(load.seconds for splits, known in loads.values() if known for load in splits.values())
        # Snakemake gives a local run cores alone, and a cluster run a number of jobs, which no cores cap.
        nodes, cores = (workflow.global_resources[name].value for name in ("_nodes", "_cores"))
        slots = nodes or cores or 1
        return {
            (name, split): size_of(load, known, seconds, slots, queued=nodes is not None)
            for name, (splits, known) in loads.items()
            for split, load in splits.items()
        }

    def _write_requests(self) -> None:
        project = self.project
        for (name, stage), wanted in self._wanted.items():
            if (name, stage) in self._stale or not self.folder.request(name, stage, wanted).exists():
                own = {"studies": {name: project.written["studies"][name]}, "only": []} if name else {}
                content = {
                    "module": all_stages()[stage].module,
                    "config": str(project.path),
                    "folder": str(project.folder),
                    "written": project.written | own,
                }
                requests.write_request(self.folder, name, stage, wanted, content)

    @property
    def results(self) -> list[str]:
        """Every stage's result. Snakemake would not miss one that only a finished stage reads."""
        return [str(self.folder.result(*key)) for key in self._wanted if not all_stages()[key[1]].solves]

    # For Snakemake's hooks.

    def start(self) -> None:
        # Snakemake's own lock outlives a kill. The system's is let go when this process ends.
        self._lock = (self.folder.work / "lock").open("w")
        try:
            fcntl.lockf(self._lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except (BlockingIOError, PermissionError):
            sys.exit(
                f"Error: another workflow is using {self.folder.results}; let it end, or use another folder"
            )
        for key in self._stale:
            requests.withdraw(self.folder, *key, self._wanted[key])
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

    def end(self, log: list[str], succeeded: bool) -> None:
        atexit.unregister(self._display.stop)
        self._display.stop()
        statuses, took = self._display.statuses, timedelta(seconds=round(time.monotonic() - self._started))
        summary = (
            success_summary(self.folder, statuses, took)
            if succeeded
            else failure_summary(self.folder, statuses, log, self._quiet.refusal)
        )
        print(summary, file=sys.stderr)


def _as_rules_spell_it(results: Path) -> Path:
    """From the working folder if it lies there, so that `snakemake results/report.html` finds its rule."""
    spelt = results.relative_to(Path.cwd()) if Path.cwd() in results.parents else results
    if {"{", "}"} & set(str(spelt)):
        raise InputError(f"Snakemake takes the braces in {spelt} for a wildcard; use another results folder")
    return spelt
