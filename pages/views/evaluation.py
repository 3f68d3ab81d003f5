"""Methods: how faithful each score is on a sample of the corpus."""

import hashlib
from typing import Any

import streamlit as st

from heedful.core import faithfulness
from heedful.core.faithfulness import BASELINES, TITLES
from heedful.core.figures import plots
from heedful.core.model.memo import Memo
from heedful.core.provenance import record, settings_of
from heedful.core.sampling import shuffled
from heedful.core.scores import SCORES
from heedful.pages.widgets import controls, resources, view
from heedful.pages.widgets.figure import show
from heedful.pages.widgets.text import note

_MEASURES = {  # title, axis, caption
    "occlusion_correlation": (
        "Agreement with occlusion",
        "Spearman correlation (higher is better)",
        "Whether a score orders the tokens as deleting each one does.",
    ),
    "comprehensiveness": (
        "Comprehensiveness",
        "Fall in probability (higher is better)",
        "How far the target's probability falls when the top tokens are deleted.",
    ),
    "sufficiency": (
        "Sufficiency",
        "Fall in probability (lower is better)",
        "How far it falls when only they are kept.",
    ),
}
_evaluations = Memo(32)  # means only, so visitors can share them


def draw(bar: Any) -> None:
    model = resources.model()
    with bar:
        size = view.choice("Utterances", "sample", [10, 30, 100, 300], width=110)
        methods = controls.methods("methods_corpus", [name for name in SCORES if name != "integrated-gradients"])
    texts = shuffled(resources.require_utterances(), size)["text"].tolist()
    key = hashlib.sha256(repr([model.source, model.settings, methods, texts]).encode()).digest()
    table = _evaluations.get(key, lambda: faithfulness.evaluate(texts, model, methods))
    table = record(table, settings_of(table), corpus=resources.corpus().name, min_tokens=resources.min_tokens())
    st.info(faithfulness.summarize(table))
    table = table.sort_values("occlusion_correlation", ascending=False)
    labels = [TITLES[name] for name in table["method"]]
    for column, (measure, (title, axis, caption)) in zip(st.columns(3, gap="medium"), _MEASURES.items(), strict=True):
        with column:
            show(plots.intervals(table, labels, {measure: axis}, title, list(BASELINES.values())), measure, caption)
    note(
        f"Means over {settings_of(table)['utterances']} random utterances, whose last words are the targets. "
        "Lines are 95% intervals, and grey dots are baselines."
    )
    times = table.set_index("method")["seconds_per_utterance"].drop(list(BASELINES))
    if len(times):
        note(
            f"Time per utterance: {', '.join(f'{TITLES[name]} {1000 * times[name]:,.0f} ms' for name in times.index)}."
        )
