"""Rankings queries on the scan that HEEDFUL_SCAN names, against reading its shards into pandas."""

import pandas as pd

from benchmarks.measure import costs, medians, seconds
from heedful import settings
from heedful.core.scan.rankings import Rankings


def run() -> None:
    if not (folder := settings.scan_folder()):
        print("Set HEEDFUL_SCAN to a scan of the large corpus, which takes an hour to make.")
        return
    baseline = seconds(pd.read_parquet, folder)
    costs("open, once for each server", seconds(Rankings, folder), baseline)
    rankings = Rankings(folder)
    queries = {
        "top words": lambda _: rankings.words(top=15),
        "all words": lambda _: rankings.words(),
        "position": lambda _: rankings.by_position(),
        "claims": lambda _: rankings.claims(),
        "contrast": lambda _: rankings.contrast("genre", "comedy", "horror"),
        "utterances of a word": lambda _: rankings.occurrences("the"),
        "utterance scores": lambda _: rankings.utterance_scores(),
    } | {
        f"by {name}": lambda _, name=name: rankings.groups(name, 24)
        for name in ("part of speech", "genre", "film", "character")
    }
    for name, query in queries.items():
        costs(f"{name}, {rankings.n_utterances:,} utterances", *medians(range(3), query), baseline, "goal under 1 s")
