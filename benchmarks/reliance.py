"""How well `reliance` agrees with occlusion on films that it was not chosen on, and on web text."""

import numpy as np

from benchmarks.measure import DATA
from heedful.core import faithfulness
from heedful.core.intervals import mean_with_interval
from heedful.core.model.loading import load_model
from heedful.core.model.tokens import count_tokens
from heedful.core.model.trace import trace
from heedful.core.sampling import shuffled
from heedful.data.corpus import load_corpus

METHODS = ("reliance", "attention", "norm", "recency", "kl")


def run() -> None:
    model, films = load_model(), load_corpus(DATA / "cornell", count_tokens).utterances()
    held_out = films[films["film"].isin(sorted(films["film"].unique())[1::2])]  # the others chose the score
    web = load_corpus(DATA / "ud-ewt" / "en_ewt-ud-dev.conllu", count_tokens).utterances()
    for name, utterances in (("held-out films", held_out), ("English Web Treebank", web)):
        rows = []
        for ids, target in filter(
            None, (faithfulness.last_word(model, text) for text in shuffled(utterances, 200)["text"])
        ):
            context = trace(model, [model.start_id, *ids])
            occlusion, *scores = (
                faithfulness.token_scores(context, target, method) for method in ("occlusion", *METHODS)
            )
            scores.append(np.append(scores[METHODS.index("norm")][:-1], np.inf))
            rows.append([faithfulness.correlation(values, occlusion) for values in scores])
        for method, column in zip((*METHODS, "norm, last first"), np.transpose(rows), strict=True):
            mean, low, high = mean_with_interval(column)
            print(f"{name}, {len(rows)} utterances: {method:<17} {mean:.3f} ({low:.3f} to {high:.3f})", flush=True)
