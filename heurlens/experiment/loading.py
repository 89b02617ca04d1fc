"""From a config file and `--config` overrides to checked studies."""

import json
import os
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

import heurlens.config
from heurlens.design.config import Config
from heurlens.design.errors import InputError, located, suggest
from heurlens.design.growth import Round
from heurlens.design.splits import CONFIRM, EXPLORE
from heurlens.design.yaml_files import read_yaml
from heurlens.experiment.instance_names import instance_paths
from heurlens.experiment.results_folder import ResultsFolder
from heurlens.experiment.sample import Sample, draw_sample
from heurlens.experiment.solver_files import Seen, Snapshot, SolverFiles, own_output_files, with_digests
from heurlens.experiment.store import check_format
from heurlens.experiment.study import Study
from heurlens.files import write_whole

PACKAGE_CONFIG = Path(heurlens.config.__file__).resolve().parent
MAX_RUNS = 5_000_000
_TRIAL_INSTANCES = 3


@dataclass(frozen=True)
class Project:
    """A loaded config."""

    path: Path
    written: dict[str, Any]
    """The YAML's content, with the overrides in place."""
    folder: Path
    """The folder that the studies' paths are relative to."""
    results: Path
    rounds: Mapping[str, tuple[Round, ...]] = field(default_factory=dict)
    """The rounds so far of each study that has `precision`."""

    @classmethod
    def load(cls, path: Path, overrides: Mapping[str, Any] | None = None) -> Project:
        overrides = dict(overrides or {})
        with located(path):
            written = read_yaml(path)
            if not isinstance(written, dict):
                raise InputError("a config holds `studies:`; `heurlens init DIR` writes one to start from")
        if unknown := overrides.keys() - Config.model_fields.keys():
            key = min(unknown)
            raise InputError(f"--config: unknown key '{key}'; {suggest(key, Config.model_fields)}")
        with located(f"{path} with --config" if overrides else path):
            config = Config.read(written | overrides)
        home = {
            key: Path.cwd() if key in overrides else path.resolve().parent for key in ("results", "studies")
        }
        results = (home["results"] / Path(config.results).expanduser()).resolve()
        return cls(path, written | overrides, home["studies"], results)

    @cached_property
    def studies(self) -> dict[str, Study]:
        config = Config.read(self.written)
        for name in config.only:
            if name not in config.studies:
                raise InputError(f"only: there is no study '{name}'; {suggest(name, config.studies)}")
        return {
            name: Study.of(config, name, self.folder, self.rounds.get(name, ()))
            for name in config.only or config.studies
        }

    def check(self, study: Study) -> Sample:
        """Finds a fault in a study before any run, and returns the trial sample that it drew."""
        with located(f"{self.path}: studies.{study.name}"):
            counts = study.instances.counts
            if (counts[EXPLORE] + counts[CONFIRM]) * len(study.schedule) > MAX_RUNS:
                raise InputError(f"it has over {MAX_RUNS:,} runs; lower `count` or `settings`")
            study.outcomes.check()
            trial = draw_sample(study, _TRIAL_INSTANCES)
            for section in ("importance", "regression", "report"):
                with located(section):
                    getattr(study.config, section).check(trial.space)
        return trial

    def snapshots(self) -> dict[str, Snapshot]:
        """The state of each study's solver files. Hashes are cached, to avoid rereading a large folder."""
        cache, cached, known = ResultsFolder(self.results).work / "digests.json", {}, dict[str, Seen]()
        with suppress(OSError, ValueError):
            cached = {each[0]: Seen(*each) for each in json.loads(cache.read_bytes())}
        skipped = frozenset([*(os.path.normpath(path) for path in self._not_solver), *own_output_files()])
        snapshots = {}
        for name, study in self.studies.items():
            scope = SolverFiles(study.solver_roots, skipped, tuple(study.config.solver.ignore))
            with located(f"{self.path}: studies.{name}"):
                files = with_digests(scope.scan(), cached | known)
            snapshots[name] = Snapshot(scope, files, study.instances.times_written())
            known |= {each.path: each for each in files.values()}
        if known != cached and cache.parent.is_dir():
            write_whole(cache, json.dumps(list(known.values())))
        return snapshots

    @cached_property
    def _not_solver(self) -> list[Path | str]:
        """The config, the results, and the files that any study of the config names as its data."""
        config = Config.read(self.written)
        paths: list[Path | str] = [self.path.resolve(), self.results]
        paths += [self.results / name for name in (*config.studies, *ResultsFolder.OWN_NAMES)]
        for study in config.studies.values():
            names = (study.parameters_file, study.instances.features, study.instances.list_file)
            paths += [self.folder / name for name in names if name]
            with suppress(InputError):  # a study that `only` leaves out need not be valid
                paths += instance_paths(study.instances, self.folder, study.solver.ignore)
        return paths

    def check_results_folder(self) -> None:
        if self.results.exists() and not self.results.is_dir():
            raise InputError(f"{self.path}: results: {self.results} is a file; name a folder")
        check_format(self.results / "store")
