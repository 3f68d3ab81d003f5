import doctest
import subprocess
import sys

import pandas as pd
import pytest

from heedful.api import corpus as corpus_api
from heedful.api.corpus import identify, load_corpus
from heedful.core.identifiability import experiment
from heedful.errors import InputError

TEXTS = ["The ferry left the harbour an hour late.", "NA"]
REVIEWS = pd.DataFrame(
    [(f"a {word} film {number}", word) for word in ("good", "bad") for number in range(10)], columns=["said", "mood"]
)
UNTOUCHED = """
import csv, logging, sys
from concurrent.futures import ThreadPoolExecutor
import datasets, pooch

def state():
    loggers = [pooch.get_logger(), *map(logging.getLogger, ["", "datasets", "huggingface_hub"])]
    return csv.field_size_limit(), datasets.is_progress_bar_enabled(), [logger.level for logger in loggers]

csv.field_size_limit(50)
before = state()
from heedful.data import corpus, download, labelled, upload

def read(path):
    return len(corpus.load_corpus(path, lambda texts: [9]).table["text"][0]), state() == before

print(set(ThreadPoolExecutor(4).map(read, sys.argv[1:])))
"""


def test_the_docstrings_examples_run():
    assert tuple(doctest.testmod(corpus_api)) == (0, 3)


def test_a_path_a_list_and_a_frame_give_one_table(tmp_path):
    frame = pd.DataFrame({"said": TEXTS}, index=[7, 7])
    frame.to_csv(tmp_path / "a.csv", index=False)
    corpora = [load_corpus(source) for source in (tmp_path / "a.csv", str(tmp_path / "a.csv"), TEXTS, frame)]
    assert len({corpus.fingerprint for corpus in corpora}) == 1 and list(frame) == ["said"]
    assert corpora[0].table["n_tokens"].tolist() == [9, 1]
    assert repr(corpora[0]) == (
        "<Corpus 'a.csv': 2 utterances, 1 of at least 6 tokens; columns utterance_id, text, n_tokens>"
    )
    gaps = pd.DataFrame({"text": TEXTS, "year": pd.array([1999, None]), 3: [None, "x"]})
    assert load_corpus(gaps).table[["year", "3"]].to_numpy().tolist() == [["1999", ""], ["", "x"]]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: load_corpus(3), "not int"),
        (lambda: load_corpus(["a", None]), "Item 1 .* NoneType"),
        (lambda: load_corpus([]), "holds no text"),
        (lambda: load_corpus(pd.DataFrame()), "no rows"),
        (lambda: load_corpus(TEXTS, column=0), "column must be"),
        (lambda: load_corpus(TEXTS, header=0), "header must be"),
        (lambda: identify(TEXTS), "not list"),
        (lambda: identify(REVIEWS), "which column of the DataFrame holds the labels"),
        (lambda: identify(REVIEWS, label="mood", key_sizes=16), "key_sizes must be"),
        (lambda: identify(REVIEWS.iloc[8:12], label="mood"), "Give a test file"),
    ],
)
def test_a_wrong_argument_gets_a_message(call, message):
    with pytest.raises(InputError, match=message):
        call()


def test_reading_long_cells_in_threads_leaves_the_callers_process_as_it_was(tmp_path):
    paths = [tmp_path / f"{number}.csv" for number in range(8)]
    for path in paths:
        path.write_text(f'id,text\n1,"{"a," * 100_000}"\n')
    done = subprocess.run([sys.executable, "-c", UNTOUCHED, *paths], capture_output=True, text=True)
    assert (done.stdout, done.stderr) == ("{(200000, True)}\n", "")


def test_a_fifth_of_each_label_is_held_out_and_no_text_is_on_both_sides():
    table = pd.concat([REVIEWS] * 2, ignore_index=True).set_axis(["text", "label"], axis=1)
    train, test = experiment.hold_out(table)
    assert test["label"].value_counts().to_dict() == {"good": 4, "bad": 4}
    assert len(train) == 32 and not set(train["text"]) & set(test["text"])


def test_mean_accuracy_lists_con_before_add_as_the_other_figure_does():
    results = pd.DataFrame({"variant": ["add", "con", "con"], "key_size": 4, "accuracy": [0.5, 0.25, 1.0]})
    assert experiment.accuracy_by_key_size(results).to_numpy().tolist() == [["con", 4, 0.625], ["add", 4, 0.5]]
    assert experiment.nullity_curves()["variant"].unique().tolist() == ["con", "add"]
    with pytest.raises(InputError, match="no row with both"):
        experiment.accuracy_by_key_size(results.assign(accuracy=float("nan")))


def test_the_commands_take_the_header_and_the_label_column_and_say_what_they_read(heedful, tiny, tmp_path):
    REVIEWS.to_csv(tmp_path / "r.csv", index=False, header=False)
    status, output, notes = heedful(
        "identify", tmp_path / "r.csv", "--no-header", "--label-column", "column_2", "--epochs", 1, "--format", "csv"
    )
    assert status == 0 and "held_out=4" in output and "Read 20 texts with 2 labels" in notes
    (tmp_path / "a.csv").write_text("Hello there,Ann\nHow are you today,Bob\n")
    scan = "scan", tmp_path / "a.csv", "--model", tiny, "--min-tokens", 1, "-o"
    assert "The header is “Hello there, Ann”" in heedful(*scan, tmp_path / "one")[2]
    assert "Scanned 2 utterances" in heedful(*scan, tmp_path / "two", "--no-header")[2]
