"""A folder that one resumable job writes to: nobody else's files are touched, and its own appear whole."""

import os
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from filelock import FileLock, Timeout

from heedful.errors import InputError

_LOCK, _PARTIAL = "_lock", "_partial"


@contextmanager
def locked(folder: Path, job: str, record: str, written_before_it: Collection[str] = ()) -> Iterator[None]:
    """A folder belongs to such a job if it holds the file `record`."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        names = {path.name for path in folder.iterdir()}
        if record not in names and names - {_LOCK, _PARTIAL, *written_before_it}:
            raise InputError(f"{folder} holds other files. Choose a new or empty folder.")
        with FileLock(folder / _LOCK, blocking=False):
            yield
    except Timeout as error:
        raise InputError(f"Another {job} is writing to {folder.name}. Wait for it, or stop it.") from error
    except OSError as error:
        raise InputError(
            f"Cannot write to {folder}: {error.strerror or error}. "
            "What is finished is safe; mend that and run the same command again."
        ) from error


def write_whole(path: Path, write: Callable[[BinaryIO], object]) -> None:
    """Inside `locked`. After a kill or a full disk, the file is whole or as it was."""
    partial = path.with_name(_PARTIAL)
    try:
        with partial.open("wb") as file:
            write(file)
            file.flush()
            os.fsync(file.fileno())
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)
