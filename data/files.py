"""A user's file as a name and bytes, within the limits."""

import io
import zipfile
from dataclasses import dataclass
from pathlib import Path

from charset_normalizer import from_bytes

from heedful.errors import InputError
from heedful.limits import MAX_CELLS, MAX_COLUMNS, MAX_FILE_BYTES, MAX_ROWS, MAX_UNPACKED_UPLOAD_BYTES

# In order of preference: left to its own ranking, the library reads a lone € in UTF-8 as Windows-1252.
_ENCODINGS = ["utf_8", "utf_16", "cp1252"]


@dataclass(frozen=True)
class File:
    name: str
    content: bytes
    max_unpacked: int = MAX_FILE_BYTES

    @classmethod
    def uploaded(cls, name: str, content: bytes) -> "File":
        return cls(name, content, MAX_UNPACKED_UPLOAD_BYTES)

    @classmethod
    def at(cls, path: str | Path) -> "File":
        path = Path(path).expanduser()
        try:
            if path.stat().st_size > MAX_FILE_BYTES:
                raise InputError(f"{path.name} is larger than the limit of {MAX_FILE_BYTES // 10**6:,} MB.")
            return cls(path.name, path.read_bytes())
        except OSError as error:
            raise InputError(f"Cannot read {path}: {error.strerror}.") from error

    @property
    def suffix(self) -> str:
        return Path(self.name).suffix.lower()

    def text(self) -> str:
        matches = from_bytes(self.content, cp_isolation=_ENCODINGS, threshold=100, preemptive_behaviour=False)
        match = min(matches, key=lambda match: _ENCODINGS.index(match.encoding), default=None)
        if match is None or "\0" in (text := str(match)):
            raise InputError(f"{self.name} is not text in UTF-8, UTF-16 or Windows-1252. Save it as UTF-8.")
        text = text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
        self.check_rows(text.count("\n"))
        return text

    def archive(self) -> zipfile.ZipFile:
        try:
            archive = zipfile.ZipFile(io.BytesIO(self.content))
        except zipfile.BadZipFile as error:
            raise InputError(f"{self.name} is damaged, or is not a {self.suffix} file.") from error
        self.check_unpacked(sum(member.file_size for member in archive.infolist()))
        return archive

    def check_unpacked(self, size: int) -> None:
        if size > self.max_unpacked:
            raise InputError(
                f"{self.name} unpacks to {size // 10**6:,} MB or more; the limit is {self.max_unpacked // 10**6:,} MB."
            )

    def check_rows(self, count: int) -> None:
        if count > MAX_ROWS + 1:  # one may be the header
            raise InputError(f"{self.name} has more than {MAX_ROWS:,} rows. Split it.")

    def check_shape(self, length: int, width: int) -> None:
        if width > MAX_COLUMNS:
            raise InputError(f"{self.name} has {width:,} columns; the limit is {MAX_COLUMNS}.")
        self.check_cells(length * width)

    def check_cells(self, count: int) -> None:
        if count > MAX_CELLS:
            raise InputError(f"{self.name} has more than {MAX_CELLS:,} cells. Remove the columns that you do not need.")
