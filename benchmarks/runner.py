"""What a run of the user's solver costs over a bare loop, for a solver that returns at once."""

import subprocess
import tempfile
import time
from pathlib import Path

from benchmarks.harness import Row
from heurlens.experiment.batch import Wanted, perform
from heurlens.experiment.loading import Project
from heurlens.experiment.recognition import Occasion
from heurlens.workflow.solvers import recognise_solvers

RUNS = 1_000
PARAMETERS = Path(__file__).resolve().parents[1] / "examples" / "c-runner" / "parameters.txt"
COMMAND, FUNCTION = "{command: ./runner}", '{function: "instant:solve"}'
CASES = {
    "a command": (COMMAND, 0, 0),
    "a function": (FUNCTION, 0, 0),
    "a command among 10,000 files": (COMMAND, 10_000, 100),
    "a command among 5 GB": (COMMAND, 5, 10**9),
}


def lay_out(folder, solver, files, size):
    (folder / "runner").write_text("#!/bin/sh\necho 1\n")
    (folder / "runner").chmod(0o755)
    (folder / "instant.py").write_text("def solve(instance, setting, seed):\n    return 1\n")
    for name in ("a", "b"):
        (folder / f"{name}.txt").write_text(name)
    for number in range(files):
        with (folder / f"{number}.dat").open("wb") as file:
            file.truncate(size)
    study = f"solver: {solver}, instances: {{files: '*.txt'}}, parameters: {PARAMETERS}"
    (folder / "study.yaml").write_text(f"studies: {{s: {{{study}}}}}")
    (folder / "results/.work").mkdir(parents=True)


def timed(work):
    start = time.perf_counter()
    result = work()
    return result, time.perf_counter() - start


def one_case(folder):
    """Seconds of wall time: for the first start, a later start, the runs, and a bare loop."""
    project = Project.load(folder / "study.yaml")
    study, occasion = project.studies["s"], Occasion(project.results / "store", 1)
    _, first = timed(lambda: recognise_solvers(project, occasion, dry=False))
    solvers, later = timed(lambda: recognise_solvers(project, occasion, dry=False))
    [entry] = study.instances.entries("explore")
    wanted = (Wanted.of(study, entry, number + 1) for number in range(RUNS))
    _, ours = timed(lambda: list(perform(study, wanted, solvers["s"])))
    _, bare = timed(lambda: [subprocess.check_output([folder / "runner"]) for _ in range(RUNS)])
    return first, later, ours, bare


def measure(peers):
    for case, (solver, files, size) in CASES.items():
        with tempfile.TemporaryDirectory() as name:
            lay_out(Path(name), solver, files, size)
            first, later, ours, bare = one_case(Path(name))
        more = 1000 * (ours - (bare if solver == COMMAND else 0)) / RUNS
        note = (
            f"{more:.2f} ms more a run (limit 5); reading the folder {first:.2f} s, and {later:.2f} s later"
        )
        yield Row("Own solver", f"{RUNS:,} calls of {case}", ours, note=note)


if __name__ == "__main__":
    for row in measure({}):
        print(f"{row.case}: {row.ours:.2f} s; {row.note}")
