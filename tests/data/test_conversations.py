import pytest

from heedful.data.files import File
from heedful.data.upload import read_upload


def read(header, rows):
    lines = [f"text,{header}", *(f"line {index},{row}" for index, row in enumerate(rows.split()))]
    return read_upload(File("a.csv", "\n".join(lines).encode()), lambda texts: [9] * len(texts))


@pytest.mark.parametrize(
    ("header", "rows", "spoken"),
    [
        ("Dialogue_ID,Utterance_ID", "0,0 0,1 1,0", [[0, 1], [2]]),
        ("conversation_id,turn", "a,10 b,1 a,9 b,2", [[2, 0], [1, 3]]),
        ("Conversation ID,place", "a,2 a,1 b,1", [[1, 0], [2]]),
        ("call,turn", "x,2 y,1 x,1 y,2", [[2, 0], [1, 3]]),
        ("dialogue_id,turn", "a,2.0 a,1 b,1 b,n/a", [[1, 0], [2, 3]]),
        ("turn", "1 2 1 2 3", [[0, 1], [2, 3, 4]]),
        ("call,step", "x,1 x,2 y,1 y,2 y,3 z,1", [[0, 1], [2, 3, 4], [5]]),
        ("dialogue_id,turn", "1,1 1,2 2,1 1,1 1,2", [[0, 1], [2], [3, 4]]),
        ("chat,turn", "a,user a,bot b,user", [[0, 1], [2]]),
    ],
)
def test_conversations_are_found_and_put_in_order(header, rows, spoken):
    corpus = read(header, rows).corpus
    for lines in spoken:
        assert corpus.conversation(corpus.table.iloc[lines[0]]).index.tolist() == lines
    assert f"in {len(spoken)} conversations" in corpus.understood


@pytest.mark.parametrize(
    ("header", "rows"),
    [("item,version", "1,1 1,2 2,1 2,2 3,1 3,2"), ("speaker,label", "a,0 a,1 b,0 b,0 c,1"), ("turn", "1 2 3")],
)
def test_a_design_or_a_label_is_not_a_conversation(header, rows):
    assert "conversation_id" not in read(header, rows).corpus.table


def test_the_users_columns_stay_as_a_scan_fingerprints_them():
    upload = read("Dialogue_ID,turn", "0,2 0,1 1,1")
    scanned = upload.corpus.table.drop(columns=["conversation_id", "turn"])
    assert list(scanned) == ["utterance_id", "text", "Dialogue_ID", "source_turn", "n_tokens"]
    assert "turn" not in read("conversation_id,turn", "0,1 0,2").corpus.table
    assert upload.understood == (
        "Read 3 utterances in 2 conversations, starting with “line 0” and “line 1”. "
        "The header is “text, Dialogue_ID, turn”. "
        "Of the columns, the text is “text”, the conversation is “Dialogue_ID”, the turn is “turn”."
    )


def test_a_sentence_beside_each_of_its_words_is_not_a_conversation():
    rows = [f"{item},{place},Text {item}" for item, length in enumerate([3, 4, 5]) for place in range(length)]
    file = File("a.csv", "\n".join(["item,place,text", *rows]).encode())
    assert "conversation_id" not in read_upload(file, lambda texts: [9] * len(texts)).corpus.table
