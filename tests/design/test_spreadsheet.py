import pandas as pd
from hypothesis import given
from hypothesis import strategies as st

from heurlens.design.spreadsheet import guard, to_csv, unguard


def test_text_that_a_spreadsheet_would_compute_is_guarded_and_numbers_are_not():
    table = pd.DataFrame({"=h": ["=1+1", "-1", "@x", None], "n": [-1.5, 2, 3, 4]})
    assert to_csv(table) == "'=h,n\n'=1+1,-1.5\n-1,2.0\n'@x,3.0\n,4.0\n"


@given(st.text("'=-+@1a.", max_size=5))
def test_guarding_can_be_undone(text):
    assert unguard(guard(text)) == text


@given(st.lists(st.floats() | st.sampled_from([0.0, -0.0, 1e16, 1e-5])), st.booleans())
def test_floats_are_written_as_pandas_writes_them(values, alone):
    table = pd.DataFrame({"x": values} | ({} if alone else {"y": values[::-1]}), dtype=float)
    assert to_csv(table) == table.to_csv(index=False, lineterminator="\n")
