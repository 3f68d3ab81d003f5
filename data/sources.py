"""Whatever a user names or uploads, as one table with `utterance_id` and `text`."""

import re
import zipfile
import zlib
from functools import partial
from pathlib import Path, PurePosixPath

import pandas as pd

from heedful.columns import STRUCTURAL, make_way
from heedful.data import cornell
from heedful.data.files import File
from heedful.data.lookup import find_column, text_column
from heedful.data.records import as_text_table
from heedful.data.tables import TABLE_SUFFIXES, plain_text, read_table
from heedful.data.treebank import read_treebank
from heedful.errors import InputError
from heedful.limits import MAX_ROWS

CORPUS_SUFFIXES = (".txt", *TABLE_SUFFIXES, ".conllu", ".zip")
_RESERVED = {*STRUCTURAL, "number", "score"} - {"conversation_id"}  # a user's own conversation ids are used


def read_file(file: File, column: str | None = None) -> tuple[str, pd.DataFrame]:
    """The corpus's name and its utterances."""
    if file.suffix == ".zip":
        return _cornell(file.name, _unzipped(file))
    if is_cornell(file):
        return _cornell(file.name, {file.name: lambda: file})
    if file.suffix == ".conllu":
        return file.name, read_treebank(file)
    if not column and (text := plain_text(file)) is not None:
        return file.name, as_utterances(pd.DataFrame({"text": lines_of(text)}, dtype=str), "text")
    return file.name, as_utterances(read_table(file), column)


def read_path(path: Path, column: str | None = None) -> tuple[str, pd.DataFrame]:
    if not path.is_dir() and not is_cornell(file := File.at(path)):
        return read_file(file, column)
    return _cornell(path.name, {found.name: partial(File.at, found) for found in files_at(path)})


def files_at(path: Path) -> list[Path]:
    """Every file that reading `path` can depend on."""
    if not path.is_dir() and path.name not in cornell.MAIN_FILES:
        return [path]
    folders = [path, *sorted(path.glob("*/"))] if path.is_dir() else [path.parent]
    home = next((folder for folder in folders if any((folder / name).is_file() for name in cornell.MAIN_FILES)), path)
    return [home / name for name in cornell.FILES if (home / name).is_file()]


def is_hub_name(source: str) -> bool:
    path = Path(source).expanduser()
    looks_local = path.exists() or path.suffix.lower() in CORPUS_SUFFIXES or Path(path.parts[0]).exists()
    return bool(re.fullmatch(r"\w[\w.-]*/[\w.-]+(:[\w.-]+)?", source)) and not looks_local


def read_hub(source: str, column: str | None = None) -> tuple[str, pd.DataFrame]:
    """`owner/name` or `owner/name:configuration`: its training split, or else its first."""
    import datasets

    name, _, configuration = source.partition(":")
    try:
        splits = datasets.load_dataset(name, configuration or None, streaming=True)
        rows = splits["train" if "train" in splits else next(iter(splits))].take(MAX_ROWS + 1)
        table = pd.concat([as_text_table(batch) for batch in rows.with_format("arrow").iter(10_000)])
    except Exception as error:  # `datasets` and the Hub client share no base class
        raise InputError(
            f"{source} is not a file here, and could not be loaded as a Hub data set ({type(error).__name__}). "
            "Check the name and the connection; data sets that need a loading script are not supported."
        ) from error
    if len(table) > MAX_ROWS:
        raise InputError(f"{source} has more than {MAX_ROWS:,} rows. Save a part of it as Parquet.")
    return source, as_utterances(table.reset_index(drop=True), column)


def lines_of(text: str) -> list[str]:
    return [line.strip() for line in text.split("\n") if line.strip()]


def is_cornell(file: File) -> bool:
    return file.name in cornell.MAIN_FILES and (file.suffix != ".jsonl" or b'"movie_id"' in file.content[:100_000])


def _cornell(name: str, folder: cornell.Folder) -> tuple[str, pd.DataFrame]:
    if not any(main in folder for main in cornell.MAIN_FILES):
        raise InputError(f"{name} holds none of {', '.join(cornell.MAIN_FILES)}. For your own corpus, name its file.")
    return cornell.NAME, cornell.read_cornell(folder)


def _unzipped(file: File) -> cornell.Folder:
    archive = file.archive()

    def member(path: str) -> File:
        try:
            return File(PurePosixPath(path).name, archive.read(path))
        except (zipfile.BadZipFile, zlib.error, RuntimeError) as error:
            raise InputError(f"{file.name} is damaged or needs a password.") from error

    return {PurePosixPath(path).name: partial(member, path) for path in archive.namelist()}


def as_utterances(table: pd.DataFrame, column: str | None) -> pd.DataFrame:
    column = text_column(table, column)
    own_id = find_column(table, ["utterance_id", "id", "line_id", "sent_id", "sentence_id"])
    ids = table[own_id].str.strip() if own_id else None
    if ids is None or not ids.is_unique or (ids == "").any():  # such a column stays, as a filter
        own_id, ids = None, pd.Series(range(len(table))).astype(str)
    rest = table.drop(columns=[name for name in (column, own_id) if name])
    rest = make_way(rest, [name for name in rest if name.lower() in _RESERVED])
    head = pd.DataFrame({"utterance_id": ids, "text": table[column].str.strip()})
    return head.join(pd.DataFrame({name: rest[name].str.strip() for name in rest}, index=rest.index))
