import itertools
import math
import subprocess

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from heurlens.design.errors import InputError
from heurlens.design.expression import Expression
from tests.needs import need_program

ARITHMETIC = st.recursive(
    st.sampled_from(["2.0", "0.5", "3e0", "x", "y"]),
    lambda parts: st.one_of(
        st.tuples(parts, st.sampled_from([" + ", " - ", "*", "/", " ** "]), parts).map("".join),
        parts.map("({})".format),
        parts.map("-{}".format),
    ),
    max_leaves=6,
)
TOKENS = [
    *"()[],+-*/^!&|<>='\"`. ",
    "x",
    "1",
    "1e999",
    "in",
    "%in%",
    "c",
    "not",
    "log",
    "round",
    "'a'",
    "min",
]


@given(ARITHMETIC)
def test_arithmetic_agrees_with_python(text):
    values = {"x": 1.5, "y": 4.0}
    try:
        expected = eval(text, {}, values)
    except ArithmeticError:
        expected = math.nan
    try:
        assert Expression.parse(text).number(values) == pytest.approx(expected)
    except InputError:
        assert isinstance(expected, complex) or not math.isfinite(expected)


@settings(max_examples=500)
@given(st.one_of(st.text(max_size=30), st.lists(st.sampled_from(TOKENS), max_size=9).map("".join)))
@example("9 ** 9 ** 9 ** 9")
@example("round(1, 1e18)")
def test_any_text_gives_a_value_or_a_one_line_error(text):
    try:
        assert math.isfinite(Expression.parse(text).number({"x": 2}))
    except InputError as error:
        assert "\n" not in str(error)


@pytest.mark.parametrize("text", ["(" * 5000 + "1" + ")" * 5000, "-" * 5000 + "1", "1" + "+1" * 5000])
def test_deep_nesting_is_refused(text):
    with pytest.raises(InputError, match="nested over 100"):
        Expression.parse(text)


@pytest.mark.parametrize("text", ["__import__('os').system('true')", "open('x')", "x.__class__", "lambda: 1"])
def test_code_is_not_run(text):
    with pytest.raises(InputError):
        Expression.parse(text).number({"x": 1})


def test_conditions_agree_with_r():
    conditions = [
        'a == "1"', "a == 1", "a %in% c(1, 2)", '!(a %in% c("1"))', "n > 2 | a == 2", "n > 2 & a != 2",
        "!(n > 2) || a == 1", "is.na(n)", "n %% 2 == 1 && a < 2", "-n^2 < -5", "as.numeric(a) + n >= 4",
        "2 * n %% 4 == 2", "n * 3 %/% 2 > 3", "n %in% 2:4", "n %in% c(-1:1, 7)", "1 + n %in% 1:2 == 2",
        "xor(n > 2, a == 1)", "ifelse(n > 2, a == 1, a == 2)", "!isTRUE(n > 2)", "pmin(n, 2) == 2",
    ]  # fmt: skip
    cases = list(itertools.product(conditions, ["1", "2", None], [1, 3, None]))
    script = "".join(
        f"a <- {(a and repr(a)) or 'NA'}; n <- {n or 'NA'}; cat(isTRUE({text}), '')\n" for text, a, n in cases
    )
    answers = subprocess.run(
        [need_program("Rscript"), "-"], input=script, capture_output=True, text=True, check=True
    )
    ours = [str(Expression.parse(text).holds({"a": a, "n": n})).upper() for text, a, n in cases]
    assert ours == answers.stdout.split()
