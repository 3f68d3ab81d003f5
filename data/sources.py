"""Whatever a user names or uploads, as one table with `utterance_id` and `text`."""

import re
import zipfile
import zlib
from functools import partial
from pathlib import Path, PurePosixPath

import pandas as pd

from heedful.data import cornell
from heedful.data.files import File
from heedful.data.records import as_text_table
from heedful.data.tables import TABLE_SUFFIXES, plain_text, read_table_with_note
from heedful.data.treebank import read_treebank
from heedful.data.utterances import Source, from_table, from_texts
from heedful.errors import InputError
from heedful.limits import MAX_ROWS

CORPUS_SUFFIXES = (".txt", *TABLE_SUFFIXES, ".conllu", ".zip")


def read_file(file: File, column: str | None = None, header: bool | None = None) -> Source:
    if is_table(file, column, header):
        table, header_note = read_table_with_note(file, header)
        return from_table(file.name, table, column, header_note)
    if file.suffix == ".zip":
        return _cornell(file.name, _unzipped(file))
    if is_cornell(file):
        return _cornell(file.name, {file.name: lambda: file})
    if file.suffix == ".conllu":
        return Source(file.name, read_treebank(file))
    return from_texts(file.name, lines_of(file.text()), "Each line is an utterance.")


def is_table(file: File, column: str | None = None, header: bool | None = None) -> bool:
    """Whether it has a text column to choose."""
    if file.suffix in (".zip", ".conllu") or is_cornell(file):
        return False
    return bool(column) or plain_text(file, header) is None


def read_path(path: Path, column: str | None = None, header: bool | None = None) -> Source:
    if not path.is_dir() and not is_cornell(file := File.at(path)):
        return read_file(file, column, header)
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


def read_hub(source: str, column: str | None = None) -> Source:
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
    return from_table(source, table.reset_index(drop=True), column)


def lines_of(text: str) -> list[str]:
    return [line.strip() for line in text.split("\n") if line.strip()]


def is_cornell(file: File) -> bool:
    return file.name in cornell.MAIN_FILES and (file.suffix != ".jsonl" or b'"movie_id"' in file.content[:100_000])


def _cornell(name: str, folder: cornell.Folder) -> Source:
    if not any(main in folder for main in cornell.MAIN_FILES):
        raise InputError(f"{name} holds none of {', '.join(cornell.MAIN_FILES)}. For your own corpus, name its file.")
    return Source(cornell.NAME, cornell.read_cornell(folder))


def _unzipped(file: File) -> cornell.Folder:
    archive = file.archive()

    def member(path: str) -> File:
        try:
            return File(PurePosixPath(path).name, archive.read(path))
        except (zipfile.BadZipFile, zlib.error, RuntimeError) as error:
            raise InputError(f"{file.name} is damaged or needs a password.") from error

    return {PurePosixPath(path).name: partial(member, path) for path in archive.namelist()}
