"""The commands that work through a corpus into a folder."""

from argparse import Namespace
from pathlib import Path
from typing import TYPE_CHECKING

from heedful.commands.arguments import (
    Commands,
    at_least,
    chosen_model,
    format_argument,
    model_arguments,
    model_name_argument,
)
from heedful.commands.corpus import corpus_arguments, read_utterances, sample_texts
from heedful.terminal import note
from heedful.writing import check_folder

if TYPE_CHECKING:
    import pandas as pd


def declare(commands: Commands) -> None:
    add = commands.add(
        scan, "score a whole corpus into Parquet shards; run it again to resume", corpus_arguments, model_arguments
    )
    add("-o", "--output", required=True, metavar="DIR")
    add("--ray", metavar="ADDRESS", help="run on this Ray cluster")

    add = commands.add(rank, "rank the words of a scan", format_argument)
    add("folder")
    add("--by", choices=["adjusted", "raw"], help="the KL z-score at each position (the default), or raw KL")
    add("--min-count", type=at_least(1), metavar="N", help="default: 2 to 100, by the size of the scan")
    add("--top", type=at_least(1), metavar="N", help="default: 25 in a table, all in CSV and JSON")
    add("--lowest", action="store_true", help="start from the bottom")
    add("--group", metavar="COLUMN", help='rank groups: "word class", "part of speech" or a column of the corpus')
    add("--claims", action="store_true", help="test the paper's claims in place of ranking")

    add = commands.add(
        finetune, "fine-tune a model on a corpus; run it again to resume", corpus_arguments, model_name_argument
    )
    add("-o", "--output", required=True, metavar="DIR")
    add("--epochs", type=at_least(1), default=3)


def scan(arguments: Namespace) -> None:
    check_folder(Path(arguments.output))
    name, utterances = read_utterances(arguments.source, arguments)
    from heedful.core.scan import run
    from heedful.core.scan.folder import ScanFolder

    folder = ScanFolder(arguments.output)
    done, total = folder.progress() if folder.exists else (0, min(len(utterances), arguments.limit or len(utterances)))
    arguments.bar.total, arguments.bar.unit = max(total - done, 1), " utterances"
    arguments.bar.bar_format += ", {rate_noinv_fmt}"
    run.scan(
        utterances, folder.path, chosen_model(arguments), arguments.limit, name, arguments.min_tokens, arguments.ray
    )
    manifest = folder.manifest()
    note(f"Scanned {manifest['utterances']:,} utterances into {folder.path}.")
    if manifest["skipped"]:
        note(f"Skipped {len(manifest['skipped']):,} that are too long for the model; _manifest.json lists them.")


def rank(arguments: Namespace) -> "pd.DataFrame":
    from heedful.core.scan.rankings import Rankings

    rankings = Rankings(arguments.folder)
    if rankings.n_utterances < rankings.manifest["utterances"]:
        note(f"The scan is unfinished: {rankings.n_utterances:,} of {rankings.manifest['utterances']:,} utterances.")
    if arguments.claims:
        for option in ("by", "min_count", "top", "lowest", "group"):
            if getattr(arguments, option):
                note(f"--{option.replace('_', '-')} has no effect with --claims.")
        return rankings.claims()
    by, top = arguments.by or "adjusted", arguments.top or (25 if arguments.format == "table" else None)
    if arguments.group:
        return rankings.ranked_groups(arguments.group, arguments.min_count or 1, by, top, arguments.lowest)
    return rankings.words(arguments.min_count, by, top, arguments.lowest)


def finetune(arguments: Namespace) -> str:
    check_folder(Path(arguments.output))
    _, texts = sample_texts(arguments)
    from heedful.core.finetune import finetune

    record = finetune(texts, arguments.output, arguments.model, arguments.epochs, note)
    return (
        f"Perplexity on {record['held_out_utterances']:,} held-out utterances: "
        f"{record['perplexity_before']:.1f} before, "
        f"{record['perplexity_after']:.1f} after. Use it with --model {Path(arguments.output).resolve()}"
    )
