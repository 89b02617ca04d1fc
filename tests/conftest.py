import os
from pathlib import Path

import pytest
from hypothesis import settings

from tests.needs import missing

for variable in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"):
    os.environ.setdefault(variable, "1")

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def shared():
    """The folder of outside data, which is not part of the project."""
    folder = Path(__file__).resolve().parents[2] / "shared" / "data"
    if not folder.is_dir():
        missing("the outside data in ../shared/data")
    return folder


@pytest.fixture(scope="session")
def real(shared):
    """Runs of other people's solvers."""
    return shared.parent / "cases" / "real"
