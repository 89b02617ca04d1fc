import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from heurlens.experiment.sharing import claimed, stretch


@given(st.lists(st.floats(1e-3, 1e3), max_size=9), st.integers(1, 9), st.integers(1, 30))
def test_the_stretches_hold_every_run_once_and_take_about_equally_long(weights, settings, batches):
    parts = [stretch(weights, settings, batch + 1, batches) for batch in range(batches)]
    assert [run for part in parts for run in part] == list(range(len(weights) * settings))
    times = np.repeat(weights, settings)
    assert max(times[part].sum() for part in parts) <= times.sum() / batches + 1.01 * times.max(initial=0)


@pytest.mark.parametrize("seed", range(5))
def test_no_job_ends_while_a_run_is_waiting_and_no_run_is_taken_twice(tmp_path, seed):
    chance, taken = np.random.default_rng(seed), []
    jobs = [claimed(range(10 * at, 10 * at + 10), 30, at + 1, 3, 3, tmp_path / "claims") for at in range(3)]
    while (run := next(jobs[chance.choice(3, p=[0.7, 0.25, 0.05])], None)) is not None:
        taken.append(run)
    assert sorted(taken) == list(range(30))


def test_a_job_leaves_the_runs_of_queued_jobs_and_finds_its_own_again(tmp_path):
    def job(batch):
        return list(claimed(range(2 * batch - 2, 2 * batch), 8, batch, 4, 2, tmp_path / "claims"))

    assert [job(1), job(2), job(3), job(3), job(4)] == [[0, 1], [2, 3], [4, 5, 7, 6], [4, 5, 7, 6], []]
