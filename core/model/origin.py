"""Where a model came from, as an export records it."""

import functools
import hashlib
from pathlib import Path
from typing import Any

from heedful.core.model.catalog import public_name

_WEIGHT_FILES = ("*.safetensors", "pytorch_model*.bin", "adapter_model.bin")


class Origin:
    """`source` is a Hub name or an absolute folder, and `folder` holds its files. An object in memory has neither."""

    def __init__(self, source: str | None, folder: Path | None, network: Any) -> None:
        self.source, self.folder, self._network = source, folder, network
        self.name = public_name(source or network.name_or_path) or type(network).__name__

    @functools.cached_property
    def revision(self) -> str:
        """The Hub commit, or else a hash of the weights."""
        if self.source is None or self.folder is None:
            return _hash_of_network(self._network)
        if not Path(self.source).is_dir():
            return self.folder.name
        digest = hashlib.sha256()
        for path in sorted(path for pattern in _WEIGHT_FILES for path in self.folder.glob(pattern)):
            with path.open("rb") as weights:
                digest.update(hashlib.file_digest(weights, "sha256").digest())
        return digest.hexdigest()[:40]


def _hash_of_network(network: Any) -> str:
    """Of each row's sum, which any training changes: hashing every byte would take longer than the analysis."""
    digest = hashlib.sha256()
    for parameter in network.parameters():
        if not parameter.is_meta:
            digest.update(parameter.data.sum(-1).float().cpu().numpy().tobytes())
    return digest.hexdigest()[:40]
