"""Other kinds of model on real weights: agreement with the untouched model, speed, and memory on a long text."""

import functools
import sys
import tempfile
from typing import Any

import numpy as np
import pandas as pd
import torch
import transformers
from scipy.special import rel_entr

from benchmarks.measure import command, faster, medians, seconds, texts_of, unseen_utterances
from heedful import analyze, load_model, scan

CLASSES = {
    "causal": transformers.AutoModelForCausalLM,
    "masked": transformers.AutoModelForMaskedLM,
    "classifier": transformers.AutoModelForSequenceClassification,
}
CHECKED = (
    "EleutherAI/gpt-neo-125m",
    "HuggingFaceTB/SmolLM2-360M-Instruct",
    "bert",
    "answerdotai/ModernBERT-base",
    "distilbert-sst2",
)
LONG_TEXT = """
import sys, heedful
analysis = heedful.analyze(open(sys.argv[1]).read(), "smollm2-135m")
assert len(analysis.ids) >= 8000 and analysis.scores()["score"].count() > analysis.scores("surprisal")["score"].count()
"""


@functools.lru_cache(1)
def untouched(name: str) -> tuple[Any, Any]:
    model = load_model(name)
    network = CLASSES[model.kind].from_pretrained(model.source, attn_implementation="eager", dtype=torch.float32)
    return network.requires_grad_(False), transformers.AutoTokenizer.from_pretrained(model.source)


def plain(name: str, text: str) -> Any:
    network, tokenizer = untouched(name)
    return network(input_ids=torch.tensor([tokenizer(text)["input_ids"]]), output_attentions=True)


def agreement() -> None:
    """The long text passes the windows of GPT-Neo (256) and ModernBERT (128)."""
    for name in CHECKED:
        gaps, infinite = [], 0
        for text in [*unseen_utterances(5), *texts_of(300, 1)]:
            analysis, output = analyze(text, name), plain(name, text)
            maps = torch.cat(output.attentions).numpy()
            kl, ours = rel_entr(*maps[[0, -1]].astype(float).mean(1)).sum(-1), analysis.scores()["score"]
            assert (np.isinf(kl) == np.isinf(ours)).all()
            trace = analysis.trace
            log_probs = trace.model.logits(trace.outputs).log_softmax(-1).flatten()
            gaps.append(
                (
                    max(
                        np.abs(analysis.attention(layer, 1).to_numpy() - own[1]).max() for layer, own in enumerate(maps)
                    ),
                    np.abs(kl[np.isfinite(kl)] - ours[np.isfinite(kl)]).max(),
                    float((log_probs - output.logits.log_softmax(-1).flatten()).abs().max()),
                )
            )
            infinite += int(np.isinf(kl).sum())
        print("{}: attention {:.0e}, KL {:.0e}, log-probability {:.0e}".format(name, *np.max(gaps, 0)), end="")
        print(f"; {infinite} tokens have infinite KL in both" if infinite else "", flush=True)


def plain_batches(name: str, texts: list[str]) -> None:
    network, tokenizer = untouched(name)
    ordered = sorted((torch.tensor(ids) for ids in tokenizer(texts)["input_ids"]), key=len)
    for start in range(0, len(ordered), 32):
        ids = torch.nn.utils.rnn.pad_sequence(ordered[start : start + 32], batch_first=True, padding_value=-1)
        network.base_model(input_ids=ids.clamp(min=0), attention_mask=ids >= 0, output_attentions=True)


def speed(name: str, longest: int) -> None:
    for length, repeats in ((16, 15), (128, 7), (longest, 4)):
        works = (lambda text: analyze(text, name).scores()), functools.partial(plain, name)
        faster(f"{name}: one text of about {length} tokens", *medians(texts_of(length, repeats), *works))
    texts = [text for text in unseen_utterances(600) if len(text) < 1000]
    with tempfile.TemporaryDirectory() as folder:
        scan(texts[:10], f"{folder}/warm", model=name)
        ours = seconds(lambda: scan(pd.DataFrame({"text": texts}), f"{folder}/timed", model=name))
    fifth = texts[::5]
    loop = seconds(lambda: [plain(name, text) for text in fifth]) * len("".join(texts)) / len("".join(fifth))
    faster(f"{name}: scan of {len(texts)}, against a loop", ours, loop)
    faster(f"{name}: the same, against sorted batches of 32", ours, seconds(plain_batches, name, texts))


def long_text() -> None:
    tokenizer = load_model("smollm2-135m").tokenizer
    text = tokenizer.decode(tokenizer.encode(" ".join(unseen_utterances(1000))).ids[:8010])
    with tempfile.NamedTemporaryFile("w") as file:
        print(text, file=file, flush=True)
        elapsed, peak = command(sys.executable, "-c", LONG_TEXT, file.name)
    print(f"KL and surprisal of 8,000 tokens of smollm2-135m: {elapsed:.0f} s from a cold start, peak {peak:.2f} GB")


def run() -> None:
    agreement()
    speed("smollm2-135m", 1024)
    speed("bert", 420)
    long_text()
