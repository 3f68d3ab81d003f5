"""A model's files from the Hugging Face Hub. Loading from their folder makes no further request."""

from fnmatch import fnmatch
from pathlib import Path
from typing import Any

from huggingface_hub import HfApi, errors, hf_hub_download, try_to_load_from_cache
from tqdm import tqdm

from heedful.core.model.catalog import HUB_NAMES
from heedful.errors import InputError
from heedful.progress import report

_SMALL_FILES = ("*.json", "*.txt", "*.model", "*.jinja", "*.codes")
_WEIGHTS = ("model*.safetensors", "adapter_model.safetensors", "pytorch_model*.bin", "adapter_model.bin")  # best first


def cached_folder(name: str) -> Path | None:
    """What has been downloaded so far, which may not be all."""
    try:
        found = [try_to_load_from_cache(name, file) for file in ("config.json", "adapter_config.json")]
    except errors.HFValidationError:
        return None
    return next((Path(path).parent for path in found if isinstance(path, str)), None)


def download(name: str) -> Path:
    """Fetches whatever is missing, and reports the bytes."""
    try:
        files = {
            file.rfilename: file.size or 0 for file in HfApi().model_info(name, files_metadata=True).siblings or ()
        }
        wanted = _wanted(name, [file for file in files if "/" not in file])
        done, total = 0, sum(files[file] for file in wanted)
        for file in wanted:
            path = hf_hub_download(name, file, tqdm_class=_reporter(name, done, total))
            done += files[file]
    except errors.GatedRepoError as error:
        raise InputError(
            f"{name} is a gated model. Accept its terms on huggingface.co, then log in with `hf auth login`."
        ) from error
    except (errors.RepositoryNotFoundError, errors.HFValidationError) as error:
        raise InputError(
            f"The model {name!r} could not be loaded: it is no folder here and no public model on the Hub. Check the "
            f"name ({', '.join(HUB_NAMES)}, a Hub name or a folder), or log in with `hf auth login` if it is private."
        ) from error
    except PermissionError as error:
        raise InputError(f"{name} could not be saved. Set HF_HOME to a writable folder.") from error
    except Exception as error:  # the Hub client's network errors share no base class
        if isinstance(error, InputError) or not _is_transfer_error(error):
            raise
        raise InputError(
            f"The model {name!r} could not be loaded ({getattr(error, 'strerror', None) or type(error).__name__}). "
            "Check the name, the connection to huggingface.co, and the room in HF_HOME."
        ) from error
    return Path(path).parent


def _is_transfer_error(error: Exception) -> bool:
    """Anything else is the listener's way of stopping the download."""
    return isinstance(error, OSError) or type(error).__module__.startswith(("http", "huggingface_hub", "hf_xet"))


def _wanted(name: str, files: list[str]) -> list[str]:
    weights = next(filter(None, ([file for file in files if fnmatch(file, pattern)] for pattern in _WEIGHTS)), None)
    if not weights:
        raise InputError(f"{name} holds no PyTorch weights, only other formats such as GGUF or ONNX.")
    return [file for file in files if any(fnmatch(file, pattern) for pattern in _SMALL_FILES)] + weights


def _reporter(name: str, before: int, total: int) -> type[tqdm]:
    class Reporter(tqdm):
        """Draws nothing: whichever front end listens has a bar of its own."""

        def __init__(self, *_: Any, initial: int = 0, **__: Any) -> None:
            super().__init__(disable=True)
            self.received = before + initial

        def update(self, n: float | None = 1) -> None:
            self.received += int(n or 0)
            size = f"{self.received / 1e6:,.0f} of {total / 1e6:,.0f} MB"
            report(self.received / max(total, 1), f"Downloading {name}: {size}")

    return Reporter
