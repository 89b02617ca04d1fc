import copy
import re

import pytest
import yaml
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from heurlens.design.errors import InputError
from heurlens.design.yaml_files import parse_yaml, read_yaml
from heurlens.experiment.description import changed_keys
from heurlens.experiment.loading import PACKAGE_CONFIG, Project

# The papers' design, which stays as it is when a user edits config.yaml.
PUBLISHED = (PACKAGE_CONFIG / "published-design.yaml").read_text()
TEXT = "seed: 1\nstudies:\n" + "".join(f"  {line}\n" for line in PUBLISHED.splitlines())


def checked(path, text, overrides=None):
    path.write_bytes(text if isinstance(text, bytes) else text.encode())
    project = Project.load(path, overrides)
    for study in project.studies.values():
        project.check(study)
    return project


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("seed: 1", "sead: 1", "unknown key 'sead'; did you mean 'seed'"),
        ("budget: >", "budjet: >", "studies.lns: unknown key 'budjet'; did you mean 'budget'"),
        (
            "count: 200",
            "count: 200, custmers: 9",
            "instances: unknown key 'custmers'; did you mean 'customers'",
        ),
        ("count: 200", "cuont: 200", "unknown key 'cuont'; did you mean 'count'"),
        ("count: 200", "count: 0", "instances.count: 0 will not do; it should be greater"),
        ("count: 200", "count: 200, customers: integer(20, 9)", "customers: the range 20 to 9 is empty"),
        ("count: 200", "count: 200, demand: 500", "studies.lns: instances: .*(demand|capacity)"),
        ("noise: uniform(0, 1)", "noise: uniform(1, 0)", "parameters: noise: the range 1 to 0 is empty"),
        ("noise:", "nois:", "has no parameter 'nois'; did you mean 'noise'"),
        ("noise: uniform(0, 1)", "noise: uniform(-1, 1)", "noise: -1 is not allowed"),
        ("noise: uniform(0, 1)", "noise:", "noise.sample: this needs a distribution"),
        ("Regret2)", "Regret3)", "repair: 'Regret3' is not a level; did you mean 'Regret2'"),
        ("removal_min: 0.1", "removal_min: 0.9", "removal_min"),
        ("p0: integer", "p0: uniform", "p0: it takes whole numbers"),
        ("p0: integer(1, 100)", "p0: {sample: 3, when: policy == 'regulr'}", "did you mean 'regular'"),
        ("p0: integer(1, 100)", "p_max: 3", r"line \d+: 'p_max' is given twice"),
        ("* jobs", "* job", "budget: 'job' in .* is not defined; did you mean 'jobs'"),
        ("destroy.Worst", "destroy.Wrost", "budget: 'destroy.Wrost' in .* did you mean 'destroy.Worst'"),
        ("solver: ils", "solver: lns", "lns cannot solve upmsp"),
        ("solver: ils", "solver: isl", "did you mean 'ils'"),
        ("    solver: ils", "\tsolver: ils", r"line \d+: .*indent with spaces"),
        ("  ils:", "  ../ils:", "a study's name is its folder's"),
    ],
)
def test_a_fault_gets_one_line_with_the_file_the_key_and_the_mend(tmp_path, old, new, message):
    assert old in TEXT
    with pytest.raises(InputError, match=message) as raised:
        checked(tmp_path / "c.yaml", TEXT.replace(old, new))
    assert re.fullmatch(r".*c\.yaml: .*", str(raised.value))


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_config_saved_on_windows_reads_the_same(tmp_path, encoding):
    saved = (TEXT + "# größe\n").replace("\n", "\r\n").encode(encoding)
    assert checked(tmp_path / "a.yaml", saved).written == checked(tmp_path / "b.yaml", TEXT).written


def test_words_that_yaml_would_convert_stay_text(tmp_path):
    (tmp_path / "c.yaml").write_text("on: [on, no, None, 010, 1:30, 2020-01-01, 1e5, true]")
    assert read_yaml(tmp_path / "c.yaml") == {
        "on": ["on", "no", "None", "010", "1:30", "2020-01-01", 1e5, True]
    }


