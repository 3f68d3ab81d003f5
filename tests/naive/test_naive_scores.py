"""Scores, maps and predictions against their definitions."""

from itertools import product

import naive_reference as naive
import numpy as np
import pytest
from naive_reference import ABLATED, LONG_TEXT, TEXT, NaivePrediction, assert_close

from heedful.core import analyze

WITHOUT_TARGET = ["kl", "kl-adjusted", "surprisal", "entropy", "received", "attention-gradient"]
BY_POSITION = ["attention", "norm", "rollout", "occlusion"]
BY_TARGET = ["gradient", "integrated-gradients", "reliance"]
TARGETS = {
    "likeliest": {},
    "next token": {"position": 11},
    "one token each": {"continuation": " cat", "contrast": " dog"},
    "several tokens": {"continuation": " away"},
    "contrast alone": {"position": 8, "contrast": " the cat"},
    "several each": {"position": 9, "continuation": " old bird", "contrast": " home and dry"},
}


def check_scores(model, analysis, method, expected, **options):
    """By token and by word, with their ranks."""
    words = naive.by_word(expected, model.tokens_of_words(analysis.text), method)
    atol = 1e-3 if method == "integrated-gradients" else 2e-5  # near zero embeddings, large gradients cancel
    for unit, values in (("token", expected), ("word", words)):
        table = analysis.scores(method, unit=unit, **options)
        assert_close(table["score"], values, atol)
        assert table["position"].tolist() == list(range(len(values)))
        ranked = table.dropna(subset="rank").sort_values("rank")
        assert ranked["rank"].tolist() == list(range(1, np.isfinite(values).sum() + 1))
        assert_close(ranked["score"], sorted(values[np.isfinite(values)], reverse=True), atol)


def test_the_texts_exercise_words_and_long_inputs(model):
    words = model.tokens_of_words(TEXT)
    assert [len(tokens) for tokens in words] == [3, 1, 4, 1, 1, 1, 6, 1, 1, 1, 1, 1, 1]
    assert len(model.encode(LONG_TEXT)) > 64  # attention is computed 64 rows at a time


@pytest.mark.parametrize("method", WITHOUT_TARGET)
def test_scores_without_a_target(any_model, method, bos, ablate):
    analysis = analyze(LONG_TEXT, model=any_model.folder, bos=bos, ablate=ablate)
    check_scores(any_model, analysis, method, naive.text_scores(any_model, LONG_TEXT, method, bos, ablate))


@pytest.mark.parametrize("method", ["kl", "kl-adjusted"])
@pytest.mark.parametrize(("bos", "ablate", "layers"), [(False, (), (0, -1)), (True, ABLATED, (5, 2))])
def test_every_reading_of_kl(model, method, bos, ablate, layers):
    analysis = analyze(TEXT, model=model.folder, bos=bos, ablate=ablate)
    heads = [{}, {"head": 1}, {"per_head": True}]
    for head, divergence, received, drop_first in product(heads, ["kl", "reverse", "js"], [False, True], [False, True]):
        options = head | {"layers": layers, "divergence": divergence, "received": received, "drop_first": drop_first}
        expected = naive.text_scores(model, TEXT, method, bos, ablate, **options)
        assert_close(analysis.scores(method, **options)["score"], expected)


@pytest.mark.parametrize(
    ("method", "options"),
    [
        ("kl", {"head": 0, "drop_first": True}),
        ("kl-adjusted", {"received": True}),
        *product(["entropy", "received"], [{"layer": 3}, {"head": 0}, {"layer": -3, "head": 2}]),
        *product(["attention-gradient"], [{"layer": 0}, {"layer": 3}]),
    ],
    ids=str,
)
def test_options_of_scores_without_a_target(model, method, options, bos, ablate):
    analysis = analyze(TEXT, model=model.folder, bos=bos, ablate=ablate)
    check_scores(model, analysis, method, naive.text_scores(model, TEXT, method, bos, ablate, **options), **options)


@pytest.mark.parametrize("method", BY_POSITION)
@pytest.mark.parametrize("position", [None, 0, 13])
def test_scores_of_a_position(model, method, position, bos, ablate):
    options = {} if position is None else {"position": position}
    analysis = analyze(TEXT, model=model.folder, bos=bos, ablate=ablate)
    check_scores(model, analysis, method, NaivePrediction(model, TEXT, ablate, **options).scores(method), **options)


@pytest.mark.parametrize("method", BY_TARGET)
@pytest.mark.parametrize("target", TARGETS)
def test_scores_of_a_target(model, method, target, ablate):
    expected = NaivePrediction(model, TEXT, ablate, **TARGETS[target]).scores(method)
    for bos in (False, True):  # a prediction follows the start token either way
        analysis = analyze(TEXT, model=model.folder, bos=bos, ablate=ablate)
        check_scores(model, analysis, method, expected, **TARGETS[target])


@pytest.mark.parametrize("method", BY_POSITION + BY_TARGET)
@pytest.mark.parametrize(("family", "text"), [("gpt_neox", LONG_TEXT), ("llama", TEXT)], ids=["gpt_neox", "llama"])
def test_predictions_are_explained_in_other_families(naive_models, family, text, method):
    model = naive_models[family]
    analysis = analyze(text, model=model.folder, ablate=ABLATED)
    check_scores(model, analysis, method, NaivePrediction(model, text, ABLATED).scores(method))


def test_the_residual_of_integrated_gradients(any_model):
    options = TARGETS["several each"]
    prediction = NaivePrediction(any_model, TEXT, ABLATED, **options)
    expected = np.nansum(prediction.scores("integrated-gradients")) - prediction.change_from_blank()
    table = analyze(TEXT, model=any_model.folder, ablate=ABLATED).scores("integrated-gradients", **options)
    assert_close(table.attrs["residual"], expected, atol=0.02)  # Llama misses by about 5


def test_attention_maps(any_model, bos, ablate):
    analysis = analyze(LONG_TEXT, model=any_model.folder, bos=bos, ablate=ablate)
    run, words = any_model.run(any_model.encode(LONG_TEXT, bos), ablate), any_model.tokens_of_words(LONG_TEXT)
    for where in ({}, {"layer": 0, "head": 0}, {"layer": 1}, {"layer": -2, "head": 2}):
        expected = naive.attention_map(run, **where)
        assert_close(analysis.attention(**where), expected)
        assert_close(analysis.attention(**where, unit="word"), naive.word_map(expected, words, bos))


def test_perplexity(any_model, bos, ablate):
    ids = any_model.encode(TEXT, bos)
    expected = np.exp(-any_model.log_prob(ids[:1], ids[1:], ablate) / (len(ids) - 1))
    assert_close(analyze(TEXT, model=any_model.folder, bos=bos, ablate=ablate).perplexity(), expected)


@pytest.mark.parametrize("position", [None, 0, 7])
def test_next_tokens(model, position, bos, ablate):
    probabilities = np.exp(NaivePrediction(model, TEXT, ablate, position).run.log_probs[-1])
    likeliest = np.argsort(-probabilities)[:5]
    table = analyze(TEXT, model=model.folder, bos=bos, ablate=ablate).next_tokens(position=position, top=5)
    assert table["id"].tolist() == likeliest.tolist()
    assert_close(table["probability"], probabilities[likeliest], atol=0)
