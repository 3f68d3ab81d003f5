"""Write a file so that, after a kill or a full disk, it is whole or as it was."""

import os
import secrets
import shutil
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import BinaryIO

from heedful.errors import InputError


def check_writable(path: Path) -> None:
    """For use before long work."""
    if not path.parent.is_dir():
        raise InputError(f"There is no folder {path.parent} to write to.")
    if path.is_dir():
        raise InputError(f"{path} is a folder. Name a file.")
    try:
        with tempfile.TemporaryFile(dir=path.resolve().parent, buffering=0) as trial:
            trial.write(b"\0")
    except OSError as error:
        raise InputError(f"Cannot write to {path}: {error.strerror}.") from error


def write_whole(path: Path, content: bytes | Callable[[BinaryIO], object]) -> None:
    """`content` is the bytes, or a function that writes them to an open file."""
    target = path.resolve()  # through a link, which then stays one
    partial = target.with_name(f".heedful-{secrets.token_hex(4)}.partial")
    try:
        with partial.open("xb") as file:
            if isinstance(content, bytes):
                file.write(content)
            else:
                content(file)
            file.flush()
            os.fsync(file.fileno())
        if target.exists():
            shutil.copymode(target, partial)
        partial.replace(target)
    except OSError as error:
        raise InputError(f"Cannot write to {path}: {error.strerror or error}. It is as it was.") from error
    finally:
        partial.unlink(missing_ok=True)
