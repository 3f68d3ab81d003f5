"""A visitor's own corpus, held in memory only so that it goes when they do."""

from dataclasses import dataclass, field

import pandas as pd

from heedful.data import sources
from heedful.data.corpus import Corpus, CountTokens, to_corpus
from heedful.data.files import File
from heedful.data.lookup import UnclearColumnError, text_column
from heedful.data.tables import read_table_with_note
from heedful.data.utterances import from_table
from heedful.errors import InputError
from heedful.limits import MAX_TEXT_CHARACTERS


@dataclass
class UploadedCorpus:
    """With neither a corpus nor a problem, the visitor has yet to say which of `columns` holds the text."""

    columns: list[str] = field(default_factory=list)
    column: str | None = None
    corpus: Corpus | None = None
    problem: str = ""
    understood: str = ""  # sentences on how the file was read; until a column is chosen, on its header alone


def read_upload(
    file: File, count_tokens: CountTokens, column: str | None = None, header: bool | None = None
) -> UploadedCorpus:
    """A problem is returned, not raised, so that it can be kept and a bad file is read only once."""
    result = UploadedCorpus()
    try:
        if sources.is_table(file, column, header):
            table, result.understood = read_table_with_note(file, header, column)
            result.columns = list(table)
            result.column = text_column(table, column)
            source = from_table(file.name, table, result.column, result.understood)
        else:
            source = sources.read_file(file, header=header)
        _check_lengths(file, source.utterances)
        result.corpus = to_corpus(source, count_tokens)
        result.understood = result.corpus.understood
    except UnclearColumnError as error:
        result.columns = error.columns
    except InputError as error:
        result.problem = str(error)
    return result


def _check_lengths(file: File, utterances: pd.DataFrame) -> None:
    """An uploaded utterance travels in the page's address."""
    if len(utterances) and (lengths := utterances["text"].str.len()).max() > MAX_TEXT_CHARACTERS:
        raise InputError(
            f"Utterance {utterances['utterance_id'].iloc[lengths.argmax()]} of {file.name} has {lengths.max():,} "
            f"characters; the limit is {MAX_TEXT_CHARACTERS:,}. Put each sentence or paragraph on a row of its own."
        )
