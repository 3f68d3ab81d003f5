import json
import shutil

import numpy as np
import pandas as pd
import pytest
from scipy.stats import bootstrap

from heedful.core import analyze
from heedful.core.model.tokens import count_tokens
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
    tokens = tokens.query("word_position > 0")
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
        words = gpt2.tokenizer.tokenize(text).words
        guessed, given = tag_words(text, words), tag_words(text, words, gold)
        for start, tag in json.loads(gold):
            index = next(index for index, (_, end) in enumerate(words.spans) if end > start)
            right.append((guessed[index] == tag, given[index] == tag))
    assert np.mean(right, 0) == pytest.approx([ACCURACY, 1], abs=0.005)


def test_a_listed_raw_score_is_the_words_own_and_a_first_word_is_never_listed(tiny, tmp_path):
    texts = ["I'll go now, and I'll stay there.", "I'll be back.", "So I'll wait, and I'll read."]
    rankings = Rankings(scan(pd.DataFrame({"utterance_id": list("abc"), "text": texts}), tmp_path, tiny))
    for by in ("adjusted", "raw"):
        found = rankings.occurrences("I'll", by=by)
        assert sorted(found["utterance_id"]) == ["a", "c"] and found[by].is_monotonic_decreasing
        for row in found.itertuples():
            word = analyze(row.text, tiny).scores(unit="word").iloc[row.word_position]
            assert (word["token"], word["score"]) == ("I'll", pytest.approx(row.raw, abs=1e-4))
    assert rankings.words(1).set_index("word")["count"]["i'll"] == 3


@pytest.mark.parametrize("name", ["run[1]", "run*", "run?", "word=x"])
def test_a_folders_name_is_only_a_name(rankings, folder, tiny, tmp_path, name):
    scan(pd.DataFrame({"utterance_id": ["a"], "text": ["Other words altogether"]}), tmp_path / "run1", tiny)
    pd.testing.assert_frame_equal(Rankings(shutil.copytree(folder, tmp_path / name)).words(), rankings.words())


def test_too_few_utterances_or_a_group_against_itself_get_no_interval(tiny, sample, tmp_path):
    table = sample.utterances()[["utterance_id", "text"]][:19]
    table = table.assign(size=["nine"] * 9 + ["ten"] * 10, genre=["a, b"] * 10 + ["c"] * 9)
    rankings = Rankings(scan(table, tmp_path / "all", tiny))
    assert rankings.groups("size").set_index("group")["raw_low"].notna().to_dict() == {"nine": False, "ten": True}
    for groups in (("size", "ten", "nine"), ("size", "nine", "ten"), ("genre", "a", "b")):
        contrast = rankings.contrast(*groups)
        assert contrast["effect"].notna().all() and contrast[["low", "high"]].isna().all(axis=None)
    with pytest.raises(InputError, match="two different"):
        rankings.contrast("size", "ten", "ten")
    assert set(Rankings(scan(table[:9], tmp_path / "few", tiny)).claims()["verdict"]) == {"too few utterances"}


def test_a_claim_gets_no_verdict_if_one_of_its_rivals_is_rare(tiny, tmp_path):
    texts = [f"We saw {number} birds." for number in range(12)] + ["It is late."]
    table = pd.DataFrame({"utterance_id": range(13), "text": texts})
    assert Rankings(scan(table, tmp_path, tiny)).claims()["low"].isna().all()


def test_ranked_groups_follow_and_record_their_options(rankings, words):
    means = words.groupby("pos")["kl"].agg(["mean", "size"]).query("size >= 100")["mean"]
    found = rankings.ranked_groups("part of speech", min_count=100, by="raw", top=3, lowest=True)
    assert found["group"].tolist() == means.nsmallest(3).index.tolist()
    assert {"grouped_by": "part of speech", "min_count": 100, "ranked_by": "raw"}.items() <= found.attrs.items()
