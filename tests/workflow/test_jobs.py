import pytest

from heurlens.experiment.loading import Project
from heurlens.experiment.results_folder import ResultsFolder
from heurlens.workflow import requests
from heurlens.workflow.job import Job
from tests import toy


def test_a_job_that_outlives_its_workflow_leaves_no_result_for_a_later_config(tmp_path):
    project = Project.load(toy.write_study(tmp_path))
    folder = ResultsFolder(project.results)
    content = {"config": str(project.path), "folder": str(project.folder), "written": project.written}
    requests.write_request(folder, "toy", "sample", "old", content | {"module": "heurlens.stages.running"})
    job = Job.read(folder.request("toy", "sample", "old"), [], None)
    job.perform()
    assert requests.is_answered(folder, "toy", "sample", "old")

    requests.withdraw(folder, "toy", "sample", "new")
    with pytest.raises(SystemExit, match="withdrawn"):
        job.perform()
    assert not folder.result("toy", "sample").exists()
