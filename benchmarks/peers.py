"""Against Inseq 0.7, which is installed in an environment of its own."""

import json
import os
import statistics
import subprocess
import sys
from pathlib import Path

import torch

from benchmarks.measure import faster, medians, texts_of
from heedful.core import analyze


def inseq_python() -> Path:
    folder = Path(os.environ.get("HEEDFUL_INSEQ_VENV") or Path(__file__).parents[1] / ".venv-inseq")
    if not (folder / "bin" / "inseq").exists():
        subprocess.run([sys.executable, "-m", "venv", folder], check=True)
        wanted = ["inseq==0.7.*", f"torch=={torch.__version__.split('+')[0]}"]
        subprocess.run([folder / "bin" / "pip", "install", "-q", *wanted], check=True)
    return folder / "bin" / "python"


def run() -> None:
    for method, goal in (("occlusion", 8), ("integrated-gradients", 2)):
        texts = texts_of(16, 4, seed=4) + texts_of(64, 2, seed=4)
        words = [
            inseq_python(),
            Path(__file__).with_name("inseq_times.py"),
            method.replace("-", "_"),
            json.dumps(texts),
        ]
        theirs = json.loads(subprocess.check_output(words, stderr=subprocess.DEVNULL).splitlines()[-1])
        for length, part in ((16, slice(0, 4)), (64, slice(3, 6))):
            (ours,) = medians(texts[part], lambda text: analyze(text).scores(method, continuation=" the"))  # noqa: B023
            faster(f"{method}, {length} tokens", ours, statistics.median(theirs[part][1:]), f"goal {goal}x")
