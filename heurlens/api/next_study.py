"""The study that would confirm what exploratory runs suggest."""

from pathlib import PureWindowsPath
from typing import Any

import yaml

from heurlens.design.distributions import write_distribution
from heurlens.design.domains import Levels
from heurlens.design.space import Factor
from heurlens.design.values import spell
from heurlens.readers.dataset import Dataset
from heurlens.readers.log import Log

FILE_NAME = "confirming-study.yaml"

_PREFACE = f"""\
# This study draws settings at random and keeps half of the instances back, so it can confirm effects.
# Point `command` at your target-runner and `files` at your instances (40 or more are best).
# If your instances have arguments of their own, replace `files` by `list`, and name irace's list of them.
# Then:
#     heurlens check {FILE_NAME}
#     heurlens run {FILE_NAME}
"""


def confirming_study(dataset: Dataset, seed: int) -> str:
    runs, log = dataset.runs, dataset.log
    suffixes = {PureWindowsPath(name).suffix.partition(" ")[0] for name in log.instances} if log else set()
    study = {
        # The log's own runner is not named: a file from elsewhere must not choose what is executed.
        "solver": {"command": "./target-runner"},
        "instances": {"files": f"instances/*{suffixes.pop() if len(suffixes) == 1 else ''}"},
        "settings": max(20, 2 * len(runs.space.parameters)),
        "maximise": runs.maximise,
        "parameters": {f.name: _entry(f, log) for f in runs.space.parameters},
        "forbidden": [rule.text for rule in runs.space.forbidden],
    }
    config = {"seed": seed, "results": "confirmed", "studies": {"confirming": study}}
    return _PREFACE + yaml.safe_dump(
        config, sort_keys=False, allow_unicode=True, width=110, default_flow_style=None
    )


def _entry(factor: Factor, log: Log | None) -> Any:
    default, domain = factor.default, factor.domain
    entry = {
        "sample": (log and log.distributions.get(factor.name)) or write_distribution(domain),
        "when": factor.when and factor.when.text,
        "default": spell(default) if default is not None and isinstance(domain, Levels) else default,
        "switch": log and log.switches.get(factor.name),
    }
    given = {key: value for key, value in entry.items() if value is not None}
    return given if len(given) > 1 else given["sample"]
