import pytest
import reference
from hypothesis import given
from hypothesis import strategies as st

from heedful.core.model.loading import load_model
from heedful.core.model.tokens import count_tokens
from heedful.errors import InputError

TEXTS = st.lists(
    st.text(min_size=1, max_size=4) | st.sampled_from([" ", "\n", "don't", "e\u0301", "🙂", "3.5", '."']), min_size=1
).map("".join)


@pytest.mark.parametrize("name", ["gpt2", "pythia-70m"])
@given(TEXTS)
def test_spans_tile_the_text_and_words_hold_whole_tokens(name, text):
    tokenized = load_model(name).tokenizer.tokenize(text)
    for units in (tokenized.tokens, tokenized.words, tokenized.sentences):
        assert "".join(text[start:end] for start, end in units.spans) == text
        assert all(label.strip() for label in units.labels)
    for (start, end), word in zip(tokenized.tokens.spans, tokenized.words.of_token, strict=True):
        assert tokenized.words.spans[word][0] <= start <= end <= tokenized.words.spans[word][1]


def test_byte_pieces_are_labelled_by_their_character(gpt2):
    tokenized = gpt2.tokenizer.tokenize("Zoë left for 大阪 🙂")
    assert tokenized.tokens.labels == ["Z", "o", "ë", "left", "for", "大", "大", "阪", "阪", "阪", "🙂"]
    assert tokenized.words.labels == ["Zoë", "left", "for", "大阪", "🙂"]


def test_a_word_keeps_its_contraction_and_punctuation_stands_alone(gpt2):
    assert gpt2.tokenizer.tokenize("I don't owe 1,000, Bob!").words.labels == [
        "I",
        "don't",
        "owe",
        "1,000",
        ",",
        "Bob",
        "!",
    ]


def test_white_space_is_visible(gpt2):
    assert gpt2.tokenizer.tokenize("a\nb\tc  d").tokens.labels == ["a", "↵", "b", "⇥", "c", "␣", "d"]


def test_a_typed_special_token_is_that_token_but_a_corpus_counts_it_spelled_out(gpt2):
    tokenized = gpt2.tokenizer.tokenize("a<|endoftext|> b")
    assert tokenized.ids == reference.encode("a<|endoftext|> b") == [64, reference.START, 275]
    assert (tokenized.words.labels, tokenized.words.template) == (["a", "<|endoftext|>", "b"], {1})
    assert count_tokens(["<|endoftext|>"]) == [7]


def test_invalid_unicode_is_refused(gpt2):
    with pytest.raises(InputError, match="Character 2"):
        gpt2.tokenizer.tokenize("a\udce9")


@given(st.lists(st.sampled_from(["the", " ", "  ", "\n", "'s", "é", "大", "12", "..."]), min_size=1, max_size=12))
def test_a_long_text_counted_in_pieces_has_its_exact_length(parts):
    text = "".join(parts) * 700
    assert count_tokens(["", text]) == [0, len(reference.encode(text))]
