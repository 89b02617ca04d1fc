import zlib
from contextlib import closing

import pytest

from heurlens.design.errors import InputError
from heurlens.experiment.store import Key, Record, StoredRuns, create_store
from heurlens.solvers.protocol import Budget, Run

RUNS = [Run({"x": number / 7, "kind": "größe"}, number, Budget(100)) for number in range(5)]


def record(cost):
    return Record("ok", cost, 100, {}, [[1, 2]], 0.1, 0.1, None, "")


def open_stored_runs(store):
    create_store(store)
    return closing(StoredRuns(store / "solver"))


def fill(store):
    with open_stored_runs(store) as shelf:
        for run in RUNS:
            shelf.add(Key("instance", 0, run), record(run.seed / 3))
    return next(store.rglob("*.runs"))


def costs(store):
    with open_stored_runs(store) as shelf:
        return [found[0].cost if (found := shelf.find(Key("instance", 0, run))) else None for run in RUNS]


def test_a_file_cut_at_any_byte_loses_only_the_runs_after_the_cut(tmp_path):
    path = fill(tmp_path)
    whole = path.read_bytes()
    for length in range(0, len(whole), 7):
        path.write_bytes(whole[:length])
        kept = whole[: length + 1].count(b"\n")
        assert costs(tmp_path) == [run.seed / 3 for run in RUNS[:kept]] + [None] * (5 - kept)


def test_a_garbled_digit_loses_its_run_and_gives_no_wrong_cost(tmp_path):
    path = fill(tmp_path)
    path.write_bytes(path.read_bytes().replace(b'"cost":0.6', b'"cost":0.7'))
    assert costs(tmp_path) == [0, 1 / 3, None, 1, 4 / 3]


def test_each_part_of_a_run_is_in_its_key(tmp_path):
    fill(tmp_path)
    run = RUNS[1]
    others = [
        run._replace(seed=9),
        run._replace(budget=Budget(101)),
        run._replace(setting={**run.setting, "x": 0.143}),
    ]
    with open_stored_runs(tmp_path) as shelf:
        assert shelf.find(
            Key("instance", 0, run._replace(setting=dict(reversed(run.setting.items())), number=8))
        )
        assert not any(
            [
                shelf.find(Key("instance", 1, run)),
                *(shelf.find(Key("instance", 0, other)) for other in others),
            ]
        )


def test_two_writers_at_once_lose_nothing(tmp_path):
    with (
        open_stored_runs(tmp_path) as one,
        open_stored_runs(tmp_path) as two,
    ):
        for run in RUNS:
            (one, two)[run.seed % 2].add(Key("instance", 0, run), record(run.seed))
    assert costs(tmp_path) == [0, 1, 2, 3, 4]


def test_a_newer_format_is_refused_untouched(tmp_path):
    (tmp_path / "FORMAT").write_text("2\n")
    with pytest.raises(InputError, match=r"has format 2 .* upgrade heurlens"):
        fill(tmp_path)
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("FORMAT", "2\n")]


def test_a_line_in_format_1_opens(tmp_path):
    """Users keep stores for years. If this fails, the format changed and needs a migration."""
    line = (
        b'{"run":{"setting":{"kind":"gr\\u00f6\\u00dfe","x":0.0},"seed":0,"instance_seed":0,"budget":[100,null]},'
        b'"record":{"status":"ok","cost":12.5,"iterations":100,"extras":{},"solution":null,"cpu_seconds":null,'
        b'"wall_seconds":0.1,"time_limit":null,"message":""}}'
    )
    (tmp_path / "solver/instance").mkdir(parents=True)
    (tmp_path / "FORMAT").write_text("1\n")
    (tmp_path / "solver/instance/a.runs").write_bytes(b"%08x %s\n" % (zlib.crc32(line), line))
    assert costs(tmp_path)[0] == 12.5
