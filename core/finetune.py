"""Fine-tune a model on a corpus with the `transformers` Trainer, as the paper did."""

import hashlib
import json
import math
import shutil
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch
from transformers import (
    AutoModelForCausalLM,
    AutoTokenizer,
    PrinterCallback,
    ProgressCallback,
    Trainer,
    TrainerCallback,
    TrainingArguments,
)

from heedful.core.model.batch import perplexity
from heedful.core.model.catalog import DEFAULT_MODEL
from heedful.core.model.loading import choose_device, load_model
from heedful.core.model.tokens import tokenize
from heedful.core.workspace import locked, write_whole
from heedful.errors import InputError
from heedful.progress import track

RECORD = "heedful-finetune.json"
_BATCH, _LONGEST, _SAVE_EVERY = 16, 128, 50
_FEWEST_TEXTS = 10


def finetune(
    texts: Sequence[str],
    path: str | Path,
    model: str = DEFAULT_MODEL,
    epochs: int = 3,
    announce: Callable[[str], None] = print,
) -> dict[str, Any]:
    """Train on nine tenths of the distinct texts, or go on doing so. Returns the record kept in the folder."""
    base, folder, texts = load_model(model), Path(path).expanduser().resolve(), list(dict.fromkeys(texts))
    if len(texts) < _FEWEST_TEXTS:
        raise InputError(f"Fine-tuning needs at least {_FEWEST_TEXTS} different utterances, not {len(texts)}.")
    settings = base.settings | {"epochs": epochs, "texts": hashlib.sha256(json.dumps(texts).encode()).hexdigest()}
    texts = [texts[index] for index in np.random.RandomState(0).permutation(len(texts))]
    n_held_out = min(len(texts) // 10, 1000)
    held_out, training = (
        [piece for text in part for piece in _pieces(base.start_id, tokenize(base.tokenizer, text).ids, base.context)]
        for part in (texts[:n_held_out], texts[n_held_out:])
    )
    with locked(folder, "run", RECORD):
        record = _claim(folder, settings)
        if "perplexity_after" in record:
            return record
        network = AutoModelForCausalLM.from_pretrained(base.folder, dtype=torch.float32).to(choose_device())
        network.loss_type = "ForCausalLM"
        steps = epochs * math.ceil(len(training) / _BATCH)
        minutes = math.ceil(steps * _seconds_per_step(network, training) / 60)
        announce(f"{steps:,} steps on {len(texts) - n_held_out:,} utterances: about {minutes:,} min from the start.")
        _train(network, training, folder / "checkpoints", epochs)
        network.save_pretrained(folder)
        AutoTokenizer.from_pretrained(base.folder).save_pretrained(folder)
        record |= {
            "held_out_utterances": n_held_out,
            "perplexity_before": perplexity(base, held_out),
            "perplexity_after": perplexity(load_model(str(folder)), held_out),
        }
        _write_record(folder, record)
        shutil.rmtree(folder / "checkpoints")
    return record


def _pieces(start_id: int, ids: list[int], context: int) -> list[list[int]]:
    """A long utterance is cut into several, which bounds memory and drops nothing."""
    size = min(_LONGEST, context) - 1
    return [[start_id, *ids[start : start + size]] for start in range(0, len(ids), size)]


def _claim(folder: Path, settings: dict[str, Any]) -> dict[str, Any]:
    if (folder / RECORD).exists():
        record = json.loads((folder / RECORD).read_text())
        if changed := [key for key, value in settings.items() if record.get(key) != value]:
            raise InputError(f"{folder} holds a run that differs in its {changed[0]}. Choose another folder.")
        return record
    _write_record(folder, settings)
    return settings


def _write_record(folder: Path, record: dict[str, Any]) -> None:
    write_whole(folder / RECORD, lambda file: file.write(json.dumps(record, indent=1).encode()))


def _collate(examples: list[dict[str, list[int]]]) -> dict[str, torch.Tensor]:
    """Padding on the right needs no attention mask: no real token can see it."""
    rows = [torch.tensor(example["input_ids"]) for example in examples]
    labels = torch.nn.utils.rnn.pad_sequence(rows, batch_first=True, padding_value=-100)
    return {"input_ids": labels.clamp(min=0), "labels": labels}


def _seconds_per_step(network: Any, training: list[list[int]]) -> float:
    length = round(float(np.mean([len(ids) for ids in training])))
    batch = _collate([{"input_ids": [0] * length}] * _BATCH)
    for _ in range(2):  # the first warms up
        started = time.perf_counter()
        network(**{name: rows.to(network.device) for name, rows in batch.items()}).loss.backward()
    network.zero_grad()
    return 1.3 * (time.perf_counter() - started)  # padding and the optimiser


def _train(network: Any, training: list[list[int]], checkpoints: Path, epochs: int) -> None:
    arguments = TrainingArguments(
        output_dir=str(checkpoints),
        num_train_epochs=epochs,
        per_device_train_batch_size=_BATCH,
        train_sampling_strategy="group_by_length",
        save_steps=_SAVE_EVERY,
        save_total_limit=2,
        logging_strategy="no",
        report_to="none",
        use_cpu=network.device.type == "cpu",
        dataloader_pin_memory=False,
    )
    trainer = Trainer(network, arguments, _collate, [{"input_ids": ids} for ids in training])
    trainer.remove_callback(PrinterCallback)
    trainer.remove_callback(ProgressCallback)
    trainer.add_callback(_Progress())
    whole = [state.parent for state in checkpoints.glob("checkpoint-*/trainer_state.json") if _is_complete(state)]
    latest = max(whole, key=lambda path: int(path.name.split("-")[1]), default=None)
    trainer.train(resume_from_checkpoint=str(latest) if latest else None)


def _is_complete(path: Path) -> bool:
    """The Trainer writes its state last, so a checkpoint that was cut off lacks a whole one."""
    return path.read_text().rstrip().endswith("\n}")


class _Progress(TrainerCallback):
    """Reports steps as all long work does, in place of the Trainer's own bar."""

    def on_train_begin(self, _args: Any, state: Any, *_: Any, **__: Any) -> None:  # type: ignore[override]
        self.steps = track(range(state.global_step, state.max_steps), "Training")

    def on_step_begin(self, *_: Any, **__: Any) -> None:
        next(self.steps, None)

    def on_train_end(self, *_: Any, **__: Any) -> None:
        next(self.steps, None)
