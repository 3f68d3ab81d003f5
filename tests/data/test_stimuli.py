import pandas as pd
import pytest
from experiment import experiment, sentence, texts_of

import heedful
from heedful.api.reading import understand_stimuli
from heedful.core.reading.regression import without_skips
from heedful.data.files import File
from heedful.data.stimuli import lay_out, load, read_stimuli, reading_times
from heedful.errors import InputError

SENTENCES = [sentence(item) for item in range(6)]
PASSAGES = [" ".join(SENTENCES[start : start + 2]) for start in (0, 2, 4)]


def stimuli(text, name="s.csv", **options):
    return read_stimuli(File(name, text.encode()), **options)[["text_id", "word_position", "word"]].to_numpy().tolist()


def understood(table, **options):
    return understand_stimuli(File("s.csv", table.to_csv(index=False).encode()), **options)


def columns(table, **names):
    return pd.DataFrame({new: table[old] for new, old in names.items()})


def corpus(n_readers=2):
    """Three passages of two sentences."""
    table = experiment(6, n_readers=n_readers).sort_values(["reader", "item", "zone"], ignore_index=True)
    table = table.assign(passage=(table["item"] + 1) // 2, in_passage=(table["item"] + 1) % 2 + 1)
    number = table.groupby(["reader", "passage"]).cumcount() + 1
    table = table.assign(text=table["passage"].map(dict(enumerate(PASSAGES, 1))))
    return table.assign(number=number, line=number // 6, serial=table.groupby("reader").cumcount() + 1)


def test_three_forms_of_stimuli():
    assert stimuli("A b.\n\nC", "s.txt") == [[0, 0, "A"], [0, 1, "b."], [0, 2, "C"]]
    assert stimuli("item,sentence\n1,A b.\n1,C\n") == [[0, 0, "A"], [0, 1, "b."], [1, 0, "C"]]
    unsorted = "Word\tZone\tItem\nb\t10\t1\nNA\t9\t1\nc\t1\t2\n"
    assert stimuli(unsorted, "s.txt") == [[0, 1, "b"], [0, 0, "NA"], [1, 0, "c"]]
    assert stimuli("item,condition,word\n1,x,a\n1,y,b\n") == [[0, 0, "a"], [1, 0, "b"]]
    assert stimuli("subject,item,word\n1,1,a\n2,1,a\n") == [[0, 0, "a"], [0, 0, "a"]]
    assert stimuli("subject,item,position,word\n1,1,1,a\n2,1,1,a\n") == [[0, 0, "a"], [0, 0, "a"]]
    assert stimuli("item,sentence,word\n1,Old man,man\n") == [[0, 0, "Old"], [0, 1, "man"]]
    assert stimuli("trial,word\n1,a\n2,b\n") == [[0, 0, "a"], [1, 0, "b"]]
    assert stimuli("run,word\n1,a\n2,b\n", group_by="Run") == [[0, 0, "a"], [1, 0, "b"]]
    assert stimuli("text\nYes\nNo\n") == [[0, 0, "Yes"], [1, 0, "No"]]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("zone,word\n1,a\n1,b\n", "--group-by"),
        ("item,word\n1,a\n1,\n", "Row 2.*no word"),
        ("item,word\n1,a\n,b\n", "no item"),
        ("item,zone,word\n1,2,old\n1,3,men\n1,6,boats\n", "item 1 has no zone 1, 4-5.*--close-gaps"),
        ("item,word\n1,We\n2,They\n1,sat.\n2,ran.\n", "Row 3 .* returns to item 1.*--order"),
        ("item,word\n" + "1,The\n1,dog\n1,ran\n" * 2, "Row 4 .* begins its text again"),
        ("item,x,word\n1,a,We\n1,a,sat.\n1,b,Go\n1,b,on.\n", "'x' changes after 'sat.'.*by item,x or by item"),
        ("subj,item,word\n1,1,We\n1,1,all\n1,1,sat.\n2,1,We\n2,1,sat.\n", "may be missing: item 1, subj 2"),
        ("word,whole\nsat,we sat\nit,it ran\nwe,we sat\nran,it ran\n", "Adjacent rows belong to different texts"),
        ("word,rt\nsat.,1\nWe,2\nran.,3\nall,4\nfell.,5\nthen,6\nleft.,7\nsoon,8\nIt,9\n", "reading order"),
    ],
)
def test_unclear_stimuli_are_refused_with_the_choice_to_make(text, message):
    with pytest.raises(InputError, match=message):
        stimuli(text)


