"""Comma-, semicolon- and tab-separated text as rows of cells, and the header among such rows."""

import csv
import io
import re
from collections import Counter
from itertools import islice

from heedful.errors import InputError
from heedful.limits import MAX_FILE_BYTES

TEXT_COLUMNS = ("text", "utterance", "sentence", "stimulus", "question", "dialogue", "content", "message", "line")
KNOWN_COLUMNS = {*TEXT_COLUMNS, "word"}
_QUOTED = re.compile(r'"(?:[^"]|"")*"')
_TITLE_ROWS = 20

Rows = list[list[str]]

csv.field_size_limit(MAX_FILE_BYTES)


def normal_name(name: str) -> str:
    return "_".join(name.lower().split())


def header_index(rows: Rows) -> int:
    """The first row that is more than a title, or one just below it that has a known column name."""
    top = [[cell for cell in row if cell.strip()] for row in rows[:_TITLE_ROWS]]
    widths = Counter(len(row) for row in reversed(top) if row)
    usual = max(widths, key=lambda width: (widths[width], width), default=0)
    wide = [index for index, row in enumerate(top) if 2 * len(row) > usual] or [0]
    return next((index for index in wide[:4] if top and _looks_like_header(top[index])), wide[0])


def _looks_like_header(row: list[str]) -> bool:
    has_sentence = any(len(cell.split()) > 3 or cell.rstrip().endswith((".", "?", "!")) for cell in row)
    return not has_sentence and bool(KNOWN_COLUMNS.intersection(map(normal_name, row)))


def _fit(text: str, delimiter: str) -> tuple[bool, bool, float]:
    """How well a delimiter explains the top of a file."""
    reader = csv.reader(io.StringIO(text[:200_000]), delimiter=delimiter, skipinitialspace=True)
    rows = list(islice((row for row in reader if any(row)), 200)) or [[]]
    header = rows[start := header_index(rows)]
    is_named = bool(KNOWN_COLUMNS.intersection(map(normal_name, header)))
    even = sum(len(row) == len(header) for row in rows[start:]) / len(rows)
    return is_named, len(header) > 1 and (is_named or even >= 0.5), even


def split_rows(name: str, text: str) -> Rows:
    """One row for each record, blank ones included."""
    text = re.sub(r"\Asep=.\n", "\n", text)  # Excel's hint
    delimiter = max("\t;,", key=lambda delimiter: _fit(text, delimiter))
    lines = [line.split(delimiter) for line in text.split("\n")] if delimiter == "\t" else []
    body = [line for line in lines[header_index(lines) :] if any(cell.strip() for cell in line)]
    if len({len(line) for line in body}) == 1 and not _spans_lines(body):
        # Such files are often written without quoting, and a stray quote must not swallow the next rows.
        return [[cell[1:-1].replace('""', '"') if _QUOTED.fullmatch(cell) else cell for cell in line] for line in lines]
    reader = csv.reader(io.StringIO(text), delimiter=delimiter, strict=True, skipinitialspace=True)
    try:
        return list(reader)
    except csv.Error as error:
        raise InputError(
            f"{name}, line {reader.line_num}: a quotation mark is not closed or not doubled. "
            "Save the file as CSV from a spreadsheet, or as .xlsx."
        ) from error


def _spans_lines(lines: Rows) -> bool:
    """Whether a lone column of sentences has a quoted cell with a line break in it."""
    if len(lines[0]) > 1 or normal_name(lines[0][0]) == "word":
        return False
    return any(cell.startswith('"') and cell.count('"') % 2 for (cell,) in lines)
