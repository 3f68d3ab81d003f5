import json

import numpy as np
import pandas as pd
import pytest
from scipy.stats import bootstrap

from heedful.core.model.tokens import count_tokens, tokenize
from heedful.core.scan.rankings import Rankings
from heedful.core.scan.run import scan
from heedful.core.scan.tags import ACCURACY, tag_words
from heedful.data.corpus import load_corpus
from heedful.errors import InputError


@pytest.fixture(scope="module")
def folder(sample, tmp_path_factory):
    table = sample.utterances().assign(**{'"; DROP TABLE words': lambda rows: np.where(rows.index % 2, "it's", "b")})
    return scan(table, tmp_path_factory.mktemp("scan")).path


@pytest.fixture(scope="module")
def rankings(folder):
    return Rankings(folder)


@pytest.fixture(scope="module")
def words(folder):
    """The same aggregation in plain pandas."""
    tokens = pd.read_parquet(folder).query("position > 0").astype({"kl": float})
    counts = tokens["position"].value_counts()
    at = tokens.groupby(tokens["position"].clip(upper=counts[counts >= 30].index.max()))["kl"]
    tokens = tokens.assign(
        z=(tokens["kl"] - at.transform("mean")) / at.transform("std"), word=tokens["word"].str.lower()
    )
    return tokens.groupby(["utterance_id", "word_position", "word", "pos"], as_index=False)[["kl", "z"]].mean()


def test_words_agree_with_pandas(rankings, words):
    expected = (
        words.groupby("word").agg(count=("z", "size"), adjusted=("z", "mean"), raw=("kl", "mean")).query("count >= 5")
    )
    found = rankings.words(5)
    assert found["word"].tolist() == expected.sort_values("adjusted", ascending=False).index.tolist()
    np.testing.assert_allclose(found[["count", "adjusted", "raw"]], expected.loc[found["word"]], atol=1e-9)
    assert rankings.words(5, top=3, lowest=True)["rank"].tolist() == found["rank"].tolist()[:-4:-1]
    assert rankings.words(10**6).empty


def test_intervals_resample_utterances(rankings, words):
    totals = words.assign(n=words["word"] == "the").eval("kl = kl * n").groupby("utterance_id")[["kl", "n"]].sum()
    expected = bootstrap(
        totals.to_numpy().T, lambda kl, n, axis: kl.sum(axis) / n.sum(axis), paired=True, method="percentile", rng=0
    )
    found = rankings.words(5).set_index("word").loc["the", ["raw_low", "raw_high"]]
    np.testing.assert_allclose(found.astype(float), expected.confidence_interval, atol=0.006)


def test_groups_and_contrasts(rankings, words, sample):
    means = words.merge(sample.table, on="utterance_id").groupby("genre")["z"].mean()
    np.testing.assert_allclose(rankings.groups("genre").set_index("group")["adjusted"][means.index], means)
    assert rankings.contrast("genre", "comedy", "drama")["effect"][0] == pytest.approx(means["comedy"] - means["drama"])
    assert set(rankings.groups('"; DROP TABLE words')["group"]) == {"it's", "b"}
    assert rankings.groups("part of speech")["count"].sum() == len(words)


def test_the_verdict_follows_the_scan(rankings, words, folder, tmp_path):
    marks, copulas = words["pos"] == "PUNCT", words["word"].isin(["is", "was"])
    other = words["kl"][~marks & ~copulas].mean()
    claims = rankings.claims().query("score == 'raw'")
    assert claims["effect"].tolist() == pytest.approx(
        [words["kl"][marks].mean() - max(other, words["kl"][copulas].mean()), words["kl"][copulas].mean() - other]
    )
    assert claims["verdict"].iloc[0] == "contradicted"
    for path in folder.iterdir():
        (tmp_path / path.name).write_bytes(path.read_bytes())
    for shard in tmp_path.glob("*.parquet"):
        pd.read_parquet(shard).eval("kl = kl + 2 * (pos == 'PUNCT')").to_parquet(shard)
    assert Rankings(tmp_path).claims()["verdict"][:2].tolist() == ["supported"] * 2
    shard.write_bytes(b"rubbish")
    with pytest.raises(InputError, match="damaged"):
        Rankings(tmp_path)


def test_a_word_leads_to_its_utterances(rankings):
    assert sorted(rankings.occurrences("Gulls")["utterance_id"]) == ["S008", "S009"]
    assert rankings.utterance_scores().index.is_unique


def test_the_tagger_is_as_accurate_as_stated_and_gold_tags_win(real_data, gpt2):
    table, right = load_corpus(real_data / "ud-ewt/en_ewt-ud-dev.conllu", count_tokens).table, []
    for text, gold in zip(table["text"], table["gold_tags"], strict=True):
        words = tokenize(gpt2.tokenizer, text).words
        guessed, given = tag_words(text, words), tag_words(text, words, gold)
        for start, tag in json.loads(gold):
            index = next(index for index, (_, end) in enumerate(words.spans) if end > start)
            right.append((guessed[index] == tag, given[index] == tag))
    assert np.mean(right, 0) == pytest.approx([ACCURACY, 1], abs=0.005)
