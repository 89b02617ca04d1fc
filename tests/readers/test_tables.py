import io
import unicodedata

import duckdb
import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from heurlens.design.errors import InputError
from heurlens.design.spreadsheet import to_csv
from heurlens.readers import cells, tables
from heurlens.readers.tables import read_table
from tests.needs import need_module

CLEAN = """\
instance,größe,mode,q0,restart,cost
Zürich,1200,None,0.25,true,12345.67
Zürich,1200,on,,false,-2345.5
São Paulo,50,None,0.875,true,0
São Paulo,50,1,,false,412.75
007,280,None,0.125,true,2579.5
007,280,None,0.5,false,1.234
"""
EXPECTED = pd.DataFrame(
    {
        "instance": ["Zürich", "Zürich", "São Paulo", "São Paulo", "007", "007"],
        "größe": [1200, 1200, 50, 50, 280, 280],
        "mode": ["None", "on", "None", "1", "None", "None"],
        "q0": [0.25, np.nan, 0.875, np.nan, 0.125, 0.5],
        "restart": ["true", "false"] * 3,
        "cost": [12345.67, -2345.5, 0, 412.75, 2579.5, 1.234],
    }
)
GERMAN = CLEAN.replace(",", ";").replace(".", ",")
LINES = CLEAN.splitlines()
SAVED = {
    "clean": CLEAN,
    "tabs": CLEAN.replace(",", "\t"),
    "bars": CLEAN.replace(",", "|"),
    "spaces after commas": CLEAN.replace(",", ", "),
    "semicolons": CLEAN.replace(",", ";"),
    "decimal commas": GERMAN,
    "thousands points": GERMAN.replace("1200", "1.200").replace("12345", "12.345"),
    "thousands commas": CLEAN.replace("1200", '"1,200"').replace("12345.67", '"12,345.67"'),
    "thousands spaces": GERMAN.replace("12345", "12\u00a0345"),
    "minus sign and per cent": CLEAN.replace("-", "−").replace("0.25", "25%"),
    "line ends": CLEAN.replace("\n", "\r\n", 3).replace("2579.5\n", "2579.5\r"),
    "byte-order mark": CLEAN.encode("utf-8-sig"),
    "utf-16": CLEAN.replace(",", "\t").encode("utf-16"),
    "windows": GERMAN.encode("cp1252"),
    "separate accents": unicodedata.normalize("NFD", CLEAN),
    "title": f"Runs, March\n\n{GERMAN}",
    "padded title": f"Runs;;;;;\n;;;;;\n{GERMAN};;;;;\n",
    "separator hint": f"sep=;\n{GERMAN}",
    "empty rows": CLEAN.replace("\n", "\n\n  \n"),
    "footnote": f"{CLEAN}exported on Monday\n",
    "totals": f"{CLEAN}Total,3060,,1.75,,12993.654\n",
    "a mean in the middle": CLEAN.replace("007", "Avg. (small),,,,,5\n007", 1),
    "a count at the foot": f"{CLEAN}# best,,,,,3\n",
    "arff": "% runs\n@RELATION r\n"
    + "".join(f"@attribute '{name}' STRING\n" for name in LINES[0].split(","))
    + "@DATA\n% first\n"
    + "\n".join(LINES[1:]).replace(",,", ",?,").replace("São Paulo", "'São Paulo'"),
    "units": CLEAN.replace("cost\n", "cost\n,cities,,-,,km\n"),
    "joined files": "\n".join([*LINES[:3], LINES[0], *LINES[3:]]),
    "unnamed index": "\n".join(f"{at or ''},{line}" for at, line in enumerate(LINES)),
    "row names": "\n".join([LINES[0], *(f"{at},{line}" for at, line in enumerate(LINES[1:], 1))]),
    "trailing separator": CLEAN.replace("\n", ",\n"),
    "copied column": "\n".join(f"{line},{line.split(',')[1]}" for line in LINES),
    "NA": CLEAN.replace(",,", ",NA,", 1).replace(",,", ",<NA>,"),
    "capitals": CLEAN.replace("true", "TRUE").replace("false", "False"),
}


