"""Which config a command means, and the keys that the command line overrides."""

from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from heurlens.design.errors import InputError

USUAL_NAME = "study.yaml"
_KEYS = ("scale", "only", "results", "seed", "effort")
_TAKE_A_YAML = ("--profile", "--workflow-profile", "--report", "--cluster-config")


class Arguments(NamedTuple):
    config: Path
    overrides: dict[str, str]
    others: list[str]
    """What is left for Snakemake."""


def read_arguments(words: list[str]) -> Arguments:
    """Takes them in any order, and merges every --config, since Snakemake would keep only the last."""
    configs: list[Path] = []
    others: list[str] = []
    overrides: dict[str, str] = {}
    remaining = _split(words)
    overriding = False
    for word in remaining:
        key, equals, value = word.removeprefix("--").partition("=")
        if word in ("--config", "-C"):
            overriding = True
        elif word in ("--same-solver", "--new-solver"):
            answer = word.split("-")[2]
            if overrides.setdefault("solver", answer) != answer:
                raise InputError("give --same-solver or --new-solver, not both")
        elif word in ("--configfile", "--configfiles"):
            # As in Snakemake, the last one named holds.
            overriding, configs = False, [Path(name) for name in islice(remaining, 1)]
        elif key in _KEYS and (equals or word.startswith("--")):
            if not (value := value if equals else next(remaining, "")):
                raise InputError(f"{word} lacks its value; write --{key} VALUE")
            further = key == "only" and key in overrides
            overrides[key] = f"[{overrides[key].strip('[]')}, {value}]" if further else value
        elif overriding and equals and not word.startswith("-"):
            overrides[key] = value
        elif _names_a_config(word, others, first=not (configs or overrides.keys() - {"solver"} or others)):
            configs.append(Path(word))
        elif overriding and not word.startswith("-") and "/" not in word:
            raise InputError(f"--config {word}: the value is missing; write --config KEY=VALUE")
        else:
            overriding = False
            others.append(word)
    if configs[1:]:
        raise InputError(f"both {configs[0]} and {configs[1]} are configs; name one")
    return Arguments(find_config(next(iter(configs), None)), overrides, others)


def _split(words: list[str]) -> Iterator[str]:
    for word in words:
        yield from word.split("=", 1) if word.startswith(("--config=", "--configfile=")) else [word]


def _names_a_config(word: str, before: list[str], first: bool) -> bool:
    path = Path(word)
    if word.startswith("-") or (before and before[-1] in _TAKE_A_YAML):
        return False
    if first:
        return True
    # A study's folder of results holds YAML files too, which are Snakemake's targets.
    is_result = path.name == "plan.yaml" or (
        path.name == USUAL_NAME and (not path.exists() or (path.parent.parent / ".work").is_dir())
    )
    return path.suffix.lower() in (".yaml", ".yml") and not is_result


def find_config(given: Path | None) -> Path:
    """The given file, or the usual one in the given folder or in this one."""
    if given and not given.is_dir():
        return given
    for name in (USUAL_NAME, "config/config.yaml"):
        if (path := (given or Path()) / name).is_file():
            return path
    raise InputError(
        f"{given or 'this folder'} has no {USUAL_NAME}; name a config, or make one with `heurlens init DIR`"
    )
