"""Comma-, semicolon- and tab-separated text as rows of cells."""

import re
from itertools import islice

from heedful.data.cells import QuotingError, csv_reader
from heedful.data.files import QUOTED, File
from heedful.data.header import Rows, header_index, is_named, normal_name
from heedful.errors import InputError


def _fit(text: str, delimiter: str) -> tuple[bool, bool, float]:
    """How well a delimiter explains the top of a file."""
    reader = csv_reader(text[:200_000], delimiter)
    rows = list(islice((row for row in reader if any(row)), 200)) or [[]]
    header = rows[start := header_index(rows)]
    has_name = is_named(header)
    even = sum(len(row) == len(header) for row in rows[start:]) / len(rows)
    return has_name, len(header) > 1 and (has_name or even >= 0.5), even


def has_tabbed_fields(text: str) -> bool:
    """Whether nine lines in ten have a tab between two things. A tab that only indents a line is not such a one."""
    lines = [line.strip() for line in text[:200_000].split("\n", 200)[:200] if line.strip()]
    return bool(lines) and sum("\t" in line for line in lines) >= 0.9 * len(lines)


def split_rows(file: File, text: str) -> Rows:
    """One row for each record, blank ones included."""
    text = re.sub(r"\Asep=.\n", "\n", text)  # Excel's hint
    if text.startswith("```") and text.rstrip().endswith("\n```"):  # copied from a chat or a Markdown page
        text = "\n" + text.partition("\n")[2].rstrip().removesuffix("```")
    if file.suffix == ".txt" and has_tabbed_fields(text):
        delimiter = "\t"  # though its sentences may hold a comma each
    else:
        delimiter = max("\t;,", key=lambda delimiter: _fit(text, delimiter))
    file.check_split(text, delimiter)
    lines = [line.split(delimiter) for line in text.split("\n")] if delimiter == "\t" else []
    body = [line for line in lines[header_index(lines) :] if any(cell.strip() for cell in line)]
    if len({len(line) for line in body}) == 1 and not _spans_lines(body):
        # Such files are often written without quoting, and a stray quote must not swallow the next rows.
        quotes_all = any(QUOTED.fullmatch(cell) for cell in body[0])
        return [[_unquoted(cell, quotes_all) for cell in line] for line in lines]
    reader = csv_reader(text, delimiter, strict=True)
    try:
        return list(reader)
    except QuotingError as error:
        raise InputError(
            f"{file.name}, line {reader.line_num}: a quotation mark is not closed or not doubled. "
            "Save the file as CSV from a spreadsheet, or as .xlsx."
        ) from error


def _unquoted(cell: str, quotes_all: bool) -> str:
    """Quotation marks that no program would have needed to add are part of the text."""
    is_added = QUOTED.fullmatch(cell) and (quotes_all or set(cell[1:-1]) & set('",;'))
    return cell[1:-1].replace('""', '"') if is_added else cell


def _spans_lines(lines: Rows) -> bool:
    """Whether a lone column of sentences has a quoted cell with a line break in it."""
    if len(lines[0]) > 1 or normal_name(lines[0][0]) == "word":
        return False
    return any(cell.startswith('"') and cell.count('"') % 2 for (cell,) in lines)
