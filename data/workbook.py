"""An Excel workbook as rows of text cells."""

import io
import zipfile
from collections.abc import Iterator
from itertools import islice
from typing import Any

import openpyxl

from heedful.data.files import File
from heedful.data.header import Rows, header_index, is_named
from heedful.data.records import cell_text
from heedful.errors import InputError


def read_sheet(file: File) -> Rows:
    """The only sheet with content, or else the only one with a known column name."""
    file.archive()
    try:
        book = openpyxl.load_workbook(io.BytesIO(file.content), read_only=True, data_only=True)
        tops = {sheet: list(islice(_sheet_rows(file, sheet), 50)) for sheet in book.worksheets}
        filled = [sheet for sheet, top in tops.items() if top]
        named = [sheet for sheet in filled if is_named(tops[sheet][header_index(tops[sheet])])]
        if len(chosen := named or filled) > 1:
            titles = ", ".join(sheet.title for sheet in chosen)
            raise InputError(f"{file.name} has several sheets of data ({titles}). Put what you need on one.")
        rows = [row for sheet in chosen for row in _sheet_rows(file, sheet)]
    except (KeyError, OSError, SyntaxError, zipfile.BadZipFile) as error:
        raise InputError(f"{file.name} is damaged, or is not an Excel workbook.") from error
    width = max(map(len, rows), default=0)
    return [row + [""] * (width - len(row)) for row in rows]


def _sheet_rows(file: File, sheet: Any) -> Iterator[list[str]]:
    sheet.reset_dimensions()  # some programs write a wrong size, which would cut rows off
    length = width = characters = 0
    for number, values in enumerate(sheet.iter_rows(values_only=True)):
        file.check_rows(number)
        row = [cell_text(value) for value in values]
        while row and not row[-1]:
            row.pop()
        if row:
            length, width, characters = length + 1, max(width, len(row)), characters + sum(map(len, row))
            file.check_shape(length, width)
            file.check_unpacked(characters)  # a workbook stores a repeated text once
            yield row
