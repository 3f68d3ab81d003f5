"""A text column whose cells are lists: of tokens, which make one text, or of messages, which make a conversation."""

import ast
import json
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import pandas as pd

from heedful.columns import with_names_freed
from heedful.data.files import File
from heedful.data.header import is_sentence
from heedful.data.lookup import UnclearColumnError, find_column, text_column
from heedful.errors import InputError
from heedful.limits import MAX_TEXT_CHARACTERS

_TEXT_KEYS = ("content", "text", "value", "utterance", "message")
_SPEAKER_KEYS = ("role", "from", "speaker", "author")
_LONGEST_WRITTEN_LIST = 20 * MAX_TEXT_CHARACTERS  # parsing takes hundreds of bytes for each character


def unnest(
    file: File, table: pd.DataFrame, column: str | None, values_of: Callable[[str], list[Any]] | None = None
) -> pd.DataFrame:
    """`values_of` gives a column as it was before it became text, in a format with types. The column keeps its name."""
    if table.empty:
        return table
    try:
        column = (column and find_column(table, [column])) or text_column(table)
    except UnclearColumnError:
        return table  # whoever needs the text column will ask
    cells = values_of(column) if values_of else table[column].tolist()
    if any(isinstance(cell, dict) for cell in cells):
        raise _holds_records(file, table, column)
    lists = _as_lists(cells)
    if lists is None:
        return table
    items = [item for cell in lists[:1000] for item in cell]
    if items and 2 * sum(not isinstance(item, str) or is_sentence(item) for item in items) >= len(items):
        return _conversations(file, table, column, lists) if _has_text(items) else table
    return table.assign(**{column: pd.Series(map(_joined, lists), table.index, dtype=str)})


def _has_text(items: list[Any]) -> bool:
    return any(isinstance(item, str | dict | list) for item in items)


def _as_lists(cells: list[Any]) -> list[list[Any]] | None:
    """A CSV saved by pandas holds each list as Python writes it."""
    is_typed = any(isinstance(cell, list) for cell in cells)
    lists = []
    for cell in cells:
        if isinstance(cell, list):
            lists.append(cell)
        elif not isinstance(cell, str) or not cell.strip():
            lists.append([])
        elif is_typed:
            lists.append([cell])
        elif (parsed := _parsed(cell.strip())) is not None:
            lists.append(parsed)
        else:
            return None
    return lists if any(lists) else None


def _parsed(cell: str) -> list[Any] | None:
    if cell.startswith(("['", '["', "[{", "[]")) and len(cell) <= _LONGEST_WRITTEN_LIST:
        for parse in (json.loads, ast.literal_eval):
            with suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
                parsed = parse(cell)
                json.dumps(parsed, ensure_ascii=False).encode()  # refuses half a surrogate pair
                return parsed if isinstance(parsed, list) else None
    return None


def _joined(tokens: list[Any]) -> str:
    """A tokenizer's pieces may carry their own spaces."""
    pieces = [str(token) for token in tokens if token is not None]
    return ("" if any(piece.startswith(" ") for piece in pieces) else " ").join(pieces)


def _conversations(file: File, table: pd.DataFrame, column: str, lists: list[list[Any]]) -> pd.DataFrame:
    """A row for each message, with the other cells of its conversation's row."""
    lengths = pd.Series(map(len, lists), table.index)
    others = table.drop(columns=column)
    file.check_rows(int(lengths.sum()))
    file.check_shape(int(lengths.sum()), others.shape[1] + 3)
    file.check_unpacked(sum(int(others[name].str.len().dot(lengths)) for name in others))
    messages = [message for cell in lists for message in cell]
    texts = [_text_of(message) for message in messages]
    if not any(texts):
        raise _holds_records(file, table, column)
    rows = table.index.repeat(lengths)
    added = {column: texts}
    if any(speakers := [str(_first_of(message, _SPEAKER_KEYS) or "") for message in messages]):
        added["role"] = speakers
    if "conversation_id" not in others or not others["conversation_id"].is_unique:
        added["conversation_id"] = list(map(str, rows))
    others = with_names_freed(others, added).loc[rows].reset_index(drop=True)
    return pd.DataFrame(added, dtype=str).join(others)


def _text_of(message: Any) -> str:
    """A message's content may be a list of parts, of which some are images."""
    content = _first_of(message, _TEXT_KEYS) if isinstance(message, dict) else message
    if isinstance(content, list):
        return " ".join(filter(None, map(_text_of, content)))
    return content if isinstance(content, str) else ""


def _first_of(message: Any, keys: tuple[str, ...]) -> Any:
    if not isinstance(message, dict):
        return None
    return next((message[key] for key in keys if message.get(key) is not None), None)


def _holds_records(file: File, table: pd.DataFrame, column: str) -> InputError:
    return UnclearColumnError(
        f"Column {column!r} of {file.name} holds records, not text or messages. Name another (--text-column).",
        table.columns,
    )
