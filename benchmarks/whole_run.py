"""Where a whole run's time goes, and how it would spread over 32 cores.

    python -m benchmarks.whole_run RESULTS [CORES]

runs the shipped config into the empty folder RESULTS.
"""

import heapq
import resource
import sys
import time
from collections import defaultdict
from pathlib import Path

import pandas as pd

from benchmarks.harness import cpu_clock, run_quietly
from heurlens.experiment.loading import PACKAGE_CONFIG, Project
from heurlens.experiment.results_folder import ResultsFolder
from heurlens.experiment.sharing import stretch
from heurlens.files import fetch
from heurlens.workflow.sizing import expected_loads, size_of
from heurlens.workflow.status import read_statuses

CONFIG = PACKAGE_CONFIG / "config.yaml"
SPLITS = ("explore", "confirm")
SOLVING = ("solve_explore", "solve_confirm")
MANY = 32
BATCH_START_SECONDS = 1.0
"""Allowed for each further batch to start Python and load its solver."""


def batch_seconds(project, folder):
    """The measured time of each batch that 32 cores would get, in the order that they start."""
    loads = {name: expected_loads(study, project.check(study))[0] for name, study in project.studies.items()}
    expected = sum(load.seconds for splits in loads.values() for load in splits.values())
    for split in SPLITS:
        for name, study in project.studies.items():
            entries, settings = fetch(folder.result(name, "sample")).entries[split], len(study.schedule)
            seconds = pd.read_csv(folder.public(name) / split / "timings.csv")["cpu_seconds"].to_numpy()
            count = size_of(loads[name][split], True, expected, MANY, queued=False).batches
            for batch in range(count):
                weights = [study.run_seconds(entry) for entry in entries]
                yield seconds[stretch(weights, settings, batch + 1, count)].sum()


def makespan(jobs, cores):
    free = [0.0] * cores
    for seconds in jobs:
        heapq.heapreplace(free, free[0] + seconds)
    return max(free)


def report(results, cpu):
    folder, project, statuses = ResultsFolder(results), Project.load(CONFIG), {}
    read_statuses(folder.statuses, statuses)
    stages = defaultdict(float)
    for status in statuses.values():
        stages[status.study, status.stage] += status.cpu_seconds
    print(pd.Series(stages).unstack(0).round(1).astype(object).fillna("").to_markdown())
    jobs = sum(stages.values())
    solving = [status for status in statuses.values() if status.stage in SOLVING and status.solved]
    search = list(batch_seconds(project, folder))
    around_search = sum(status.cpu_seconds for status in solving) - sum(search)
    starts = sum(status.start_seconds for status in statuses.values() if status not in solving)
    overhead = cpu - jobs + starts + around_search
    print(f"Snakemake itself {cpu - jobs:.0f} s; the other jobs' start-up {starts:.0f} s")
    print(f"In the {len(solving)} batches: search {sum(search):.0f} s, all else {around_search:.0f} s")
    print(f"Start-up, scheduling, checking and files: {overhead / cpu:.1%}")
    extra = (around_search + (len(search) - len(solving)) * BATCH_START_SECONDS) / len(search)
    span = makespan([seconds + extra for seconds in search], MANY)
    busy = (sum(search) + extra * len(search)) / MANY / span
    print(f"{MANY} cores: {len(search)} batches in {span:.0f} s, {busy:.0%} busy")
    chain = ("sample", "importance", "plan", "fit", "list_settings", "conclude", "draw")
    serial = max(sum(stages[name, stage] for stage in chain) for name in project.studies)
    print(f"Serial remainder: {serial + stages['', 'report'] + cpu - jobs:.0f} s")


def main(results, cores="all"):
    cpu, wall = cpu_clock(), time.monotonic()
    run_quietly(
        [sys.executable, "-m", "heurlens", "run", CONFIG, "--cores", cores, "--config", f"results={results}"]
    )
    cpu, wall = cpu_clock() - cpu, time.monotonic() - wall
    peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024
    print(f"CPU {cpu:.0f} s, wall {wall:.0f} s, ratio {cpu / wall:.2f}; largest process {peak:.0f} MiB")
    report(Path(results).resolve(), cpu)


if __name__ == "__main__":
    main(*sys.argv[1:])
