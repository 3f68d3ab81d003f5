"""Each command from a cold start, against a script that loads GPT-2 and runs one sentence."""

import sys
import tempfile
from pathlib import Path

from benchmarks.measure import DATA, LARGE, command, costs, texts_of, unseen_utterances

PLAIN = (
    "from transformers import AutoModelForCausalLM as M, AutoTokenizer as T; n = 'openai-community/gpt2';"
    "M.from_pretrained(n, attn_implementation='eager', local_files_only=True)"
    "(**T.from_pretrained(n, local_files_only=True)('Hello there', return_tensors='pt'), output_attentions=True)"
)


def run() -> None:
    heedful = sys.executable, "-m", "heedful.cli"
    costs(
        "--help, against an empty Python",
        command(*heedful, "--help")[0],
        command(sys.executable, "-c", "")[0],
        "goal under 0.5 s",
    )
    baseline = min(command(sys.executable, "-c", PLAIN)[0] for _ in range(2))
    (short,), (medium,), (long,) = (texts_of(length, 1) for length in (16, 512, 1024))
    stories, trec = DATA / "naturalstories", DATA / "trec"
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "lines.txt").write_text("\n".join(unseen_utterances(200)), encoding="utf-8")
        cases = {
            "score, 16 tokens": ["score", short],
            "score, 1,024 tokens": ["score", long],
            "explain, 16 tokens": ["explain", short],
            "explain by relevance, 512 tokens": ["explain", medium, "--method", "relevance"],
            "score --file, 200 lines": ["score", "--file", folder / "lines.txt"],
            "figure as PDF, 16 tokens": ["figure", short, "-o", folder / "a.pdf"],
            "figure of all heads as PNG, 1,024 tokens": ["figure", long, "--kind", "heads", "-o", folder / "a.png"],
            "scan, 400 of the large corpus": ["scan", LARGE, "--limit", 400, "-o", folder / "scan"],
            "rank": ["rank", folder / "scan"],
            "evaluate, 3 utterances": ["evaluate", LARGE, "--limit", 3],
            "finetune, 160 utterances for one epoch": [
                "finetune",
                LARGE,
                "--limit",
                160,
                "--epochs",
                1,
                "-o",
                folder / "model",
            ],
            "heads": ["heads"],
            "predictors, 144 sentences": [
                "predictors",
                DATA / "garden-path/items_ClassicGP.pivot.csv",
                "-o",
                folder / "a.tsv",
            ],
            "regress, ten stories": ["regress", stories / "wordinfo_realigned.tsv"],
            "identify, TREC": ["identify", trec / "train_5500.label", "--test", trec / "TREC_10.label"],
        }
        for case, words in cases.items():
            took, peak = command(*heedful, *words)
            costs(case, took, baseline, f"peak {peak:.2f} GB")
