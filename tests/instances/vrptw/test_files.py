import re
from collections import Counter

import numpy as np
import pytest
import vrplib
from hypothesis import given, settings
from hypothesis import strategies as st

from heurlens.experiment.solving import solve_file
from heurlens.instances.problem import InstanceError
from heurlens.instances.vrptw import PROBLEM, files
from heurlens.instances.vrptw.instance import Instance
from tests.instances.vrptw.samples import CORSTJENS, SOLOMON, TABLE, VRPLIB

LAYOUTS = {"solomon": SOLOMON, "corstjens": CORSTJENS, "vrplib": VRPLIB}
each_layout = pytest.mark.parametrize("text", LAYOUTS.values(), ids=LAYOUTS)


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    path = tmp_path_factory.mktemp("vrptw") / "tiny.txt"

    def read(content):
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        instance = PROBLEM.read(path)
        assert PROBLEM.recognises(path)
        return instance

    return read


def assert_tiny(instance):
    assert (instance.table.tolist(), instance.capacity, instance.vehicles) == (TABLE.tolist(), 10, 2)


def separated(text, separator):
    return re.sub(r"(?m)(?<=[0-9])[ \t]+(?=[-0-9])", separator, text)


SAVED = {
    "clean": lambda text: text,
    "crlf": lambda text: text.replace("\n", "\r\n"),
    "cr": lambda text: text.replace("\n", "\r"),
    "bom": lambda text: text.encode("utf-8-sig"),
    "utf-16": lambda text: text.encode("utf-16"),
    "title": lambda text: f"Größe 3, März 2024\n\n{text}".encode("cp1252"),
    "lower case": str.lower,
    "empty rows": lambda text: text.replace("\n", "\n \n"),
    "no last newline": str.rstrip,
    "commas": lambda text: separated(text, ","),
    "spaced commas": lambda text: separated(text, ", "),
    "padded by a spreadsheet": lambda text: separated(text, ",").replace("\n", ",,\n"),
    "decimal commas": lambda text: separated(text, ";").replace(".5", ",5"),
}


@each_layout
@pytest.mark.parametrize("save", SAVED.values(), ids=SAVED)
def test_a_file_as_people_save_it(read, text, save):
    assert_tiny(read(save(text)))


def test_the_runtime_is_a_feature_only_where_the_file_has_one(read):
    means = {"mean_demand": 12.5 / 3, "mean_service_time": 15, "mean_window_width": 193 / 3}
    assert PROBLEM.features(read(SOLOMON)) == {"customers": 3, **means}
    assert PROBLEM.features(read(CORSTJENS)) == {"customers": 3, "runtime": 314.25, **means}


def test_a_depot_that_is_not_first_becomes_node_0(read):
    swapped = re.sub(r"(?m)^1 (.*)\n2 (.*)$", r"1 \2\n2 \1", VRPLIB).replace("1\n-1", "2\n-1")
    assert_tiny(read(swapped))


def test_service_times_by_node_and_no_vehicle_limit(read):
    section = "SERVICE_TIME_SECTION\n1 0\n2 1\n3 2\n4 3\nDEPOT"
    instance = read(re.sub(r"(SERVICE_TIME|VEHICLES) .*", "", VRPLIB).replace("DEPOT", section))
    assert (instance.service.tolist(), instance.vehicles) == ([0, 1, 2, 3], 3)


@pytest.mark.parametrize("runtime", [None, 1 / 3])
def test_what_is_written_reads_back_exactly(tmp_path, runtime):
    instance = Instance(TABLE / 7, 10 / 3, 2, runtime)
    PROBLEM.write(instance, tmp_path / "out.txt")
    back = PROBLEM.read(tmp_path / "out.txt")
    assert back.table.tolist() == instance.table.tolist()
    assert (back.capacity, back.vehicles, back.runtime) == (10 / 3, 2, runtime)


def assert_as_vrplib_reads(instance, path, layout):
    peer = vrplib.read_instance(path, layout, compute_edge_weights=False)
    columns = np.column_stack([peer["node_coord"], peer["demand"], peer["time_window"]])
    assert np.array_equal(instance.table[:, :5], columns)
    assert np.all(instance.service[1:] == np.broadcast_to(peer["service_time"], len(columns))[1:])
    assert (instance.capacity, instance.vehicles) == (peer["capacity"], peer["vehicles"])


