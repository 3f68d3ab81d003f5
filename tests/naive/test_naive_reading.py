"""Reading-time predictors and their regression against their definitions."""

import naive_reading
import naive_reference as naive
import numpy as np
import pandas as pd
import pytest
from naive_models import CONTEXT, WHOLE_WORDS
from naive_reference import ABLATED, LONG_TEXT, TEXT, assert_close
from scipy import stats

from heedful.core import analyze
from heedful.core.reading.predictors import formulation_maps, predictors
from heedful.core.reading.regression import regress
from heedful.data.files import File
from heedful.data.stimuli import read_stimuli

WORDS = [*WHOLE_WORDS, "kettle,", "a", "Ann", "away.", "why?", 'so!"', "didn't", "zqxv", "1984"]
FORMULATIONS = {"w": "ATTN-W", "n": "ATTN-N", "rln": "ATTNRL-N"}
ATTENTION_PREDICTORS = [f"{measure}_{suffix}" for measure in naive_reading.MEASURES for suffix in FORMULATIONS]


def random_text(n_words, seed):
    return " ".join(np.random.RandomState(seed).choice(WORDS, n_words))


def text_of(model, n_tokens):
    """Exactly this many tokens."""
    return model.tokenizer.decode([*model.encode(random_text(n_tokens, n_tokens))[: n_tokens - 1], *model.encode("x")])


def predictors_of(texts, model, folder):
    pd.DataFrame({"item": range(len(texts)), "sentence": texts}).to_csv(folder / "stimuli.csv", index=False)
    return predictors(read_stimuli(File.at(folder / "stimuli.csv")), model=model.folder)


def check_predictors(texts, model, folder):
    found = predictors_of(texts, model, folder)
    expected = pd.concat([naive_reading.predictors(model, text) for text in texts])
    assert found["word"].tolist() == " ".join(texts).split()
    assert set(found) & set(ATTENTION_PREDICTORS) == set(expected) & set(ATTENTION_PREDICTORS)
    for column in expected:
        assert_close(found[column].rename(column), expected[column], atol=5e-5)


def test_predictors_of_several_texts(any_model, tmp_path):
    """Two texts share a beginning, one is a single token, and one takes two windows."""
    texts = [TEXT, "The dog didn't see Ann in 1984.", "I", text_of(any_model, CONTEXT + 9), "a cat sang"]
    check_predictors(texts, any_model, tmp_path)


@pytest.mark.parametrize("n_tokens", [CONTEXT - 1, CONTEXT, CONTEXT * 3 // 2 - 1, CONTEXT * 3 // 2])
def test_predictors_where_a_window_is_added(model, n_tokens, tmp_path):
    text = text_of(model, n_tokens)
    assert len(model.encode(text)) == n_tokens
    check_predictors([text], model, tmp_path)


def check_formulation_maps(model, bos, ablate):
    found = formulation_maps(analyze(LONG_TEXT, model=model.folder, bos=bos, ablate=ablate))
    expected = naive_reading.formulations(model, model.run(model.encode(LONG_TEXT, bos), ablate))
    assert set(found) == {FORMULATIONS[suffix] for suffix in expected}
    for suffix, rows in expected.items():
        assert_close(found[FORMULATIONS[suffix]], rows.mean(0))


def test_formulation_maps(any_model, bos, ablate):
    check_formulation_maps(any_model, bos, ablate)


def test_formulation_maps_with_a_head_of_the_last_layer_ablated_are_refused(model):
    with pytest.raises(ValueError, match="whole last layer"):
        check_formulation_maps(model, True, (*ABLATED, (model.n_layers - 1, 1)))


@pytest.fixture(scope="module")
def timed_words(naive_models, tmp_path_factory):
    """Twelve texts, so that two of the ten folds hold two. One predictor has an effect, and some times are missing."""
    texts = [random_text(18 + seed, seed) for seed in range(12)]
    words = predictors_of(texts, naive_models["gpt2"], tmp_path_factory.mktemp("timed"))
    random = np.random.RandomState(0)
    times = 300 + 4 * words["word"].str.len() + 25 * words["md_rln"] + random.normal(0, 10, len(words))
    return words, times.mask(random.rand(len(words)) < 0.05)


@pytest.mark.parametrize("control_tokens", [True, False])
def test_the_regression(timed_words, control_tokens):
    words, times = timed_words
    texts = [text.to_dict("records") for _, text in words.assign(time=times).groupby("text_id")]
    design = np.array([row for text in texts for row in naive_reading.baseline(text, control_tokens)])
    rows = pd.DataFrame([word | {"number": number} for number, text in enumerate(texts) for word in text[2:]])
    design, rows = design[rows["time"].notna()], rows.dropna(subset="time")
    time, items = rows["time"].to_numpy(), rows["number"].to_numpy()
    without = naive_reading.held_out_log_likelihood(time, design, items % 10)

    found = regress(words, times, control_tokens=control_tokens).set_index("predictor")
    names, bounds = [*ATTENTION_PREDICTORS, "kl"], []
    for name in names:
        extended = np.column_stack([design, stats.zscore(rows[name])])
        gains = naive_reading.held_out_log_likelihood(time, extended, items % 10) - without
        assert_close(found.loc[name, "gain"], gains.sum())
        effect = naive_reading.clustered_effect(time, extended, items)
        assert_close(found.loc[name, ["effect", "effect_low", "effect_high"]], effect)
        bounds.append(len(time) * naive.bootstrap_bounds(np.bincount(items, gains), np.bincount(items)))
    naive.assert_same_intervals(found.loc[names, ["gain_low", "gain_high"]], bounds)
    assert found["gain"].idxmax() == "md_rln"


def test_the_regression_is_on_word_means(timed_words):
    words, times = timed_words
    offsets = np.random.RandomState(1).normal(0, 40, len(words))
    readers = pd.concat([words] * 3, ignore_index=True)
    readers_times = pd.concat([times + 2 * offsets, times - offsets, times - offsets], ignore_index=True)
    measures = ["gain", "effect", "effect_low", "effect_high"]
    assert_close(regress(readers, readers_times)[measures], regress(words, times)[measures])
