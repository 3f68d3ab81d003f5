"""CoNLL-U sentences with their gold part-of-speech tags."""

import io
import json

import conllu
import pandas as pd

from heedful.data.files import File
from heedful.errors import InputError


def read_treebank(file: File) -> pd.DataFrame:
    """`gold_tags` is JSON: the offset and UPOS tag of each written word."""
    try:
        sentences = conllu.parse_incr(io.StringIO(file.text()))
        return pd.DataFrame([_row(index, sentence) for index, sentence in enumerate(sentences) if sentence], dtype=str)
    except (conllu.exceptions.ParseException, KeyError) as error:
        raise InputError(f"{file.name} is not valid CoNLL-U: {error}") from error


def _row(index: int, sentence: conllu.TokenList) -> dict[str, str]:
    upos = {token["id"]: token["upos"] for token in sentence}
    text, tags, covered = "", [], 0
    for token in sentence:
        first, kind, last = token["id"] if isinstance(token["id"], tuple) else (token["id"], "-", token["id"])
        if kind == "-" and first > covered:  # a contraction takes the tag of its first part
            tags.append((len(text), upos[first]))
            text += token["form"] + ("" if (token.get("misc") or {}).get("SpaceAfter") == "No" else " ")
            covered = last
    identifier = sentence.metadata.get("sent_id", str(index))
    return {"utterance_id": identifier, "text": text.rstrip(), "gold_tags": json.dumps(tags)}
