"""A corpus: a `datasets.Dataset` of utterances, cached on disk."""

import functools
import hashlib
import logging
import shutil
import tempfile
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path

import datasets
import pandas as pd
import pyarrow as pa

from heedful import settings
from heedful.columns import STRUCTURAL, single_values
from heedful.data import cornell, sources
from heedful.data.utterances import Source
from heedful.errors import InputError
from heedful.limits import MIN_TOKENS

SAMPLE_NAME = "Built-in sample (model-written)"
_CACHE_VERSION = 2  # raise it when a reader's output changes

CountTokens = Callable[[Sequence[str]], list[int]]

datasets.disable_progress_bars()


class Corpus:
    def __init__(self, dataset: datasets.Dataset, understood: str = "") -> None:
        self.understood = understood  # sentences on how the source was read
        self.dataset = dataset
        self.name: str = dataset.info.description
        self.table: pd.DataFrame = dataset.to_pandas()
        self.filters = [column for column in self.table if column not in STRUCTURAL]
        self.is_cornell = self.name == cornell.NAME
        self.utterances = functools.lru_cache(maxsize=3)(self._utterances)
        self.values = functools.cache(self._values)

    def _utterances(self, min_tokens: int = MIN_TOKENS) -> pd.DataFrame:
        """Those long enough, numbered from 0 in file order by the index. Shared: do not change it."""
        return self.table[self.table["n_tokens"] >= max(min_tokens, 1)].reset_index(drop=True)

    def _values(self, column: str) -> list[str]:
        """What a filter can be set to."""
        return sorted(set(single_values(self.table[column].drop_duplicates(), column)))

    @functools.cached_property
    def fingerprint(self) -> str:
        return hashlib.sha256(pd.util.hash_pandas_object(self.table).to_numpy().tobytes()).hexdigest()

    def find(self, utterance_id: str) -> pd.Series | None:
        rows = self.table[self.table["utterance_id"] == utterance_id]
        return rows.iloc[0] if len(rows) else None

    def conversation(self, utterance: pd.Series) -> pd.DataFrame:
        """The lines around one, short ones too, in spoken order."""
        if utterance.get("conversation_id"):
            lines = self.table[self.table["conversation_id"] == utterance["conversation_id"]]
            return lines.sort_values("turn") if "turn" in lines else lines
        row = int((self.table["utterance_id"] == utterance["utterance_id"]).argmax())
        return self.table.iloc[max(row - 2, 0) : row + 3]


def load_corpus(
    source: str | Path, count_tokens: CountTokens, column: str | None = None, header: bool | None = None
) -> Corpus:
    """From a path or a Hub name. Only for sources that the operator names: it reads what it is told to."""
    if not str(source):
        raise InputError("The corpus's name is empty.")
    if sources.is_hub_name(str(source)):
        return _cached([source, column], lambda: to_corpus(sources.read_hub(str(source), column), count_tokens))
    path = Path(source).expanduser()
    if not path.exists():
        raise InputError(f"There is no file or folder {source}.")
    stamps = [(file.resolve(), file.stat().st_size, file.stat().st_ctime_ns) for file in sources.files_at(path)]
    return _cached([*stamps, column, header], lambda: to_corpus(sources.read_path(path, column, header), count_tokens))


def load_sample(count_tokens: CountTokens) -> Corpus:
    sample = sources.read_path(Path(__file__).with_name("sample.tsv"))
    return to_corpus(Source(SAMPLE_NAME, sample.utterances), count_tokens)


def to_corpus(source: Source, count_tokens: CountTokens) -> Corpus:
    table = source.utterances
    if table.empty or not table["text"].str.len().any():
        raise InputError(f"{source.name} holds no text.")
    arrow = pa.Table.from_pandas(table.assign(n_tokens=count_tokens(table["text"].tolist())), preserve_index=False)
    dataset = datasets.Dataset(arrow, info=datasets.DatasetInfo(description=source.name), fingerprint="heedful")
    return Corpus(dataset, source.understood)


def _cached(key: list[object], build: Callable[[], Corpus]) -> Corpus:
    folder = settings.cache_folder() / "corpora" / hashlib.sha256(repr([_CACHE_VERSION, key]).encode()).hexdigest()
    with suppress(OSError, ValueError, KeyError, TypeError):  # absent or damaged: build it again
        return Corpus(datasets.Dataset.load_from_disk(str(folder)), (folder / "understood.txt").read_text("utf-8"))
    corpus = build()
    try:
        folder.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
            corpus.dataset.save_to_disk(Path(scratch) / "corpus")
            (Path(scratch) / "corpus" / "understood.txt").write_text(corpus.understood, "utf-8")
            shutil.rmtree(folder, ignore_errors=True)
            (Path(scratch) / "corpus").rename(folder)
    except OSError as error:
        logging.getLogger("heedful").warning(
            "The corpus could not be cached (%s). Set HEEDFUL_CACHE to a writable folder.", error.strerror
        )
    return corpus