def read(folder, content, name="runs.csv"):
    (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return read_table(folder / name)


@pytest.mark.parametrize("way", SAVED)
def test_a_table_as_people_save_it_gives_the_clean_result(tmp_path, way):
    pd.testing.assert_frame_equal(read(tmp_path, SAVED[way]), EXPECTED)


@pytest.mark.parametrize(
    "content, message",
    [
        ('a,b\nx,"1,234"\ny,12\n', "line 2: '1,234' in 'b' may hold a decimal mark or a thousands"),
        ("a;b\nx;1.234\ny;12\n", "line 2: '1.234' in 'b' may hold"),
        ("a,b,c\nx,1,2\ny,1,5,2\nz,1,2\n", "line 3 has 4 cells, but the header has 3"),
        ("a,b,a\n1,2,3\n", "two different columns are named 'a'"),
        ("1.5, 2\n3, 4\n", "line 1 holds numbers, not names"),
        ('a,b\nx,"1\ny,2\nz,3\n', "close the quotation mark"),
        ("a,b\n", "no table"),
        (b"", "no table"),
        (bytes(range(256)), "not text"),
        (b"PAR1 and no more", "damaged"),
        (b"PK\x03\x04 and no more", "cannot open the workbook"),
    ],
)
def test_a_doubtful_file_gets_a_message_with_the_cause(tmp_path, content, message):
    with pytest.raises(InputError, match=f"runs.csv: .*{message}"):
        read(tmp_path, content)


def test_commas_in_every_row_do_not_hide_the_semicolons(tmp_path):
    assert read(tmp_path, "a;b\n1,5;2,5\n3,5;4,5\n").to_dict("list") == {"a": [1.5, 3.5], "b": [2.5, 4.5]}


def test_words_among_numbers_are_kept(tmp_path):
    assert read(tmp_path, "a;cost\nx;timeout\ny;1,5\n")["cost"].tolist() == ["timeout", "1.5"]


def test_limits(tmp_path, monkeypatch):
    monkeypatch.setattr(cells, "MAX_CELLS", 10)
    with pytest.raises(InputError, match="over 10 cells"):
        read(tmp_path, CLEAN)
    monkeypatch.setattr(tables, "MAX_BYTES", 10)
    with pytest.raises(InputError, match="MiB"):
        read(tmp_path, CLEAN)


def test_the_limit_counts_cells_and_not_separators(tmp_path, monkeypatch):
    monkeypatch.setattr(cells, "MAX_CELLS", 20)
    assert read(tmp_path, 'a,cost\n"' + "x," * 30 + '",1\n' + "\n" * 30 + "y,2\n").shape == (2, 2)
    with pytest.raises(InputError, match="over 20 cells"):
        read(tmp_path, "cost\n" + "1\n" * 30)


def test_a_stray_cell_in_a_far_corner_is_refused_before_room_is_made_for_it(tmp_path):
    need_module("openpyxl")
    with pd.ExcelWriter(path := tmp_path / "runs.xlsx") as book:
        EXPECTED.to_excel(book, sheet_name="runs", index=False)
    from openpyxl import load_workbook

    book = load_workbook(path)
    book["runs"]["XFD1048576"] = 1
    book.save(path)
    with pytest.raises(InputError, match="over 15,000,000 cells"):
        read_table(path)


def test_a_path_is_no_pattern(tmp_path):
    for name, cost in (("plain", 1), ("other", 2)):
        duckdb.sql(f"select {cost} as cost").write_parquet(str(tmp_path / name))
    (tmp_path / "other").rename(tmp_path / "it's a.parquet")
    path = (tmp_path / "plain").rename(tmp_path / "it's [a].parquet")
    assert read_table(path)["cost"].tolist() == [1]


def test_a_workbook_with_notes_a_title_and_merged_cells(tmp_path):
    need_module("openpyxl")
    content = io.BytesIO()
    with pd.ExcelWriter(content, engine="openpyxl") as book:
        pd.DataFrame({"notes": ["made on Monday"] * 20}).to_excel(book, sheet_name="notes", index=False)
        EXPECTED.to_excel(book, sheet_name="runs", startrow=2, startcol=1)
        book.sheets["runs"]["A1"] = "My runs"
        book.sheets["runs"].merge_cells("C4:C5")
    pd.testing.assert_frame_equal(read(tmp_path, content.getvalue(), "runs.xlsx"), EXPECTED)


def test_a_workbook_with_two_tables_is_refused(tmp_path):
    need_module("openpyxl")
    with pd.ExcelWriter(tmp_path / "runs.xlsx") as book:
        for name in ("old", "new"):
            EXPECTED.to_excel(book, sheet_name=name)
    with pytest.raises(InputError, match="'old' and 'new' both hold a table"):
        read_table(tmp_path / "runs.xlsx")


LEVELS = st.sampled_from(
    ["=1+1", "+x", "-y", "@a", "'=b", "<script>", 'a "b"', "a,b", "a;b", "a\nb", "$x$", "ß"]
)


@settings(max_examples=25)
@given(st.lists(st.tuples(LEVELS, LEVELS, st.floats(-1e12, 1e12)), min_size=2, max_size=8))
def test_what_we_write_reads_back(tmp_path_factory, rows):
    table = pd.DataFrame(rows, columns=["=a", "time (s); b", "cost"])
    back = read(tmp_path_factory.mktemp("table"), to_csv(table))
    pd.testing.assert_frame_equal(back, table, check_dtype=False, check_exact=True)


def test_sheets_of_runs_are_chosen_by_name_or_stacked(tmp_path):
    need_module("openpyxl")
    old, new = pd.DataFrame({"k": range(30), "cost": 1}), pd.DataFrame({"k": range(4), "cost": 2})
    with pd.ExcelWriter(path := tmp_path / "runs.xlsx") as book:
        old.to_excel(book, sheet_name="old", index=False)
        new.to_excel(book, sheet_name="Final", index=False)
    with pytest.raises(InputError, match=r"'old' and 'Final' both hold a table; .*--sheet"):
        read_table(path)
    pd.testing.assert_frame_equal(read_table(path, sheets=["final"]), new)
    assert read_table(path, sheets=["old", "Final"])["sheet"].tolist() == ["old"] * 30 + ["Final"] * 4


@pytest.mark.parametrize("name", ["VNS^α", "größe", "µ+λ"])
def test_valid_utf_8_is_never_read_as_another_encoding(tmp_path, name):
    rows = "".join(f"i{at},{name},{at}.5\ni{at},ILS_2 & 50%,{at}.25\n" for at in range(60))
    (tmp_path / "runs.csv").write_text(f"instance,algorithm,cost\n{rows}", encoding="utf-8")
    assert read_table(tmp_path / "runs.csv")["algorithm"][0] == name
