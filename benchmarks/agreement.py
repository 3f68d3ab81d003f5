"""The largest difference in KL from plain eager `transformers`, for each model."""

import numpy as np
import reference
import torch

from benchmarks.measure import texts_of, unseen_utterances
from heedful.core import analyze
from heedful.core.model.catalog import HUB_NAMES

MODELS = ("gpt2", "distilgpt2", "gpt2-medium", "smollm2-135m", "pythia-70m", "pythia-160m")


def gap(texts: list[str], name: str, dtype: torch.dtype | None = None) -> float:
    """Heedful against float32; or, given a type, plain float32 against that."""
    source, gaps = HUB_NAMES[name], []
    for text in texts:
        ids = reference.encode(text, source)
        other = reference.kl(ids, source, dtype) if dtype else analyze(text, name).scores()["score"]
        gaps.append(np.abs(reference.kl(ids, source) - other).max())
    return max(gaps)


def run() -> None:
    short, long = unseen_utterances(20), texts_of(1024, 1)
    for name in MODELS:
        line = f"{name:<14} 20 utterances {gap(short, name):.0e}   1,024 tokens {gap(long, name):.0e}"
        if "pythia" in name:
            line += f"   plain float32 against float64 on the utterances {gap(short, name, torch.float64):.0e}"
        print(line, flush=True)
