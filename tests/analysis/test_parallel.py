import os
import signal
import sys
import time

import numpy as np
import pandas as pd
import pytest

import heurlens as hl
from heurlens.analysis.parallel import spread, together, using_cores
from heurlens.design.errors import InputError
from tests import toy

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only Linux forks")


def test_results_keep_their_order_and_come_from_several_processes():
    def slowly(number):
        time.sleep(0.02)
        return number**2, os.getpid()

    with using_cores(3):
        squares, processes = zip(*spread(slowly, range(20)), strict=True)
    assert squares == tuple(number**2 for number in range(20))
    assert len(set(processes)) > 1


def test_nested_work_stays_within_the_cores():
    def span(_):
        start = time.monotonic()
        time.sleep(0.02)
        return start, time.monotonic()

    with using_cores(3):
        spans = np.vstack(spread(lambda _: spread(span, range(6)), range(4)))
    assert len(spans) == 24
    assert 1 < max(((spans[:, 0] <= start) & (start < spans[:, 1])).sum() for start in spans[:, 0]) <= 3


def test_the_first_job_runs_in_the_caller():
    with using_cores(3):
        assert together(os.getpid, lambda: "second") == [os.getpid(), "second"]


def test_an_inner_block_adds_no_cores():
    def process(_):
        time.sleep(0.02)
        return os.getpid()

    with using_cores(2), using_cores(8):
        assert len(set(spread(process, range(8)))) <= 2


def test_the_first_error_is_raised_in_the_caller():
    def picky(number):
        if number > 4:
            raise InputError(f"not {number}")

    with using_cores(3), pytest.raises(InputError, match="not 5"):
        spread(picky, range(9))


def test_the_work_of_a_killed_helper_is_done_again():
    caller = os.getpid()

    def fatal(number):
        if os.getpid() != caller:
            os.kill(os.getpid(), signal.SIGKILL)
        time.sleep(0.01)
        return number

    with using_cores(2):
        assert spread(fatal, range(6)) == list(range(6))


@pytest.mark.slow
def test_every_file_is_the_same_on_any_number_of_cores(tmp_path):
    table = pd.read_csv(toy.REPOSITORY / "examples/table/runs.csv")
    table["effort"] = table["length"] ** 2
    written = []
    for cores in (1, 5):
        folder = (
            hl.analyse(table, "length", outcomes=["effort"], cores=cores).save(tmp_path / str(cores)).parent
        )
        written.append({path.relative_to(folder): path.read_bytes() for path in folder.rglob("*.*")})
    assert len(written[0]) > 80
    assert [name for name in written[0] if written[0][name] != written[1][name]] == []
