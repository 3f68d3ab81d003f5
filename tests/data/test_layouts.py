"""One known experiment, written in many layouts: the right texts or a refusal, never a third outcome."""

import os
from dataclasses import dataclass, fields

import numpy as np
import pytest
from experiment import experiment, texts_of

from heedful.data.stimuli import lay_out, load
from heedful.errors import InputError

N_LAYOUTS = int(os.environ.get("HEEDFUL_LAYOUTS", "150"))
NAMES = {  # the last of each is unknown to Heedful
    "reader": ["subject", "PP_NR", "Participant ID", "vp"],
    "trial": ["trial", "TRIAL_INDEX", "trialid", "durchgang"],
    "item": ["item", "Text_ID", "sent_id", "satz"],
    "pause": ["condition", "cond", "ambiguity", "komma"],
    "zone": ["zone", "IA_ID", "WORD_ID_WITHIN_TRIAL", "stelle"],
    "word": ["word", "IA_LABEL", "EachWord", "wort"],
    "sentence": ["sentence", "Text", "stimulus", "ganz"],
    "rt": ["rt", "RT (ms)", "gaze_duration", "zeit"],
}


@dataclass
class Layout:
    n_items: int
    n_factors: int
    n_readers: int
    latin_square: bool
    rows: str
    zones: str
    has_trials: bool
    has_sentences: bool
    is_nested: bool  # items are numbered again in each part
    is_trimmed: bool
    has_word_columns: bool

    @classmethod
    def drawn(cls, random):
        choices = {
            "n_items": [3, 4, 6],
            "n_factors": [0, 1, 2],
            "n_readers": [1, 2, 4],
            "rows": ["as read", "as read", "by text", "by word", "shuffled"],
            "zones": ["from 1", "from 1", "from 0", "none", "none"],
            "is_trimmed": [False, False, True],
            "is_nested": [False, False, True],
        }
        options = [choices.get(field.name, [False, True]) for field in fields(cls)]
        return cls(*(own[random.integers(len(own))] for own in options))


def written(layout, random):
    """The table as a user has it, the sentence of each of its rows, and whether it is an ordinary one."""
    is_latin = layout.latin_square and layout.n_readers > 1
    table = experiment(layout.n_items, layout.n_factors, layout.n_readers, is_latin, random.integers(1000))
    text = ["item", "pause", "length"]
    # Without numbers, sentences or another reader's copy, nothing could show that a row is gone.
    is_trimmed = layout.is_trimmed and (layout.zones != "none" or layout.has_sentences)
    if is_trimmed:
        table = table[(random.random(len(table)) > 0.08) | table["word"].str.endswith(".")]
    if layout.rows == "shuffled":
        table = table.iloc[random.permutation(len(table))]
    elif layout.rows != "as read":
        table = table.sort_values([*text, "reader", "zone"] if layout.rows == "by text" else [*text, "zone", "reader"])
    truth = table[["sentence", "zone", "item", "reader"]].reset_index(drop=True)
    is_whole = table.groupby("sentence")["zone"].nunique().eq(table.groupby("sentence")["zone"].max()).all()

    if layout.has_word_columns:
        table = table.assign(n_letters=table["word"].str.len(), critical=(table["zone"] == 7).astype(int))
    if layout.is_nested:
        table = table.assign(part=(table["item"] + 1) // 2, item=(table["item"] + 1) % 2 + 1)
    absent = {
        "pause": layout.n_factors < 1,
        "length": layout.n_factors < 2,
        "zone": layout.zones == "none",
        "trial": not layout.has_trials,
        "sentence": not layout.has_sentences,
    }
    table = table.assign(zone=table["zone"] - (layout.zones == "from 0"))
    table = table.drop(columns=[name for name in absent if absent[name]])
    names = {name: options[random.integers(len(options))] for name, options in NAMES.items()}
    is_known = {name: names[name] != NAMES[name][-1] for name in NAMES}

    is_in_order = layout.rows in ("as read", "by text") or (layout.rows == "by word" and layout.n_readers == 1)
    if layout.zones == "none":
        is_ordinary = is_in_order and not is_trimmed and not layout.is_nested and is_known["item"]
    else:
        is_ordinary = (is_in_order or is_known["zone"]) and not (is_trimmed and (layout.rows == "shuffled"))
        is_ordinary &= bool(is_whole or layout.has_sentences)
    is_ordinary &= is_known["word"] or layout.rows != "shuffled"
    return table.iloc[:, random.permutation(table.shape[1])].rename(columns=names), truth, is_ordinary


@pytest.mark.parametrize("first_seed", range(5))
def test_the_right_texts_or_a_refusal(first_seed):
    n_ordinary, faults = 0, []
    for seed in range(first_seed, N_LAYOUTS, 5):
        random = np.random.default_rng(seed)
        layout = Layout.drawn(random)
        table, truth, is_ordinary = written(layout, random)
        n_ordinary += is_ordinary
        try:
            stimuli = lay_out(load(table.assign(row=[f"r{row}" for row in range(len(table))]).astype(str)))
        except InputError as error:
            if is_ordinary:
                faults.append((seed, layout, list(table), str(error)))
            continue
        if fault := what_is_wrong(stimuli, truth):
            faults.append((seed, layout, list(table), fault, stimuli.summary()))
    assert not faults, "\n\n".join(map(str, faults))
    assert n_ordinary > N_LAYOUTS / 5 / 3


def what_is_wrong(stimuli, truth):
    texts = texts_of(stimuli.words)
    if sorted(texts) != sorted(set(truth["sentence"])):
        return "texts"
    rows = stimuli.words.assign(found_item=stimuli.items).query("row != ''")
    expected = truth.iloc[rows["row"].str[1:].astype(int)]
    if len(rows) != len(truth) or [texts[text] for text in rows["text_id"]] != expected["sentence"].tolist():
        return "a row's text"
    if (rows["word_position"].to_numpy() != expected["zone"].to_numpy() - 1).any():
        return "a row's position"
    if stimuli.n_readers not in (0, truth["reader"].nunique()):
        return "readers"
    return None
