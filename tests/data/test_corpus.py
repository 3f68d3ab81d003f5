import json
import shutil

import datasets
import pytest

from heedful.core.model.tokens import count_tokens
from heedful.data import hub
from heedful.data.corpus import load_corpus
from heedful.data.files import File
from heedful.data.search import search
from heedful.data.upload import read_upload
from heedful.errors import InputError

RAW = {
    "movie_lines.txt": [
        ["L3", "u1", "m0", "COOK", "It's <u>burning</u>…  &quot;again&quot;,\tR&D said."],
        ["L2", "u0", "m0", "", ""],
        ["L1", "u0", "m0", "", "Is that the soup I smell?"],
        ["L9", "u2", "m1", "PILOT", "No."],
    ],
    "movie_titles_metadata.txt": [
        ["m0", "soup", "1989/I", "7", "9", "['music', 'sci-fi']"],
        ["m1", "air", "2001", "7", "9", "[]"],
    ],
    "movie_characters_metadata.txt": [["u1", "COOK", "m0", "soup", "F", "1"], ["u0", "", "m0", "soup", "?", "?"]],
    "movie_conversations.txt": [["u0", "u1", "m0", "['L1', 'L2', 'L3']"]],
}


@pytest.fixture
def raw(tmp_path):
    folder = tmp_path / "cornell movie-dialogs corpus"
    folder.mkdir()
    for name, rows in RAW.items():
        (folder / name).write_bytes("".join(" +++$+++ ".join(row) + "\n" for row in rows).encode("cp1252"))
    return folder


def test_the_raw_form_with_its_oddities(raw):
    corpus = load_corpus(raw, count_tokens)
    first = corpus.table.iloc[0]
    assert isinstance(corpus.dataset, datasets.Dataset) and corpus.is_cornell
    assert (first["text"], first["raw_text"]) == ('It\'s burning… "again", R&D said.', RAW["movie_lines.txt"][0][4])
    assert first[["film", "year", "decade", "genre", "gender"]].tolist() == [
        "soup",
        "1989",
        "1980s",
        "music, sci-fi",
        "f",
    ]
    assert corpus.utterances()["utterance_id"].tolist() == ["L3", "L1"]
    assert corpus.utterances(1)["utterance_id"].tolist() == ["L3", "L1", "L9"]
    assert corpus.conversation(first)["utterance_id"].tolist() == ["L1", "L2", "L3"]


def test_the_zip_the_parent_and_the_main_file_give_the_same(raw, tmp_path_factory):
    archive = shutil.make_archive(tmp_path_factory.mktemp("zip") / "cornell", "zip", raw.parent)
    assert (
        len(
            {
                load_corpus(source, count_tokens).fingerprint
                for source in (raw, archive, raw.parent, raw / "movie_lines.txt")
            }
        )
        == 1
    )


def test_the_convokit_form(tmp_path):
    records = [
        {
            "id": f"L{n}",
            "conversation_id": "L1",
            "text": f"<b>Line</b> {n}",
            "speaker": "u0",
            "reply-to": None,
            "meta": {"movie_id": "m0"},
        }
        for n in (10, 9)
    ]
    (tmp_path / "utterances.jsonl").write_text("\n".join(map(json.dumps, records)))
    (tmp_path / "speakers.json").write_text(json.dumps({"u0": {"meta": {"character_name": "COOK"}}}))
    corpus = load_corpus(tmp_path, count_tokens)
    assert corpus.conversation(corpus.find("L10"))[["text", "character", "film"]].to_numpy().tolist() == [
        ["Line 9", "COOK", "m0"],
        ["Line 10", "COOK", "m0"],
    ]


def test_the_real_forms_agree(real_data):
    raw, kaggle = (load_corpus(real_data / name, count_tokens).table for name in ("cornell", "cornell-kaggle"))
    assert (len(raw), len(kaggle)) == (32_985, 3000)
    both = kaggle[:1800].merge(raw, on="utterance_id")
    letters = [both[column].str.replace(r"[^A-Za-z\"]", "", regex=True) for column in ("text_x", "text_y")]
    assert len(both) == 1800 and letters[0].equals(letters[1]) and both["genre_x"].equals(both["genre_y"])


def test_the_cache_is_used_renewed_and_survives_damage(raw, tmp_path, monkeypatch, caplog):
    monkeypatch.setenv("HEEDFUL_CACHE", str(tmp_path / "cache"))
    first = load_corpus(raw, count_tokens)
    assert load_corpus(raw, lambda _: pytest.fail("Read again.")).fingerprint == first.fingerprint
    for path in (tmp_path / "cache").rglob("*.arrow"):
        path.write_bytes(b"rubbish")
    assert load_corpus(raw, count_tokens).fingerprint == first.fingerprint
    (raw / "movie_titles_metadata.txt").write_text("m0 +++$+++ stew +++$+++ 1990 +++$+++ 7 +++$+++ 9 +++$+++ []")
    monkeypatch.setenv("HEEDFUL_CACHE", str(raw / "movie_lines.txt"))  # not a folder
    assert load_corpus(raw, count_tokens).table["film"][0] == "stew"
    assert "Set HEEDFUL_CACHE" in caplog.text


def test_an_upload_keeps_its_ids_and_columns_and_is_never_written_to_disk(tmp_path, monkeypatch):
    monkeypatch.setenv("HEEDFUL_CACHE", str(tmp_path))
    corpus = read_upload(
        File("mine.csv", b"ID,Sentence,speaker,score\n007,<b>Kept</b> as typed,A,1\nNA,null,B,2\n"), count_tokens
    ).corpus
    assert corpus.table[["utterance_id", "text"]].to_numpy().tolist() == [
        ["007", "<b>Kept</b> as typed"],
        ["NA", "null"],
    ]
    assert corpus.filters == ["speaker", "source_score"] and not list(tmp_path.iterdir())


def test_a_hub_data_set(tmp_path, monkeypatch):
    (tmp_path / "train.csv").write_text("label,sentence\n1,It was a nice day\n")
    monkeypatch.setattr(hub, "revision", lambda _: None)
    real = datasets.load_dataset
    monkeypatch.setattr(
        datasets,
        "load_dataset",
        lambda name, *more, **options: real(name.replace("some/name", str(tmp_path)), *more, **options),
    )
    assert load_corpus("some/name", count_tokens).table[["text", "label"]].to_numpy().tolist() == [
        ["It was a nice day", "1"]
    ]


def test_missing_and_wrong_sources(tmp_path):
    for source, message in (("missing/file.csv", "no file or folder"), (tmp_path, "holds none of")):
        with pytest.raises(InputError, match=message):
            load_corpus(source, count_tokens)


def test_search_is_literal_and_filters_combine(raw):
    table = load_corpus(raw, count_tokens).utterances(1)

    def found(*arguments, **filters):
        return search(table, *arguments, **filters)["utterance_id"].tolist()

    assert (found("SMELL?"), found(".*"), found("(")) == (["L1"], [], [])
    assert (found(values={"genre": ["sci-fi"]}), found(values={"genre": ["fi"]})) == (["L3", "L1"], [])
    assert found("no", ranges={"year": (2000, 2010)}) == ["L9"]


def test_the_sample_is_labelled_as_model_written(sample):
    assert "model-written" in sample.name and not sample.is_cornell and len(sample.table) == 200
