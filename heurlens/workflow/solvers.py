"""Identifies the version of each study's solver, before any job starts."""

from dataclasses import replace

from heurlens.design.errors import located
from heurlens.experiment.batch import Recognised
from heurlens.experiment.loading import Project
from heurlens.experiment.recognition import Occasion, Recognition
from heurlens.experiment.results_folder import ResultsFolder
from heurlens.files import keep


def recognise_solvers(project: Project, occasion: Occasion, dry: bool) -> dict[str, Recognised]:
    folder = ResultsFolder(project.results)
    recognitions = {
        name: Recognition(project.studies[name], each, occasion) for name, each in project.snapshots().items()
    }
    if dry:
        return {name: each.by_files_alone() for name, each in recognitions.items()}
    stored = {path for path in folder.store.glob("*") if any(path.glob("*/*.runs"))}
    found = {}
    for name, each in recognitions.items():
        with located(name):
            found[name] = each.decide()
    # --new-solver applies to the studies whose solver may have changed. If there are none, it applies to all,
    # unless this resumes an interrupted --new-solver.
    if occasion.answer == "new":
        if not folder.renewing.exists() and all(each.version.folder in stored for each in found.values()):
            for name, each in recognitions.items():
                replace(found[name].version, retired=True).save()
                found[name] = each.start_anew()
        folder.renewing.touch()
    for name, recognised in found.items():
        keep(recognised, folder.recognised(name))
    return found