def test_other_programs_read_what_is_written(tmp_path):
    instance = Instance(2 * TABLE, 20.0, 2, 61.5)
    PROBLEM.write(instance, tmp_path / "out.txt")
    assert_as_vrplib_reads(instance, tmp_path / "out.txt", "solomon")


def test_public_files_read_as_in_vrplib(shared):
    for pattern, layout in [
        ("solomon/*", "solomon"),
        ("homberger/*_1.txt", "solomon"),
        ("vrplib/*.vrp", "vrplib"),
    ]:
        for path in (shared / "vrptw").glob(pattern):
            assert PROBLEM.recognises(path)
            assert_as_vrplib_reads(PROBLEM.read(path), path, layout)


def test_the_authors_files_have_the_means_that_they_state(shared):
    names, agreeing = ("mean_service_time", "mean_window_width", "mean_demand"), Counter()
    for path in (shared / "vrptw" / "corstjens_set1").iterdir():
        stated = map(float, re.findall(r"[0-9.]+", path.read_text().splitlines()[-1]))
        features = PROBLEM.features(PROBLEM.read(path))
        agreeing.update(
            name for name, mean in zip(names, stated, strict=True) if abs(features[name] - mean) < 1e-6
        )
    assert [agreeing[name] for name in names] == [
        200,
        199,
        200,
    ]  # one stated width is over a customer too few


def test_other_files_are_not_recognised(shared):
    others = [*(shared / "upmsp" / "small").iterdir(), *(shared / "vrptw" / "vrplib").glob("*.sol")]
    assert others and not any(map(PROBLEM.recognises, others))


@each_layout
def test_a_cut_off_file_is_refused_wherever_the_layout_can_show_it(read, text):
    for end in range(len(text)):
        try:
            instance = read(text[:end])
        except InstanceError:
            continue
        if text is SOLOMON:  # which has no count: whole rows make a smaller instance
            assert (
                instance.table.tolist() == TABLE[: len(instance.table)].tolist()
                or text[end - 2 : end] == " 1"
            )
        else:
            assert_tiny(instance)


@pytest.mark.parametrize(
    ("text", "old", "new", "message"),
    [
        (SOLOMON, "120         15\n", "120", "line 13 has 6 values, not 7"),
        (SOLOMON, "120         15\n", "120  1", "line 13 stops at the service time 1"),
        (SOLOMON, "22.5", "nan", "customer 2 has the y nan"),
        (SOLOMON, "22.5", "1e999", "customer 2 has the y inf"),
        (SOLOMON, "22.5", "2O", "line 12: the y is '2O'"),
        (SOLOMON, " 200", "1,200", "line 10: the window end 1,200 can be read in two ways"),
        (SOLOMON, " 2.5", "-2.5", "customer 3 has a negative demand"),
        (SOLOMON, " 2.5", "11", "customer 3 cannot be served: its demand exceeds"),
        (SOLOMON, "-3         60", "-3 9.9", "customer 1 cannot be served: its window ends before"),
        (SOLOMON, " 200", "67", "customer 2 cannot be served: no vehicle can return"),
        (SOLOMON, "40         50", "50 40", "the window of customer 2 ends before it starts"),
        (SOLOMON, "200          0", "200 9", "the depot has a service time of 9"),
        (SOLOMON, "    2      10", "    7      10", "line 12: node 7 stands in the place of node 2"),
        (SOLOMON, "2         10\n", "1 10\n", "1 vehicles of capacity 10 cannot carry the demand of 12.5"),
        (SOLOMON, "2         10\n", "2.5 10\n", "there are 2.5 vehicles"),
        (SOLOMON, "2         10\n", "2 0\n", "the capacity is 0"),
        (CORSTJENS, "average service time: 15.000000\n", "", "cut off"),
        (VRPLIB, "EUC_2D", "EXPLICIT", "line 7: the EDGE_WEIGHT_TYPE EXPLICIT is not supported"),
        (VRPLIB, "EUC_2D", "CEIL_2D", "CEIL_2D is not supported"),
        (VRPLIB, "VRPTW", "PDPTW", "the TYPE PDPTW is not supported"),
        (VRPLIB, "VEHICLES", "DISTANCE", "line 4: DISTANCE is not supported"),
        (VRPLIB, "VEHICLES : 2", "VEHICLES 2", "line 4: VEHICLES lacks its colon"),
        (VRPLIB, "VEHICLES : 2", "CAPACITY : 20", "line 5: CAPACITY occurs twice"),
        (VRPLIB, "DEPOT_", "RELEASE_TIME_", "RELEASE_TIME_SECTION is not supported"),
        (VRPLIB, "2 4\n3 6", "3 6\n2 4", "line 15: node 3 stands in the place of node 2"),
        (VRPLIB, "4 0 120\n", "", "TIME_WINDOW_SECTION has 3 rows where DIMENSION is 4"),
        (VRPLIB, "1\n-1", "1\n2\n-1", "the number of one node"),
        (VRPLIB, "CAPACITY : 10\n", "", "CAPACITY is missing"),
        (VRPLIB, "DIMENSION : 4", "DIMENSION : 1000001", "1,000,000 customers; give from 1 to 5,000"),
    ],
    ids=lambda value: value[:20],
)
def test_a_fault_is_named(read, text, old, new, message):
    with pytest.raises(InstanceError, match=f"tiny.txt: .*{re.escape(message)}"):
        read(text.replace(old, new))


