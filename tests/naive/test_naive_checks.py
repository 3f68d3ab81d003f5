"""Faithfulness and comparisons against their definitions."""

import math

import naive_reference as naive
import numpy as np
import pytest
from naive_reference import ABLATED, TEXT, NaivePrediction, assert_close
from scipy import stats

from heedful.core import analyze, faithfulness
from heedful.core.compare import compare, compare_predictions
from heedful.core.faithfulness.cases import Case

PERCENTS = [0, 10, 20, 30, 40, 50]
MEASURES = ["comprehensiveness", "sufficiency", "comprehensiveness_last_kept", "occlusion_correlation"]
METHODS = ["kl", "received", "rollout", "gradient", "occlusion"]  # the last token has no attention received

# Model-written: what comes before each text's last word, that word, and what follows it. An interval needs ten.
UTTERANCES = [
    ("The dog saw the old", " cat", "."),
    ("a bird sang near the", " kettle", "!"),
    ("the cat didn't see the dog, and", " ran", ""),
    ("I was home and the bird", " wasn't", "?!"),
    ("the old dog ran and ran and", " ran", "."),
    ("Did the cat see a", " bird", "?"),
    ("a cat sang", " too", "."),
    ("the bird was near the old", " home", "."),
    ("and the cat was", " old", "."),
    ("the dog and the bird", " sang", "."),
]


def naive_scores(prediction, method):
    """Of the tokens that the prediction is made from, after the start token."""
    n_tokens = len(prediction.context) - 1
    if method == "recency":
        return np.arange(n_tokens)
    if method in ("kl", "received"):
        seen = prediction.model.tokenizer.decode(prediction.context[1:])
        return naive.text_scores(prediction.model, seen, method, True, prediction.ablate)
    return prediction.scores(method)[:n_tokens]


def naive_curves(prediction, scores):
    """The target's probability with the top tokens deleted, with only those kept, and with the top of all but
    the last deleted: [percent, 3]."""
    ids = prediction.context[1:]
    order = sorted(range(len(ids)), key=lambda index: math.inf if math.isnan(scores[index]) else -scores[index])
    curves = []
    for percent in PERCENTS:
        top = order[: math.ceil(len(ids) * percent / 100)]
        deleted = [token for index, token in enumerate(ids) if index not in top]
        kept = [token for index, token in enumerate(ids) if index in top]
        top_earlier = [index for index in order if index < len(ids) - 1][: math.ceil((len(ids) - 1) * percent / 100)]
        last_kept = [token for index, token in enumerate(ids) if index not in top_earlier]
        curves.append([prediction.probability(each) for each in (deleted, kept, last_kept)])
    return np.array(curves)


def spearman(first, second):
    return stats.spearmanr(first, second, nan_policy="omit").statistic


@pytest.mark.parametrize(
    "options", [{}, {"position": 10}, {"position": 7, "continuation": " old dog", "contrast": " the cat"}], ids=str
)
def test_agreement_and_deletion_curves(model, ablate, options):
    analysis = analyze(TEXT, model=model.folder, ablate=ablate)
    prediction = NaivePrediction(model, TEXT, ablate, **options)
    names = [*METHODS, "recency"]
    expected = {name: naive_scores(prediction, name) for name in names}
    scores = faithfulness.score_table(analysis, METHODS, **options)
    assert_close(scores[names].T, list(expected.values()))

    correlations = [[spearman(expected[row], expected[column]) for column in names] for row in names]
    assert_close(faithfulness.agreement(scores).loc[names, names], correlations)

    curves = faithfulness.deletion_table(analysis, METHODS, last_kept=True, **options)
    for name, values in (expected | {"random": scores["random"].to_numpy()}).items():
        own = curves[curves["method"] == name]
        assert own["percent"].tolist() == PERCENTS
        assert_close(own[["deleted", "kept", "deleted_last_kept"]], naive_curves(prediction, values), atol=0)


def test_the_evaluation_of_a_corpus(model):
    names = [*METHODS, "recency"]
    measured = {name: [] for name in names}
    for before, word, _ in UTTERANCES:
        prediction = NaivePrediction(model, before, continuation=word)
        whole = prediction.probability(prediction.context[1:])
        for name in names:
            scores = naive_scores(prediction, name)
            falls = whole - naive_curves(prediction, scores)[1:].mean(0)
            measured[name].append([*falls, spearman(scores, prediction.scores("occlusion"))])

    texts = ["a dog ran.", *map("".join, UTTERANCES)]  # the first has too few tokens before its last word
    table = faithfulness.evaluate(texts, model=model.folder, methods=METHODS).set_index("method")
    found_bounds, bounds = [], []
    for name in names:
        for measure, values in zip(MEASURES, np.transpose(measured[name]), strict=True):
            assert_close(table.loc[name, measure], values.mean(), atol=1e-4 * np.abs(values).mean())
            if (name, measure) != ("occlusion", "occlusion_correlation"):  # always 1
                found_bounds.append(table.loc[name, [f"{measure}_low", f"{measure}_high"]])
                bounds.append(naive.bootstrap_bounds(values, np.ones(len(values))))
    naive.assert_same_intervals(found_bounds, bounds)


