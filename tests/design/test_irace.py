"""irace's parameters.txt."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from heurlens.design.distributions import domain_of
from heurlens.design.domains import Levels, Range
from heurlens.design.errors import InputError
from heurlens.design.irace import MAX_BYTES, read_parameters
from heurlens.design.sampling import draw_setting

FILE = """\
# name  switch       type   values             condition
method  "--"         c      (as, "a, b" , 0.50,"")   # größe
depth   ""           o      (low, high)
ants    "--ants "    i,log  (5, 1e2)
rho     "-r="        r      (-1, 0.25)         | method %in% c("as", 0.5) | !(ants > 9)
q.0     "--q0  "     r,log  (0.001, 1)         | method == 'as' && depth != "low"
elite   "--elite "   i      ("ants / 4", "min(ants, 50)")
rest    "--rest "    r      (rho, 1)

[forbidden]
ants > 50 & depth == "low"
q.0 > 0.5

[global]
digits = 3
"""


def read(folder, content):
    path = folder / "parameters.txt"
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return read_parameters(path)


def test_reads_each_kind_of_row(tmp_path):
    method, depth, ants, rho, q0, elite, _ = read(tmp_path, FILE).declared
    assert (method.switch, method.distribution) == ("--", Levels(("as", "a, b", "0.50", "")))
    assert (depth.switch, depth.distribution) == ("", Levels(("low", "high"), ordered=True))
    assert ants.distribution == Range(5, 100, integer=True, log=True)
    assert rho.distribution == Range(-1, 0.25, digits=3)
    assert (q0.name, q0.switch, q0.distribution) == ("q.0", "--q0  ", Range(0.001, 1, log=True, digits=3))
    assert domain_of(elite.distribution, {"ants": 11}) == Range(2, 11, integer=True)  # irace truncates 2.75


def test_draws_obey_conditions_bounds_rules_and_digits(tmp_path):
    parameters = read(tmp_path, FILE)
    draws = [draw_setting(parameters, (0, number), {}) for number in range(300)]
    for drawn in draws:
        assert (drawn["rho"] is not None) == (drawn["method"] == "as" or drawn["ants"] <= 9)
        assert (drawn["q.0"] is not None) == (drawn["method"] == "as" and drawn["depth"] == "high")
        assert (drawn["q.0"] or 0) <= 0.5 and not (drawn["ants"] > 50 and drawn["depth"] == "low")
        assert drawn["ants"] // 4 <= drawn["elite"] <= min(drawn["ants"], 50)
        if drawn["rho"] is None:
            assert drawn["rest"] is None
        else:
            assert drawn["rho"] <= drawn["rest"] == round(drawn["rest"], 3)
    assert {drawn["q.0"] is None for drawn in draws} == {True, False}


def test_reals_have_four_digits_unless_told(tmp_path):
    assert read(tmp_path, 'x "" r (0, 1)').declared[0].distribution.digits == 4


@pytest.mark.parametrize(
    "content",
    [
        b"\xef\xbb\xbf" + FILE.encode(),
        FILE.replace("\n", "\r\n\r\n"),
        FILE.replace("\n", "\r"),
        FILE.replace("  ", "\t").replace('--q0\t"', '--q0  "'),
        FILE.encode("cp1252"),
        FILE.replace("i,log", "I, Log").replace("[global]", "[Global]"),
    ],
)
def test_a_file_as_people_save_it_reads_the_same(tmp_path, content):
    def essence(parameters):
        return [draw_setting(parameters, (0, n), {}) for n in range(20)], [
            p.switch for p in parameters.declared
        ]

    assert essence(read(tmp_path, content)) == essence(read(tmp_path, FILE))


def test_reads_iraces_own_example(shared):
    parameters = read_parameters(shared / "runs/irace_acotsp_v4/parameters.txt")
    assert (len(parameters.declared), len(parameters.forbidden)) == (12, 1)
    assert [p.name for p in parameters.declared if p.when] == ["nnls", "q0", "dlb", "rasrank", "elitistants"]


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ('a-b "" i (1, 2)', "line 3: .*a name of letters"),
        ("b --b i (1, 2)", "line 3: .*double quotes"),
        ('b "" integer (1, 2)', "line 3: .*give the type"),
        ('b "" i 1, 2', "line 3: .*in brackets"),
        ('b "" i (1, 2) a > 1', r"line 3: .*put \| before"),
        ('b "" i (1, 2) |', "line 3: .*missing"),
        ('b "" i (1, 2) | A > 1', "line 3: .*did you mean 'a'"),
        ('b "" i (1, 2) | a = 1', "line 3: .*write =="),
        ('b "" i (1, 2) | system("ls")', "line 3: .*not a function"),
        ('a "" i (1, 2)', "line 3: 'a' is defined twice"),
        ('b "" r (0,5, 1,5)', "line 3: .*not a range"),
        ('b "" i (2, 1)', "line 3: .*empty"),
        ('b "" i (0.5, 2)', "line 3: .*not a whole number"),
        ('b "" r,log (0, 1)', "line 3: .*log scale"),
        ('b "" r,log (1e-6, 1)', "line 3: .*digits = N"),
        ('b "" c (x, x)', "line 3: .*twice"),
        ('b "" c ()', "line 3: .*empty"),
        ('b "" i (1, "c")', "line 3: 'c' .*not defined"),
        ('b "" c (1, 2)\nc "" i (1, "b")', "line 4: .*not a number"),
        ('b "" i (1, "c")\nc "" i (1, 2) | b > 1', "circle"),
        ("[forbidden]\nb > 1", "line 4: 'b' .*not defined"),
        ("[global]\ndigits = 16", "line 4: .*1 to 15"),
        ("#" * MAX_BYTES, "over 1,000,000 bytes"),
    ],
    ids=lambda text: text[:30],
)
def test_a_fault_is_named_with_its_line(tmp_path, row, message):
    with pytest.raises(InputError, match=f"parameters.txt: .*{message}"):
        read(tmp_path, f'a "" i (1, 5)\n\n{row}')


@pytest.mark.parametrize(
    ("content", "message"), [("# nothing", "no parameter"), (b"\x00\x01\x81\x00\x00", "UTF-8")]
)
def test_a_file_with_no_readable_row_is_refused(tmp_path, content, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, content)


PIECES = st.sampled_from([*"\"'(),|#\n-/0", "1e999", "ants", "log(", "[global]", "^", "c("]) | st.text(
    max_size=3
)


@settings(max_examples=400)
@given(st.lists(st.tuples(st.integers(0, len(FILE)), st.integers(0, 6), PIECES), max_size=3))
def test_any_edit_gives_settings_or_a_one_line_error(tmp_path_factory, edits):
    text = FILE
    for start, length, piece in edits:
        text = text[:start] + piece + text[start + length :]
    try:
        parameters = read(tmp_path_factory.getbasetemp(), text)
        assert list(draw_setting(parameters, (0,), {})) == [p.name for p in parameters.declared]
    except InputError as error:
        assert "\n" not in str(error)
