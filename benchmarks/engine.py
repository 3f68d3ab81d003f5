"""One text, a scan and the reading predictors, against plain `transformers`."""

import tempfile

import numpy as np
import pandas as pd
import reference
import torch

from benchmarks.measure import DATA, faster, medians, seconds, texts_of, unseen_utterances
from heedful.core import analyze
from heedful.core.model.packing import pack
from heedful.core.reading.predictors import predictors
from heedful.core.scan.run import scan
from heedful.data.files import File
from heedful.data.stimuli import read_stimuli

FLOP_PER_TOKEN = 2 * 768**2 * (12 * 11 + 3)  # the matrix products of 11 blocks and the last one's projection


def plain(ids: list[int]) -> None:
    reference.network()(torch.tensor([ids]), output_attentions=True)


def plain_batches(sequences: list[list[int]]) -> None:
    ordered = sorted(map(torch.tensor, sequences), key=len)
    for start in range(0, len(ordered), 32):
        ids = torch.nn.utils.rnn.pad_sequence(ordered[start : start + 32], batch_first=True, padding_value=-1)
        reference.network().transformer(ids.clamp(min=0), attention_mask=ids >= 0, output_attentions=True)


def best_rate() -> float:
    """FLOP a second of the quickest large float32 product, by PyTorch's default library or oneDNN."""
    x, weight, rates = torch.randn(2048, 3072), torch.randn(3072, 3072), []
    for form in (torch.Tensor.clone, torch.Tensor.to_mkldnn):
        times = [seconds(torch.nn.functional.linear, form(x), form(weight)) for _ in range(6)]
        rates.append(2 * 2048 * 3072**2 / min(times))
    return max(rates)


@torch.no_grad()
def run() -> None:
    rate = best_rate()
    print(f"Best matrix-product rate: {rate / 1e9:.0f} GFLOP/s")
    for length, repeats, goal in ((16, 21, 4), (128, 9, 3), (1024, 4, 3)):
        ours, theirs = medians(
            texts_of(length, repeats), lambda text: analyze(text).scores(), lambda text: plain(reference.encode(text))
        )
        faster(
            f"One text of {length} tokens",
            ours,
            theirs,
            f"goal {goal}x, ceiling {theirs * rate / FLOP_PER_TOKEN / length:.1f}x",
        )

    texts = unseen_utterances(1500)
    sequences = [reference.encode(text) for text in texts]
    table = pd.DataFrame({"utterance_id": range(len(texts)), "text": texts})
    with tempfile.TemporaryDirectory() as folder:
        scan(table[:10], f"{folder}/warm")
        ours = seconds(scan, table, f"{folder}/timed")
        rows = pd.read_parquet(f"{folder}/timed").groupby("utterance_id")["kl"]
    n_tokens, fifth = sum(map(len, sequences)), sequences[::5]
    loop = seconds(lambda: [plain(ids) for ids in fifth]) * n_tokens / sum(map(len, fifth))
    floor = FLOP_PER_TOKEN * sum(len(block.ids) for block in pack(sequences)) / rate
    faster("Scan of 1,500, against a loop (timed on a fifth)", ours, loop, f"goal 10x, ceiling {loop / floor:.1f}x")
    batched = seconds(plain_batches, sequences)
    faster("Scan of 1,500, against sorted batches of 32", ours, batched, f"goal 3x, ceiling {batched / floor:.1f}x")
    gap = max(np.abs(rows.get_group(str(index)) - reference.kl(sequences[index])).max() for index in range(60))
    print(
        f"Scan: {n_tokens / ours:,.0f} tokens/s, {floor / ours:.0%} of the best rate, largest KL difference {gap:.0e}"
    )

    stimuli = read_stimuli(File.at(DATA / "naturalstories" / "all_stories.tok"))
    stories = [reference.encode(" ".join(words)) for _, words in stimuli.groupby("text_id")["word"]]
    windows = [
        [reference.START, *ids[start : start + 1023]] for ids in stories for start in range(0, len(ids) - 511, 512)
    ]
    faster(
        "Predictors for ten stories",
        seconds(predictors, stimuli),
        seconds(lambda: [plain(ids) for ids in windows]),
        "goal 1.5x",
    )
