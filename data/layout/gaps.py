"""Rows go missing, as when outliers are trimmed. A text is scored whole, or not at all."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from heedful.data.layout.cells import Codes, first_rows
from heedful.layout import bare

WHAT_TO_DO = (
    "The model would read the other words as if they were adjacent. Keep every word's row and blank its time, or add "
    "a column with the whole sentence. To score the words as they stand, close the gaps (--close-gaps, or Columns "
    "on the page)."
)


def missing_numbers(text: Codes, numbers: np.ndarray) -> Iterator[tuple[int, list[str]]]:
    """Each text that lacks words, and their numbers. Both arguments have a value for each word, in reading order."""
    if (numbers % 1).any():  # such as onset times, which order words and do not count them
        return
    is_first = np.append(True, text[1:] != text[:-1])
    step = max(int(np.gcd.reduce(np.diff(numbers)[~is_first[1:]].astype(int), initial=0)), 1)
    if numbers.min() % step:  # 10, 20, 30 counts in tens, but 1, 3, 5 lacks words
        step = 1
    before = np.append(0, numbers[:-1])
    before[is_first] = min(numbers.min() - step, 0)
    if _run_on(numbers[is_first], numbers[np.roll(is_first, -1)], step):
        before[is_first] = numbers[is_first] - step
    holes = pd.DataFrame({"text": text, "low": before + step, "high": numbers - step}).query("low <= high")
    for index, own in holes.groupby("text", sort=False):
        spans = zip(own["low"].astype(int), own["high"].astype(int), strict=True)
        yield index, [str(low) if low == high else f"{low}-{high}" for low, high in spans]


def _run_on(starts: np.ndarray, ends: np.ndarray, step: int) -> bool:
    """Whether the numbers go on from one text to the next, so that none says where a text should start."""
    order = np.argsort(starts)
    never_overlap = (starts[order][1:] > ends[order][:-1]).all()
    return len(starts) > 1 and bool(never_overlap or np.isin(starts - step, ends).mean() >= 0.5)


def places_in(whole: list[str], words: list[str], numbers: np.ndarray | None) -> list[int] | None:
    """Where each of the words stands in the whole text, if there is one way to place them."""
    whole, words = [bare(word) for word in whole], [bare(word) for word in words]
    if numbers is not None:
        for first in (1, 0):
            places = [int(number) - first for number in numbers]
            is_inside = places[0] >= 0 and places[-1] < len(whole) and len(set(places)) == len(places)
            if is_inside and [whole[place] for place in places] == words:
                return places
    earliest, from_the_end = earliest_places(whole, words), earliest_places(whole[::-1], words[::-1])
    if earliest and from_the_end and earliest == [len(whole) - 1 - place for place in reversed(from_the_end)]:
        return earliest
    return None


def earliest_places(whole: list[str], words: list[str]) -> list[int] | None:
    """None unless the words are all in the whole, in order."""
    remaining = enumerate(whole)
    places = [next((place for place, other in remaining if other == word), -1) for word in words]
    return None if -1 in places else places


def shortened_copy(texts: list[list[str]], kinds: Codes) -> tuple[int, int] | None:
    """A text that is another of its kind with words left out, and that other."""
    by_length = np.argsort([-len(words) for words in texts], kind="stable")
    longest = by_length[first_rows(kinds[by_length])][kinds]
    for index, (words, other) in enumerate(zip(texts, longest, strict=True)):
        if len(texts[other]) / 2 <= len(words) < len(texts[other]) and earliest_places(texts[other], words):
            return index, int(other)
    return None
