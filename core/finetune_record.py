"""The file that says how a fine-tuned model's folder was made, and how far its run has come."""

import json
from pathlib import Path
from typing import Any

from heedful.errors import InputError
from heedful.writing import write_whole

RECORD = "heedful-finetune.json"


def read_record(folder: Path) -> dict[str, Any] | None:
    """None for a folder that `finetune` did not make."""
    if not (folder / RECORD).is_file():
        return None
    try:
        return dict(json.loads((folder / RECORD).read_bytes()))
    except (ValueError, TypeError) as error:
        raise InputError(f"{RECORD} in {folder.name} is damaged. Fine-tune into a new folder.") from error


def write_record(folder: Path, record: dict[str, Any]) -> None:
    write_whole(folder / RECORD, json.dumps(record, indent=1).encode())


def is_finished(record: dict[str, Any]) -> bool:
    return "perplexity_after" in record


def has_weights(record: dict[str, Any]) -> bool:
    """The weights are whole shortly before the run is finished, since measuring them comes last."""
    return "weights_saved" in record or is_finished(record)


def check_finished(folder: str | Path) -> None:
    """Refuse, as a model, a folder whose training was cut off. Any other folder or name passes."""
    record = read_record(Path(folder))
    if record is not None and not has_weights(record):
        raise InputError(
            f"The fine-tuning in {Path(folder).name} is unfinished. "
            "Run the same `heedful finetune` command again: it resumes from its last checkpoint."
        )
