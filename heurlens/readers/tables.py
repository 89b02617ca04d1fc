"""A table from a CSV, TSV, ARFF, Parquet or Excel file."""

import csv
import re
import shutil
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import accumulate
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

import pandas as pd

from heurlens.design.errors import InputError, located
from heurlens.design.text import decoded
from heurlens.readers import cells
from heurlens.readers.cells import require_few_cells, table_of
from heurlens.readers.header import Row
from heurlens.readers.workbook import read_workbook

if TYPE_CHECKING:
    import duckdb

MAX_BYTES = 128 * 2**20

_SEPARATORS = ("\t", ";", ",", "|", " ")
_SNIFFED_LINES = 200
_LONGEST_LINE = 2_000_000
_ARFF_DATA = re.compile(r"^@data *$", re.IGNORECASE | re.MULTILINE)
_ARFF_NAME = re.compile(r"""^@attribute\s+(?:'(.*?)'|"(.*?)"|(\S+))""", re.IGNORECASE | re.MULTILINE)
_WORKBOOK_STARTS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")


def read_table(path: Path | str, text: Iterable[str] = (), sheets: Sequence[str] = ()) -> pd.DataFrame:
    """Columns of numbers as numbers and the others as text, with NaN for an empty cell.

    The instances' column, and those named in `text` in any letter case, stay as they were written.
    """
    with located(path):
        content = read_bytes(Path(path))
        if content.startswith(_WORKBOOK_STARTS):
            return read_workbook(content, list(text), sheets)
        if sheets:
            raise InputError("only a workbook has sheets; name none")
        if content.startswith(b"PAR1"):
            return _parquet(Path(path))
        lines = decode(content).replace("\r\n", "\n").replace("\r", "\n")
        if re.search(f"(?m)^.{{{_LONGEST_LINE}}}", lines):
            raise InputError(f"a line has over {_LONGEST_LINE:,} characters; give one row for each run")
        if data := _ARFF_DATA.search(lines):
            return table_of(_arff_rows(lines[: data.start()], lines[data.end() :]), text, ",")
        separator = _separator(lines)
        return table_of(_rows(lines, separator), text, separator)


def read_bytes(path: Path) -> bytes:
    try:
        if path.stat().st_size > MAX_BYTES:
            raise InputError(f"the file is over {MAX_BYTES // 2**20} MiB; analyse a sample of its instances")
        return path.read_bytes()
    except OSError as error:
        raise InputError(f"cannot read the file ({error.strerror}); check the path") from None


def decode(content: bytes) -> str:
    if (text := decoded(content)) is None:
        raise InputError("this is not text, a workbook or Parquet; save the table as CSV in UTF-8")
    return text


@contextmanager
def _duckdb() -> Iterator[tuple[duckdb.DuckDBPyConnection, Path]]:
    """An offline connection, and a temporary path, since DuckDB takes `*` and `[` in a path as patterns."""
    import duckdb

    offline = {"autoinstall_known_extensions": False, "autoload_known_extensions": False, "threads": 1}
    with TemporaryDirectory() as folder, duckdb.connect(config=dict(offline)) as connection:
        yield connection, Path(folder) / "table"


def _parquet(path: Path) -> pd.DataFrame:
    import duckdb

    with _duckdb() as (connection, copy):
        shutil.copyfile(path, copy)
        try:
            table = connection.read_parquet(str(copy))
            require_few_cells(*table.shape)
            return table.df()
        except duckdb.Error:
            raise InputError("the Parquet file is damaged; save it again") from None


def _separator(lines: str) -> str:
    """The separator, by DuckDB's sniffer.

    Left to itself, DuckDB splits `1,5;2,5` at the commas and skips the header. So it sniffs once per
    separator, and the reading that skips least wins. Rows of unequal length get a second, lenient round.
    """
    sample = "\n".join(lines.split("\n", _SNIFFED_LINES)[:_SNIFFED_LINES])
    if set(sample).intersection(_SEPARATORS) <= {","}:  # nothing to choose, and DuckDB is slow to start
        return ","
    import duckdb

    query = """select Delimiter, SkipRows, HasHeader, len(Columns)
        from sniff_csv(?, delim = ?, null_padding = ?, quote = '"', escape = '"', comment = '')"""
    with _duckdb() as (connection, copy):
        copy.write_text(sample if sample.count('"') % 2 == 0 else sample + '"', encoding="utf-8")
        for lenient, separators in ((False, _SEPARATORS[:-1]), (True, _SEPARATORS[:-1]), (False, " ")):
            readings = []
            for separator in filter(sample.__contains__, separators):
                try:
                    readings += connection.execute(query, [str(copy), separator, lenient]).fetchall()
                except duckdb.Error:
                    continue
            if tables := [reading for reading in readings if reading[3] > 1]:
                return str(min(tables, key=lambda r: -r[3] if lenient else r[1])[0])
    return ","


def _arff_rows(header: str, data: str) -> list[Row]:
    """Reads an ARFF file's data as CSV.

    SciPy's reader would not do: it refuses the type STRING, which names ASlib's instances.
    """
    lines = "\n" * header.count("\n") + re.sub(r"(?m)^ *%.*", "", data)
    if re.search(r"(?m)^ *\{", lines):
        raise InputError("this ARFF file is sparse; save it in the usual form, or as CSV")
    rows = _rows(lines, ",", "'" if re.search(r"(?m)(^|,) *'", lines) else '"')
    return [(1, ["".join(either) for either in _ARFF_NAME.findall(header)]), *rows]


def _rows(lines: str, separator: str, quote: str = '"') -> list[Row]:
    trimmed = re.sub(f'" +(?=[{separator}\\n])', '"', lines) if separator != " " else lines

    def rows() -> Iterator[Row]:
        parts = (line[0] for line in re.finditer(r".*\n|.+", trimmed))
        reader = csv.reader(parts, delimiter=separator, quotechar=quote, skipinitialspace=True, strict=True)
        try:
            yield from ((reader.line_num, row) for row in reader if any(row))
        except csv.Error as error:
            raise InputError(
                f"line {reader.line_num}: {error}; close the quotation mark, or double it"
            ) from None

    # If the file may exceed the limit, count its cells before loading them.
    if lines.count(separator) + lines.count("\n") > cells.MAX_CELLS:
        for count in accumulate(len(row) for _, row in rows()):
            require_few_cells(count, 1)
    return list(rows())
