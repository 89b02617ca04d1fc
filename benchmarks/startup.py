"""What a user waits for before any work is done: imports, compiling and planning."""

import sys
import tempfile
from functools import partial
from pathlib import Path

from benchmarks.harness import Row, cpu_seconds, run_quietly
from heurlens.experiment.catalogue import built_in_solvers
from heurlens.experiment.loading import PACKAGE_CONFIG, Project
from heurlens.experiment.sample import draw_sample

HEURLENS = [sys.executable, "-m", "heurlens"]
CONFIG = PACKAGE_CONFIG / "config.yaml"
COMPILE = """
from heurlens.analysis.compiling import compile_kernels
from heurlens.experiment.catalogue import built_in_solvers
compile_kernels()
for solver in built_in_solvers().values():
    solver.compile()
"""


def timed(command, repeats=3, **environment):
    return cpu_seconds(partial(run_quietly, command, **environment), repeats)


def measure(peers):
    pandas = timed([sys.executable, "-c", "import pandas"])
    yield Row("start-up", "`heurlens --help`", timed([*HEURLENS, "--help"]), "`import pandas`", pandas, 1)
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for study in Project.load(CONFIG).studies.values():
            built_in_solvers()[study.name].compile()
            source, path = study.instances, folder / f"{study.name}.txt"
            source.problem.write(source.load(draw_sample(study, 9).pictured), path)
            seconds = timed([*HEURLENS, "solve", path, "--iterations", "1"])
            yield Row(
                "start-up", f"`heurlens solve`, {study.name}, warm, to the end of one iteration", seconds
            )
        cold = timed([sys.executable, "-c", COMPILE], 1, NUMBA_CACHE_DIR=str(folder / "cache"))
        yield Row("start-up", "compiling every kernel, once", cold)
        for scale in (1, 10):
            dry_run = [
                *HEURLENS,
                "run",
                CONFIG,
                "-n",
                "--cores",
                "32",
                "--config",
                f"results={folder}/r",
                f"scale={scale}",
            ]
            studies = Project.load(CONFIG, {"scale": scale}).studies.values()
            yield Row("planning", f"Snakemake's dry run for 32 cores, scale {scale}", timed(dry_run, 1))
            yield Row(
                "planning",
                f"sampling both studies, scale {scale}",
                cpu_seconds(partial(list, map(draw_sample, studies))),
            )
