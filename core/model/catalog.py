"""The models on offer, by short name."""

import re
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from heedful import settings


class Offer(NamedTuple):
    hub_name: str
    group: str  # as the menu shows it
    megabytes: int  # to download


DEFAULT_MODEL = "gpt2"
UNITS = ("token", "word", "sentence")
ABLATIONS = ("zero", "mean")
DTYPES = ("float32", "bfloat16", "float16")  # the default first

CATALOG = {
    "gpt2": Offer("openai-community/gpt2", "Next word", 550),
    "distilgpt2": Offer("distilbert/distilgpt2", "Next word", 355),
    "gpt2-medium": Offer("openai-community/gpt2-medium", "Next word", 1520),
    "gpt2-large": Offer("openai-community/gpt2-large", "Next word", 3250),
    "gpt2-xl": Offer("openai-community/gpt2-xl", "Next word", 6430),
    "pythia-70m": Offer("EleutherAI/pythia-70m", "Next word", 170),
    "pythia-160m": Offer("EleutherAI/pythia-160m", "Next word", 375),
    "smollm2-135m": Offer("HuggingFaceTB/SmolLM2-135M", "Next word", 270),
    "smollm2-135m-instruct": Offer("HuggingFaceTB/SmolLM2-135M-Instruct", "Chat", 270),
    "bert": Offer("google-bert/bert-base-uncased", "Masked word", 440),
    "distilbert-sst2": Offer("distilbert/distilbert-base-uncased-finetuned-sst-2-english", "Classifier", 270),
}
HUB_NAMES = {name: offer.hub_name for name, offer in CATALOG.items()}
_GROUPS = ("Classifier", "Masked word", "Chat", "Next word")  # the longest last, so that all show without scrolling
_HUB_NAME = re.compile(r"(\w[\w.-]{0,95}/)?\w[\w.-]{0,95}", re.ASCII)


def resolve(name: str) -> str:
    """The Hub name or absolute folder that a name stands for."""
    if name.lower() in HUB_NAMES:
        return HUB_NAMES[name.lower()]
    folder = Path(name).expanduser()
    return str(folder.resolve()) if folder.is_dir() else name


def is_hub_name(name: str) -> bool:
    """Whether it has the form of one, and would not be read as a folder."""
    return bool(_HUB_NAME.fullmatch(name)) and not Path(name).exists()


def menu_titles(labels: Iterable[str]) -> dict[str, str]:
    """Such as "bert · masked word · 440 MB", by kind. Added models come last."""
    places = {name: _GROUPS.index(offer.group) for name, offer in CATALOG.items()}
    return {label: _title(label) for label in sorted(labels, key=lambda label: places.get(label, len(_GROUPS)))}


def _title(label: str) -> str:
    if label not in CATALOG:
        return label
    _, group, megabytes = CATALOG[label]
    size = f"{megabytes} MB" if megabytes < 1000 else f"{megabytes / 1000:.1f} GB"
    return f"{label} · {group.lower()} · {size}"


def public_name(source: str) -> str:
    """A name fit for a page or an export: a folder's path stays on the server."""
    return Path(source).name if Path(source).is_absolute() else source


def offered() -> dict[str, str]:
    """Label to source, for every model that a visitor may choose."""
    models = dict(HUB_NAMES)
    for source in map(resolve, settings.added_models()):
        label = public_name(source)
        while models.get(label, source) != source:
            label += " (added)"
        if source not in models.values():
            models[label] = source
    return models
