import json

import pytest

from heurlens.api.output import RECORD, replace_files
from heurlens.design.errors import InputError


def listing(folder):
    files = [path for path in folder.rglob("*") if path.is_file() and path.name != RECORD]
    return {path.relative_to(folder).as_posix(): path.read_text() for path in files}


def test_a_second_analysis_replaces_the_first_and_nothing_else(tmp_path):
    (tmp_path / "notes.txt").write_text("mine")
    replace_files(tmp_path, {"report.html": "old", "figures/a.png": b"old", "plan.yaml": "old"})
    (tmp_path / "plan.yaml").write_text("edited")
    replace_files(tmp_path, {"report.html": "new"})
    assert listing(tmp_path) == {"notes.txt": "mine", "plan.yaml": "edited", "report.html": "new"}


@pytest.mark.parametrize("name", ["plan.yaml", "study.yaml", "figures"])
def test_nothing_is_written_if_a_users_file_is_in_the_way(tmp_path, name):
    replace_files(tmp_path, {"report.html": "old", "plan.yaml": "old"})
    (tmp_path / name).write_text("mine")
    before = listing(tmp_path)
    with pytest.raises(InputError, match=f"{name} is yours"):
        replace_files(tmp_path, dict.fromkeys(["report.html", "plan.yaml", "study.yaml", "figures/a"], "new"))
    assert listing(tmp_path) == before


def test_the_input_is_never_replaced(tmp_path):
    replace_files(tmp_path, {"explore/runs.csv": "old"})
    with pytest.raises(InputError, match="its own analysis"):
        replace_files(tmp_path, {"explore/runs.csv": "half"}, [tmp_path / "explore/runs.csv"])


def test_nothing_outside_the_folder_is_removed(tmp_path):
    replace_files(tmp_path, {"kept": "text"})
    (tmp_path / "out").mkdir()
    digest = json.loads((tmp_path / RECORD).read_text())["kept"]
    (tmp_path / "out" / RECORD).write_text(json.dumps({"../kept": digest}))
    replace_files(tmp_path / "out", {})
    assert (tmp_path / "kept").exists()
