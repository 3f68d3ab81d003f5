"""What R's `write.table` writes: spaces between cells, row names with no name above them, and `\\"` for a quote."""

import re
from itertools import islice

from heedful.data.cells import QuotingError, csv_reader
from heedful.data.files import File
from heedful.data.header import Rows, is_named, is_sentence
from heedful.errors import InputError

_SAMPLE_CHARACTERS, _SAMPLE_ROWS = 200_000, 200
_NUMBER = re.compile(r"-?[\d.]+|NA")


def r_delimiter(text: str) -> str | None:
    """None for any other text, and for a table that is read rightly as plain CSV."""
    top = _tidied(text[:_SAMPLE_CHARACTERS])
    for delimiter in "\t,; ":
        rows = list(islice(filter(any, csv_reader(top, delimiter, escapechar="\\")), _SAMPLE_ROWS))
        if len(text) > _SAMPLE_CHARACTERS:
            rows = rows[:-1]  # it may be cut
        if len(rows) > 1 and _is_from_r(top, delimiter, rows[0], rows[1:]):
            return delimiter
    return None


def _tidied(text: str) -> str:
    """A space at the end of a line would be one more cell."""
    return "\n".join(line.rstrip(" ") for line in text.split("\n")).lstrip("\n")


def _is_from_r(top: str, delimiter: str, header: list[str], body: Rows) -> bool:
    widths = {len(row) for row in body}
    has_row_names = widths == {len(header) + 1} and len({row[0] for row in body}) == len(body)
    if any(map(is_sentence, header)) or not (has_row_names or (widths == {len(header)} and len(header) > 1)):
        return False
    first_line = top.partition("\n")[0]
    has_numbers = any(all(map(_NUMBER.fullmatch, column)) for column in zip(*body, strict=True))
    if first_line == delimiter.join(f'"{name}"' for name in header):
        if has_row_names:
            return all(f'\n"{row[0]}"{delimiter}' in top for row in body)
        return (has_numbers or is_named(header)) if delimiter == " " else bool(re.search(r'\\"\w', top))
    # With quote=FALSE, only its regularity tells it from prose.
    if len(header) < 2 or len(body) < 2 or not (has_numbers and is_named(header)):
        return False
    if delimiter == " ":
        return not set(first_line) & set("\t,;")
    return delimiter == "\t" and has_row_names and all(row[0].isdecimal() and row[-1] for row in body)


def r_rows(file: File, text: str, delimiter: str) -> Rows:
    """The header first. Row names that only count the rows are left out."""
    file.check_split(text, delimiter)
    text = _tidied(text)
    is_quoted = text.startswith('"')
    if is_quoted:
        reader = csv_reader(text, delimiter, strict=True, escapechar="\\" if '\\"' in text else None)
    else:
        reader = csv_reader(text, delimiter, quotechar=None)
    try:
        header, *body = filter(any, reader)
    except QuotingError as error:
        raise InputError(f"{file.name}, line {reader.line_num}: a quotation mark is not closed.") from error
    if len(body[0]) == len(header):
        return [header, *body]
    if all(row[0].isdecimal() for row in body):
        return [header, *(row[1:] for row in body)]
    return [["row_name", *header], *body]
