"""Read a model's folder as what it is: a language model, a classifier or a bare network."""

import importlib.util
import json
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import transformers
from transformers import AutoConfig, AutoTokenizer
from transformers.models.auto import modeling_auto as auto

from heedful.core.model.kinds import Kind, kind_of
from heedful.errors import InputError, UnsuitableModelError

_CLASSES: dict[Kind, Any] = {
    "causal": auto.AutoModelForCausalLM,
    "masked": auto.AutoModelForMaskedLM,
    "classifier": auto.AutoModelForSequenceClassification,
    "bare": auto.AutoModel,
}
_SAFE = {"local_files_only": True, "trust_remote_code": False}
_building = threading.Lock()  # `from_pretrained` changes process-wide torch state while it runs


class IncompleteError(OSError):
    """Files are missing or damaged. The message says which."""


def read_network(folder: Path, name: str, dtype: str) -> Any:
    with _building, _quiet():
        config = _read_config(folder, name)
        for kind in _possible_kinds(config):
            try:
                network, report = _CLASSES[kind].from_pretrained(
                    folder, dtype=dtype, attn_implementation="eager", output_loading_info=True, **_SAFE
                )
            except Exception as error:  # safetensors, pickle and transformers share no base class
                raise IncompleteError(f"its weights are missing or damaged ({type(error).__name__})") from error
            if not [key for key in report["missing_keys"] if kind != "bare" or "pooler" not in key]:
                return network
    raise IncompleteError("some of its weights are missing, and would be made up")


def read_tokenizer(folder: Path | str) -> Any:
    try:
        with _quiet():
            tokenizer = AutoTokenizer.from_pretrained(folder, **_SAFE)
    except Exception as error:  # tokenizers raises the bare class
        raise IncompleteError(_tokenizer_problem(Path(folder))) from error
    if len(tokenizer) - len(tokenizer.added_tokens_decoder) < 10:  # with no files, transformers makes an empty one
        raise IncompleteError(_tokenizer_problem(Path(folder)))
    return tokenizer


def adapter_base(folder: Path) -> str | None:
    """The model that a folder of PEFT adapters belongs to."""
    if (folder / "config.json").exists() or not (folder / "adapter_config.json").exists():
        return None
    return json.loads((folder / "adapter_config.json").read_bytes())["base_model_name_or_path"]


def with_adapter(network: Any, folder: Path) -> Any:
    if importlib.util.find_spec("peft") is None:
        raise InputError(f"{folder.name} holds PEFT adapters. Reading them needs `pip install peft`.")
    from peft import PeftModel

    return PeftModel.from_pretrained(network, folder)


def _tokenizer_problem(folder: Path) -> str:
    if list(folder.glob("*.model")) and not (folder / "tokenizer.json").exists():
        return (
            "its tokenizer is only a SentencePiece file, with no tokenizer.json. If it is not damaged, "
            "`pip install sentencepiece protobuf` lets it be read"
        )
    return "its tokenizer is missing or damaged"


def _read_config(folder: Path, name: str) -> Any:
    try:
        model_type = json.loads((folder / "config.json").read_bytes()).get("model_type")
    except (OSError, ValueError) as error:
        raise IncompleteError("its config.json is missing or damaged") from error
    if model_type not in auto.CONFIG_MAPPING_NAMES:
        raise UnsuitableModelError(
            f"{name} is of a kind ({model_type}) that this version of transformers does not know, and Heedful never "
            "runs a model's own code. Upgrade transformers, or load the model yourself and pass the object."
        )
    config = AutoConfig.from_pretrained(folder, **_SAFE)
    if config.is_encoder_decoder:
        raise UnsuitableModelError(
            f"{name} ({model_type}) has an encoder and a decoder. Heedful reads models that are one or the other."
        )
    return config


def _possible_kinds(config: Any) -> list[Kind]:
    """A checkpoint that names no head may still have the weights for one, tied to its embeddings."""
    names = config.architectures or []
    if (named := kind_of(names)) != "bare":
        return [named]
    if not any("For" in name and "PreTraining" not in name for name in names):
        if config.model_type in auto.MODEL_FOR_MASKED_LM_MAPPING_NAMES:
            return ["masked", "bare"]
        if config.model_type in auto.MODEL_FOR_CAUSAL_LM_MAPPING_NAMES:
            return ["causal", "bare"]
    return ["bare"]


@contextmanager
def _quiet() -> Iterator[None]:
    """Without transformers' bars and reports, which are the caller's again afterwards."""
    logging = transformers.logging
    verbosity = logging.get_verbosity()
    hook = logging.set_tqdm_hook(lambda factory, args, kwargs: factory(*args, **kwargs | {"disable": True}))
    logging.set_verbosity_error()
    try:
        yield
    finally:
        logging.set_verbosity(verbosity)
        logging.set_tqdm_hook(hook)
