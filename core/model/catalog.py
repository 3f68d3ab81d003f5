"""The models on offer, by short name."""

from pathlib import Path

from heedful import settings

DEFAULT_MODEL = "gpt2"

HUB_NAMES = {
    "gpt2": "openai-community/gpt2",
    "distilgpt2": "distilbert/distilgpt2",
    "gpt2-medium": "openai-community/gpt2-medium",
    "gpt2-large": "openai-community/gpt2-large",
    "gpt2-xl": "openai-community/gpt2-xl",
    "pythia-70m": "EleutherAI/pythia-70m",
    "pythia-160m": "EleutherAI/pythia-160m",
    "smollm2-135m": "HuggingFaceTB/SmolLM2-135M",
}


def resolve(name: str) -> str:
    """The Hub name or absolute folder that a name stands for."""
    if name.lower() in HUB_NAMES:
        return HUB_NAMES[name.lower()]
    folder = Path(name).expanduser()
    return str(folder.resolve()) if folder.is_dir() else name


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
