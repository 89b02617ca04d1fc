"""The docs say what the product does. Blocks marked `sh` or `python` run; those marked `console` do not."""

import os
import re
import runpy
import shutil
import sys
from pathlib import Path

import pytest

from tests import toy

PAGES = [toy.REPOSITORY / "README.md", *sorted((toy.REPOSITORY / "docs").rglob("*.md"))]


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.DOTALL | re.MULTILINE)


# tests/test_examples.py runs the examples' tutorials, at a smaller size.
RUNNABLE = [page for page in PAGES if blocks(page, "(?:sh|python)") and page.parent.name != "examples"]


@pytest.mark.slow
@pytest.mark.parametrize("page", RUNNABLE, ids=lambda page: page.name)
def test_the_commands_and_examples_run(page, tmp_path):
    for folder in ("config", "examples"):
        shutil.copytree(toy.REPOSITORY / folder, tmp_path / folder)
    environment = os.environ | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    for language, interpreter in (("sh", ["bash", "-euo", "pipefail"]), ("python", [sys.executable, "-P"])):
        toy.call([*interpreter, "-c", "\n".join(blocks(page, language))], tmp_path, env=environment)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    text = re.sub(r"```.*?```|`[^`]*`", "", page.read_text(), flags=re.DOTALL)
    links = re.findall(r'(?:\]\(|src=")(?!https?:)([^)#"]*)#?([^)"]*)', text)
    assert [link for link in links if not leads_somewhere(page, *link)] == []


def leads_somewhere(page, file, anchor):
    target = page.parent / file if file else page
    if not (anchor and target.exists()):
        return target.exists()
    headings = re.findall(r"^#+ (.*)", target.read_text(), re.MULTILINE)
    return anchor in [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]


def test_the_config_reference_is_up_to_date():
    writer = runpy.run_path(toy.REPOSITORY / "docs/write_config_reference.py")
    assert writer["PAGE"].read_text() == writer["reference"](), "run `make docs`"
