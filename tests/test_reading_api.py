import io

import numpy as np
import pandas as pd
import pytest
from experiment import experiment

from heedful.api.reading import predictors, read_stimuli, regress
from heedful.errors import InputError


@pytest.fixture
def times():
    """Four readers of 16 texts in 8 items."""
    table = experiment(8, n_factors=1, n_readers=4).sort_values(["item", "pause", "reader", "zone"], ignore_index=True)
    return table[["reader", "item", "pause", "zone", "word", "rt"]]


def test_readers_are_averaged_whatever_the_layout(times, tiny):
    means = times.groupby(["item", "pause", "zone", "word"], as_index=False, sort=False)["rt"].mean()
    expected = regress(means, tiny)
    unknown = times.set_axis(["vp", "satz", "komma", "stelle", "wort", "zeit"], axis=1)
    for result in (
        regress(times.drop(columns="zone"), tiny),
        regress(unknown, tiny, rt="zeit"),
        regress(times, tiny, group_by=["reader", "item", "pause"]),
        regress(read_stimuli(times), tiny),
    ):
        pd.testing.assert_frame_equal(result, expected, atol=1e-3)
        assert (result.attrs["items"], result.attrs["readers"]) == (8, 4)


def test_copies_of_a_text_are_one_item_even_if_each_is_named_as_its_own(times, tiny):
    copies = times.assign(copy=times.groupby(["reader", "item", "pause"]).ngroup()).drop(columns="item")
    assert regress(copies, tiny, item="copy").attrs["items"] == 16


@pytest.mark.parametrize("code", [0, -99])
def test_skipped_words_are_left_out_and_counted(times, tiny, code):
    is_skipped = (times["zone"] == 5) | ((times["zone"] == 6) & (times["reader"] == "p0"))
    with pytest.warns(UserWarning, match="skipped words, and left out: 80 of"):
        result = regress(times.assign(rt=times["rt"].mask(is_skipped, code)), tiny)
    pd.testing.assert_frame_equal(result, regress(times.assign(rt=times["rt"].mask(is_skipped)), tiny))
    assert result.attrs["untimed_words"] == 16


def test_residual_times_keep_their_zeros_and_their_name(times, tiny):
    plain, residual = regress(times, tiny), regress(times.assign(resid=times["rt"] - 320), tiny, rt="resid")
    np.testing.assert_allclose(residual["effect"], plain["effect"], atol=1e-4)
    assert (residual.attrs["times"], residual.attrs["untimed_words"]) == ("resid", 0)


def test_one_time_for_a_whole_sentence_is_refused(times, tiny):
    with pytest.raises(InputError, match="whole text on each row"):
        regress(experiment()[["sentence", "rt"]].drop_duplicates("sentence"), tiny)
    with pytest.raises(InputError, match="'rt' has one time for a whole sentence"):
        regress(times.assign(rt=times.groupby(["reader", "item", "pause"])["rt"].transform("sum")), tiny)


def test_predictors_take_texts_or_their_table_and_record_the_layout(times, tiny):
    direct, by_table = predictors(times, tiny), predictors(read_stimuli(times), tiny)
    pd.testing.assert_frame_equal(direct, by_table)
    assert direct.attrs["layout"] == "text_column:word group_by:item+pause order:zone"
    first = direct.query("text_id == 0 and reader == 'p0'")
    np.testing.assert_allclose(predictors([" ".join(first["word"])], tiny)["surprisal"], first["surprisal"], atol=1e-3)


def test_the_commands_say_what_was_understood_and_take_each_role(heedful, times, tiny, tmp_path):
    times.assign(half=times["item"] // 2).to_csv(path := tmp_path / "t.csv", index=False)
    status, _, said = heedful("predictors", path, "-o", tmp_path / "out.csv", "--model", tiny)
    assert status == 0 and "16 texts, 8 items, 4 readers" in said and "Word order: zone" in said
    assert "Text 0: While the choir sang, the hymn" in said and "The header is" in said
    roles = "--item half --reader none --condition none --order zone --group-by item,pause --text-column word --rt rt"
    status, output, said = heedful("regress", path, "--model", tiny, "--format", "csv", *roles.split())
    assert status == 0 and "16 texts, 5 items, " in said and "no role: reader" in said and "Condition" not in said
    assert "item:half" in (settings := pd.read_csv(io.StringIO(output))["settings"][0]) and "items=5" in settings
