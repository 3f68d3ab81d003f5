"""Plain `transformers` and SciPy, sharing no code with Heedful. Tests and benchmarks check against this."""

import functools
from pathlib import Path

import numpy as np
import torch
from scipy.special import rel_entr
from transformers import AutoModelForCausalLM, AutoTokenizer

GPT2 = "openai-community/gpt2"
START = 50256
SENTENCE = "It was a nice day, and the dog is hungry."
SAMPLE = Path(__file__).parents[1] / "data" / "sample.tsv"
LINES = [line.split("\t")[-1] for line in SAMPLE.read_text(encoding="utf-8").splitlines()[1:]]


def network(name=GPT2, dtype=torch.float32):
    return _network(name, dtype)


@functools.lru_cache(2)
def _network(name, dtype):
    model = AutoModelForCausalLM.from_pretrained(name, attn_implementation="eager", dtype=dtype)
    return model.eval().requires_grad_(False)


@functools.cache
def tokenizer(name=GPT2):
    return AutoTokenizer.from_pretrained(name)


def encode(text, name=GPT2):
    return tokenizer(name)(text, add_special_tokens=False, verbose=False)["input_ids"]


def text_of(n_tokens, first_line=0):
    """Dialogue of exactly this many GPT-2 tokens."""
    lines = [line for line in LINES[first_line:] + LINES[:first_line] if line.isascii()]
    return tokenizer().decode(encode(" ".join(lines))[:n_tokens], clean_up_tokenization_spaces=False)


def attentions(ids, name=GPT2, dtype=torch.float32):
    """[layer, head, query, key]"""
    return torch.cat(network(name, dtype).base_model(torch.tensor([ids]), output_attentions=True).attentions).numpy()


def kl(ids, name=GPT2, dtype=torch.float32):
    first, last = attentions(ids, name, dtype)[[0, -1]].astype(np.float64).mean(1)
    return rel_entr(first, last).sum(-1)


def log_probs(ids, name=GPT2):
    return network(name)(torch.tensor([ids])).logits[0].log_softmax(-1)
