"""Reading stimuli as one row a word, in the user's own segmentation and with their own columns."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TypeAlias

import numpy as np
import pandas as pd

from heedful.data.files import File
from heedful.data.layout.assemble import check_words, from_sentence_rows, from_word_rows
from heedful.data.layout.cells import SENTENCE_END
from heedful.data.layout.names import choice, usually
from heedful.data.layout.text_column import find_text
from heedful.data.lookup import UnclearColumnError, find_column, named_column, numbers
from heedful.data.tables import plain_text, read_table_with_note
from heedful.errors import InputError
from heedful.layout import KEYS, ROLE_TITLES, Roles, Stimuli, is_unspaced
from heedful.limits import MAX_FILE_BYTES, MAX_STIMULUS_CHARACTERS

Source: TypeAlias = str | Path | File | pd.DataFrame | Sequence[str]
Names = str | Sequence[str] | None

NO_COLUMN = "none"
_ONE_COLUMN_ROLES = ("text_column", "rt")
_IBEX_COMMA = r"%2C(?!\w)"  # at a word's end. It outlives Ibex's own file, in tables made from that
_REGION_MARKS = ("/", "|", "//")


@dataclass(frozen=True, eq=False)
class Loaded:
    """A source's contents, before any column has a role."""

    contents: pd.DataFrame | str | list[str]  # a table, running text, or texts
    note: str = ""  # on what was taken as the header
    max_bytes: int = MAX_FILE_BYTES


def read_stimuli(
    source: Source,
    group_by: Names = None,
    column: str | None = None,
    *,
    text_column: str | None = None,
    order: Names = None,
    item: Names = None,
    condition: Names = None,
    reader: Names = None,
    header: bool | None = None,
    text_per_line: bool = False,
    close_gaps: bool = False,
) -> pd.DataFrame:
    """Stimuli as a table with one row a word.

    Parameters
    ----------
    source, text_column, group_by, order, item, condition, reader, header, text_per_line, close_gaps
        As for `understand_stimuli`.
    column
        Another name for `text_column`.

    Returns
    -------
    DataFrame
        The source's own columns, then `text_id` and `word_position`, both from 0, and `word`. The table does not keep
        the roles that you named, so give `regress` what `understand_stimuli` returns.

    Examples
    --------
    >>> read_stimuli(["The old man the boat.", "Go on."])["text_id"].tolist()
    [0, 0, 0, 0, 0, 1, 1]
    """
    names = {"group_by": group_by, "order": order, "item": item, "condition": condition, "reader": reader}
    return lay_out(
        load(source, header, text_column or column),
        {"text_column": text_column or column, **names},
        text_per_line,
        close_gaps,
    ).words


def load(source: Source, header: bool | None = None, text_column: str | None = None) -> Loaded:
    """A list of tokens is read as a sentence only in the column that holds the text."""
    if isinstance(source, pd.DataFrame):
        table = source.rename(columns=str).reset_index(drop=True)
        if table.empty or not table.columns.is_unique:
            raise InputError("The table of stimuli needs at least one row, and a different name for each column.")
        return Loaded(table)
    if not isinstance(source, str | Path | File):
        if not isinstance(source, Sequence | pd.Series) or not all(isinstance(text, str) for text in source):
            raise InputError("Give stimuli as a path, a DataFrame, or a list with a string for each text.")
        return Loaded(list(source))
    file = source if isinstance(source, File) else File.at(source)
    if (text := plain_text(file, header)) is not None:
        return Loaded(text)
    return Loaded(*read_table_with_note(file, header, text_column), file.max_unpacked)


