"""What a run writes is its own, and what it reads is the user's."""

import subprocess
from contextlib import ExitStack

import pytest

from heurlens.solvers.external.working_folder import WorkingFolder

WRITES = {
    "echo 1 > result.txt": "result.txt",
    "echo 1 > old.txt": "old.txt",
    "echo 1 > out/result.txt": "out/result.txt",
    "rm -r out; mkdir out; echo 1 > out/old.txt": "out/old.txt",
    "rm -r out large; echo 1 > large": "large",
    "mkdir -p new/deep; echo 1 > new/deep/result.txt": "new/deep/result.txt",
    "echo 1 > results/result.txt": "results/result.txt",
    "echo 1 > scratch/data": "scratch/data",
    "echo 1 > ../result.txt": "up/result.txt",
}
READS = "cat old.txt out/old.txt ../build/data; wc -c < large; ls . out"


@pytest.fixture
def study(tmp_path):
    for name in ("study/old.txt", "study/out/old.txt", "build/data", "study/results/.work/lock"):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(f"{name}\n")
    (tmp_path / "study/large").write_bytes(bytes(2**26))
    (tmp_path / "study/scratch").symlink_to(tmp_path / "build")
    return tmp_path / "study"


@pytest.fixture
def closing():
    with ExitStack() as stack:
        yield stack


def shell(line, folder):
    return subprocess.check_output(["sh", "-ec", line], cwd=folder)


@pytest.mark.parametrize(("line", "left"), WRITES.items())
def test_a_write_reaches_neither_the_users_folder_nor_another_run(
    study, closing, tmp_path_factory, line, left
):
    one, other, kept = (
        WorkingFolder(study, closing),
        WorkingFolder(study, closing),
        tmp_path_factory.mktemp("kept") / "run",
    )
    before = shell(READS, study)
    for _ in range(2):
        assert shell(READS, one.path) == before
        shell(line, one.path)
        assert shell(READS, other.path) == shell(READS, study) == before
        one.clear(kept)
        assert [path for path in kept.rglob("*") if path.is_file()] == [kept / left]
        assert (kept / left).read_text() == "1\n"
    assert not list(study.parent.rglob("result.txt"))
    assert (kept.with_name("run.earlier") / left).exists()


def test_the_folder_goes_with_its_solver_and_takes_nothing_of_the_users(study, closing):
    before, path = shell(READS, study), WorkingFolder(study, closing).path
    closing.close()
    assert not path.exists()
    assert shell(READS, study) == before


def test_many_new_instances_do_not_cost_an_older_file_its_private_copy(study, closing):
    instances = [study / "out" / f"{number}.txt" for number in range(200)]
    for path in instances:
        path.write_text("an instance\n")
    working = WorkingFolder(study, closing, lambda: set(map(str, instances)))
    assert shell("echo 1 > old.txt; cat out/7.txt", working.path) == b"an instance\n"
    assert (study / "old.txt").read_text() == "study/old.txt\n"
