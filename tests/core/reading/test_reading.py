import numpy as np
import pandas as pd
import pytest
import reference
import torch

from heedful.core import analyze
from heedful.core.reading import conditions, regression
from heedful.core.reading.predictors import ATTENTION_COLUMNS, COLUMNS, formulation_maps, predictors
from heedful.data.files import File
from heedful.data.stimuli import from_sentences, read_stimuli, reading_times
from heedful.errors import InputError


def of(*sentences, model="gpt2"):
    return predictors(from_sentences(pd.DataFrame({"sentence": sentences}), "sentence"), model)


def test_all_twelve_match_the_published_values_across_windows(real_data):
    table = predictors(read_stimuli(File.at(real_data / "naturalstories/oh_schuler_reference.tsv")))
    assert table.groupby("text_id")["n_tokens"].sum().min() > 1023
    for column in ATTENTION_COLUMNS:
        np.testing.assert_allclose(table[column], table[f"source_{column}"].astype(float), atol=1e-3)


def test_surprisal_its_correction_and_kl():
    table, ids = of("The zookeeper left."), [reference.START, *reference.encode("The zookeeper left.")]
    log_probs = reference.log_probs(ids).double()
    bits = -log_probs[range(6), ids[1:]] / np.log(2)
    spaced = (
        log_probs[:, [i for token, i in reference.tokenizer().get_vocab().items() if token.startswith("Ġ")]]
        .exp()
        .sum(1)
    )
    boundary = -(spaced + log_probs[:, reference.START].exp()).log2()
    plain = torch.stack([bits[0], bits[1:4].sum(), bits[4:].sum()])
    before = torch.stack([-(1 - spaced[0]).log2(), boundary[1], boundary[4]])
    assert table["n_tokens"].tolist() == [1, 3, 2]
    np.testing.assert_allclose(table["surprisal"], plain, atol=1e-3)
    np.testing.assert_allclose(table["surprisal_corrected"], plain + boundary[[1, 4, 6]] - before, atol=1e-3)
    assert table["kl"][1] == pytest.approx(reference.kl(ids)[2:5].mean(), abs=1e-4)


@pytest.mark.parametrize("length", [50, 103, 104, 160])
def test_no_value_depends_on_a_later_word_or_another_text(tiny, length):
    words = reference.text_of(330).split()
    longer = of(" ".join(words), reference.SENTENCE, model=tiny)
    np.testing.assert_allclose(of(" ".join(words[:length]), model=tiny)[COLUMNS], longer[COLUMNS][:length], atol=1e-4)


def test_the_users_segmentation_is_kept():
    assert of("a tree.", "a tree .")["word"].tolist() == ["a", "tree.", "a", "tree", "."]
    table = predictors(
        read_stimuli(File("regions.csv", b"item,zone,word\n1,2,left early\n1,1,The man\n1,2,left early\n"))
    )
    by_word = of("The man left early")["surprisal"]
    assert table["surprisal"].tolist() == pytest.approx(
        [by_word[2:].sum(), by_word[:2].sum(), by_word[2:].sum()], abs=1e-4
    )


def test_another_architecture_gets_the_columns_that_apply():
    assert list(of("A short one.", model="pythia-70m").filter(ATTENTION_COLUMNS)) == [
        c for c in ATTENTION_COLUMNS if "rln" not in c
    ]


def test_formulations_are_distributions():
    maps = formulation_maps(analyze(reference.text_of(70), bos=True))
    assert list(maps) == ["ATTN-W", "ATTN-N", "ATTNRL-N"]
    np.testing.assert_allclose([table.sum(axis=1) for table in maps.values()], 1, atol=1e-5)


def test_garden_paths_are_more_surprising_at_the_disambiguating_word(real_data):
    table = predictors(read_stimuli(File.at(real_data / "garden-path/items_ClassicGP.pivot.csv")))
    at_word = (
        conditions.contrast(table, "surprisal", "condition", "disambPosition_0idx")
        .query("step == 0")
        .set_index("condition")
    )
    assert set(at_word["texts"]) == {24}
    for construction in ("NPS", "NPZ", "MVRR"):
        assert at_word["mean"][f"{construction}_AMB"] > at_word["mean"][f"{construction}_UAMB"]


@pytest.mark.parametrize(
    ("cells", "count_from", "expected"),
    [
        ("222", 1, [-1, 0, 1]),
        ("111", 0, [-1, 0, 1]),
        ("bbb", 0, [-1, 0, 1]),
        ("010", 0, [-1, 0, 1]),
        ("xxy", 0, list("xxy")),
    ],
)
def test_ways_to_align(cells, count_from, expected):
    table = pd.DataFrame({"text_id": 0, "word_position": range(3), "word": ["a", "B,", "c"], "anchor": list(cells)})
    assert conditions.steps(table, "anchor", count_from).tolist() == expected


def test_a_text_without_its_critical_word_is_reported():
    table = pd.DataFrame({"text_id": [0, 1], "word_position": 0, "word": ["ran", "runs"], "anchor": "ran", "kl": 1.0})
    assert conditions.contrast(table, "kl", "anchor", "anchor").attrs["texts_left_out"] == (1,)


def test_the_regression_recovers_a_planted_effect_and_finds_none_in_noise(tiny):
    random = np.random.default_rng(0)
    table = of(*(" ".join(reference.LINES[start : start + 10]) for start in range(0, 200, 10)), model=tiny)
    table = table.assign(nae_w=random.normal(0, 3, len(table)), nae_n=random.normal(size=len(table)))
    times = 300 + 4 * table["nae_w"] + 5 * table["word"].str.len() + random.normal(0, 10, len(table))
    result = regression.regress(table, times).set_index("predictor")
    assert result["effect_low"]["nae_w"] < 12 < result["effect_high"]["nae_w"]
    assert result["gain"]["nae_w"] == pytest.approx(result.attrs["words"] / 2 * np.log(2.44), rel=0.1)
    assert result["gain_low"]["nae_n"] < 0 and abs(result["effect"]["nae_n"]) < 1
    with pytest.raises(InputError, match="3 items"):
        regression.regress(table[:150], times[:150])


@pytest.mark.parametrize(("name", "is_shifted"), [("processed_wordinfo.tsv", True), ("wordinfo_realigned.tsv", False)])
def test_shifted_times_are_pointed_out(real_data, name, is_shifted):
    stimuli = read_stimuli(File.at(real_data / "naturalstories" / name))
    assert ("shifted by one word" in regression.shift_warning(stimuli, reading_times(stimuli))) == is_shifted


def test_readers_copies_of_a_text_do_not_narrow_an_interval():
    def table(n_readers):
        words = ["One", "Two", "Three"] * n_readers
        values = {"condition": "a", "word_position": 0, "surprisal": [1.0, 2.0, 6.0] * n_readers}
        return pd.DataFrame({"text_id": range(len(words)), "word": words} | values)

    one, many = (conditions.contrast(table(count), "surprisal", "condition") for count in (1, 20))
    pd.testing.assert_frame_equal(one, many)
    assert many["texts"].tolist() == [3]
