"""Comma-, semicolon- and tab-separated text as rows of cells."""

import csv
import io
import re
from itertools import islice

from heedful.data.files import File
from heedful.data.header import Rows, header_index, is_named, normal_name
from heedful.errors import InputError
from heedful.limits import MAX_CELLS, MAX_FILE_BYTES

_QUOTED = re.compile(r'"(?:[^"]++|"")*+"')

csv.field_size_limit(MAX_FILE_BYTES)


def _fit(text: str, delimiter: str) -> tuple[bool, bool, float]:
    """How well a delimiter explains the top of a file."""
    reader = csv.reader(io.StringIO(text[:200_000]), delimiter=delimiter, skipinitialspace=True)
    rows = list(islice((row for row in reader if any(row)), 200)) or [[]]
    header = rows[start := header_index(rows)]
    has_name = is_named(header)
    even = sum(len(row) == len(header) for row in rows[start:]) / len(rows)
    return has_name, len(header) > 1 and (has_name or even >= 0.5), even


def split_rows(file: File) -> Rows:
    """One row for each record, blank ones included."""
    text = re.sub(r"\Asep=.\n", "\n", file.text())  # Excel's hint
    delimiter = max("\t;,", key=lambda delimiter: _fit(text, delimiter))
    if text.count(delimiter) > MAX_CELLS:  # splitting first would take gigabytes
        filled = (line for line in text.split("\n") if line.strip(f'{delimiter} "'))
        file.check_cells(sum(_QUOTED.sub("", line).count(delimiter) + 1 for line in filled))
    lines = [line.split(delimiter) for line in text.split("\n")] if delimiter == "\t" else []
    body = [line for line in lines[header_index(lines) :] if any(cell.strip() for cell in line)]
    if len({len(line) for line in body}) == 1 and not _spans_lines(body):
        # Such files are often written without quoting, and a stray quote must not swallow the next rows.
        quotes_all = any(_QUOTED.fullmatch(cell) for cell in body[0])
        return [[_unquoted(cell, quotes_all) for cell in line] for line in lines]
    reader = csv.reader(io.StringIO(text), delimiter=delimiter, strict=True, skipinitialspace=True)
    try:
        return list(reader)
    except csv.Error as error:
        raise InputError(
            f"{file.name}, line {reader.line_num}: a quotation mark is not closed or not doubled. "
            "Save the file as CSV from a spreadsheet, or as .xlsx."
        ) from error


def _unquoted(cell: str, quotes_all: bool) -> str:
    """Quotation marks that no program would have needed to add are part of the text."""
    is_added = _QUOTED.fullmatch(cell) and (quotes_all or set(cell[1:-1]) & set('",;'))
    return cell[1:-1].replace('""', '"') if is_added else cell


def _spans_lines(lines: Rows) -> bool:
    """Whether a lone column of sentences has a quoted cell with a line break in it."""
    if len(lines[0]) > 1 or normal_name(lines[0][0]) == "word":
        return False
    return any(cell.startswith('"') and cell.count('"') % 2 for (cell,) in lines)
