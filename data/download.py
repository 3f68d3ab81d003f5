"""Fetch Cornell from its official address."""

from pathlib import Path

import pooch
import requests

from heedful import settings
from heedful.errors import InputError

URL = "https://www.cs.cornell.edu/~cristian/data/cornell_movie_dialogs_corpus.zip"
SHA256 = "3bde8a571f615201bc2d2453e22878090719638592f774720eddec739de8c900"
_PATIENCE_SECONDS = 20


class Download:
    """The archive appears in the cache only once its hash is right."""

    def __init__(self, url: str | None = None, sha256: str = SHA256, patience: float = _PATIENCE_SECONDS) -> None:
        self.url, self.sha256, self.patience = url or settings.cornell_url() or URL, sha256, patience
        self.path = settings.cache_folder() / "cornell_movie_dialogs_corpus.zip"
        self.received = self.total = 0

    @property
    def share(self) -> float:
        return min(self.received / self.total, 1) if self.total else 0

    def fetch(self) -> Path:
        downloader = pooch.HTTPDownloader(progressbar=self, chunk_size=65_536, timeout=self.patience)
        try:
            return Path(pooch.retrieve(self.url, self.sha256, self.path.name, self.path.parent, downloader=downloader))
        except requests.HTTPError as error:
            cause = f"its server refused ({getattr(error.response, 'status_code', 'no status')})"
        except requests.exceptions.ChunkedEncodingError:
            cause = "the transfer was cut short"
        except requests.RequestException:
            cause = "its server could not be reached or stopped answering"
        except ValueError:
            cause = "the file that arrived has the wrong checksum"
        except OSError:
            cause = "the cache folder is not writable (set HEEDFUL_CACHE)"
        raise InputError(
            f"Cornell could not be downloaded: {cause}. Restart to try again, or name a copy with --corpus."
        )

    # pooch reports progress through these three.
    def update(self, count: int) -> None:
        self.received += count

    def reset(self) -> None:
        self.received = 0

    def close(self) -> None:
        self.received = self.total
