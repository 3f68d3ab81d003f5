"""Do the scores agree, and which is faithful?"""

from collections.abc import Iterable
from dataclasses import replace

import streamlit as st

from heedful.core import faithfulness
from heedful.core.analysis import Analysis, analyze
from heedful.core.compare import compare, compare_predictions, without_words
from heedful.core.faithfulness import BASELINES, TITLES
from heedful.core.figures import maps, plots
from heedful.core.figures.theme import numbered
from heedful.core.sampling import shuffled
from heedful.core.scores import SCORES
from heedful.pages.widgets import controls, picker, resources, view
from heedful.pages.widgets.figure import show
from heedful.pages.widgets.text import literal, note
from heedful.pages.widgets.working import remember

SLOW, SLOW_FROM_TOKENS, MOST_PILLS = ("integrated-gradients", "occlusion"), 64, 60

model, above, bar = resources.model(), st.container(), controls.row()
with bar:
    tab = view.tabs(
        {"scores": "All scores", "deletion": "Deletion curves", "remove": "Remove a word", "corpus": "Corpus sample"}
    )


def choose_methods(default: list[str]) -> list[str]:
    with bar, st.popover("Scores", icon=":material/checklist:").container(width=380):
        st.caption("Occlusion and integrated gradients are slow on long texts.")
        return view.several("Scores to compare", f"methods_{tab}", {name: TITLES[name] for name in SCORES}, default)


def quick_methods(analysis: Analysis, names: Iterable[str]) -> list[str]:
    return [name for name in names if name not in SLOW or len(analysis.ids) <= SLOW_FROM_TOKENS]


def draw_deletion(text: str) -> None:
    analysis = analyze(text, model)
    methods = choose_methods(quick_methods(analysis, ["kl", "attention", "reliance", "occlusion"]))
    table = faithfulness.deletion_table(analysis, methods, **controls.prediction(analysis))
    table["method"] = table["method"].map(TITLES)
    sides = {
        "deleted": ("Deleting the top tokens", "A good ranking makes the probability fall fast (comprehensiveness)."),
        "kept": ("Keeping only the top tokens", "A good ranking brings the probability back early (sufficiency)."),
    }
    for column, (side, (title, caption)) in zip(st.columns(2, gap="medium"), sides.items(), strict=True):
        axes = f"Tokens {side} (%)", "Probability of the target"
        with column:
            show(plots.curves(table, "percent", side, "method", title, *axes), side, caption)


def draw_scores(text: str) -> None:
    analysis = analyze(text, model)
    methods = choose_methods(quick_methods(analysis, SCORES))
    scores = faithfulness.score_table(analysis, methods, **controls.prediction(analysis))
    left, right = st.columns([5, 4], gap="medium")
    with left:
        ranks = scores.rank(pct=True).mul(100).rename(columns=TITLES).set_axis(numbered(list(scores.index))).T
        chart = replace(maps.matrix(ranks, "Every score over the text", "Percentile within the score"), table=scores)
        show(
            chart,
            "scores",
            "Each row ranks the tokens by one score, after the start token. The last two rows are baselines.",
        )
    with right:
        agreement = faithfulness.agreement(scores).rename(index=TITLES, columns=TITLES)
        show(
            maps.matrix(agreement, "Rank agreement", "Spearman correlation", signed=True),
            "agreement",
            "1 means the same order, 0 no relation, and -1 the opposite order.",
        )


def draw_removal(text: str) -> None:
    whole = analyze(text, model, bos=True)
    words = whole.tokenized.words.labels
    if len(words) <= MOST_PILLS:
        titles, look = (
            {i: f"{literal(word)}\u2060 :gray[:small[{i}]]" for i, word in enumerate(words)},
            {"widget": st.pills, "selection_mode": "multi"},
        )
    else:
        titles, look = dict(enumerate(numbered(words))), {}
    ranking = whole.scores("kl", "word")["score"]
    removed = view.several(
        "Click words to remove them, or to put them back",
        "remove",
        titles,
        [int(ranking.iloc[: max(len(words) - 2, 1)].argmax())] * (len(words) > 1),
        **look,
    )
    if len(removed) == len(words):
        st.info("That removes everything. Put a word back.")
        return
    rest = analyze(without_words(whole, removed), model, bos=True)
    left, right = st.columns(2, gap="medium")
    with left:
        table = compare_predictions(whole, rest)
        chart = plots.series(
            table,
            table["token"].tolist(),
            {"a": "Whole text", "b": "After removal"},
            "The next token",
            "Probability",
            height=420,
        )
        show(chart, "prediction", f"The prediction moves by {table.attrs['kl']:.3f} nats of KL.")
    with right:
        chart = maps.attention_map(
            compare(whole, rest).attention_difference, "Change in last-layer attention", signed=True
        )
        show(chart, "moved", "Blue links grew after the removal and orange ones shrank; ∅ marks a removed word.")


def draw_corpus() -> None:
    with bar:
        size = view.choice("Utterances", "sample", [10, 30, 100, 300], width=110)
    methods = choose_methods([name for name in SCORES if name != "integrated-gradients"])
    texts = shuffled(resources.require_utterances(), size)["text"].tolist()
    table = remember(
        "evaluation", (model.source, *methods, *texts), lambda: faithfulness.evaluate(texts, model, methods)
    )
    st.info(faithfulness.summarize(table))
    table = table.sort_values("occlusion_correlation", ascending=False)
    panels = {
        "occlusion_correlation": "Agreement with occlusion (higher is better)",
        "comprehensiveness": "Comprehensiveness (higher is better)",
        "sufficiency": "Sufficiency (lower is better)",
    }
    labels = [TITLES[name] for name in table["method"]]
    chart = plots.intervals(
        table,
        labels,
        panels,
        f"Faithfulness on {table.attrs['utterances']} random utterances",
        list(BASELINES.values()),
    )
    show(
        chart,
        "faithfulness",
        "The target is each utterance's last word. Comprehensiveness is the fall in its probability when the "
        "top tokens are deleted, and sufficiency the fall when only they are kept. Lines are 95% intervals; "
        "grey dots are baselines.",
    )
    note(
        "Time per utterance: "
        + ", ".join(
            f"{TITLES[name]} {1000 * seconds:,.0f} ms"
            for name, seconds in zip(table["method"], table["seconds_per_utterance"], strict=True)
            if name not in BASELINES
        )
        + "."
    )


if tab == "corpus":
    draw_corpus()
else:
    with above:
        text = picker.pick()
    {"scores": draw_scores, "deletion": draw_deletion, "remove": draw_removal}[tab](text)
