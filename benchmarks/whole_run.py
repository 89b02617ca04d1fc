"""Where a whole run's time goes, and how it would spread over 32 cores.

    python -m benchmarks.whole_run RESULTS [CORES]

runs the shipped config into the empty folder RESULTS, with nothing compiled.
"""

import heapq
import resource
import shutil
import sys
import tempfile
import time
from collections import defaultdict
from functools import cache
from pathlib import Path

import pandas as pd

from benchmarks.harness import cpu_clock, run_quietly
from benchmarks.interfaces import wall_seconds
from heurlens.analysis.parallel import using_cores
from heurlens.experiment.loading import PACKAGE_CONFIG, Project
from heurlens.experiment.results_folder import ResultsFolder
from heurlens.experiment.sharing import stretch
from heurlens.files import fetch
from heurlens.process import tune_process
from heurlens.stages.declaring import Stage, all_stages
from heurlens.workflow.sizing import expected_loads, size_of
from heurlens.workflow.status import read_statuses

CONFIG = PACKAGE_CONFIG / "config.yaml"
SPLITS = ("explore", "confirm")
SOLVING = ("solve_explore", "solve_confirm")
MANY = 32
BATCH_START_SECONDS = 0.3
"""Allowed for each further batch to start and load its solver."""
MOST_GAIN = 5
"""Allowed to a stage that spreads its work. Ten repeats on eight cores take two rounds."""


def batch_counts(project):
    """How many batches 32 cores would get, by study and split."""
    loads = {
        (name, split): load
        for name, study in project.studies.items()
        for split, load in expected_loads(study, project.check(study))[0].items()
    }
    expected = sum(load.seconds for load in loads.values())
    return {key: size_of(load, True, expected, MANY, queued=False).batches for key, load in loads.items()}


def batch_seconds(project, folder):
    """The measured time of each batch that 32 cores would get, in the order that they start."""
    counts = batch_counts(project)
    for split in SPLITS:
        for name, study in project.studies.items():
            entries, settings = fetch(folder.result(name, "sample")).entries[split], len(study.schedule)
            seconds = pd.read_csv(folder.public(name) / split / "timings.csv")["cpu_seconds"].to_numpy()
            count = counts[name, split]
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
    idle = min(wall_seconds(workflow(results, "all"), None) for _ in range(2))  # the first may compile
    serial = max(longest_path(name, project, folder, statuses) for name in project.studies)
    print(f"Serial remainder on {MANY} cores: {serial + idle:.1f} s, with {idle:.1f} s to start Snakemake")


def longest_path(study, project, folder, statuses):
    """Through the stages, without the solving of the two splits and without compiling."""

    @cache
    def end_of(stage):
        earlier = [end_of(each) for each in stage.inputs.values() if isinstance(each, Stage)]
        jobs = [s.cpu_seconds for s in statuses.values() if s.stage == stage.name and s.study in (study, "")]
        seconds = 0 if stage.name in SOLVING else max(jobs)
        if stage.name == "solve_verify":  # the runs that check the advice are shared out too
            seconds = sum(jobs) / batch_counts(project)[study, "verify"] + BATCH_START_SECONDS
        if stage.share_of_cores:
            seconds = on_many_cores(stage, project.studies[study], folder)
        return max(earlier, default=0) + seconds

    return end_of(all_stages()["report"])


def on_many_cores(stage, study, folder):
    """By Amdahl's law, from its wall time on one core and on two."""
    arguments = {
        name: fetch(folder.result(study.name, each.name)) if isinstance(each, Stage) else each.read(study)
        for name, each in stage.inputs.items()
    }
    times = {}
    for cores in (2, 1, 2):  # the first loads the libraries
        with using_cores(cores):
            start = time.perf_counter()
            stage.files(stage.function(**arguments))
            times[cores] = time.perf_counter() - start
    parallel = min(max(2 * (times[1] - times[2]), 0), times[1])
    seconds = times[1] - parallel + parallel / MOST_GAIN
    print(
        f"  {study.name}, {stage.name}: {times[1]:.1f} s on one core, {times[2]:.1f} on two, so {seconds:.1f}"
    )
    return seconds


def workflow(results, cores):
    """It runs a copy of the config, which may be edited."""
    config = Path(results, CONFIG.name)
    return [sys.executable, "-m", "heurlens", "run", config, "--cores", cores, "--results", results]


def time_an_edit(results, cores):
    exhibit = "exhibits: {mine: {title: Mine, parts: [{kind: marginal, factors: [noise]}]}}"
    edited = CONFIG.read_text().replace("report: {paper: lns}", f"report: {{paper: lns, {exhibit}}}")
    Path(results, CONFIG.name).write_text(edited)
    print(f"An edit to the LNS study's `report:` takes {wall_seconds(workflow(results, cores), None):.1f} s")


def main(results, cores="all"):
    Path(results).mkdir(exist_ok=True)
    shutil.copy(CONFIG, results)
    cpu, wall = cpu_clock(), time.monotonic()
    with tempfile.TemporaryDirectory() as compiled:
        run_quietly(workflow(results, cores), NUMBA_CACHE_DIR=compiled)
    cpu, wall = cpu_clock() - cpu, time.monotonic() - wall
    peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024
    print(f"CPU {cpu:.0f} s, wall {wall:.0f} s, ratio {cpu / wall:.2f}; largest process {peak:.0f} MiB")
    tune_process()
    report(Path(results).resolve(), cpu)
    time_an_edit(results, cores)


if __name__ == "__main__":
    main(*sys.argv[1:])
