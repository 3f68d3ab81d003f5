"""Load each model once per process, and keep only a few."""

import gc
import threading
import weakref
from pathlib import Path
from typing import Any

import torch
import transformers
from transformers import AutoConfig, AutoModelForCausalLM, AutoTokenizer
from transformers.utils import cached_file

from heedful import settings
from heedful.core.model.catalog import DEFAULT_MODEL, HUB_NAMES, public_name, resolve
from heedful.core.model.memo import Memo
from heedful.core.model.network import LAYOUTS, Model
from heedful.core.model.probe import IMPLEMENTATION
from heedful.core.model.tokens import plain
from heedful.errors import InputError

# A model counts as at least a third of the budget: three stay loaded, or gpt2-xl and one more.
_BUDGET_BYTES = 10_000_000_000
_models = Memo(_BUDGET_BYTES, size=lambda model: max(model.n_bytes, _BUDGET_BYTES // 3))
_alive: weakref.WeakValueDictionary[str, Model] = weakref.WeakValueDictionary()  # pushed out, but still in use
_building = threading.Lock()  # `from_pretrained` changes process-wide torch state while it runs


def load_model(name: str | Model = DEFAULT_MODEL) -> Model:
    """A model by short name, Hub name or folder."""
    if isinstance(name, Model):
        return name
    source = resolve(name)
    may_evict = source not in _models and len(_alive) > 0
    model = _alive[source] = _models.get(source, lambda: _alive.get(source) or _load(source))
    if may_evict:
        gc.collect()  # a model that this one pushed out holds reference cycles
    return model


def is_loaded(name: str) -> bool:
    return resolve(name) in _models


def choose_device() -> torch.device:
    name = settings.device()
    if name is None:
        name = "cuda" if torch.cuda.is_available() else "mps" if torch.backends.mps.is_available() else "cpu"
    try:
        return torch.zeros(1, device=name).device
    except (RuntimeError, AssertionError) as error:
        raise InputError(f"HEEDFUL_DEVICE is {name!r}, which PyTorch cannot use here. Try cpu.") from error


def _load(source: str) -> Model:
    transformers.logging.disable_progress_bar()
    try:
        try:
            return _read(source, offline=True)  # a cached model needs no network
        except OSError:
            return _read(source, offline=False)
    except InputError:
        raise
    except Exception as error:  # the Hub client, safetensors and tokenizers share no base class
        raise InputError(
            f"The model {public_name(source)!r} could not be loaded ({type(error).__name__}). Check the name "
            f"({', '.join(HUB_NAMES)}, a Hub name or a folder) and the connection to huggingface.co. If both are "
            "right, its files are damaged or HF_HOME is not writable: delete them, or choose another HF_HOME."
        ) from error


def _read(source: str, offline: bool) -> Model:
    options = {"local_files_only": offline, "trust_remote_code": False}
    config = AutoConfig.from_pretrained(source, **options)
    if config.model_type not in LAYOUTS:
        raise InputError(
            f"{public_name(source)} is a {config.model_type} model. Heedful reads causal language models "
            "built like GPT-2, Pythia (GPT-NeoX) or Llama."
        )
    with _building:
        loaded: Any = AutoModelForCausalLM.from_pretrained(
            source, dtype=torch.float32, attn_implementation=IMPLEMENTATION, output_loading_info=True, **options
        )
    (network, report), tokenizer = loaded, AutoTokenizer.from_pretrained(source, **options)
    if report["missing_keys"] or tokenizer.vocab_size < 100:  # both would silently be made up
        raise OSError("The weights or the tokenizer are incomplete.")
    start_id = tokenizer.eos_token_id if tokenizer.bos_token_id is None else tokenizer.bos_token_id
    folder = Path(str(cached_file(source, "config.json", local_files_only=True))).parent
    return Model(source, folder, network.to(choose_device()), plain(tokenizer.backend_tokenizer), start_id)
