"""The largest difference in KL from plain eager `transformers`, for each model."""

import numpy as np
import reference
import torch

from benchmarks.measure import texts_of, unseen_utterances
from heedful.core import analyze
from heedful.core.model.catalog import HUB_NAMES

MODELS = ("gpt2", "distilgpt2", "gpt2-medium", "smollm2-135m", "pythia-70m", "pythia-160m")


def gap(texts: list[str], name: str, dtype: torch.dtype | None = None) -> str:
    """Heedful against float32; or, given a type, plain float32 against that."""
    source = HUB_NAMES[name]
    sequences = [reference.encode(text, source) for text in texts]
    plain = np.concatenate([reference.kl(ids, source) for ids in sequences])
    if dtype:
        other = np.concatenate([reference.kl(ids, source, dtype) for ids in sequences])
    else:
        other = np.concatenate([analyze(text, name).scores()["score"] for text in texts])
    finite = np.isfinite(plain)  # where a plain weight underflows, its KL is infinite
    gaps, lost = np.abs(plain[finite] - other[finite]), f", {(~finite).sum()} of {len(plain)} infinite in plain"
    return f"{gaps.max():.0e} (median {np.median(gaps):.0e}{'' if finite.all() else lost})"


def run() -> None:
    short, long = unseen_utterances(20), texts_of(1024, 1)
    for name in MODELS:
        print(f"{name:<14} 20 utterances {gap(short, name)}; 1,024 tokens {gap(long, name)}", flush=True)
        if "pythia" in name:
            print(f"{'':<14} plain float32 against float64 on the utterances {gap(short, name, torch.float64)}")
