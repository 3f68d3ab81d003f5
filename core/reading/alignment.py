"""Put the words of different texts on a common axis: their distance from a critical word, or their region."""

from dataclasses import dataclass
from difflib import SequenceMatcher
from graphlib import CycleError, TopologicalSorter
from itertools import groupby, pairwise
from typing import Literal

import pandas as pd

from heedful.errors import InputError
from heedful.layout import Stimuli, bare, once_each

Kind = Literal["number", "word", "mark", "region"]

_BEFORE, _AFTER = 3, 4
_BLANKS = ["", "na", "nan", "n/a", "null"]
_MARKED, _UNMARKED = ["1", "1.0", "true", "yes"], ["", "0", "0.0", "false", "no"]


@dataclass(frozen=True)
class Alignment:
    steps: pd.Series  # each row's, or missing: whole numbers, or regions as ordered categories
    anchor: str | None = None
    count_from: int | None = None  # only if the anchor holds words' numbers
    left_out: tuple[int, ...] = ()  # texts
    ambiguous: tuple[int, ...] = ()  # those of them that have the critical word more than once

    def warning(self) -> str:
        causes = {
            "points to no word in": [text for text in self.left_out if text not in self.ambiguous],
            "gives a word that comes more than once, and so needs that word's number instead, in": self.ambiguous,
        }
        return " ".join(
            f"{self.anchor} {cause} {len(texts):,} of the texts, which are left out. "
            f"Counting from 0: {', '.join(map(str, texts[:10]))}."
            for cause, texts in causes.items()
            if texts
        )


def anchor_kind(table: pd.DataFrame, anchor: str) -> Kind:
    cells, texts = _cells(table, anchor), table["text_id"]
    if cells.groupby(texts).nunique().max() > 1:
        return "mark" if cells.str.lower().isin(_MARKED + _UNMARKED).all() else "region"
    given = cells[cells != ""]
    if not given.str.fullmatch(r"\d+(\.0*)?").all():
        return "word"
    is_in_its_text = (table["word"].map(bare) == cells)[given.index].groupby(texts).any()
    return "word" if is_in_its_text.all() else "number"


def align(stimuli: Stimuli, anchor: str | None = None, count_from: int = 0) -> Alignment:
    """`anchor` names a column that holds the critical word's number (counted from `count_from`), the word or phrase
    itself, a 0/1 mark on it, or each word's region. Without one, texts are aligned on their first word."""
    table = stimuli.words
    position, texts = table["word_position"], table["text_id"]
    if anchor is None:
        return Alignment(position)
    cells, kind = _cells(table, anchor), anchor_kind(table, anchor)
    ambiguous: list[int] = []
    if kind == "region":
        steps = cells.mask(cells == "").astype(pd.CategoricalDtype(_region_order(table, cells), ordered=True))
    else:
        if kind == "word":
            places, ambiguous = _places_of_words(stimuli, cells)
            critical = texts.map(places)
        elif kind == "mark":
            critical = position.where(cells.str.lower().isin(_MARKED)).groupby(texts).transform("min")
        else:
            is_critical = position == pd.to_numeric(cells, errors="coerce") - count_from
            critical = position.where(is_critical).groupby(texts).transform("min")
        steps = (position - critical).where(lambda distance: distance.between(-_BEFORE, _AFTER)).astype("Int64")
    left_out = tuple(sorted(set(texts) - set(texts[steps.notna()])))
    name = stimuli.source_names.get(anchor, anchor)
    alignment = Alignment(steps, name, count_from if kind == "number" else None, left_out, tuple(ambiguous))
    if steps.isna().all():
        raise InputError(alignment.warning() if ambiguous else f"Column {name!r} does not point to a word in any text.")
    return alignment


def _cells(table: pd.DataFrame, anchor: str) -> pd.Series:
    cells = table[anchor].astype(str).fillna("").str.strip()
    return cells.mask(cells.str.lower().isin(_BLANKS), "")


def _region_order(table: pd.DataFrame, cells: pd.Series) -> list[str]:
    """No one text need have every region."""
    words = once_each(table.assign(_region=cells)[cells != ""])
    regions: TopologicalSorter[str] = TopologicalSorter()
    for _, listed in words.groupby("text_id")["_region"]:
        regions.add(listed.iloc[0])
        for before, after in pairwise(region for region, _ in groupby(listed)):
            regions.add(after, before)
    by_place = words.groupby("_region")["word_position"].mean().sort_values(kind="stable").index
    if pd.to_numeric(by_place, errors="coerce").notna().all():
        return sorted(by_place, key=float)
    try:
        return list(regions.static_order())
    except CycleError:  # as when conditions differ in word order
        return list(by_place)


def _places_of_words(stimuli: Stimuli, cells: pd.Series) -> tuple[dict[int, int], list[int]]:
    """Where each text's critical word or phrase begins, and the texts in which that cannot be told."""
    words = once_each(stimuli.words.assign(_phrase=cells, _item=stimuli.items))
    places, ambiguous = {}, []
    for _, item in words.groupby("_item"):
        by_text = item.groupby("text_id")
        wordings = {text: [bare(word) for word in listed] for text, listed in by_text["word"]}
        found = {text: _occurrences(wordings[text], phrase) for text, phrase in by_text["_phrase"].first().items()}
        for text, own in found.items():
            if len(own) > 1:
                others = [(wordings[other], found[other]) for other in found if other != text]
                if len(own := _where_versions_differ(wordings[text], own, others)) != 1:
                    ambiguous.append(text)
            if len(own) == 1:
                places[text] = own[0]
    return places, sorted(ambiguous)


def _occurrences(words: list[str], phrase: str) -> list[int]:
    """A cell of the text may hold a whole region, and so the whole phrase."""
    wanted = [bare(word) for word in phrase.split()]
    if not wanted:
        return []
    return [
        start
        for start, word in enumerate(words)
        if words[start : start + len(wanted)] == wanted or word == bare(phrase)
    ]


def _where_versions_differ(words: list[str], own: list[int], others: list[tuple[list[str], list[int]]]) -> list[int]:
    """Of a word's occurrences, those that stand where another version of the item has its one critical word."""
    chosen = set()
    for other, theirs in others:
        if len(theirs) != 1:
            continue
        for _, start, stop, other_start, other_stop in SequenceMatcher(None, words, other, False).get_opcodes():
            if other_start <= theirs[0] < other_stop and stop - start == other_stop - other_start:
                chosen.add(start + theirs[0] - other_start)
            elif other_start <= theirs[0] < other_stop:
                chosen.update(range(start, stop))
    return [place for place in own if place in chosen]
