"""A folder that one resumable job writes to, with `write_whole`. Nobody else's files are touched."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from heedful.errors import InputError
from heedful.writing import WriteError, is_partial

LOCK = "_lock"
_RESUME = "What is finished is safe; mend that and run the same command again."


def is_leftover(path: Path) -> bool:
    """What a kill leaves of a file that was being written. Version 0.1 named it `_partial`."""
    return is_partial(path) or path.name == "_partial"


@contextmanager
def locked(folder: Path, job: str, record: str, written_before_it: Collection[str] = ()) -> Iterator[None]:
    """A folder belongs to such a job if it holds the file `record`."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        names = {path.name for path in folder.iterdir() if not is_leftover(path)}
        if record not in names and names - {LOCK, *written_before_it}:
            raise InputError(f"{folder} holds other files. Choose a new or empty folder.")
        with FileLock(folder / LOCK, blocking=False):
            for path in filter(is_leftover, folder.iterdir()):
                path.unlink()
            yield
    except Timeout as error:
        raise InputError(f"Another {job} is writing to {folder.name}. Wait for it, or stop it.") from error
    except WriteError as error:
        raise InputError(f"{error} {_RESUME}") from error
    except OSError as error:
        raise InputError(f"{WriteError(folder, error)} {_RESUME}") from error
