"""What columns are usually called. A name only proposes a role; the table's structure has to bear it out."""

import re
from collections.abc import Iterable

_NUMBER = "(id|no|nr|num|number|index|idx)"
_PERSON = "(subject|subj|sub|participant|reader|worker|pp|ppt)"
_PATTERNS = {  # for a name's letters and digits, the surest first
    "word": ["word", "ialabel|ia|eachword|wordtext|wordform|token|form"],
    "item": ["item", "itemid", f"story{_NUMBER}?", f"(text|passage|item|stimulus|stim){_NUMBER}|text|passage"],
    # Either an item or a part of one
    "sentence": [f"(sentence|sent){_NUMBER}?"],
    "part": [f"(sentence|sent|line|page|screen|paragraph|para|clause|region){_NUMBER}?"],
    # Either an item or its place in one reader's session
    "trial": [f"trial{_NUMBER}?"],
    "condition": ["condition", f"(cond|condition){_NUMBER}?", "ambiguity"],
    "order": [
        f"zone|position|pos|wnum|ianum|(word|token|ia|zone)({_NUMBER}|pos|position|order)((in|within)[a-z]+)?"
        f"|wordin[a-z]+{_NUMBER}|(position|pos)in[a-z]+"
    ],
    "reader": [f"{_PERSON}{_NUMBER}?|pid", "recordingsessionlabel|md5hashofparticipantsipaddress"],
    "rt": [
        "rt|readingtime|meanitemrt|meanrt|rtms|readingtimems",
        "(log|raw|residual)rt|rtlog|(word)?gazedur(ation)?|iafirstrundwelltime|firstrundur|fprt",
    ],
}


def usually(names: Iterable[str], role: str) -> list[str]:
    """The columns whose names suggest the role, the surest first."""
    letters = {name: "".join(filter(str.isalnum, name.lower().replace("#", "no"))) for name in names}
    found = [name for pattern in _PATTERNS[role] for name in letters if re.fullmatch(pattern, letters[name])]
    return list(dict.fromkeys(found))


def choice(role: str, purpose: str) -> str:
    """How to settle a role, on any front end."""
    return f"{purpose} (--{role.replace('_', '-')}, or Columns on the page)."


NAME_THE_GROUPS = choice("group_by", "Name the columns that tell texts apart")
NAME_THE_ORDER = choice("order", "Name the column that numbers the words, or none if the rows are in reading order")
