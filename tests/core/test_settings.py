"""A result records what made it and nothing else, and numbers the text from 0 wherever it is shown."""

import io

import numpy as np
import pandas as pd
import pytest
import reference
import torch
from transformers import GPT2LMHeadModel

from heedful.core import analyze, faithfulness, heads
from heedful.core.scores import SCORES
from heedful.core.tabular import to_text
from heedful.core.walkthrough import walk_through
from heedful.core.why import why
from heedful.errors import InputError, NoEffectWarning

TEXT = "The keys to the old cabinet"
CHANGES = {
    "layers": (1, 0),
    "head": 1,
    "per_head": True,
    "divergence": "js",
    "received": True,
    "drop_first": True,
    "layer": 0,
    "position": 3,
    "continuation": " are",
    "contrast": " is",
}


def exported(table):
    return pd.read_csv(io.StringIO(to_text(table, "csv")), keep_default_na=False)


@pytest.mark.parametrize("method", SCORES)
def test_an_option_changes_a_score_and_its_record_or_is_turned_away(tiny, method):
    analysis, score = analyze(TEXT, tiny), SCORES[method]
    plain = analysis.scores(method)
    for name, value in CHANGES.items():
        if name in score.options:
            changed = analysis.scores(method, **{name: value})
            assert not np.allclose(changed["score"], plain["score"], equal_nan=True), name
            assert changed.attrs != plain.attrs, name
        elif score.explains_prediction and name in ("continuation", "contrast"):
            with pytest.warns(NoEffectWarning, match=name):
                same = analysis.scores(method, **{name: value})
            assert same.equals(plain) and same.attrs == plain.attrs and "target" not in same.attrs
        else:
            with pytest.raises(InputError, match=f"no option {name}"):
                analysis.scores(method, **{name: value})


def test_a_command_notes_an_option_that_has_no_effect_once(heedful, tiny, tmp_path):
    (tmp_path / "two.txt").write_text("The zoo is shut\nGo home")
    for source in ([TEXT], ["--file", tmp_path / "two.txt"]):
        options = "--model", tiny, "--method", "rollout", "--contrast", " is", "--format", "csv"
        status, output, notes = heedful("score", *source, *options)
        assert (status, notes.count("is the same for any contrast")) == (0, 1)
        assert "Warning" not in notes and "contrast" not in output and "target" not in output


def test_a_target_may_be_ids(tiny):
    analysis = analyze(TEXT, tiny)
    by_ids = analysis.scores("gradient", continuation=reference.encode(" are"), contrast=reference.encode(" is"))
    assert by_ids.equals(analysis.scores("gradient", continuation=" are", contrast=" is"))
    for bad, message in (([50257], "ids 0 to 50,256"), ([-1], "not -1"), ([1.5], "token ids"), (7, "token ids")):
        with pytest.raises(InputError, match=message):
            analysis.scores("gradient", continuation=bad)


def test_a_table_of_scores_names_those_that_used_the_target(tiny):
    analysis = analyze(TEXT, tiny)
    table = faithfulness.score_table(analysis, ["kl", "occlusion", "gradient"], contrast=" is")
    assert table.attrs["target_used_by"] == ("gradient",)
    with pytest.warns(NoEffectWarning):
        assert "target" not in faithfulness.score_table(analysis, ["kl", "occlusion"], contrast=" is").attrs
    for function in (faithfulness.score_table, faithfulness.deletion_table, heads.effects):
        with pytest.raises(InputError, match="no option layers"):
            function(analysis, layers=(1, 0))


def test_the_effect_of_a_head_on_a_contrast(tiny):
    network, ids = GPT2LMHeadModel.from_pretrained(tiny), torch.tensor([[reference.START, *reference.encode(TEXT)]])

    @torch.no_grad()
    def difference():
        are, is_ = network(ids).logits[0, -1, reference.encode(" are is")]
        return float(are - is_)

    intact = difference()
    network.transformer.h[0].attn.c_proj.weight.data[8:] = 0
    effects = heads.effects(analyze(TEXT, tiny), continuation=" are", contrast=" is")
    assert effects["log_prob_change"][1] == pytest.approx(difference() - intact, abs=1e-4)
    assert effects.attrs["target"] == "are rather than is"
    with pytest.raises(InputError, match="same token"):
        heads.effects(analyze(TEXT, tiny), continuation=" New York", contrast=" New Delhi")


@pytest.mark.parametrize("bos", [False, True])
def test_one_token_has_one_number_everywhere(tiny, bos):
    analysis = analyze(" ".join(["the"] * 52 + ["home", "is"] + ["the"] * 4), tiny, bos)
    row = analysis.attention(0, 1).loc["home"].to_numpy()[int(bos) :]
    for kind, options in (("importance", {"ranked": False}), ("attention", {}), ("attention", {"hide_first": True})):
        assert "52: home" in analysis.figure(kind, **options).layout["xaxis"]["labelalias"].values()
    for options in ({}, {"hide_first": True}, {"span": (30, 55)}):
        table = exported(analysis.figure("attention", layer=0, head=1, **options).table).set_index("position")
        assert (table["label"][52], table["52:home"][52]) == ("home", pytest.approx(row[52]))
        assert ("⟨start⟩" in table) == (-1 in table.index) == (bos and not options)
    links = analysis.figure("arcs", layer=0, head=1, hide_first=True).table
    assert links.query("query_token == 'home' and query != 52").empty and links["key"].min() >= 1 - bos
    np.testing.assert_allclose(
        links["weight"], analysis.attention(0, 1).to_numpy()[links["query"] + bos, links["key"] + bos]
    )
    cells = analysis.figure("heads", hide_first=True).table.query("layer == 0 and head == 1 and query == 52")
    np.testing.assert_allclose(cells["weight"], row[cells["key"]], atol=1e-6)
    np.testing.assert_allclose(walk_through(analysis, 0, 1, 52).scores["weight"][int(bos) :], row, atol=1e-5)
    assert why(analysis, 52).distributions.iloc[-1][["position", "token"]].tolist() == [52, "home"]
