"""Files as R, Ibex, chat tools and subtitle editors write them. All are model-written."""

import gzip
import json

import pandas as pd
import pytest

from heedful.data.files import File
from heedful.data.sources import read_file
from heedful.data.tables import plain_text, read_table, read_table_with_note
from heedful.errors import InputError


def table(name, text, **options):
    return read_table(File(name, text.encode()), **options).to_dict("list")


def texts(name, content, column=None):
    content = content.encode() if isinstance(content, str) else content
    return read_file(File(name, content), column).utterances["text"].tolist()


@pytest.mark.parametrize(
    "text",
    [
        '"pos" "word"\n"1" 1 "Go,"\n"2" 2 "Jo\'s"\n',
        '"pos" "word"\n1 "Go,"\n2 "Jo\'s"\n',
        '\n"pos" "word" \n  \n1 "Go," \n2 "Jo\'s"\n',
        "pos word\n1 1 Go,\n2 2 Jo's\n",
        '"pos"\t"word"\n"1"\t1\t"Go,"\n"2"\t2\t"Jo\'s"\n',
        "pos\tword\n1\t1\tGo,\n2\t2\tJo's\n",
        '"pos","word"\n"1",1,"Go,"\n"2",2,"Jo\'s"\n',
    ],
)
def test_r_tables_with_and_without_quotes_and_row_names(text):
    assert table("r.txt", text) == {"pos": ["1", "2"], "word": ["Go,", "Jo's"]}
    assert plain_text(File("r.txt", text.encode())) is None


def test_r_escapes_quotation_marks_with_a_backslash():
    assert texts("r.txt", '"x"\n"1" "He said \\"no\\" twice."\n"2" "Why?"\n') == ['He said "no" twice.', "Why?"]


@pytest.mark.parametrize(
    "text",
    [
        '"Hello." "Hi."\n"Tea?" "Yes."\n',
        "one word more\nand then stop\nwe are done\n",
        "\tAn indented line.\n\tAnd another.\n",
        "# A heading\nSome prose.\n",
        '"Yes"\n"No" "Maybe so"\nHe left.\n',
    ],
)
def test_prose_is_not_taken_for_a_table(text):
    assert texts("prose.txt", text) == [line.strip() for line in text.splitlines()]


def test_a_markdown_fence_is_not_a_row():
    assert table("a.csv", "```csv\nid,text\n1,Hi\n```\n") == {"id": ["1"], "text": ["Hi"]}


def test_labels_after_a_tab_are_not_part_of_the_text():
    lines = ["Well, is it open?", "Not yet, I think.", "Then, we wait here."]
    assert texts("lines.txt", "".join(f"{line}\t1\t2 1 3 4\n" for line in lines)) == lines


FIRST = ["Time", "MD5 hash", "Controller name", "Item number", "Element number", "Type", "Group"]
DASHED = [*FIRST, "Word number", "Word", "Reading time", "Newline?", "Sentence (or sentence MD5)"]
QUESTION = [*FIRST, "Question (NULL if none)", "Answer"]
OPENING = "# Columns below this comment are as follows:\n"


def described(names, first=1, form="# {}. {}.\n"):
    return "".join(form.format(number, name) for number, name in enumerate(names, first))


def test_ibex_results_keep_the_words_and_tell_readers_items_and_conditions():
    text = "#\n# Results on a Monday.\n#\n"
    for time in (100, 200):
        text += OPENING + described(DASHED)
        text += f"{time},ab,DashedSentence,4,0,short,2,1,Well%2C,310,false,Well%2C go.\n"
        text += f"{time},ab,DashedSentence,4,0,short,2,2,go.,290,false,Well%2C go.\n"
        text += "# The lines below this comment are in groups of 2.\n"
        for number, names in enumerate([QUESTION, DASHED], 1):
            text += f"# Line {number}:\n" + described(names, form="#     Col. {}: {}.\n")
        text += f"{time},ab,Question,4,1,short,2,Who?,Me\n{time},ab,DashedSentence,2,0,filler,NULL,1,No,250,false,No\n"
    found, note = read_table_with_note(File("results.txt", text.encode()))
    assert list(found) == ["reader", "item", "condition", "word_number", "word", "rt", "sentence"]
    assert found.iloc[3:].to_numpy().tolist() == [
        ["ab-200", "2", "short", "1", "Well,", "310", "Well, go."],
        ["ab-200", "2", "short", "2", "go.", "290", "Well, go."],
        ["ab-200", "ungrouped 2", "filler", "1", "No", "250", "No"],
    ]
    assert found["reader"].nunique() == 2 and note.endswith("left out: 2.")
    assert plain_text(File("results.txt", text.encode())) is None
    with pytest.raises(InputError, match="do not name its 3 cells"):
        table("results.csv", text + "1,2,3\n")


def test_pcibex_names_only_the_columns_that_change():
    penn = [*FIRST, "PennElementType", "PennElementName", "Parameter", "Value", "EventTime", "item"]
    start = "9,ab,PennController,1,0,test,NULL"
    text = OPENING + described([*penn, "Comments"]) + f"{start},PennController,1,_Trial_,Start,5,17,NULL\n"
    text += described(["Reading time", "Newline?", "Sentence (or sentence MD5)", "Comments"], 14)
    text += f"{start},Controller-DashedSentence,DashedSentence,1,Go,6,17,319,false,{'a' * 32},None\n"
    text += described(["Comments"], 14) + f"{start},PennController,1,_Trial_,End,7,17,NULL\n"
    row = {"reader": "ab-9", "condition": "test", "item": "17", "rt": "319", "word_number": "1", "word": "Go"}
    assert table("results.csv", text) == {name: [cell] for name, cell in row.items()}


