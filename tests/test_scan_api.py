from pathlib import Path

import pandas as pd
import pytest
import reference

from heedful.api.corpus import load_corpus
from heedful.api.scans import Rankings, finetune, scan
from heedful.errors import InputError

TEXTS = ["Not yet.", *reference.LINES[:3]]


def test_each_form_of_a_corpus_is_scanned(tiny, tmp_path, caplog):
    table = pd.DataFrame({"said": TEXTS, "speaker": list("abab")})
    table.to_csv(tmp_path / "corpus.csv", index=False)
    forms = [
        (TEXTS, {}, TEXTS),
        (table, {"column": "said"}, TEXTS),
        (tmp_path / "corpus.csv", {"column": "said"}, TEXTS[1:]),
        (load_corpus(TEXTS), {}, TEXTS[1:]),
        (load_corpus(TEXTS), {"min_tokens": 1}, TEXTS),
    ]
    for index, (source, options, expected) in enumerate(forms):
        folder = scan(source, tmp_path / str(index), model=Path(tiny), **options)
        assert sorted(Rankings(folder).utterances["text"]) == sorted(expected)
        assert len(pd.read_parquet(folder)) == sum(len(reference.encode(text)) for text in expected)
    assert "Left out 1 of 4" in caplog.text
    assert "4 of 4 utterances" in repr(folder) and "4 of 4 utterances, scored by tiny" in repr(Rankings(folder))


def test_a_corpus_table_keeps_its_ids_and_columns(sample, tiny, tmp_path):
    rankings = Rankings(scan(sample.utterances(), str(tmp_path), model=tiny, limit=30).path)
    expected = sample.table.set_index("utterance_id").loc[rankings.utterances["utterance_id"]]
    assert rankings.n_utterances == 30 and rankings.utterances["text"].tolist() == expected["text"].tolist()
    assert rankings.columns == sample.filters


def test_the_commands_take_up_what_python_made(heedful, tiny, tmp_path):
    scan(reference.SAMPLE, tmp_path / "scan", model=tiny, limit=12)
    assert heedful("scan", reference.SAMPLE, "-o", tmp_path / "scan", "--model", tiny, "--limit", 12)[0] == 0
    record = finetune(reference.SAMPLE, tmp_path / "model", model=tiny, limit=12, epochs=1)
    options = "--model", tiny, "--limit", 12, "--epochs", 1
    assert (
        f"{record['perplexity_after']:.1f} after"
        in heedful("finetune", reference.SAMPLE, "-o", tmp_path / "model", *options)[1]
    )


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: scan(7, "out"), "int"),
        (lambda: scan(TEXTS, None), "`path`"),
        (lambda: scan(TEXTS, "out", model=7), "The model must be a name"),
        (lambda: scan(TEXTS, "out", limit=-1), "`limit`"),
        (lambda: finetune(TEXTS, "out", epochs=0.5), "`epochs`"),
        (lambda: finetune(TEXTS, "out", min_tokens="6"), "`min_tokens`"),
        (lambda: Rankings(TEXTS), "not by a list"),
    ],
)
def test_a_wrong_argument_gets_a_message(call, message, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(InputError, match=message):
        call()
    assert not list(tmp_path.iterdir())