def lay_out(
    loaded: Loaded, names: dict[str, Names] | None = None, text_per_line: bool = False, close_gaps: bool = False
) -> Stimuli:
    """`names` has the columns asked for, by role."""
    names = {role: asked for role, asked in (names or {}).items() if asked not in (None, "")}
    if isinstance(loaded.contents, pd.DataFrame):
        asked = Roles(**{role: _columns(loaded.contents, role, asked) for role, asked in names.items()})
        stimuli = _from_table(loaded.contents, asked, close_gaps, loaded.max_bytes)
        notes = [loaded.note, "A table has no lines to read as texts, so that has no effect." if text_per_line else ""]
    else:
        stimuli = _from_text(loaded.contents, text_per_line)
        notes = ["The stimuli are not a table, so the columns named have no effect." if names else ""]
    if is_unspaced(stimuli.text(0)["word"].tolist()):
        notes.append("Words of a script that is written without spaces are joined without them.")
    if stimuli.words["word"].isin(_REGION_MARKS).any():
        notes.append("The model reads each / or | as a word. If they only mark regions, take them out.")
    return replace(stimuli, notes=(*filter(None, notes), *stimuli.notes))


def reading_times(stimuli: Stimuli) -> pd.Series:
    """Each row's time, under the name of its column."""
    if not stimuli.is_word_a_row:
        raise InputError(
            "These stimuli have a whole text on each row, so a time would belong to the text and not to a word. A "
            "regression needs a table with a row for each word, and its time in a column (--rt)."
        )
    if not stimuli.roles.rt:
        message = choice("rt", "It is unclear which column holds reading times: name it")
        raise UnclearColumnError(message, stimuli.source_names.values())
    cells = stimuli.words[stimuli.roles.rt[0]]
    return numbers(cells.astype(str).fillna("").rename(stimuli.source_names[cells.name]))


def _columns(table: pd.DataFrame, role: str, asked: Names) -> tuple[str, ...]:
    if isinstance(asked, str):
        asked = [asked] if find_column(table, [asked]) else asked.split(",")
    if not isinstance(asked, Sequence | None):
        raise InputError(f"{role} takes a column's name or a list of names, not {asked!r}.")
    listed = list(asked or ())
    if listed == [NO_COLUMN] and NO_COLUMN not in table:
        listed = []
    if (role in _ONE_COLUMN_ROLES and len(listed) > 1) or (role == "text_column" and not listed):
        raise InputError(f"Name one column for the {ROLE_TITLES[role]}.")
    return tuple(dict.fromkeys(name if name in table else named_column(table, name) for name in listed))


def _from_text(contents: str | list[str], text_per_line: bool) -> Stimuli:
    _check_characters(len(contents) if isinstance(contents, str) else sum(map(len, contents)))
    notes: tuple[str, ...] = ()
    if isinstance(contents, str):
        _refuse_spaced_table(contents)
    if isinstance(contents, list):
        texts, option = contents, "text_per_line"
    elif text_per_line:
        texts, option = [line for line in contents.split("\n") if line.strip()], "text_per_line"
    else:
        texts, option, notes = [contents], "running_text", _list_note(contents)
    wordings = [text.split() for text in texts]
    check_words(sum(map(len, wordings)))
    if [] in wordings:
        raise InputError(f"Text {wordings.index([])} of the list, counting from 0, is empty.")
    words = pd.Series(wordings).explode()
    text_id, position = words.index.to_numpy(), words.groupby(level=0).cumcount().to_numpy()
    table = pd.DataFrame({"text_id": text_id, "word_position": position, "word": words.tolist()})
    items = pd.factorize(pd.Series([" ".join(words) for words in wordings]))[0][text_id]
    return Stimuli(table, Roles(), {}, pd.Series(items), 0, False, notes, (option,))


def _refuse_spaced_table(text: str) -> None:
    """Such as Linger writes: the same number of fields on each line, and at least two columns of numbers."""
    rows = [fields for line in text[:100_000].split("\n")[:200] if (fields := line.split())]
    table = pd.DataFrame([fields for fields in rows if len(fields) == len(rows[0])])
    if len(rows) < 5 or len(table) < 0.9 * len(rows):
        return
    if (table.apply(pd.to_numeric, errors="coerce").notna().mean() >= 0.8).sum() >= 2:
        raise InputError(
            "This file looks like a table with spaces between its columns, and not like a text. Save it as .csv or "
            ".tsv. If it has no header row, as Linger's results have none, say so (--no-header)."
        )