def saved(records, suffix, folder):
    frame, path = pd.DataFrame(records), folder / f"saved.{suffix}"
    if suffix == "csv":
        frame.to_csv(path, index=False)
    elif suffix == "parquet":
        frame.to_parquet(path)
    else:
        frame.to_json(path, orient="records", lines=suffix == "jsonl")
    return File.at(path)


@pytest.mark.parametrize("suffix", ["jsonl", "json", "parquet", "csv"])
def test_a_chat_is_a_conversation_and_a_list_of_tokens_a_text(suffix, tmp_path):
    chats = [[("user", "Is it far?"), ("assistant", "A mile.")], [("user", "Tea?")]]
    records = [{"messages": [{"role": role, "content": text} for role, text in chat], "topic": "x"} for chat in chats]
    source = read_file(saved(records, suffix, tmp_path))
    assert source.utterances[["text", "role", "conversation_id", "topic"]].to_numpy().tolist() == [
        ["Is it far?", "user", "0", "x"],
        ["A mile.", "assistant", "0", "x"],
        ["Tea?", "user", "1", "x"],
    ]
    assert "3 utterances in 2 conversations" in source.understood
    tokens = {"tokens": ["The", "cat's", "here", ","], "tags": ["DET", "NOUN", "ADV", "PUNCT"]}
    assert read_file(saved([tokens], suffix, tmp_path)).utterances["text"].tolist() == ["The cat's here ,"]
    both = saved([{"text": "As typed."} | tokens], suffix, tmp_path)
    assert read_file(both, "tokens").utterances["text"].tolist() == ["The cat's here ,"]


def test_other_shapes_of_chat():
    parts = [{"type": "image"}, {"type": "text", "text": "What is it?"}]
    for messages in ([{"from": "human", "value": "What is it?"}], [{"content": parts}], ["What is it?"]):
        assert texts("a.jsonl", json.dumps({"dialog": messages})) == ["What is it?"]


def test_a_list_beside_the_text_stays_a_filter():
    assert table("a.jsonl", '{"text": "Hi", "tokens": ["H", "i"]}') == {"text": ["Hi"], "tokens": ["H, i"]}


@pytest.mark.parametrize(
    "text",
    ['["Hi", "Go"]', '[{"text": "Hi"},\n{"text": "Go"}]', '{"data": ["Hi", "Go"]}', '{"text": "Hi"}\n{"text": "Go"}'],
)
def test_json(text):
    assert texts("a.json", text) == texts("a.json.gz", gzip.compress(text.encode())) == ["Hi", "Go"]
    assert texts("a.jsonl", '["Hi",\n"Go"]') == ["Hi", "Go"]


def test_compressed_tables_and_subtitles():
    assert texts("a.CSV.GZ", gzip.compress(b"id,text\n1,Hi\n")) == ["Hi"]
    subtitles = (
        "1\r\n00:00:01,000 --> 00:00:02,000\r\n<i>Is it\r\nfar?</i>\r\n\r\n2\r\n00:01:03,000 --> 00:01:04,000\r\n42\r\n"
    )
    assert table("a.srt", subtitles) == {"start": ["0:00:01", "0:01:03"], "text": ["Is it far?", "42"]}


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.json", b'[\n{"text": }]', "line 2: not valid JSON"),
        ("a.json", b'{"text": {"0": "Hi"}}', "orient='records'"),
        ("a.json", b"[1]", "item 1"),
        ("a.json", b"[" + b"{}," * 2_000_005 + b"{}]", "2,000,000 rows"),
        ("a.jsonl", b'{"text": ["\\ud800"]}', "valid text"),
        ("a.jsonl", b'{"paragraphs": [{"context": "It was late."}]}', "holds records"),
        ("a.csv.gz", gzip.compress(b"text\nHi\n")[:-9], "damaged"),
        ("a.csv.gz", gzip.compress(b"a" * 9_000_000), "limit is 1 MB"),
        ("a.srt", b"Just prose.", "no subtitle"),
        ("a.srt", b"00:00:01,000 --> 00:00:02,000\n" + b"<a" * 2000, "2,000 characters"),
        ("a.txt", "It’s late.\n".encode() + b"caf\xe9\n", "is UTF-8, but line 2"),
    ],
    ids=range(11),
)
def test_bad_files_name_their_cause(name, content, message):
    with pytest.raises(InputError, match=message):
        read_file(File(name, content, 1_000_000))


@pytest.mark.parametrize(
    ("text", "encoding", "named"),
    [
        ("It’s late at the café, isn’t it? She said “no”.", "mac_roman", "MacRoman"),
        ("Я оставил лестницу за сараем.", "cp1251", "Windows-1251"),
        ("Wait…what does the café cost? €5", "cp1252", "Windows-1252"),
        ("Die Größe der Tür ändert sich.", "cp1252", "Windows-1252"),
    ],
)
def test_a_guessed_encoding_is_right_and_is_named(text, encoding, named):
    source = read_file(File("a.txt", text.encode(encoding)))
    assert source.utterances["text"].tolist() == [text] and f"seems to be {named}" in source.understood
