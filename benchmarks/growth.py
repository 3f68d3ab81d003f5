"""Each command on a usual input and on ten times as much, against the same command on the least input."""

import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

import pandas as pd

from benchmarks.measure import command, texts_of, unseen_utterances

UPLOAD = (
    "import pathlib, sys; from heedful.core.model.tokens import count_tokens; from heedful.data import files, upload;"
    "path = pathlib.Path(sys.argv[1]); file = files.File.uploaded(path.name, path.read_bytes());"
    "assert upload.read_upload(file, count_tokens).corpus"
)
HEEDFUL = "-m", "heedful.cli"


def corpus(folder: Path, size: int, suffix: str = "csv") -> Path:
    table, path = pd.DataFrame({"text": unseen_utterances(size)}), folder / f"{size}.{suffix}"
    if suffix == "txt":
        path.write_text("\n".join(table["text"]), encoding="utf-8")
    elif suffix == "jsonl":
        table.to_json(path, orient="records", lines=True)
    else:
        getattr(table, f"to_{'excel' if suffix == 'xlsx' else suffix}")(path, index=False)
    return path


def cases(folder: Path) -> dict[str, tuple[int, Callable[[int], list[Any]]]]:
    """The usual size of each, and its arguments to Python for a size."""

    def heedful(*words: Any, suffix: str = "csv", output: str = "") -> Callable[[int], list[Any]]:
        return lambda size: [
            *HEEDFUL,
            *words,
            corpus(folder, size, suffix),
            *["-o", folder / f"{size}{output}"] * bool(output),
        ]

    return {
        "score, tokens": (100, lambda size: [*HEEDFUL, "score", *texts_of(size, 1)]),
        "score --file, utterances": (300, heedful("score", "--format", "csv", "--file")),
        "scan, utterances": (500, heedful("scan", output="-scan")),
        "evaluate, utterances": (6, heedful("evaluate", "--methods", "kl", "reliance", "--min-tokens", "1")),
        "predictors, sentences": (300, heedful("predictors", output=".tsv")),
        "predictors, sentences of running text": (100, heedful("predictors", suffix="txt", output=".tsv")),
    } | {
        f"upload as {suffix}, rows": (9000, lambda size, suffix=suffix: ["-c", UPLOAD, corpus(folder, size, suffix)])
        for suffix in ("txt", "csv", "xlsx", "jsonl", "parquet")
    }


def run() -> None:
    with tempfile.TemporaryDirectory() as folder:
        for name, (usual, words) in cases(Path(folder)).items():
            (start, floor), *measured = (command(sys.executable, *words(size)) for size in (1, usual, 10 * usual))
            for size, (took, peak) in zip((usual, 10 * usual), measured, strict=True):
                print(
                    f"{name:<40} {size:>6,}: {took:6.1f} s, {took / start:5.1f}x the time of one; peak "
                    f"{peak:.2f} GB against {floor:.2f}",
                    flush=True,
                )
