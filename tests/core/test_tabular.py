import csv
import io
import json

import pandas as pd
import pytest

from heedful.core import analyze
from heedful.core.tabular import to_text


def through(form, cells):
    text = to_text(pd.DataFrame({"token": cells, "score": -1.5}), form)
    rows = (
        json.loads(text)
        if form == "json"
        else csv.DictReader(io.StringIO(text), delimiter="\t" if form == "tsv" else ",")
    )
    return [row["token"] for row in rows]


@pytest.mark.parametrize("form", ["csv", "tsv", "json"])
def test_awkward_tokens_survive(form):
    cells = ["NA", "null", ",", '"', "007", "--", "-", "=", "@", "-5", "+1.5", "a\nb", "大"]
    assert through(form, cells) == cells


def test_only_text_that_would_run_is_guarded_and_json_stays_exact():
    cells = ["=1+1", "@SUM(A1)", "-A1", "+cmd|x", "\t=1+1", '=""']
    assert through("csv", cells) == ["'" + cell for cell in cells]
    assert through("json", cells) == cells
    assert to_text(pd.DataFrame({"=1+1": [1]}), "csv").startswith("'=1+1")


def test_every_row_records_the_model_and_settings():
    table = pd.read_csv(io.StringIO(to_text(analyze("the cat saw the cat").scores(head=3), "csv")))
    assert set(table["model"]) == {"openai-community/gpt2"}
    assert "method=kl; unit=token; layers=0,-1; head=3" in table["settings"][4]


def test_a_matrix_keeps_repeated_tokens_apart():
    (first, *_) = json.loads(to_text(analyze("the cat saw the cat").attention(), "json"))
    assert list(first)[:7] == ["position", "label", "0:the", "1:cat", "2:saw", "3:the", "4:cat"]
