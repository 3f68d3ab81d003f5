"""Reading stimuli as one row a word, in the user's own segmentation and with their own columns."""

from contextlib import suppress

import pandas as pd

from heedful.columns import make_way
from heedful.data.files import File
from heedful.data.header import TEXT_COLUMNS
from heedful.data.lookup import UnclearColumnError, find_column, named_column, numbers, text_column
from heedful.data.tables import plain_text, read_table
from heedful.data.word_table import place_words, usual_column
from heedful.errors import InputError
from heedful.limits import MAX_FILE_BYTES, MAX_STIMULUS_CHARACTERS, MAX_STIMULUS_WORDS

_ADDED_COLUMNS = ("text_id", "word_position", "word")


def read_stimuli(file: File, group_by: str | None = None, column: str | None = None) -> pd.DataFrame:
    """Running text, a sentence a row, or a word a row. Adds `text_id` and `word_position`, both from 0.

    `group_by` names the columns, separated by commas, that tell a table of words into texts.
    """
    if (text := plain_text(file)) is not None:
        return from_texts([text])
    table = _with_decimal_points(read_table(file))
    if not column and (word := find_column(table, ["word"])):
        words = _from_words(table, word, group_by)
        # Beside sentences, a lone word for each is a target or a probe, not the text.
        if words["word_position"].any() or not find_column(table, TEXT_COLUMNS):
            return words
    return from_sentences(table, text_column(table, column), file.max_unpacked)


def from_texts(texts: list[str]) -> pd.DataFrame:
    return _word_rows(pd.DataFrame(index=range(len(texts))), _split(pd.Series(texts, dtype=object)))


def from_sentences(table: pd.DataFrame, column: str, max_bytes: int = MAX_FILE_BYTES) -> pd.DataFrame:
    words = _split(table[column])
    if (empty := words.map(len) == 0).any():
        raise InputError(f"Row {empty.argmax() + 1} below the header has no text in column {column!r}.")
    row_sizes = sum(table[name].astype(str).str.len() for name in table)
    if (size := int(words.map(len).dot(row_sizes))) > max_bytes:
        raise InputError(
            f"Each word's row repeats its whole text, which would take {size // 10**6:,} MB; the limit is "
            f"{max_bytes // 10**6:,} MB. Save long texts with a word on each row, or as .txt."
        )
    return _word_rows(table, words)


def _split(texts: pd.Series) -> pd.Series:
    _check_characters(texts)
    words = texts.map(str.split)
    _check_words(int(words.map(len).sum()))
    return words


def _word_rows(table: pd.DataFrame, words: pd.Series) -> pd.DataFrame:
    exploded = words.explode()
    return _with(table.loc[exploded.index], exploded.index, exploded.groupby(level=0).cumcount(), exploded)


def own_columns(stimuli: pd.DataFrame) -> list[str]:
    return [name for name in stimuli if name not in _ADDED_COLUMNS]


def reading_times(stimuli: pd.DataFrame, column: str | None = None) -> pd.Series:
    found = named_column(stimuli, column) if column else usual_column(stimuli, "time")
    if found is None:
        raise UnclearColumnError(
            "It is unclear which column holds reading times: name it (--rt).",
            own_columns(stimuli),
        )
    return numbers(stimuli[found].astype(str))


def items(stimuli: pd.DataFrame) -> pd.Series:
    """An item's conditions share most of their words, so they must stay in one fold."""
    return stimuli[usual_column(stimuli.drop(columns="text_id"), "item") or "text_id"]


def _with_decimal_points(table: pd.DataFrame) -> pd.DataFrame:
    """For the reading times, so that R and pandas take them as numbers. In another column a comma may mean anything."""
    if (column := usual_column(table, "time")) and table[column].str.contains(",").any():
        with suppress(InputError):  # a regression names the cause
            table[column] = numbers(table[column]).map("{:.15g}".format).replace("nan", "")
    return table


def _from_words(table: pd.DataFrame, word: str, group_by: str | None) -> pd.DataFrame:
    _check_characters(table[word])
    _check_words(len(table))
    words = table[word].str.strip()
    if (bad := (words == "") | words.str.contains("\n")).any():
        raise InputError(f"Row {bad.argmax() + 1} below the header has no word, or a word with a line break.")
    return _with(table.drop(columns=word), *place_words(table, words, group_by), words)


def _with(table: pd.DataFrame, *added: pd.Series | pd.Index) -> pd.DataFrame:
    table = make_way(table, _ADDED_COLUMNS).reset_index(drop=True)
    return table.assign(**{name: values.tolist() for name, values in zip(_ADDED_COLUMNS, added, strict=True)})


def _check_characters(texts: pd.Series) -> None:
    if (size := int(texts.str.len().sum())) > MAX_STIMULUS_CHARACTERS:
        raise InputError(
            f"The stimuli have {size:,} characters; the limit is {MAX_STIMULUS_CHARACTERS:,}. Split the file."
        )


def _check_words(n_words: int) -> None:
    if not n_words:
        raise InputError("The stimuli hold no words.")
    if n_words > MAX_STIMULUS_WORDS:
        raise InputError(f"The stimuli have {n_words:,} words; the limit is {MAX_STIMULUS_WORDS:,}. Split the file.")