def test_a_huge_file_is_refused(read):
    with pytest.raises(InstanceError, match="over 10,000,000 bytes"):
        read(SOLOMON + " " * files.MAX_FILE_BYTES)


WORDS = st.sampled_from(["", "\n", "-1", "0", "1e308", "nan", "inf", "1.5", ":", ",", "EOF", "٣", "_SECTION"])
EDITS = st.lists(st.tuples(st.integers(0, 200), WORDS | st.text(max_size=6)), max_size=3)


@settings(max_examples=500)
@given(st.sampled_from([*LAYOUTS.values(), ""]), EDITS)
@pytest.mark.filterwarnings("error")
def test_any_text_gives_an_instance_or_a_one_line_error(read, text, edits):
    pieces = re.split(r"(\s+)", text)
    for place, word in edits:
        pieces[place % len(pieces)] = word
    try:
        assert np.isfinite(read("".join(pieces)).table).all()
    except InstanceError as error:
        assert "\n" not in str(error)


@pytest.mark.parametrize(
    ("name", "optimum"),
    [
        ("A-n32-k5.vrp", 784),
        ("C101.25.3.vrptw", 191.3),
        ("C101.100.10.vrptw", 827.3),
        ("C1_2_1.200.20.vrptw", 2704.57),
    ],
)
def test_lkh3s_files_give_their_published_optima(shared, name, optimum):
    outcome = solve_file(shared / "vrptw/lkh3" / name, {}, 1, iterations=20_000)
    assert outcome.cost == pytest.approx(optimum, abs=0.005)


@pytest.mark.parametrize(
    ("entries", "cost"),
    [
        ("EDGE_WEIGHT_TYPE : EUC_2D", 8),
        ("EDGE_WEIGHT_TYPE : EXACT_2D", 2 * 13**0.5),
        ("EDGE_WEIGHT_TYPE : FLOOR_2D", 6),
        ("SCALE : 100\nEDGE_WEIGHT_TYPE : FLOOR_2D", 7.2),
        ("EDGE_WEIGHT_TYPE : EXACT_2D\nSCALE : 100", 7.22),
    ],
)
def test_distances_are_rounded_as_the_file_says(tmp_path, entries, cost):
    sections = "NODE_COORD_SECTION\n1 0 0\n2 2 3\nDEMAND_SECTION\n1 0\n2 1\nEOF"
    (tmp_path / "a.vrp").write_text(f"TYPE : CVRP\nDIMENSION : 2\nCAPACITY : 1\n{entries}\n{sections}")
    assert solve_file(tmp_path / "a.vrp", {}, 1, iterations=5).cost == pytest.approx(cost)