def test_known_answers(model):
    """Each text is a case twice, with its rivals both ways round, so the model gets exactly one right."""
    methods, cases, hits = ["kl", "rollout", "gradient", "recency"], [], {}
    for index, (before, _, _) in enumerate(UTTERANCES):
        words, kind = model.tokens_of_words(before), "rare" if index < 2 else "common"
        cue = (0, len(words) - 1)[index % 2]
        cue_start = before.rindex(" ") + 1 if cue else 0
        for target, contrast in ((" dog", " cat"), (" cat", " dog")):
            cases.append(Case(kind, before, target, contrast, cue_start))
            prediction = NaivePrediction(model, before, continuation=target, contrast=contrast)
            if prediction.probability(prediction.context[1:]) > 0.5:
                for name in methods:
                    top = np.argmax(naive.by_word(naive_scores(prediction, name), words, name))
                    hits.setdefault(name, {}).setdefault(kind, []).append(top == cue)
    table = faithfulness.evaluate(["The dog saw the cat"], model.folder, methods, cases).set_index("method")
    expected = [np.mean([np.mean(of_kind) for of_kind in hits[name].values()]) for name in methods]
    assert_close(table["known_answers"][methods], expected)
    assert len(set(expected)) > 1 and (table.attrs["known_answers"], table.attrs["known_answers_missed"]) == (10, 10)


def aligned(values, rows):
    return np.array([np.full_like(values[0], math.nan) if row is None else values[row] for row in rows])


@pytest.mark.parametrize(
    ("method", "where", "options"),
    [("kl", {}, {}), ("kl", {}, {"divergence": "js", "layers": (1, 2)}), ("surprisal", {"layer": 1, "head": 2}, {})],
    ids=str,
)
def test_compare(naive_models, bos, method, where, options):
    """The sides differ in model, ablation and start token. One word is replaced, and one is added."""
    sides = [
        (naive_models["gpt2"], "The dog saw the kettle.", bos, (), [0, 1, 2, 3, None, 4, 5]),
        (naive_models["llama"], "The goose saw the old kettle.", True, ABLATED, [0, 1, 2, 3, 4, 5, 6]),
    ]
    analyses, scores, maps = [], [], []
    for model, text, side_bos, ablate, rows in sides:
        analyses.append(analyze(text, model=model.folder, bos=side_bos, ablate=ablate))
        words, first = model.tokens_of_words(text), 1 if side_bos else 0
        by_token = naive.text_scores(model, text, method, side_bos, ablate, **options)
        scores.append(aligned(naive.by_word(by_token, words, method), rows))
        weights = naive.attention_map(model.run(model.encode(text, side_bos), ablate), **where)
        maps.append(aligned(aligned(naive.word_map(weights[first:, first:], words), rows).T, rows).T)

    found = compare(*analyses, method=method, **where, **options)
    assert_close(found.scores[["score_a", "score_b", "difference"]].T, [*scores, scores[1] - scores[0]])
    assert_close(found.attention_a, maps[0])
    assert_close(found.attention_b, maps[1])
    assert_close(found.attention_difference, maps[1] - maps[0])


@pytest.mark.parametrize("position", [None, 6])
def test_compare_predictions(model, position):
    first, second = (NaivePrediction(model, TEXT, ablate, position).run.log_probs[-1] for ablate in ((), ABLATED))
    likeliest = {*np.argsort(-first)[:4], *np.argsort(-second)[:4]}
    assert len(likeliest) > 4
    analyses = analyze(TEXT, model=model.folder), analyze(TEXT, model=model.folder, ablate=ABLATED)
    table = compare_predictions(*analyses, position=position, top=4)
    expected = np.exp(sorted((first[token], second[token]) for token in likeliest))
    assert_close(table.sort_values("a")[["a", "b"]], expected, atol=0)
    assert_close(table.attrs["kl"], naive.kl_of_logs(first, second), atol=1e-4)  # it is rounded to four places
