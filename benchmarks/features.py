"""Each feature through Python on a new text, in plain forward passes over the same text."""

import csv
import io
from functools import partial

import reference

from benchmarks.engine import plain
from benchmarks.measure import costs, medians, seconds, texts_of, unseen_utterances
from heedful.core import analyze, faithfulness, heads
from heedful.core.compare import compare
from heedful.core.figures.kinds import KINDS
from heedful.core.identifiability.head import HeadIdentifiability
from heedful.core.model.tokens import count_tokens
from heedful.core.scores import SCORES
from heedful.core.walkthrough import walk_through
from heedful.data.files import File
from heedful.data.upload import read_upload

FEATURES = {
    **{f"score {name}": lambda analysis, name=name: analysis.scores(name) for name in SCORES},
    **{f"figure {kind}": lambda analysis, kind=kind: analysis.figure(kind).plotly().to_json() for kind in KINDS},
    "deletion curves": lambda analysis: faithfulness.deletion_table(analysis, ["kl", "attention"]),
    "compare": lambda analysis: compare(analysis, analyze("So " + analysis.text)),
    "head behaviour": heads.behaviour,
    "head effects": heads.effects,
    "walkthrough": lambda analysis: walk_through(analysis, 4, 11, 5),
    "alternative attention": lambda analysis: HeadIdentifiability(analysis).alternative,
}


def run() -> None:
    for length in (16, 160):
        texts = texts_of(length, len(FEATURES), seed=1)
        (baseline,) = medians(texts[:5], lambda text: plain(reference.encode(text)))
        for (name, feature), text in zip(FEATURES.items(), texts, strict=True):
            costs(f"{name}, {length} tokens", seconds(feature, analyze(text)), baseline)
    for n_rows in (8000, 80_000):
        saved = io.StringIO()
        csv.writer(saved).writerows([("id", "text"), *enumerate(unseen_utterances(n_rows))])
        ours = seconds(read_upload, File("own.csv", saved.getvalue().encode()), count_tokens)
        tokenize = partial(reference.tokenizer(), verbose=False)
        costs(
            f"upload of {n_rows:,} rows, against tokenizing them",
            ours,
            seconds(tokenize, saved.getvalue().splitlines()),
        )
