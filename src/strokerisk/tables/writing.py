"""Writing a scored table as CSV, TSV, Excel or Parquet."""

import codecs
import datetime
import io
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, BinaryIO

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from strokerisk.errors import OutputError, listed
from strokerisk.files import replacing
from strokerisk.tables.table import Table
from strokerisk.tables.text import (
    TEXT,
    as_text,
    column_mark,
    content,
    doubtful_marks,
    missing_as_null,
)

_EXCEL_ROWS, _EXCEL_COLUMNS, _EXCEL_CHARACTERS = 1_048_575, 16_384, 32_767
_FORMULA = r"^([\t\r]|\s*[-+=@])"
_HARMLESS = r"^\s*[-+]*$|^\s*[-+][\d.,\pZ]+([eE][-+]?\d+)?[%\s]*$"
_SAME_AS_A_NUMBER = r"^-?(0|[1-9]\d*)(\.\d+)?$"


def csv_bytes(frame: pd.DataFrame, header: bool = True, delimiter: str = ",") -> bytes:
    """UTF-8, quoted only where needed, with an apostrophe before what would run as a formula."""
    columns = [
        _spelled(column) if column.dtype.kind in "iuf" else _escaped(_spelled(column), delimiter)
        for _, column in frame.items()
    ]
    if header:
        names = _escaped(pa.chunked_array([list(map(str, frame.columns))], TEXT), delimiter)
        pairs = zip(names.to_pylist(), columns, strict=True)
        columns = [pa.chunked_array([[name], *cells.chunks], TEXT) for name, cells in pairs]
    cells = [column.fill_null("") for column in columns]
    return content(_joined(_joined(*cells, delimiter), "", "\n"))


def write_table(pieces: Iterable[pd.DataFrame], path: Path) -> None:
    """Write pieces with the same columns in the format of the path's suffix, all or nothing."""
    if not (write := _WRITERS.get(path.suffix.lower())):
        raise OutputError(f"Cannot write {path}: its name must end in one of {listed(_WRITERS)}.")
    with replacing(path) as stream:
        write(pieces, stream)


def write_csv_for_excel(pieces: Iterable[pd.DataFrame], path: Path, like: Table) -> None:
    """CSV that opens rightly in the Excel that opens `like`.

    Without a byte-order mark Excel does not take a file for UTF-8. Where it splits at semicolons,
    it also expects decimal commas, unless the table's own numbers have points.
    """
    delimiter = ";" if like.delimiter == ";" else ","
    if delimiter == ";" and (like.decimal or like.usual_mark) != ".":
        pieces = map(_with_decimal_commas, pieces)
    with replacing(path) as stream:
        stream.write(codecs.BOM_UTF8)
        _write_text(pieces, stream, delimiter)


def _with_decimal_commas(piece: pd.DataFrame) -> pd.DataFrame:
    piece = piece.copy(deep=False)
    for name in piece.select_dtypes("floating"):
        piece[name] = pd.array(pc.replace_substring(_spelled(piece[name]), ".", ","), dtype="str")
    return piece


def _arrow(column: pd.Series) -> pa.ChunkedArray:
    try:
        cells = pa.array(column)
    except pa.ArrowException, OverflowError:  # a spreadsheet's column may mix numbers and text
        cells = pa.array(column.map(str, na_action="ignore").astype("str"))
    return cells if isinstance(cells, pa.ChunkedArray) else pa.chunked_array([cells])


def _spelled(column: pd.Series) -> pa.ChunkedArray:
    """Numbers get the fewest digits that read back as exactly the same number."""
    if column.dtype.kind not in "iuf" and column.dtype.type is not str:
        column = column.astype(object).map(str, na_action="ignore").astype("str")
    return _arrow(column).cast(TEXT)


def _joined(*parts: Any) -> pa.ChunkedArray:
    """Cell by cell, with the last part between the others."""
    texts = (pa.scalar(part, TEXT) if isinstance(part, str) else part for part in parts)
    return pc.binary_join_element_wise(*texts)


