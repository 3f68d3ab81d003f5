"""Where a model came from, as an export records it."""

import hashlib
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from heedful.core.model.catalog import public_name

_WEIGHT_FILES = ("*.safetensors", "pytorch_model*.bin", "adapter_model.bin")
_ADAPTER_STATE = ("_active_adapter", "_disable_adapters", "scaling")  # of PEFT's layers


@dataclass(frozen=True)
class Origin:
    name: str
    revision: str  # the Hub commit, or else a hash of the weights as they were loaded
    source: str | None = None  # a Hub name or an absolute folder; an object in memory has none
    folder: Path | None = None  # that holds its files

    @classmethod
    def of_files(cls, source: str, folder: Path) -> "Origin":
        return cls(
            public_name(source), _hash_of_files(folder) if Path(source).is_dir() else folder.name, source, folder
        )

    @classmethod
    def of_object(cls, network: Any) -> "Origin":
        return cls(public_name(network.name_or_path) or type(network).__name__, _hash_of_network(network))


def _hash_of_files(folder: Path) -> str:
    digest = hashlib.sha256()
    for path in sorted(path for pattern in _WEIGHT_FILES for path in folder.glob(pattern)):
        with path.open("rb") as weights:
            digest.update(hashlib.file_digest(weights, "sha256").digest())
    return digest.hexdigest()[:40]


def _hash_of_network(network: Any) -> str:
    """Of each row's sum, which any training changes: hashing every byte would take longer than the analysis."""
    adapters = [vars(module).get(name) for module in network.modules() for name in _ADAPTER_STATE]
    digest = hashlib.sha256((network.config.to_json_string() + repr(adapters)).encode())
    for parameter in network.parameters():
        if not parameter.is_meta:
            digest.update(parameter.data.sum(-1).float().cpu().numpy().tobytes())
    return digest.hexdigest()[:40]
