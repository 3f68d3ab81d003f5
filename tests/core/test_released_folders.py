"""Folders as version 0.1 wrote them. They are built here without Heedful, so that a change to it cannot move them."""

import hashlib
import json
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import reference
import torch
from safetensors.torch import load_file
from transformers import AutoModelForCausalLM, Trainer, TrainingArguments

from heedful.core import analyze
from heedful.core.finetune import finetune
from heedful.core.scan.rankings import Rankings
from heedful.core.scan.run import scan

TEXTS = [f"We saw {number} birds" + " again" * (number % 4) for number in range(40)]


def revision(model):
    return hashlib.sha256(hashlib.sha256(Path(model, "model.safetensors").read_bytes()).digest()).hexdigest()[:40]


def test_a_scan_opens_and_resumes(tiny, tmp_path):
    table = pd.DataFrame({"utterance_id": ["a", "b", "c"], "text": ["We saw birds", "They saw us", "You saw it"]})
    manifest = {
        "format_version": 1,
        "model": "tiny",
        "model_revision": revision(tiny),
        "settings": {"method": "kl", "bos": False, "min_tokens": None, "limit": None, "seed": 0},
        "corpus_fingerprint": hashlib.sha256(table.to_csv(index=False).encode()).hexdigest(),
        "corpus": "",
        "utterances": 3,
        "skipped": [],
        "shards": [[0, 1], [1, 3]],
    }
    (tmp_path / "_manifest.json").write_text(json.dumps(manifest))
    table[::-1].reset_index(drop=True).assign(order=range(3)).to_feather(tmp_path / "_utterances.arrow")
    shard = {
        "utterance_id": "c",
        "position": np.int32([0, 1, 2]),
        "token": ["You", "saw", "it"],
        "kl": np.float32([0, 0.25, 0.5]),
        "word_position": np.int32([0, 1, 2]),
        "word": ["You", "saw", "it"],
        "pos": ["PRON", "VERB", "PRON"],
        "order": np.int32(0),
    }
    pd.DataFrame(shard).to_parquet(tmp_path / "shard-00000.parquet", index=False)
    for leftover in ("_lock", "_partial"):
        (tmp_path / leftover).touch()

    assert Rankings(tmp_path).words(1).set_index("word")["raw"].to_dict() == {"saw": 0.25, "it": 0.5}
    found = Rankings(scan(table, tmp_path, tiny).path).occurrences("saw").set_index("text")["raw"].to_dict()
    scored = {text: float(reference.kl(reference.encode(text), tiny)[1]) for text in table["text"][:2]}
    assert found == pytest.approx(scored | {"You saw it": 0.25}, abs=1e-4)


def collate(examples):
    rows = [torch.tensor(example["input_ids"]) for example in examples]
    labels = torch.nn.utils.rnn.pad_sequence(rows, batch_first=True, padding_value=-100)
    return {"input_ids": labels.clamp(min=0), "labels": labels}


def test_a_fine_tuning_resumes_to_the_weights_that_it_would_have_had_and_opens(tiny, tmp_path):
    network = AutoModelForCausalLM.from_pretrained(tiny)
    arguments = TrainingArguments(
        str(tmp_path / "checkpoints"),
        num_train_epochs=2,
        per_device_train_batch_size=16,
        train_sampling_strategy="group_by_length",
        save_steps=2,
        report_to="none",
        use_cpu=True,
    )
    order = np.random.RandomState(0).permutation(len(TEXTS))[4:]
    Trainer(network, arguments, collate, [{"input_ids": [50256, *reference.encode(TEXTS[i])]} for i in order]).train()
    for step in (4, 6):
        shutil.rmtree(tmp_path / f"checkpoints/checkpoint-{step}")
    texts = hashlib.sha256(json.dumps(TEXTS).encode()).hexdigest()
    settings = {"model": "tiny", "revision": revision(tiny), "epochs": 2, "texts": texts}
    (tmp_path / "heedful-finetune.json").write_text(json.dumps(settings))

    record = finetune(TEXTS, tmp_path, tiny, 2)
    for name, weights in load_file(tmp_path / "model.safetensors").items():
        if "c_attn.bias" not in name:  # the keys' bias has no effect, so it learns only rounding noise
            np.testing.assert_allclose(weights, network.state_dict()[name], atol=1e-6)
    assert list(record) == [*settings, "held_out_utterances", "perplexity_before", "perplexity_after"]
    assert finetune(TEXTS, tmp_path, tiny, 2) == record
    expected = reference.kl(reference.encode(TEXTS[1]), str(tmp_path))
    np.testing.assert_allclose(analyze(TEXTS[1], str(tmp_path)).scores()["score"], expected, atol=1e-4)
