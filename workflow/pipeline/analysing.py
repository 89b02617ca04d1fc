"""The stages from the run tables to the fit. Each imports only its own analysis."""

from heurlens.analysis.runs import Runs
from heurlens.pipeline.job import Job
from heurlens.saving import contents

CONCLUSIONS = ("findings", "advice")
"""The fit's files that wait for the real runs."""


def _runs(job: Job, split: str) -> Runs:
    runs: Runs = job.fetch(split).runs
    return runs


def compile_analyses(job: Job) -> None:
    from heurlens.analysis.compiling import compile_kernels

    job.say("compiling the analyses (slow only the first time)")
    compile_kernels()
    job.publish(None)


def importance(job: Job) -> None:
    from heurlens.analysis.importance.exploration import explore

    job.say("fANOVA")
    exploration = explore(_runs(job, "explore"), job.study.config.importance, job.study.seed)
    job.publish(exploration, contents(exploration))


def selection(job: Job) -> None:
    from heurlens.analysis.importance.selection import select

    job.say("selection and elimination")
    selected = select(_runs(job, "explore"), job.study.config.importance, job.study.seed)
    job.publish(selected, contents(selected))


def ablation(job: Job) -> None:
    from heurlens.analysis.importance.ablation import ablate, endpoints

    job.say("ablation")
    runs, options, seed = _runs(job, "explore"), job.study.config.importance, job.study.seed
    source, target = endpoints(runs, options, seed)
    job.publish(ablate(runs, source, target, options, seed))


def plan(job: Job) -> None:
    from heurlens.analysis.regression.planning import make_plans

    job.say("planning the regression")
    plans = make_plans(_runs(job, "explore"), job.fetch("importance").main, job.study.config.regression)
    job.publish(plans, contents(plans))


def fit(job: Job) -> None:
    from heurlens.analysis.regression.confirmation import confirm

    job.say("fitting")
    confirmation = confirm(
        job.fetch("plan"), _runs(job, "confirm"), job.study.config.regression, job.study.seed
    )
    files = {
        name: content for name, content in contents(confirmation).items() if not name.startswith(CONCLUSIONS)
    }
    job.publish(confirmation, files)