def _list_note(text: str) -> tuple[str, ...]:
    lines = [line.strip() for line in text[:100_000].split("\n") if line.strip()]
    if len(lines) < 2 or np.mean([bool(re.search(SENTENCE_END, line)) or line[0].isupper() for line in lines]) < 0.9:
        return ()
    return (
        "This file looks like a list, but is read as one running text, in which each line primes the next. To score "
        "each line alone, choose a text a line (--text-per-line).",
    )


def _from_table(source: pd.DataFrame, asked: Roles, close_gaps: bool, max_bytes: int) -> Stimuli:
    table = source.astype(str).fillna("")
    if is_laid_out(source) and asked.text_column is asked.group_by is asked.order is None:
        return _laid_out_again(source, asked)
    text = find_text(table, asked.text_column[0] if asked.text_column else None)
    _check_characters(int(table[text.name].str.len().sum()))
    for name in filter(None, (text.name, text.sentences)):
        table[name] = table[name].str.replace(_IBEX_COMMA, ",", regex=True)
    source = _with_decimal_points(source, [*(asked.rt or ()), *usually(table.columns, "rt")[:1]])
    if text.holds_words:
        check_words(len(table))
        return from_word_rows(table, source, text, asked, close_gaps)
    sizes = table[text.name].map(lambda sentence: len(sentence.split()))
    check_words(int(sizes.sum()))
    if (empty := sizes == 0).any():
        raise InputError(f"Row {empty.argmax() + 1} below the header has no text in column {text.name!r}.")
    if (size := int(sizes.dot(sum(table[name].str.len() for name in table)))) > max_bytes:
        raise InputError(
            f"Each word's row repeats its whole text, which would take {size // 10**6:,} MB; the limit is "
            f"{max_bytes // 10**6:,} MB. Save long texts with a word on each row, or as .txt."
        )
    return from_sentence_rows(table, source, text, asked)


def is_laid_out(table: pd.DataFrame) -> bool:
    """Whether the table is as `read_stimuli` gives it. A file's cells are text, so they never are."""
    if not {*KEYS, "word"} <= set(table) or not all(map(pd.api.types.is_integer_dtype, table[KEYS].dtypes)):
        return False
    return bool((table.groupby("text_id")["word_position"].min() == 0).all())


def _laid_out_again(source: pd.DataFrame, asked: Roles) -> Stimuli:
    settled = replace(asked, text_column=("word",), group_by=("text_id",), order=("word_position",))
    # Under their own names these would be taken for the user's item and word order.
    item = asked.item if asked.item is not None else tuple(usually(source.columns.drop("text_id"), "item")[:1]) or None
    stimuli = _from_table(source, replace(settled, item=item), False, MAX_FILE_BYTES)
    copies = [name for name, original in stimuli.source_names.items() if original in KEYS]
    return replace(
        stimuli,
        words=stimuli.words.drop(columns=copies),
        roles=stimuli.roles.renamed({name: stimuli.source_names[name] for name in copies}),
        source_names={name: original for name, original in stimuli.source_names.items() if name not in copies},
    )


def _with_decimal_points(table: pd.DataFrame, times: list[str]) -> pd.DataFrame:
    """For the reading times, so that R and pandas take them as numbers. In another column a comma may mean anything."""
    for name in times:
        if pd.api.types.is_string_dtype(table[name]) and table[name].str.contains(",").any():
            with suppress(InputError):  # a regression names the cause
                table = table.assign(**{name: numbers(table[name]).map("{:.15g}".format).replace("nan", "")})
    return table


def _check_characters(size: int) -> None:
    if size > MAX_STIMULUS_CHARACTERS:
        raise InputError(
            f"The stimuli have {size:,} characters; the limit is {MAX_STIMULUS_CHARACTERS:,}. Split the file."
        )
