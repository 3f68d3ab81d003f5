import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from heedful.data.search import marks, search
from heedful.errors import InputError

TEXTS = [
    "Take the gloves.",
    "Here’s  looking at you, kid.",
    "I LOVE it, my love!",
    "Hello Vera",
    "Anyone?!",
    "大阪へ行く",
]


def found(query, texts=TEXTS):
    return search(pd.DataFrame({"text": texts}), query).index.tolist()


@pytest.mark.parametrize(
    ("query", "rows"),
    [
        ("here's looking at you kid", [1]),
        ("heres look", [1]),
        ("love", [2, 0]),
        ("any one", [4]),
        ("?!", [4]),
        ("大阪", [5]),
        ("[a-z]", []),
        (" ", [0, 1, 2, 3, 4, 5]),
    ],
)
def test_punctuation_and_spacing_are_ignored_and_whole_words_come_first(query, rows):
    assert found(query) == rows


def test_marks_are_the_matched_spans():
    assert marks("Love, gloves and love", "love") == [(0, 4), (17, 21)]
    assert marks(TEXTS[0], "love") == [(10, 14)]
    assert marks(TEXTS[1], "you kid") == [(19, 27)]
    assert marks(TEXTS[3], "love") == marks(TEXTS[3], "") == []


@given(*[st.text("abÉé ,'’\\[.\n\xa0-", max_size=size) for size in (12, 3)])
def test_a_row_is_found_exactly_when_it_has_a_mark(text, query):
    if query.strip():
        assert bool(found(query, [text])) == bool(marks(text, query))


def test_the_longest_query_works_and_a_longer_one_is_refused():
    assert found("яa" * 1000, ["no", "я a" * 1000]) == [1]
    with pytest.raises(InputError, match="limit is 2,000"):
        found("a" * 2001)
