"""Predictions whose deciding word is known: does a score put that word first?"""

import re
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from heedful.core.analysis import analyze
from heedful.core.faithfulness.scores import unit_scores
from heedful.core.model.network import Model
from heedful.core.prediction import Prediction
from heedful.core.scores.options import as_next_word
from heedful.errors import InputError
from heedful.progress import track


class Case(NamedTuple):
    kind: str
    text: str
    target: str  # a continuation, or a class
    contrast: str
    cue_start: int  # where in the text the deciding word begins


# Model-written. Each line fills a template of `built_in`.
_NOUNS = "key letter road farmer window doctor bridge painting student engine ticket garden bottle singer report lamp"
_PLACES = "station museum office river market hotel school harbour church library theatre airport castle bank farm park"
_ADJECTIVES = "old small famous quiet new broken strange large young heavy cheap lovely empty tired short bright"
_WOMEN = "aunt sister mother queen waitress niece girl grandmother"
_MEN = "uncle brother father king waiter nephew boy grandfather"
_NAMES = "Alice Peter Laura George Emma Henry Julia Simon Rachel David Clara Martin Nina Oliver Helen Frank"
_CAPITALS = (
    "France:Paris Italy:Rome Japan:Tokyo Spain:Madrid Russia:Moscow Germany:Berlin Egypt:Cairo Greece:Athens "
    "China:Beijing Ireland:Dublin Austria:Vienna Poland:Warsaw Cuba:Havana Iraq:Baghdad Iran:Tehran Sweden:Stockholm"
)


def built_in() -> list[Case]:
    """Sixteen of each of five kinds, in turn, so that the first few are a fair sample."""
    return [case for index in range(16) for case in _of_each_kind(index)]


def _of_each_kind(index: int) -> Iterator[Case]:
    noun, place, adjective = (words.split()[index] for words in (_NOUNS, _PLACES, _ADJECTIVES))
    order = 1 if index % 2 else -1  # every other case has the target and the contrast the other way round

    def case(kind: str, marked: str, first: str, second: str) -> Case:
        """`*` marks the deciding word."""
        target, contrast = (first, second)[::order]
        return Case(kind, marked.replace("*", ""), f" {target}", f" {contrast}", marked.index("*"))

    subject, attractor = (f"{noun}s", place) if order == 1 else (noun, f"{place}s".replace("ys", "ies"))
    yield case("verb", f"Everyone says that the *{subject} near the {attractor.replace('chs', 'ches')}", "are", "is")
    determiner = ("those", "that")[::order][0]
    yield case("noun", f"At the {place} we talked about *{determiner} {adjective}", f"{noun}s", noun)
    person = (_WOMEN, _MEN)[::order][0].split()[index // 2]
    yield case("pronoun", f"Last week the *{person} left the {place} early because", "she", "he")
    first, second = _NAMES.split()[index], _NAMES.split()[(index + 5) % 16]
    names, giver = (f"*{first} and {second}", second) if order == 1 else (f"{first} and *{second}", first)
    yield case("receiver", f"After {names} reached the {place} that day {giver} handed a {noun} to", first, second)
    one, other = (_CAPITALS.split()[(index + step) % 16].split(":") for step in (0, 7))
    country = (one, other)[::order][0][0]
    yield case("fact", f"The guide told us that the capital of *{country} is the city of", one[1], other[1])


def cases_of(table: pd.DataFrame) -> list[Case]:
    """From `text`, `continuation` or `label`, and `cue` or `cue_start`. `contrast` and `kind` are optional."""
    table = table.rename(columns=lambda name: str(name).strip().lower()).fillna("").astype(str)
    target = next((name for name in ("continuation", "label") if name in table), None)
    if "text" not in table or target is None or not {"cue", "cue_start"} & set(table):
        raise InputError(
            "Known answers need the columns text, continuation (or label, for a classifier) and cue, the deciding "
            f"word, or cue_start, its offset in the text. These have: {', '.join(table)}."
        )
    return [
        Case(row.get("kind", ""), row["text"], row[target], row.get("contrast", ""), _cue_start(row, number))
        for number, row in enumerate(table.to_dict("records"), 1)
    ]


def _cue_start(row: dict[Any, str], number: int) -> int:
    text, cue, start = row["text"], row.get("cue", "").strip(), row.get("cue_start", "").strip().removesuffix(".0")
    if start.isdecimal() and int(start) < len(text):
        return int(start)
    found = [match.start() for match in re.finditer(rf"(?<!\w){re.escape(cue)}(?!\w)", text)] if cue else []
    if len(found) != 1:
        problem = f"has its cue {cue!r} {len(found)} times" if cue else "has no cue, or a cue_start outside its text"
        raise InputError(f"Known answer {number} {problem}. Give the deciding word's offset as cue_start.")
    return found[0]


def hits(model: Model, cases: Sequence[Case], methods: Sequence[str]) -> pd.DataFrame:
    """Whether each method's top word is the cue, by `kind`, for each case that the model gets right."""
    rows = []
    for case in track(cases, "Testing known answers"):
        if (prediction := _right_prediction(model, case)) is not None:
            positions, spans = list(prediction.rows_of_units("word")), prediction.text.words.spans
            tops = {
                name: np.nan_to_num(unit_scores(prediction, name, "word"), nan=-np.inf).argmax() for name in methods
            }
            found = {name: case.cue_start in range(*spans[positions[top]]) for name, top in tops.items()}
            rows.append({"kind": case.kind, **found})
    return pd.DataFrame(rows, columns=["kind", *methods])


def _right_prediction(model: Model, case: Case) -> Prediction | None:
    """None if the model prefers another answer, since the cue then decided nothing."""
    if model.kind == "classifier":
        prediction = analyze(case.text, model).explain(label=case.target, contrast=case.contrast or None)
    else:
        target, contrast = as_next_word(case.target), as_next_word(case.contrast)
        text = case.text
        if model.kind == "masked":
            if any(len(model.tokenizer.encode_after(text, word)) != 1 for word in filter(None, (target, contrast))):
                return None
            text += f" {model.tokenizer.mask_text}"
        prediction = analyze(text, model).explain(continuation=target, contrast=contrast or None)
    if case.contrast:
        return prediction if prediction.value > 0 else None
    return prediction if prediction.candidates(1)["id"][0] == prediction.target.wanted[0] else None
