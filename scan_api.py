"""The public functions that work through a corpus into a folder. They join `data/` to `core/`."""

import logging
import os
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, TypeAlias

import pandas as pd

from heedful.core.model.catalog import DEFAULT_MODEL
from heedful.core.model.network import Model
from heedful.core.sampling import shuffled
from heedful.core.scan import run
from heedful.core.scan.folder import ScanFolder
from heedful.core.scan.rankings import Rankings
from heedful.corpus_api import load_corpus
from heedful.data.corpus import Corpus
from heedful.errors import InputError
from heedful.limits import MIN_TOKENS
from heedful.validation import check_count

__all__ = ["Rankings", "finetune", "scan"]

AnyPath = str | os.PathLike[str]
Source: TypeAlias = AnyPath | Sequence[str] | pd.DataFrame | Corpus
_OF_A_CORPUS = {"utterance_id", "text", "n_tokens"}  # a table with these has been read already


def scan(
    source: Source,
    path: AnyPath,
    *,
    model: AnyPath | Model = DEFAULT_MODEL,
    limit: int | None = None,
    min_tokens: int | None = None,
    column: str | None = None,
    ray: str | None = None,
) -> ScanFolder:
    """Score every token of a corpus by KL, into a folder of Parquet files. Call it again to resume.

    Parameters:
        source: A file, Cornell's folder or zip, a Hub data set, a list of texts, a DataFrame or a `Corpus`.
        path: A new or empty folder, or one that holds this scan.
        model: A short name, a Hub name, a folder or a loaded `Model`.
        limit: Score only a seeded random sample of this many utterances.
        min_tokens: Leave out shorter utterances. A list or a DataFrame is taken whole by default; other sources
            keep those of 6 tokens or more, as the paper and `heedful scan` do.
        column: The column that holds the text, if that is unclear.
        ray: The address of a Ray cluster to run on, such as "head-node:6379".

    Returns:
        The folder, for `Rankings`. `pandas.read_parquet(folder.path)` gives a row for each token: `utterance_id`,
        `position`, `token`, `kl` in nats, `word_position`, `word`, `pos` (the part of speech) and `order` (the
        utterance's place in the scan).

    Example:
        folder = scan(["The ferry left the harbour late.", "The bus left on time."], "my-scan")
        Rankings(folder).words(min_count=2)
    """
    model = _checked(path, model, limit)
    name, utterances, min_tokens = _read(source, column, min_tokens)
    return run.scan(utterances, Path(path), model, limit, name, min_tokens, ray)


def finetune(
    source: Source,
    path: AnyPath,
    *,
    model: AnyPath | Model = DEFAULT_MODEL,
    epochs: int = 3,
    limit: int | None = None,
    min_tokens: int | None = None,
    column: str | None = None,
    announce: Callable[[str], None] = print,
) -> dict[str, Any]:
    """Fine-tune a copy of a model on a corpus, into a folder that then works as a model. Call it again to resume.

    Parameters:
        source: As for `scan`. A tenth of its distinct texts, at most 1,000, are held out.
        path: A new or empty folder, or one that holds this run.
        model: A short name, a Hub name, a folder, or a `Model` loaded from one of those.
        epochs: Passes over the training texts.
        limit: Use only a seeded random sample of this many utterances.
        min_tokens: Leave out shorter utterances, with the defaults of `scan`.
        column: The column that holds the text, if that is unclear.
        announce: Is told the number of steps and an estimate of the time, before training begins.

    Returns:
        The record kept in the folder: the base `model` and its `revision`, `epochs`, a hash of the `texts`, and
        `perplexity_before` and `perplexity_after` on the `held_out_utterances`.

    Example:
        finetune("dialogue.csv", "my-model", model="distilgpt2", epochs=1)
        analyze("Put the kettle on.", model="my-model")
    """
    model = _checked(path, model, limit)
    check_count("epochs", epochs)
    _, utterances, _ = _read(source, column, min_tokens)
    from heedful.core import finetune as tuning  # the Trainer takes seconds to import

    return tuning.finetune(shuffled(utterances, limit)["text"].tolist(), Path(path), model, epochs, announce)


def _checked(path: AnyPath, model: AnyPath | Model, limit: int | None) -> str | Model:
    """The model as `core` takes it. Mistakes are found here, before a corpus is read."""
    if not isinstance(path, str | os.PathLike):
        raise InputError(f"`path` must name a folder to write to, not be a {type(path).__name__}.")
    if not isinstance(model, str | os.PathLike | Model):
        raise InputError(f"`model` must be a name, a folder or what `load_model` gives, not a {type(model).__name__}.")
    check_count("limit", limit)
    return model if isinstance(model, Model) else os.fspath(model)


def _read(source: Source, column: str | None, min_tokens: int | None) -> tuple[str, pd.DataFrame, int | None]:
    """The corpus's name, its utterances that are long enough, and the length that was asked of them."""
    check_count("min_tokens", min_tokens)
    if isinstance(source, pd.DataFrame) and column is None and set(source.columns) >= _OF_A_CORPUS:
        return "", source if min_tokens is None else source[source["n_tokens"] >= min_tokens], min_tokens
    if min_tokens is None:
        min_tokens = MIN_TOKENS if isinstance(source, str | os.PathLike | Corpus) else 1
    if isinstance(source, Corpus) and column is not None:
        raise InputError("A Corpus has its text column already. Give `column` to `load_corpus`.")
    corpus = source if isinstance(source, Corpus) else load_corpus(source, column=column)
    kept = corpus.utterances(min_tokens)
    if left_out := len(corpus.table) - len(kept):
        message = f"Left out {left_out:,} of {len(corpus.table):,} utterances that are below min_tokens={min_tokens}."
        logging.getLogger("heedful").warning(message)
    return corpus.name, kept, min_tokens