def test_aliases_that_multiply_are_refused(tmp_path):
    levels = "".join(f"a{n + 1}: &a{n + 1} [{', '.join([f'*a{n}'] * 9)}]\n" for n in range(12))
    with pytest.raises(InputError, match="over 200,000 entries"):
        checked(tmp_path / "c.yaml", "a0: &a0 x\n" + levels)


def test_paths_start_from_the_file_unless_they_are_overridden(tmp_path, monkeypatch):
    (tmp_path / "sub").mkdir()
    monkeypatch.chdir(tmp_path)
    assert checked(tmp_path / "sub/c.yaml", TEXT + "results: r").results == tmp_path / "sub/r"
    assert checked(tmp_path / "sub/c.yaml", TEXT, {"results": "r"}).results == tmp_path / "r"


def test_only_a_changed_distribution_ends_the_comparison_with_the_papers(tmp_path):
    project = checked(tmp_path / "c.yaml", TEXT, {"seed": 9, "scale": 0.1, "effort": 3})
    assert [changed_keys(study) for study in project.studies.values()] == [[], []]
    project = checked(
        tmp_path / "c.yaml", TEXT.replace("count: 200", "count: 9, capacity: 99").replace("250]", "300]")
    )
    assert [changed_keys(study) for study in project.studies.values()] == [
        ["capacity"],
        ["instances", "jobs"],
    ]


ODD = st.recursive(
    st.sampled_from(
        [None, True, -1, 0, 3, 0.5, 1e300, "", "x", "lns", "a:b", "uniform(", "integer(1, 3)", "1/0", "jobs"]
    ),
    lambda inner: (
        st.lists(inner, max_size=2)
        | st.dictionaries(st.sampled_from(["sample", "when", "command", "jobs"]), inner, max_size=2)
    ),
    max_leaves=3,
)


def places(node, path=()):
    children = node.items() if isinstance(node, dict) else enumerate(node) if isinstance(node, list) else []
    return [place for key, child in children for place in [(*path, key), *places(child, (*path, key))]]


@settings(max_examples=100, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.data())
def test_any_edit_gives_a_study_or_a_one_line_error(tmp_path, data):
    config = copy.deepcopy(yaml.safe_load((PACKAGE_CONFIG / "starter.yaml").read_text()))
    *path, key = data.draw(st.sampled_from(places(config)))
    parent = config
    for step in path:
        parent = parent[step]
    parent[key] = data.draw(ODD)
    try:
        assert checked(tmp_path / "c.yaml", yaml.safe_dump(config)).studies
    except InputError as error:
        assert "\n" not in str(error)


@settings(max_examples=300, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.binary(max_size=30) | st.text(":-[]{},&*!|>'\"%@#? \n\tab1<", max_size=20))
def test_any_bytes_give_a_one_line_error(tmp_path, content):
    with pytest.raises(InputError) as raised:
        checked(tmp_path / "c.yaml", content)
    assert "\n" not in str(raised.value)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a:\n  b: 1\n  c:2\n  d: 3\n", "line 3: a colon has no space"),
        ("a:\n  b:1\n  c: 2\n", "line 2: a colon has no space"),
        ("a:\n  b: 1\n c: 2\n", "line 3: the indentation fits no key"),
        ("a:\n  b: 1\n    c: 2\n", "line 3: .* line it up"),
        ("a:\n\tb: 1\n", "line 2: there is a tab"),
        ("a: 1\nb 2\nc: 3\n", "line 2: there is no colon"),
    ],
)
def test_each_slip_in_yaml_has_its_own_mend(text, message):
    with pytest.raises(InputError, match=message):
        parse_yaml(text)


def test_a_config_in_windows_1252_reads_the_same(tmp_path):
    (tmp_path / "study.yaml").write_bytes("title: Größe  # é\r\n".encode("cp1252"))
    assert read_yaml(tmp_path / "study.yaml") == {"title": "Größe"}
