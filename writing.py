"""Write a file so that, after a kill or a full disk, it is whole or as it was."""

import os
import re
import secrets
import shutil
import tempfile
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO

from heedful.errors import InputError

Content = bytes | Callable[[BinaryIO], object]

_PARTIAL = re.compile(r"\.heedful-[0-9a-f]{8}\.partial")
_ABANDONED_AFTER = 3600  # seconds without a write; until then, another process may be at work on it


class WriteError(InputError):
    def __init__(self, path: Path, cause: object) -> None:
        super().__init__(f"Cannot write to {path}: {getattr(cause, 'strerror', None) or cause}.")


def check_writable(path: Path) -> None:
    """For use before long work."""
    if not path.parent.is_dir():
        raise InputError(f"There is no folder {path.parent} to write to.")
    _check_replaceable(path)
    if _is_stream(path):
        return
    try:
        with tempfile.TemporaryFile(dir=path.resolve().parent, buffering=0) as trial:
            trial.write(b"\0")
    except OSError as error:
        raise WriteError(path, error) from error


def check_folder(path: Path) -> None:
    """For use before long work that will make or fill a folder."""
    if path.exists() and not path.is_dir():
        raise InputError(f"Cannot write to {path}: it is a file. Name a folder.")


def write_whole(path: Path, content: Content) -> None:
    """`content` is the bytes, or a function that writes them to an open file."""
    try:
        _check_replaceable(path)
        if _is_stream(path):
            with path.open("wb") as stream:
                _fill(stream, content)
        else:
            _replace(path.resolve(), content)  # through a link, which then stays one
    except OSError as error:
        raise WriteError(path, error) from error


def is_partial(path: Path) -> bool:
    """Whether `write_whole` made this file, and is still writing it or was killed."""
    return bool(_PARTIAL.fullmatch(path.name))


def _check_replaceable(path: Path) -> None:
    if path.is_dir():
        raise InputError(f"{path} is a folder. Name a file.")
    if path.exists() and not os.access(path, os.W_OK):  # renaming over it would not ask
        raise WriteError(path, "it is read-only")


def _is_stream(path: Path) -> bool:
    """A named pipe or a device, which must not be replaced by a file."""
    return path.exists() and not path.is_file()


def _fill(file: BinaryIO, content: Content) -> None:
    if isinstance(content, bytes):
        file.write(content)
    else:
        content(file)


def _replace(target: Path, content: Content) -> None:
    _remove_abandoned(target.parent)
    partial = target.with_name(f".heedful-{secrets.token_hex(4)}.partial")
    try:
        with partial.open("xb") as file:
            if target.exists():
                shutil.copymode(target, partial)
            _fill(file, content)
            file.flush()
            os.fsync(file.fileno())
        partial.replace(target)
    finally:
        with suppress(OSError):
            partial.unlink()


def _remove_abandoned(folder: Path) -> None:
    for path in filter(is_partial, folder.glob(".heedful-*")):
        with suppress(OSError):  # someone else's, or already gone
            if time.time() - path.stat().st_mtime > _ABANDONED_AFTER:
                path.unlink()
