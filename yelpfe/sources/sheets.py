"""A workbook is an archive of tables. Each sheet becomes CSV, and is then read like any other."""

import csv
import io
from typing import IO, Any

from python_calamine import CalamineError, CalamineWorkbook

from yelpfe.errors import YelpfeError


def sheets_as_csv(file: IO[bytes], name: str) -> dict[str, bytes]:
    """The sheets that are not empty. calamine holds a whole sheet in memory."""
    file.seek(0)
    try:
        book = CalamineWorkbook.from_filelike(file)
        sheets = {
            title: _as_csv(book.get_sheet_by_name(title, load_merged_cells=False).to_python(skip_empty_area=False))
            for title in book.sheet_names
        }
    except CalamineError as error:
        raise YelpfeError(f"{name} can't be read as a workbook ({error}). Save it again, as xlsx or CSV.") from error
    return {title: data for title, data in sheets.items() if data}


def _as_csv(rows: list[list[Any]]) -> bytes:
    text = io.StringIO()
    csv.writer(text, quoting=csv.QUOTE_ALL).writerows([_as_shown(cell) for cell in row] for row in rows)
    return text.getvalue().encode()


def _as_shown(cell: Any) -> Any:
    """Every number in a sheet is a float."""
    return int(cell) if isinstance(cell, float) and cell.is_integer() else cell
