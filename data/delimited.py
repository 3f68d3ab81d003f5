"""Comma-, semicolon- and tab-separated text as rows of cells, and the header among such rows."""

import csv
import io
import re
from collections import Counter
from itertools import islice

from heedful.errors import InputError
from heedful.limits import MAX_FILE_BYTES

TEXT_COLUMNS = ("text", "utterance", "sentence", "stimulus", "question", "dialogue", "content", "message", "line")
_KNOWN_COLUMNS = {*TEXT_COLUMNS, "word"}
_QUOTED = re.compile(r'"(?:[^"]|"")*"')
_TITLE_ROWS = 20

Rows = list[list[str]]

csv.field_size_limit(MAX_FILE_BYTES)


def normal_name(name: str) -> str:
    return "_".join(name.lower().split())


def header_index(rows: Rows) -> int:
    """The first row that is more than a title."""
    top = [[cell.strip() for cell in row if cell.strip()] for row in rows[:_TITLE_ROWS]] or [[]]
    widths = Counter(len(row) for row in top if row)
    usual = max(widths, key=lambda width: (widths[width], width), default=0)
    first, *later = [index for index, row in enumerate(top) if 2 * len(row) > usual] or [0]
    # A title that holds the delimiter is as wide as a header, so look just below for known names.
    for index in later[:3] if not is_named(top[first]) else ():
        is_title = len(top[first]) < len(top[index]) or " " in "".join(top[first])
        if is_title and is_named(top[index]) and not any(cell.isdecimal() or is_sentence(cell) for cell in top[index]):
            return index
    return first


def is_sentence(cell: str) -> bool:
    return len(cell.split()) > 5 or (" " in cell.strip() and cell.rstrip().endswith((".", "?", "!")))


def is_named(row: list[str]) -> bool:
    return bool(_KNOWN_COLUMNS.intersection(map(normal_name, row)))


def is_header(row: list[str]) -> bool:
    return is_named(row) or not any(map(is_sentence, row))


def _fit(text: str, delimiter: str) -> tuple[bool, bool, float]:
    """How well a delimiter explains the top of a file."""
    reader = csv.reader(io.StringIO(text[:200_000]), delimiter=delimiter, skipinitialspace=True)
    rows = list(islice((row for row in reader if any(row)), 200)) or [[]]
    header = rows[start := header_index(rows)]
    has_name = is_named(header)
    even = sum(len(row) == len(header) for row in rows[start:]) / len(rows)
    return has_name, len(header) > 1 and (has_name or even >= 0.5), even


def split_rows(name: str, text: str) -> Rows:
    """One row for each record, blank ones included."""
    text = re.sub(r"\Asep=.\n", "\n", text)  # Excel's hint
    delimiter = max("\t;,", key=lambda delimiter: _fit(text, delimiter))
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
            f"{name}, line {reader.line_num}: a quotation mark is not closed or not doubled. "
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