@pytest.mark.parametrize("reader", ["who", "Participant ID"])
def test_a_second_readers_rows_never_run_on_from_the_firsts(reader):
    rows = "".join(f"{name},1,{word}\n" for name in "AB" for word in ("The", "dog", "ran"))
    for options in ({}, {"group_by": f"{reader},item"}):
        found = understand_stimuli(File("s.csv", f"{reader},item,word\n{rows}".encode()), **options)
        assert (texts_of(found.words), found.n_readers) == (["The dog ran"], 2)


def test_reading_times_get_decimal_points_and_other_columns_stay():
    table = read_stimuli(File("s.csv", b"WordNo;Word;RT (ms);regions\n1;Go;391,1;1,2\n2;on;NA;3\n"))
    assert table[["RT (ms)", "regions"]].to_numpy().tolist() == [["391.1", "1,2"], ["", "3"]]


def test_a_column_makes_way_under_a_name_that_is_free():
    table = read_stimuli(File("s.csv", b"text,text_id,source_text_id\nHi,a,b\n"))
    assert table.iloc[0][["source_source_text_id", "source_text_id", "text_id"]].tolist() == ["a", "b", 0]


PUBLISHED_LAYOUTS = {  # the column names of well-known corpora and programs, and how many readers each shows
    "Natural Stories": lambda t: columns(
        t.sort_values(["passage", "number"]).drop(index=[3, 50]),
        WorkerId="reader", item="passage", zone="number", RT="rt", word="word",
    ),
    "Provo": lambda t: columns(
        t, Participant_ID="reader", Text_ID="passage", Word_Number="number", Sentence_Number="in_passage",
        Word_In_Sentence_Number="zone", Word="word", IA_ID="number", IA_DWELL_TIME="rt",
    ),
    "GECO": lambda t: columns(
        t.assign(part=t["passage"] // 3 + 1, page=(t["passage"] + 1) % 2 + 1),
        PP_NR="reader", PART="part", TRIAL="page", WORD_ID_WITHIN_TRIAL="number", WORD="word", WORD_GAZE_DURATION="rt",
    ),
    "MECO": lambda t: columns(
        t, uniform_id="reader", itemid="passage", trialid="passage", sentnum="in_passage", ianum="number", ia="word",
        dur="rt",
    ),
    "OneStop": lambda t: columns(
        t.assign(article=t["passage"] // 3, paragraph=(t["passage"] + 1) % 2),
        participant_id="reader", article_id="article", paragraph_id="paragraph", paragraph="text", IA_ID="number",
        IA_LABEL="word", IA_DWELL_TIME="rt",
    ),
    "Dundee": lambda t: columns(t, SUBJ="reader", WORD="word", TEXT="passage", LINE="line", WNUM="number", FDUR="rt"),
    "EyeLink": lambda t: columns(
        t.assign(trial=t["passage"].where(t["reader"] == "p0", 4 - t["passage"]))
        .sort_values(["reader", "trial", "number"]),
        RECORDING_SESSION_LABEL="reader", TRIAL_INDEX="trial", IA_ID="number", IA_LABEL="word", IA_DWELL_TIME="rt",
    ),
    "numbered through": lambda t: columns(t, subject="reader", para="passage", word_id="serial", word="word"),
    "stories in sentences": lambda t: columns(t, subject="reader", story="passage", sent_id="in_passage", word="word"),
}  # fmt: skip


@pytest.mark.parametrize("name", PUBLISHED_LAYOUTS)
def test_the_layouts_of_well_known_corpora(name):
    found = understood(PUBLISHED_LAYOUTS[name](corpus()))
    assert texts_of(found.words) == PASSAGES
    assert (found.n_readers, found.items.nunique()) == (2, 3)


def test_lingers_nameless_columns_and_its_questions():
    table = experiment(4, n_factors=1, n_readers=2, latin_square=True).assign(study="gp", region="-")
    questions = table[table["word"].str.endswith(".")].assign(zone="?", word="Y", region="1")
    table = pd.concat([table.assign(zone=table["zone"] - 1), questions]).sort_index(kind="stable")
    text = table[["reader", "study", "item", "pause", "zone", "word", "region", "rt"]].to_csv(header=False, index=False)
    found = understand_stimuli(File("s.csv", text.encode()), header=False)
    assert sorted(texts_of(found.words)) == sorted(set(table["sentence"]))
    assert (found.roles.item, found.roles.condition, found.items.nunique()) == (("column_3",), ("column_4",), 4)
    assert "left out: 8" in found.notes[-1]


def test_ibexs_group_is_the_item_and_fillers_have_none():
    table = experiment(4, n_factors=1, n_readers=2).query("item < 3 or pause == 'none'")
    table = table.assign(entry=table.groupby("sentence").ngroup(), group=table["item"].where(table["item"] < 3, "NULL"))
    names = {"Reader": "reader", "Item number": "entry", "Type": "pause", "Group": "group", "Word number": "zone"}
    found = understood(columns(table, **names, Word="word", Sentence="sentence"))
    assert (found.n_texts, found.items.nunique(), found.roles.item) == (6, 4, ("Group",))


def test_sentences_numbered_within_a_story_are_read_either_way():
    table = columns(corpus(1), story="passage", sent_id="in_passage", position="zone", word="word")
    apart = understood(table)
    assert texts_of(apart.words) == SENTENCES and "order the words by sent_id,position" in apart.notes[-1]
    assert texts_of(understood(table, group_by="story", order="sent_id,position").words) == PASSAGES
    with pytest.raises(InputError, match="--order"):
        understood(table, group_by="story")


@pytest.mark.parametrize("zone", [{"zone": "zone"}, {}])
def test_trimmed_rows_come_back_from_a_column_of_sentences(zone):
    table = columns(experiment(3).drop(index=[0, 5, 12]), item="item", **zone, word="word", rt="rt", whole="sentence")
    found = understood(table)
    assert texts_of(found.words) == SENTENCES[:3]
    assert found.words.index[reading_times(found).isna()].tolist() == [0, 5, 12]
    assert found.words["item"].tolist() == experiment(3)["item"].astype(str).tolist()


def test_gaps_are_closed_only_on_request_and_that_is_recorded():
    found = understand_stimuli(File("s.csv", b"zone,word\n1,We\n2,all\n4,sat\n"), close_gaps=True)
    assert texts_of(found.words) == ["We all sat"] and "close_gaps" in found.setting() and "zone 3" in found.notes[-1]
    assert stimuli("zone,word\n10,We\n20,sat\n") == [[0, 0, "We"], [0, 1, "sat"]]


def test_a_word_column_can_have_any_name_and_hold_regions():
    table = columns(corpus(1), story="passage", shown="word").assign(word=lambda t: t["shown"].str.strip("."))
    for options in ({}, {"text_column": "shown"}):
        assert texts_of(understood(table, **options).words) == PASSAGES
    assert "." not in texts_of(understood(table, text_column="word").words)[0]
    regions = "item,chunk\n1,The old man\n1,by the door\n1,left early.\n2,Two cats\n2,slept all day.\n"
    assert [row[0] for row in stimuli(regions, text_column="chunk")] == [0, 0, 0, 1, 1]


def test_texts_need_no_full_stops():
    table = experiment(3, n_factors=1).assign(word=lambda t: t["word"].str.strip("."))
    expected = [text.strip(".") for text in table["sentence"].unique()]
    assert texts_of(understood(columns(table, item="item", komma="pause", word="word")).words) == expected
    assert texts_of(understood(columns(table, satz="item", komma="pause", zone="zone", wort="word")).words) == expected


def test_a_target_word_beside_its_sentence_is_not_the_text():
    found = understood(pd.DataFrame({"item": 1, "word": ["jam", "ink"], "sentence": ["I like jam.", "I like ink."]}))
    assert texts_of(found.words) == ["I like jam.", "I like ink."] and not found.is_word_a_row


def test_a_list_in_a_text_file_is_pointed_out_and_can_be_read_a_line_at_a_time():
    listed = load(File("s.txt", b"The cat is here.\n\nThe cats are here.\n"))
    assert lay_out(listed).n_texts == 1 and "--text-per-line" in lay_out(listed).notes[0]
    assert texts_of(lay_out(listed, text_per_line=True).words) == ["The cat is here.", "The cats are here."]
    assert not lay_out(load(File("s.txt", b"The cat that we\nsaw is here. It\nsleeps.\n"))).notes


def test_only_a_text_in_an_unspaced_script_loses_its_spaces():
    found = understand_stimuli(["他们 用 Visual Basic 写 程序", "Zoë left for 大阪 today"])
    assert found.first_texts() == ["Text 0: 他们用Visual Basic写程序", "Text 1: Zoë left for 大阪 today"]


def test_a_path_a_list_and_a_data_frame_are_read_alike(tmp_path):
    table = experiment(3).drop(columns="sentence")
    table.to_csv(tmp_path / "s.csv", index=False)
    for source in (tmp_path / "s.csv", str(tmp_path / "s.csv"), table.set_axis(table.index[::-1]), SENTENCES[:3]):
        assert texts_of(read_stimuli(source)) == SENTENCES[:3]
    words = read_stimuli(table)
    pd.testing.assert_series_equal(words["rt"], table["rt"])
    pd.testing.assert_frame_equal(read_stimuli(words), words)


def test_what_was_understood_is_said():
    table = experiment(2, n_factors=2, n_readers=2)[["reader", "item", "pause", "length", "word", "rt", "trial"]]
    assert understood(table.sort_values(["reader", "item", "pause", "length"], kind="stable")).summary()[:3] == [
        "92 words in 8 texts, 2 items, 2 readers, 184 rows.",
        "Text: word. Texts told apart by: item, pause, length. Item: item. Condition: pause, length. Reader: reader. "
        "Reading time: rt. Kept with no role: trial.",
        f"Text 0: {sentence(0, pause=True, long=True)}",
    ]


def test_a_table_that_was_joined_or_trimmed_after_reading_is_refused(tiny):
    first, second = read_stimuli(["The dog left."]), read_stimuli(["A zookeeper is."])
    for table, message in ((pd.concat([first, second]), "same text_id"), (first.drop(index=1), "lacks some")):
        with pytest.raises(InputError, match=message):
            heedful.predictors(table, tiny)


@pytest.mark.parametrize("completions", [["sugar", "socks"], ["sugar", "honey", "socks"]])
def test_a_frame_with_several_completions_is_refused(completions):
    rows = [
        (item, frame, word)
        for item, frame in enumerate(["I take tea with", "She paid for the"])
        for word in completions
    ]
    with pytest.raises(InputError, match="write each into its sentence"):
        read_stimuli(pd.DataFrame(rows, columns=["item", "sentence", "word"]))


def test_every_other_zone_is_a_gap_but_zones_in_tens_are_not():
    words = pd.DataFrame({"item": 1, "word": ["The", "dog", "ran", "home."]})
    assert len(read_stimuli(words.assign(zone=[10, 20, 30, 40]))) == 4
    with pytest.raises(InputError, match="adjacent"):
        read_stimuli(words.assign(zone=[1, 3, 5, 7]))


def test_two_negative_codes_are_both_skips():
    assert without_skips(pd.Series([300.0, -1, -99, 0, 250])).dropna().tolist() == [300, 250]


def test_a_table_with_spaces_between_its_columns_is_not_read_as_a_text():
    lines = [
        f"1 rc 3 ORC {zone} {word} - {300 + zone}"
        for zone, word in enumerate(["The", "old", "man", "saw", "the", "boat."])
    ]
    with pytest.raises(InputError, match="table with spaces"):
        read_stimuli(File("linger.txt", "\n".join(lines).encode()))
    numbered = "\n".join(f"{number} The dog ran." for number in range(9))
    assert len(read_stimuli(File("list.txt", numbered.encode()))) == 36


def test_ibexs_comma_is_a_comma_in_a_table_made_from_its_results():
    by_word = read_stimuli(File("s.csv", b"item,word\n1,Well%2C\n1,a%2Cb\n1,ran.\n"))
    by_sentence = read_stimuli(File("s.csv", b"item,sentence\n1,Well%2C a%2Cb ran.\n"))
    assert by_word["word"].tolist() == by_sentence["word"].tolist() == ["Well,", "a%2Cb", "ran."]


def test_region_marks_are_pointed_out():
    assert "mark regions" in " ".join(understand_stimuli(["The dog / ran away."]).notes)