def _escaped(text: pa.ChunkedArray, delimiter: str) -> pa.ChunkedArray:
    everything, matches = content(text), pc.match_substring_regex
    if any(sign in everything for sign in b"=+-@\t\r"):
        runs = pc.and_not(matches(text, _FORMULA), matches(text, _HARMLESS))
        text = pc.if_else(runs, _joined("'", text, ""), text)
    # A spreadsheet may also split at a semicolon or a tab, and run what follows it.
    if any(sign in everything for sign in f'{delimiter};\t"\r\n'.encode()):
        quoted = _joined('"', pc.replace_substring(text, '"', '""'), '"', "")
        text = pc.if_else(matches(text, rf'[{delimiter};\t"\r\n]'), quoted, text)
    return text


def _write_text(pieces: Iterable[pd.DataFrame], stream: BinaryIO, delimiter: str) -> None:
    for index, piece in enumerate(pieces):
        stream.write(csv_bytes(piece, index == 0, delimiter))


def _write_parquet(pieces: Iterable[pd.DataFrame], stream: BinaryIO) -> None:
    from pyarrow import parquet

    with ExitStack() as closing:
        writer = None
        for piece in pieces:
            table = pa.table({name: _arrow(column) for name, column in piece.items()})
            writer = writer or closing.enter_context(parquet.ParquetWriter(stream, table.schema))
            writer.write_table(table.cast(writer.schema))


def _write_excel(pieces: Iterable[pd.DataFrame], stream: BinaryIO) -> None:
    from xlsxwriter import Workbook

    held, rows = [], 0
    for piece in pieces:  # all first, so that a refusal comes before the slow part
        held.append(piece)
        rows += len(piece)
        _refuse_for_excel(rows, _EXCEL_ROWS, "rows")
        _refuse_for_excel(piece.shape[1], _EXCEL_COLUMNS, "columns")
    # The library's own drafts hold patients' rows, so they must go even after an interruption.
    with TemporaryDirectory() as drafts:
        packed, settings = io.BytesIO(), {"constant_memory": True, "remove_timezone": True}
        book = Workbook(packed, {**settings, "tmpdir": drafts, "use_zip64": True})
        sheet, day = book.add_worksheet(), book.add_format({"num_format": "yyyy-mm-dd"})
        moment = book.add_format({"num_format": "yyyy-mm-dd hh:mm:ss"})
        sheet.freeze_panes(1, 0)
        for row, cells in enumerate(_excel_rows(held)):
            for place, cell in enumerate(cells):
                if isinstance(cell, int | float) and abs(cell) < 1e15:
                    sheet.write(row, place, cell)
                elif isinstance(cell, datetime.date) and cell.year >= 1900:
                    timed = isinstance(cell, datetime.datetime) and cell.time() != datetime.time()
                    sheet.write_datetime(row, place, cell, moment if timed else day)
                elif cell is not None:
                    text = str(cell)
                    _refuse_for_excel(len(text), _EXCEL_CHARACTERS, "characters a cell")
                    sheet.write_string(row, place, text)
        book.close()
    stream.write(packed.getbuffer())


def _refuse_for_excel(count: int, most: int, what: str) -> None:
    if count > most:
        raise OutputError(f"Excel holds at most {most:,} {what}. Write a .csv or .parquet file.")


def _excel_rows(pieces: list[pd.DataFrame]) -> Iterator[Iterable[Any]]:
    yield pieces[0].columns
    for piece in pieces:
        yield from zip(*(_excel_cells(column) for _, column in piece.items()), strict=True)


def _excel_cells(column: pd.Series) -> list[Any]:
    """A text file's numbers become Excel's, unless the column has one like `007` or `1.234`."""
    if (text := as_text(column)) is not None:
        known = missing_as_null(text)
        short = pc.less_equal(pc.binary_length(known), 15)
        safe = pc.all(pc.and_(short, pc.match_substring_regex(known, _SAME_AS_A_NUMBER))).as_py()
        if safe and doubtful_marks(known) == column_mark(known, ""):
            pairs = zip(known.cast(pa.float64()).to_pylist(), text.to_pylist(), strict=True)
            return [cell if value is None else value for value, cell in pairs]
    return list(column.astype(object).where(column.notna(), None))


_WRITERS: dict[str, Callable[[Iterable[pd.DataFrame], BinaryIO], None]] = {
    ".csv": partial(_write_text, delimiter=","),
    ".tsv": partial(_write_text, delimiter="\t"),
    ".xlsx": _write_excel,
    ".parquet": _write_parquet,
}
