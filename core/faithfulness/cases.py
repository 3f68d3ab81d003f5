"""Predictions whose deciding word is known: the built-in set, or a user's table."""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

import pandas as pd

from heedful.errors import InputError

BUILT_IN = "the built-in, model-written set"


class Case(NamedTuple):
    kind: str
    text: str
    target: str  # a continuation, or a class
    contrast: str
    cue_start: int  # where in the text the deciding word begins


# Model-written. Each line fills a template of `built_in`.
_NOUNS = "key letter road farmer window doctor bridge painting student engine ticket garden bottle singer report lamp"
_PLACES = "station museum office shop market hotel school harbour church library theatre airport castle bank farm park"
_ADJECTIVES = "old small famous quiet broken new strange large young heavy cheap lovely empty tired short bright"
_GIFTS = "key letter book drink parcel note map pen ring coat ticket flower bottle cake report lamp"
_WOMEN = "aunt sister mother queen waitress niece girl grandmother"
_MEN = "uncle brother father king waiter nephew boy grandfather"
_NAMES = "Alice Peter Laura George Emma Henry Julia Simon Rachel David Clara Martin Nina Oliver Helen Frank"
_CAPITALS = (
    "France:Paris Italy:Rome Japan:Tokyo Spain:Madrid Russia:Moscow Germany:Berlin Egypt:Cairo Greece:Athens "
    "China:Beijing Ireland:Dublin Austria:Vienna Poland:Warsaw Cuba:Havana Iraq:Baghdad Iran:Tehran Sweden:Stockholm"
)
_IRREGULAR_PLURALS = {"church": "churches", "library": "libraries"}


def built_in() -> list[Case]:
    """Sixteen of each of five kinds, in turn, so that the first few are a fair sample."""
    return [case for index in range(16) for case in _of_each_kind(index)]


def _of_each_kind(index: int) -> Iterator[Case]:
    """Every other case has the target and the contrast the other way round."""
    noun, place, adjective, gift = (words.split()[index] for words in (_NOUNS, _PLACES, _ADJECTIVES, _GIFTS))
    first, second = _NAMES.split()[index], _NAMES.split()[(index + 5) % 16]
    arrived = f"reached the {place} that day"
    if index % 2:
        woman = _WOMEN.split()[index // 2]
        yield _case("verb", f"Everyone says that the *{noun}s near the {place}", "are", "is")
        yield _case("noun", f"At the {place} we talked about *those {adjective}", f"{noun}s", noun)
        yield _case("pronoun", f"Last week the *{woman} left the {place} early because", "she", "he")
        yield _case("receiver", f"After *{first} and {second} {arrived}, {second} handed a {gift} to", first, second)
    else:
        man, places = _MEN.split()[index // 2], _IRREGULAR_PLURALS.get(place, f"{place}s")
        yield _case("verb", f"Everyone says that the *{noun} near the {places}", "is", "are")
        yield _case("noun", f"At the {place} we talked about *that {adjective}", noun, f"{noun}s")
        yield _case("pronoun", f"Last week the *{man} left the {place} early because", "he", "she")
        yield _case("receiver", f"After {first} and *{second} {arrived}, {first} handed a {gift} to", second, first)
    (country, capital), (_, other) = (_CAPITALS.split()[(index + step) % 16].split(":") for step in (0, 7))
    yield _case("fact", f"The guide told us that the capital of *{country} is the city of", capital, other)


def _case(kind: str, marked: str, target: str, contrast: str) -> Case:
    """`*` marks the deciding word."""
    return Case(kind, marked.replace("*", ""), f" {target}", f" {contrast}", marked.index("*"))


def cases_of(table: pd.DataFrame) -> list[Case]:
    """From `text`, `continuation` or `label`, and `cue` or `cue_start`. `contrast` and `kind` are optional."""
    table = table.rename(columns=lambda name: str(name).strip().lower()).fillna("").astype(str)
    target = next((name for name in ("continuation", "label") if name in table), None)
    if "text" not in table or target is None or not {"cue", "cue_start"} & set(table):
        raise InputError(
            "Known answers need the columns text, continuation (or label, for a classifier) and cue, the deciding "
            f"word, or cue_start, its offset in the text. These have: {', '.join(table)}."
        )
    if (is_blank := table[target].str.strip() == "").any():
        raise InputError(f"Known answer {is_blank.argmax() + 1} has no {target}. Fill it in, or delete the row.")
    return [
        Case(row.get("kind", ""), row["text"].rstrip(), row[target], row.get("contrast", ""), _cue_start(row, number))
        for number, row in enumerate(table.to_dict("records"), 1)
    ]


def _cue_start(row: dict[Any, str], number: int) -> int:
    text, cue, start = row["text"], row.get("cue", "").strip(), row.get("cue_start", "").strip().removesuffix(".0")
    if start.isdecimal() and int(start) < len(text.rstrip()):
        if not text[int(start) :].lstrip().startswith(cue):
            raise InputError(
                f"Known answer {number} does not have its cue {cue!r} at cue_start {start}, which counts characters "
                "from 0. Mend one of the two, or leave cue_start empty."
            )
        return int(start)
    found = [match.start() for match in re.finditer(rf"(?<!\w){re.escape(cue)}(?!\w)", text)] if cue else []
    if len(found) != 1:
        problem = f"has its cue {cue!r} {len(found)} times" if cue else "has no cue, or a cue_start outside its text"
        raise InputError(f"Known answer {number} {problem}. Give the deciding word's offset as cue_start.")
    return found[0]
