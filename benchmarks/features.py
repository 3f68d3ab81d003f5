"""Each feature through Python on a new text, in plain forward passes over the same text."""

import reference

from benchmarks.engine import plain
from benchmarks.measure import costs, medians, seconds, texts_of
from heedful.core import analyze, faithfulness, heads
from heedful.core.compare import compare
from heedful.core.figures.kinds import KINDS
from heedful.core.identifiability.head import HeadIdentifiability, kl_under_alternative
from heedful.core.scores import SCORES
from heedful.core.walkthrough import walk_through

QUICK = [name for name, score in SCORES.items() if not score.is_slow]
FEATURES = {
    **{f"score {name}": lambda analysis, name=name: analysis.scores(name) for name in SCORES},
    **{f"figure {kind}": lambda analysis, kind=kind: analysis.figure(kind).plotly().to_json() for kind in KINDS},
    "deletion curves": lambda analysis: faithfulness.deletion_table(analysis, ["kl", "attention"]),
    "all quick scores": lambda analysis: faithfulness.score_table(analysis, QUICK),
    "compare": lambda analysis: compare(analysis, analyze("So " + analysis.text)),
    "lens": lambda analysis: analysis.explain().lens(),
    "components": lambda analysis: analysis.explain().components(),
    "head behaviour": heads.behaviour,
    "head effects": heads.effects,
    "walkthrough": lambda analysis: walk_through(analysis, 4, 11, 5),
    "alternative attention": lambda analysis: HeadIdentifiability(analysis).alternative,
    "KL under the alternative": kl_under_alternative,
}


def run() -> None:
    for length in (16, 160):
        texts = texts_of(length, len(FEATURES), seed=1)
        (baseline,) = medians(texts[:5], lambda text: plain(reference.encode(text)))
        for (name, feature), text in zip(FEATURES.items(), texts, strict=True):
            costs(f"{name}, {length} tokens", seconds(feature, analyze(text)), baseline)
