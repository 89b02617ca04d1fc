"""`heurlens run`."""

import sys
from importlib.resources import files
from pathlib import Path

import typer

from heurlens.cli.configs import read_arguments
from heurlens.process import collect_seldom

_CHOOSES_CORES = ("-c", "--cores", "-j", "--jobs", "--profile", "--executor", "-e")
_PROFILES = Path(str(files("heurlens.config"))) / "profiles"


def run(context: typer.Context) -> None:
    """Run a config's studies: heurlens run [CONFIG] [options].

    CONFIG is study.yaml in this folder unless it is given, or else config/config.yaml. --scale, --only,
    --results, --seed and --effort override those keys. Any other option is Snakemake's: all cores are used
    unless --cores says otherwise, and `--profile slurm` submits the jobs to a SLURM cluster.

    After an edit to the solver, --same-solver keeps the stored runs, and --new-solver solves again.
    --forceall tries failed runs again.
    """
    collect_seldom()
    from snakemake.cli import main as snakemake

    from heurlens.design.errors import located
    from heurlens.design.yaml_files import read_yaml

    config, overrides, options = read_arguments(context.args)
    with located(config):
        read_yaml(config)  # Snakemake would refuse broken YAML without naming the line
    for position, option in enumerate(options):
        if option == "--profile=slurm" or (option == "slurm" and options[position - 1] == "--profile"):
            options[position] = option.removesuffix("slurm") + _slurm_profile()
    cores = [] if any(option.startswith(_CHOOSES_CORES) for option in options) else ["--cores", "all"]
    changes = ["--config", *(f"{key}={value}" for key, value in overrides.items())] if overrides else []
    ours = [*changes, "--configfile", config, "--workflow-profile", _PROFILES / "default", *cores]
    snakefile = ["--snakefile", Path(__file__).parents[1] / "workflow" / "Snakefile"]
    sys.argv = ["snakemake", *map(str, ours + snakefile), *options]
    snakemake()


def _slurm_profile() -> str:
    """The user's own `slurm` profile if there is one, since it suits their cluster; or else ours."""
    from snakemake.cli import get_profile_dir

    return "slurm" if get_profile_dir("slurm") else str(_PROFILES / "slurm")
