from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import reference
from reference import SENTENCE

from heedful.core import analyze
from heedful.core.compare import GAP, compare
from heedful.core.model.tokens import count_tokens
from heedful.core.removal import without_words
from heedful.core.scores import SCORES
from heedful.data.corpus import load_corpus
from heedful.errors import InputError
from heedful.progress import listening


def test_the_worked_example():
    table = analyze(SENTENCE).scores()
    expected = [0, 0.0460, 0.3008, 0.6273, 0.6068, 0.4659, 0.5689, 0.5858, 0.9569, 0.8262, 0.8955, 0.5261]
    np.testing.assert_allclose(table["score"], expected, atol=1e-4)
    assert list(table)[:4] == ["position", "token", "score", "rank"]
    assert table.sort_values("rank")["token"].tolist()[:2] == ["dog", "hungry"]


def test_real_utterances_agree_with_transformers(real_data):
    for text in load_corpus(real_data / "cornell", count_tokens).utterances()["text"].iloc[[45, 60, 65, 9000, 20000]]:
        np.testing.assert_allclose(analyze(text).scores()["score"], reference.kl(reference.encode(text)), atol=1e-4)


def test_a_full_context_agrees_with_transformers():
    text = reference.text_of(1024)
    np.testing.assert_allclose(analyze(text).scores()["score"], reference.kl(reference.encode(text)), atol=1e-4)


@pytest.mark.parametrize("bos", [False, True])
@pytest.mark.parametrize("length", [1023, 1024, 1025])
def test_a_text_is_never_cut_silently(length, bos):
    if length + bos <= 1024:
        assert len(analyze(reference.text_of(length), bos=bos).labels()) == length + bos
    else:
        with pytest.raises(InputError, match=f"{length:,} tokens.*at most 1,024"):
            analyze(reference.text_of(length), bos=bos)


@pytest.mark.parametrize(
    ("text", "message"), [("", "empty"), (" \n\t", "empty"), ("a" * 50_001, "50,000")], ids=range(3)
)
def test_unusable_text(text, message):
    with pytest.raises(InputError, match=message):
        analyze(text)


@pytest.mark.parametrize("method", SCORES)
def test_one_token(tiny, method):
    (score,) = analyze("Hi", tiny).scores(method)["score"]
    assert np.isnan(score) if method in ("kl-adjusted", "surprisal", "received") else np.isfinite(score)
    assert score == 0 or method != "kl"


def test_changing_layer_head_or_option_never_reruns_the_model(gpt2, monkeypatch):
    analyze(SENTENCE).scores()
    monkeypatch.setattr(gpt2, "run", lambda *_: pytest.fail("The model ran again."))
    again = analyze(SENTENCE)
    assert again.attention(3, 5).shape == (12, 12)
    assert again.scores("kl-adjusted", "word", layers=(2, 7), per_head=True, divergence="js")["score"].count() == 11


def test_words_average_kl_add_surprisal_and_merge_attention():
    analysis = analyze("The zookeeper didn't go.", bos=True)
    assert analysis.tokenized.words.of_token == [0, 1, 1, 1, 2, 2, 3, 4]
    for method, combine in (("kl", np.mean), ("surprisal", np.sum)):
        assert analysis.scores(method, "word")["score"][1] == pytest.approx(
            combine(analysis.scores(method)["score"][1:4])
        )
    tokens, words = analysis.attention().to_numpy(), analysis.attention(unit="word").to_numpy()
    assert words[3, 2] == pytest.approx(tokens[5:7, 2:5].sum(1).mean())
    np.testing.assert_allclose(words.sum(1), 1, atol=1e-5)


def test_a_word_that_holds_the_first_token_has_no_surprisal():
    assert analyze("Zookeepers go.").scores("surprisal", "word")["score"].isna().tolist() == [True, False, False]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"method": "magic"}, "Unknown method"),
        ({"unit": "letter"}, "Unknown unit"),
        ({"layers": (0, 12)}, "layers 0 to 11"),
        ({"head": 12}, "heads 0 to 11"),
        ({"continuation": " x"}, "no option continuation"),
        ({"method": "gradient", "position": 12}, "positions 0 to 11"),
    ],
)
def test_bad_options(options, message):
    with pytest.raises(InputError, match=message):
        analyze(SENTENCE).scores(**options)


def test_threads_with_different_ablations_get_their_own_answers(tiny):
    def answer(job):
        line, head = job
        return analyze(reference.LINES[line], tiny, ablate=[(0, head)] if head < 2 else []).scores()["score"].to_numpy()

    jobs = [(line, head) for line in range(20) for head in range(3)]
    with ThreadPoolExecutor(8) as threads:
        together = list(threads.map(answer, jobs))
    analyze("x", tiny).model.traces._values.clear()
    for job, found in zip(jobs, together, strict=True):
        np.testing.assert_allclose(found, answer(job), atol=1e-6)
    assert not np.allclose(together[0], together[2])


def test_long_work_reports_progress_and_can_be_abandoned(tiny):
    analysis, shares = analyze(reference.text_of(100), tiny), []

    def give_up_half_way(share, label):
        if label == "Deleting each token":
            shares.append(share)
            if share > 0.5:
                raise KeyboardInterrupt

    with listening(give_up_half_way), pytest.raises(KeyboardInterrupt):
        analysis.scores("occlusion")
    assert len(shares) > 2 and shares == sorted(shares)
    assert analysis.scores("occlusion")["score"].count() == 100


def test_sentences_of_unequal_length_align_by_word():
    a, b = analyze("The key to the old door is here."), analyze("The keys to the door are here.")
    result = compare(a, b)
    assert list(result.scores.index) == [
        "The",
        "key / keys",
        "to",
        "the",
        f"old / {GAP}",
        "door",
        "is / are",
        "here",
        ".",
    ]
    assert result.scores["difference"].iloc[5] == pytest.approx(b.scores()["score"][4] - a.scores()["score"][5])
    assert result.attention_difference.iloc[5, 1] == pytest.approx(b.attention().iloc[4, 1] - a.attention().iloc[5, 1])
    assert result.attention_difference.iloc[4].isna().all()
    assert without_words(a, [0, 4]) == "key to the door is here."


def test_models_with_different_tokens_align_by_word():
    result = compare(analyze("The zookeeper left."), analyze("The zookeeper left.", "pythia-70m"))
    assert list(result.scores.index) == ["The", "zookeeper", "left", "."]
    assert result.scores.attrs["model_b"] == "EleutherAI/pythia-70m"


@pytest.mark.parametrize(
    ("text", "removed", "rest"),
    [
        ('He "knows" it', [1], 'He knows" it'),
        ("It costs $5 now", [2], "It costs 5 now"),
        ("Well--I think", [1], "Well I think"),
        ("I saw the cat.", [3], "I saw the."),
        ("I saw the cat.", [0, 2], "saw cat."),
    ],
)
def test_the_neighbours_of_a_removed_word_stay_apart(text, removed, rest):
    assert without_words(analyze(text), removed) == rest


def test_a_misspelt_option_is_named():
    with pytest.raises(InputError, match="no option layerz"):
        analyze("Hi there").scores(layerz=1)
