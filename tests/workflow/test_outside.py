"""heurlens away from its checkout, and extended from outside."""

import os
import shutil
import site
import subprocess
import sys
import zipfile
from pathlib import Path

import pandas as pd
import pytest

from tests import toy
from tests.needs import need_program

pytestmark = pytest.mark.slow
UV = [sys.executable, "-m", "uv"]


def test_a_third_problem_needs_no_edit_to_the_package(tmp_path):
    shutil.copytree(toy.REPOSITORY / "examples/third-problem", tmp_path, dirs_exist_ok=True)
    toy.call(toy.heurlens_command(), tmp_path)
    assert pd.read_csv(tmp_path / "results/partition/importance.csv")["effect"][0] == "noise"
    assert "items" in (tmp_path / "results/report.html").read_text()


def installed(environment, source):
    """A new environment with heurlens from the source. It borrows the libraries, to spare their download."""
    toy.call([*UV, "venv", "--python", sys.executable, environment], environment.parent)
    toy.call([*UV, "pip", "install", "--no-deps", "--python", environment, source], environment.parent)
    packages = next(environment.glob("lib/*/site-packages"))
    (packages / "libraries.pth").write_text(
        site.getsitepackages()[0]
    )  # a plain path: its own .pth files are not read
    return packages / "heurlens"


def shipped(package):
    return {path.relative_to(package): path.read_bytes() for path in package.rglob("*") if path.is_file()}


def test_a_zip_download_builds_the_same_wheel_as_a_clone(tmp_path):
    need_program("git")
    wheels = []
    for name, links in (
        ("clone", "true"),
        ("zip", "false"),
    ):  # unpacked on some systems, a link is a text file
        toy.call(["git", "clone", "--config", f"core.symlinks={links}", toy.REPOSITORY, name], tmp_path)
        assert (tmp_path / name / "heurlens/analysis").is_dir() == (name == "clone")
        shutil.rmtree(tmp_path / name / ".git")
        toy.call([*UV, "build", "--wheel", name], tmp_path)
        wheels.append(sorted(zipfile.ZipFile(next(tmp_path.glob(f"{name}/dist/*.whl"))).namelist()))
    assert wheels[0] == wheels[1]
    package = tmp_path / "clone/heurlens"
    modules = {
        Path(folder, name) for folder, _, names in os.walk(package, followlinks=True) for name in names
    }
    assert {str(path.relative_to(package.parent)) for path in modules} <= set(wheels[0])


def test_a_wheel_and_a_git_url_install_the_same_package_which_runs_read_only(tmp_path):
    need_program("git")
    toy.call(["git", "clone", toy.REPOSITORY, "clone"], tmp_path)
    toy.call([*UV, "build", "--wheel", "--out-dir", "dist", "clone"], tmp_path)
    package = installed(tmp_path / "from-wheel", next(tmp_path.glob("dist/*.whl")))
    assert shipped(installed(tmp_path / "from-git", f"git+{(tmp_path / 'clone').as_uri()}")) == shipped(
        package
    )
    assert not {"analysis", "config", "solvers"} & {path.name for path in package.parent.iterdir()}

    before, heurlens = shipped(package), [tmp_path / "from-wheel/bin/heurlens"]
    subprocess.run(["chmod", "-R", "a-w", package], check=True)
    if os.geteuid() == 0:  # root ignores permissions unless it gives up that right
        heurlens = [need_program("setpriv"), "--bounding-set", "-dac_override", *heurlens]
    try:
        toy.call([*heurlens, "init", "my study"], tmp_path)
        assert "is sound" in toy.call([*heurlens, "check"], tmp_path / "my study")
        toy.call([*heurlens, "run"], tmp_path / "my study")
    finally:
        subprocess.run(["chmod", "-R", "u+w", package], check=True)
    assert shipped(package) == before
    assert (
        pd.read_csv(Path(tmp_path, "my study/results/example/importance.csv"))["effect"][0]
        == "neighbourhoods"
    )
    assert (tmp_path / "my study/results/report.html").stat().st_size > 50_000
