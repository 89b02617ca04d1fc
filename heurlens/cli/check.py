"""`heurlens check`."""

import typer

from heurlens.cli.configs import read_arguments


def check(context: typer.Context) -> None:
    """Validate a config, try each solver, and estimate time and disk: heurlens check [CONFIG].

    CONFIG, --scale, --only, --results, --seed and --effort are as for `heurlens run`.
    """
    from heurlens.design.errors import InputError, located
    from heurlens.design.yaml_files import parse_yaml
    from heurlens.experiment.estimate import try_study
    from heurlens.experiment.loading import Project

    config, overrides, others = read_arguments(context.args)
    if others:
        raise InputError(f"`heurlens check` does not take {others[0]}; see `heurlens check --help`")
    with located("--config"):
        values = {key: parse_yaml(value) for key, value in overrides.items() if key != "solver"}
    project = Project.load(config, values)
    project.check_results_folder()
    for study in project.studies.values():
        project.check(study)
    snapshots = project.snapshots()
    if any(study.solver.compile for study in project.studies.values()):
        from heurlens.cli.compiling import announce_compiling  # loads Numba

        announce_compiling()
    for study in project.studies.values():
        with located(f"{project.path}: studies.{study.name}"):
            for line in try_study(study, snapshots[study.name]):
                print(line, flush=True)
    print(f"{project.path} is sound. Results will go to {project.results}.")
