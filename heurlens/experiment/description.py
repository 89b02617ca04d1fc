"""A study in words: its resolved form, and where it departs from the paper's."""

from dataclasses import replace
from pathlib import PurePath
from typing import Any

import yaml

from heurlens.analysis.wording import counted, listed, spelt
from heurlens.design.config import StudyConfig
from heurlens.design.distributions import Distribution, write_distribution
from heurlens.design.outcome_options import COST, FOUND, GAP
from heurlens.design.schedule import NAMED
from heurlens.design.values import spell
from heurlens.design.yaml_files import read_yaml
from heurlens.experiment.generated import Generated
from heurlens.experiment.loading import PACKAGE_CONFIG
from heurlens.experiment.study import Study
from heurlens.saving import FORMAT_VERSION, versions


def study_yaml(study: Study, solver_identity: str) -> str:
    resolved: dict[str, Any] = {
        "format_version": FORMAT_VERSION,
        "name": study.name,
        "seed": study.seed,
        "scale": study.scale,
        "counts": study.instances.counts,
        "distributions": design_text(study),
        "solver_identity": solver_identity,
        "study": study.config.model_dump(mode="json", exclude_none=True, by_alias=True, warnings=False),
        "versions": versions(),
    }
    return yaml.safe_dump(resolved, sort_keys=False, allow_unicode=True, default_flow_style=None, width=110)


def design_text(study: Study) -> dict[str, str]:
    """Every distribution, with the defaults filled in and the arithmetic done."""
    texts = {}
    if isinstance(study.instances, Generated):
        design = study.instances.design
        for name in design.grid[0] if design.grid else ():
            texts[name] = (
                f"[{', '.join(map(spell, sorted({cell[name] for cell in design.grid})))}], in a grid"
            )
        texts |= {value.name: _text(value.distribution) for value in design.per_instance.declared}
        texts |= {name: _text(distribution) for name, distribution in design.per_element.items()}
    for parameter in study.parameters.declared:
        condition = f", when {parameter.when.text}" if parameter.when else ""
        texts[parameter.name] = _text(parameter.distribution) + condition
    for name, option in (study.solver.options or {}).items():
        texts.setdefault(name, "the solver's default" if option.default is None else spell(option.default))
    return texts | {
        f"{NAMED} {name}": spelt(each, list(each)) or "the defaults" for name, each in study.named.items()
    }


def method_sentences(study: Study) -> tuple[str, ...]:
    config, source, problem = study.config, study.instances, study.solver.problem
    if isinstance(source, Generated):
        instances = f"instances from the generator {source.problem.name}"
    else:
        patterns = ", ".join(PurePath(name).name for name in config.instances.files)
        origin = f"files ({patterns})" if patterns else f"lines of {config.instances.list_file}"
        instances = f"instances from {len(source.named):,} {origin}"
    sentences = [f"We ran {study.solver.name} on {instances}."]
    if problem and problem.cost:
        sentences.append(f"The cost is {problem.cost}.")
    if amount := config.seconds or config.budget:
        # What a budget counts is up to the user's own program.
        unit = " CPU seconds" if config.seconds else " iterations" if config.solver.name else ""
        effort = f", with effort {config.effort:g}" * ("effort" in str(amount))
        sentences.append(f"A run's budget was {amount}{unit}{effort}.")
    if config.budgets:
        sentences.append(
            f"Each run was made at {listed([spell(x) for x in config.budgets])} times its budget."
        )
    if designed := study.schedule.designed:
        seeds = counted(study.schedule.seeds, "seed")
        sentences.append(
            f"Each instance got the same {len(designed):,} settings, each with the same {seeds}."
        )
    if config.instances.best_known == FOUND:
        sentences.append("A gap is measured from the best cost that any of our runs found on the instance.")
    if config.failures != "stop" and (config.failures or study.outcomes.failure_rule):
        sentences.append(f"A run that failed was {failed_runs_fate(study)}.")
    return tuple(sentences)


def main_outcome(study: Study) -> str:
    """What it is, in words. Empty if its name is all that we know."""
    main, problem, best_known = study.outcomes.main, study.solver.problem, study.config.instances.best_known
    if main == GAP and best_known:
        cost = study.config.objective or COST
        best = f"best {cost} that any run found" if best_known == FOUND else f"best known {cost}"
        return f"the gap to the {best}, in per cent"
    return problem.cost if problem and main == COST else ""


def failed_runs_fate(study: Study) -> str:
    if study.config.failures == "drop":
        return "left out"
    penalty = study.config.penalty
    return "given " + (
        "the worst cost on the same instance" if penalty is None else f"the cost {spell(penalty)}"
    )


def changed_keys(study: Study) -> list[str] | None:
    """Where the study differs from the paper's for its solver; None if the paper has no such study."""
    published = read_yaml(PACKAGE_CONFIG / "published-design.yaml").get(study.solver.name)
    if published is None or not study.config.solver.name:
        return None
    paper = replace(study, config=StudyConfig.read(published | {"effort": study.config.effort}))
    ours, theirs = _design(study), _design(paper)
    return [key for key in ours | theirs if ours.get(key) != theirs.get(key) and key != "seed"]


def _design(study: Study) -> dict[str, object]:
    config, source = study.config, study.instances
    parts: dict[str, object] = {
        "instances": sorted(sorted(cell.items()) for cell in source.design.grid)
        if isinstance(source, Generated)
        else None,
        "budget": [str(config.budget), str(config.seconds)],
        "forbidden": config.forbidden,
        "maximise": config.maximise,
    }
    return {key: "".join(str(value).split()) for key, value in (parts | design_text(study)).items()}


def _text(distribution: Distribution) -> str:
    written = write_distribution(distribution)
    if isinstance(written, str):
        return written
    return written[0] if len(written) == 1 else f"[{', '.join(written)}]"
