"""An Excel workbook as rows of text cells."""

import io
import re
import zipfile
from collections import defaultdict
from collections.abc import Iterator
from itertools import islice
from typing import Any

import openpyxl
from openpyxl.utils import range_boundaries

from heedful.data.files import File
from heedful.data.header import Rows, header_index, is_named
from heedful.data.records import cell_text
from heedful.errors import InputError

_MERGED = re.compile(rb'mergeCell ref="([A-Z]{1,3}[0-9]+:[A-Z]{1,3}[0-9]+)"')


def read_sheet(file: File) -> Rows:
    """The only sheet with content, or else the only one with a known column name."""
    file.archive()
    try:
        book = openpyxl.load_workbook(io.BytesIO(file.unpacked()), read_only=True, data_only=True)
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
    merged, length, width, characters = _MergedCells(file, sheet), 0, 0, 0
    for number, cells in enumerate(sheet.iter_rows(), 1):
        file.check_rows(number - 1)
        row = [_as_shown(cell) for cell in cells]
        while row and not row[-1]:
            row.pop()
        if row:
            merged.fill(number, row)
            length, width, characters = length + 1, max(width, len(row)), characters + sum(map(len, row))
            file.check_shape(length, width)
            file.check_unpacked(characters)  # a workbook stores a repeated text once
            yield row


def _as_shown(cell: Any) -> str:
    """The id 007 is often the number 7 in the format 000."""
    if type(cell.value) is int and set(cell.number_format) == {"0"}:
        return str(cell.value).zfill(len(cell.number_format))
    return cell_text(cell.value)


class _MergedCells:
    """A cell merged down several rows belongs to each. openpyxl's streaming reader does not report them."""

    def __init__(self, file: File, sheet: Any) -> None:
        self.starting: defaultdict[int, list[tuple[int, int]]] = defaultdict(list)  # row: column, last row
        self.running: dict[int, tuple[int, str]] = {}  # column: last row, text
        for area in _MERGED.findall(file.archive().read(sheet._worksheet_path)):
            column, first, _, last = range_boundaries(area.decode())
            self.starting[first].append((column - 1, last))

    def fill(self, number: int, row: list[str]) -> None:
        self.running |= {
            column: (last, row[column]) for column, last in self.starting.pop(number, ()) if column < len(row)
        }
        for column, (last, text) in self.running.items():
            if number <= last:
                row += [""] * (column + 1 - len(row))
                row[column] = text
