"""A study of a solver that costs nothing and logs each call, and ways to run it as a user would."""

import json
import subprocess
import sys
import uuid
import zlib
from functools import partial
from pathlib import Path

import yaml

from heurlens.experiment.batch import Wanted, perform
from heurlens.experiment.loading import Project
from heurlens.experiment.recognition import Occasion, replay_before_adding
from heurlens.experiment.results_folder import ResultsFolder
from heurlens.experiment.run_table import collect, gathered
from heurlens.experiment.sample import draw_sample
from heurlens.workflow.solvers import recognise_solvers

REPOSITORY = Path(__file__).resolve().parents[1]
HEURLENS = [sys.executable, "-P", "-m", "heurlens"]

SOLVER = """
import os, random, time

def solve(instance, setting, seed):
    with open(instance.parents[1] / "calls.log", "a") as log:
        print(instance.name, seed, file=log)
    time.sleep(float(os.environ.get("TOY_SECONDS", 0)))
    size = int(instance.read_text())
    noise = 0.02 * random.Random(seed).random()
    return size * (1 + 0.3 * (setting["move"] == "slow") + 0.1 * setting["x"] + noise)
"""


def write_study(folder, files=8, solver_source=SOLVER, **changes):
    (folder / "data").mkdir(parents=True, exist_ok=True)
    for number in range(files):
        (folder / "data" / f"i{number}.txt").write_text(str(10 + number))
    (folder / "features.csv").write_text(
        "instance,size\n" + "".join(f"i{n}.txt,{10 + n}\n" for n in range(files))
    )
    (folder / "toy_solver.py").write_text(solver_source)
    return write_config(folder, **changes)


def write_config(folder, **changes):
    study = {
        "solver": {"function": "toy_solver:solve", "ignore": ["calls.log", "hold"]},
        "instances": {"files": "data/*.txt", "features": "features.csv"},
        "settings": 6,
        "parameters": {"move": ["fast", "slow"], "x": "uniform(0, 1)"},
    }
    path = folder / "study.yaml"
    path.write_text(yaml.safe_dump({"seed": 5, "studies": {"toy": study | changes}}, sort_keys=False))
    return path


def calls(folder):
    log = folder / "calls.log"
    return log.read_text().splitlines() if log.exists() else []


def targets(study="toy"):
    return [f"results/{study}/{split}/runs.csv" for split in ("explore", "confirm")]


def table_paths(folder, study="toy"):
    return [folder / target for target in targets(study)]


def tables(folder, study="toy"):
    return [path.read_bytes() for path in table_paths(folder, study)]


def heurlens_command(*options):
    return [*HEURLENS, "run", "study.yaml", *map(str, options)]


def snakemake_command(*options):
    plain = [sys.executable, "-P", "-m", "snakemake", "--snakefile", str(REPOSITORY / "Snakefile")]
    return [
        *plain,
        "--configfile",
        "study.yaml",
        "--cores",
        "2",
        *(["--"] if options else []),
        *map(str, options),
    ]


def call(command, folder, succeeds=True, **options):
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False, **options)
    said = done.stdout + done.stderr
    assert (done.returncode == 0) == succeeds, said
    assert "Traceback" not in said and "DeprecationWarning" not in said, said
    return said


def run_to_tables(folder, *options, succeeds=True):
    """The workflow, as far as the two run tables."""
    return call(heurlens_command(*targets(), *options), folder, succeeds)


def solve(config, splits=("explore", "confirm"), **occasion):
    """The run table, and how many runs were solved."""
    found, solved = collected(config, splits, **occasion)
    return found.written["all/runs"], solved


def collected(config, splits=("explore", "confirm"), **occasion):
    """The workflow's steps in this process, with the splits as one."""
    project = Project.load(config)
    ResultsFolder(project.results).work.mkdir(parents=True, exist_ok=True)
    study, occasion = project.studies["toy"], Occasion(project.results / "store", 1, **occasion)
    solver, sample = recognise_solvers(project, occasion, dry=False)["toy"], draw_sample(study)
    numbers = range(1, len(study.schedule) + 1)
    wanted = (
        Wanted.of(study, each, n) for split in splits for each in sample.entries[split] for n in numbers
    )
    replay = partial(replay_before_adding, study, solver, project.results / f".work/{uuid.uuid4()}")
    finished = gathered(
        study, [list(enumerate(perform(study, wanted, solver, project.results / "files", replay)))]
    )
    ResultsFolder(project.results).renewing.unlink(missing_ok=True)
    return collect(study, sample, "all", finished), sum(not run.reused for run in finished)


def rewrite_stored_runs(folder, change):
    for path in folder.glob("results/store/*/*/*.runs"):
        entries = [json.loads(line.partition(b" ")[2]) for line in path.read_bytes().splitlines()]
        for entry in entries:
            change(entry)
        lines = [json.dumps(entry).encode() for entry in entries]
        path.write_bytes(b"".join(b"%08x %s\n" % (zlib.crc32(line), line) for line in lines))


def pretend_runs_took(folder, seconds):
    rewrite_stored_runs(folder, lambda entry: entry["record"].update(wall_seconds=seconds))
