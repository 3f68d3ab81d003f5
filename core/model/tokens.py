"""Text as tokens and words, tied together by character offsets."""

import functools
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice, pairwise

import regex
from huggingface_hub import hf_hub_download, try_to_load_from_cache
from tokenizers import Tokenizer

from heedful.core.model.catalog import HUB_NAMES
from heedful.errors import InputError
from heedful.limits import MAX_TEXT_CHARACTERS

START_LABEL = "⟨start⟩"

# A word keeps its contractions and a number its separators; any other character stands alone.
_WORD = regex.compile(r"\w+(?:(?:['’]|(?<=\d)[.,:](?=\d))\w+)*|\X")
_VISIBLE = str.maketrans({"\n": "↵", "\r": "␍", "\t": "⇥"})
_BLANK = regex.compile(r"\s")
_CONTROL = regex.compile(r"\p{Cc}")
_BEFORE_A_WORD = regex.compile(r" \w")
_PIECE_CHARACTERS, _PIECES_AT_ONCE = 2000, 1000


def label(piece: str) -> str:
    """How a piece of text is shown: without the space before it, and never blank."""
    shown = _BLANK.sub("␣", (piece.strip() or piece).translate(_VISIBLE))
    return _CONTROL.sub(lambda match: f"\\x{ord(match[0]):02x}", shown)


@dataclass(frozen=True)
class Units:
    """The tokens or the words of a text."""

    labels: list[str]
    spans: list[tuple[int, int]]  # these tile the text
    of_token: list[int]  # the unit that each token belongs to


@dataclass(frozen=True)
class Tokenized:
    text: str
    ids: list[int]
    offsets: list[tuple[int, int]]  # the byte pieces of one character overlap

    @functools.cached_property
    def tokens(self) -> Units:
        ends = [max(end, following) for (_, end), (following, _) in pairwise(self.offsets)]
        spans = list(pairwise([0, *ends, len(self.text)]))
        pieces = [self.text[start:end] for (start, _), (_, end) in zip(self.offsets, spans, strict=True)]
        return Units([label(piece) for piece in pieces], spans, list(range(len(spans))))

    @functools.cached_property
    def words(self) -> Units:
        """Whole tokens only: where one token holds two marks, they make one word."""
        breaks = {match.start() for match in _WORD.finditer(self.text)}
        spans: list[tuple[int, int]] = []
        of_token = []
        for (first, _), (start, end) in zip(self.offsets, self.tokens.spans, strict=True):
            if not spans or (first >= start and start in breaks):
                spans.append((start, end))
            else:
                spans[-1] = (spans[-1][0], end)
            of_token.append(len(spans) - 1)
        return Units([label(self.text[start:end]) for start, end in spans], spans, of_token)

    def units(self, unit: str) -> Units:
        if unit not in ("token", "word"):
            raise InputError(f"Unknown unit {unit!r}. Choose token or word.")
        return self.tokens if unit == "token" else self.words

    def segment_of_token(self, starts: Sequence[int]) -> list[int]:
        """For the caller's own segments, given by their first characters: the one each token begins in."""
        return [bisect_right(starts, start) - 1 for start, _ in self.offsets]


def plain(tokenizer: Tokenizer) -> Tokenizer:
    """Set up once, so that threads can share it: nothing added, cut or trimmed, and no special text."""
    tokenizer.no_truncation()
    tokenizer.no_padding()
    tokenizer.post_processor = None
    tokenizer.encode_special_tokens = True
    return tokenizer


def tokenize(tokenizer: Tokenizer, text: str) -> Tokenized:
    try:
        text.encode()
    except UnicodeEncodeError as error:
        raise InputError(f"Character {error.start + 1} of the text is not valid Unicode.") from error
    encoding = tokenizer.encode(text, add_special_tokens=False)
    return Tokenized(text, encoding.ids, encoding.offsets)


@functools.cache
def _gpt2_tokenizer() -> Tokenizer:
    cached = try_to_load_from_cache(HUB_NAMES["gpt2"], "tokenizer.json")
    try:
        path = cached if isinstance(cached, str) else hf_hub_download(HUB_NAMES["gpt2"], "tokenizer.json")
    except Exception as error:  # the Hub client's network errors share no base class
        raise InputError(
            "GPT-2's tokenizer could not be downloaded. Connect to huggingface.co once; it is then cached."
        ) from error
    return plain(Tokenizer.from_file(path))


def count_tokens(texts: Sequence[str]) -> list[int]:
    """Lengths by GPT-2's tokenizer whatever the model, so that utterance numbers never change."""
    counts = [0] * len(texts)
    pieces = ((index, piece) for index, text in enumerate(texts) for piece in _pieces(text))
    while batch := list(islice(pieces, _PIECES_AT_ONCE)):
        encodings = _gpt2_tokenizer().encode_batch_fast([piece for _, piece in batch], add_special_tokens=False)
        for (index, _), encoding in zip(batch, encodings, strict=True):
            counts[index] += len(encoding)
    return counts


def _pieces(text: str) -> Iterator[str]:
    """Tokenizing takes a hundred times a text's size, so a long one is cut where GPT-2 begins a token anyway."""
    start = 0
    while start < len(text):
        cut = _BEFORE_A_WORD.search(text, start + _PIECE_CHARACTERS, start + MAX_TEXT_CHARACTERS)
        stop = cut.start() if cut else start + MAX_TEXT_CHARACTERS
        yield text[start:stop]
        start = stop
