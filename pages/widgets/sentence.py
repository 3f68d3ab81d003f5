"""A text with its tokens shaded by score."""

import html
import math

import pandas as pd
import streamlit as st

from heedful.core.figures.kinds import score_name, unranked_template
from heedful.core.provenance import settings_of
from heedful.core.scores import find_score

_MOST_UNFOLDED = 200
_DIMMED = "opacity:0.6;font-size:0.8em"
_MARK = "background:none;color:inherit;outline:2px solid currentColor;border-radius:4px;padding:0.15em 0;margin:0 2px"


def _look(score: float, rank: int, peak: float, is_template: bool) -> str:
    """A unit's attributes. Only one that has a rank is coloured."""
    style = _DIMMED if is_template else ""
    if pd.notna(rank):
        colour, strength = "42,127,192" if score >= 0 else "224,123,40", 0.66 * (abs(score) / (peak or 1)) ** 1.5
        style = f"background:rgba({colour},{strength:.2f});{style}".rstrip(";")
        return f'style="{style}" title="{score:.4g}, rank {rank}"'
    if is_template:
        return f'style="{style}" title="A special or template token, not ranked"'
    return f'class="missing" title="{"Infinite, not ranked" if math.isinf(score) else "No score"}"'


def shaded(text: str, scores: pd.DataFrame, marked: int | None = None) -> None:
    """From a table of `Analysis.scores`. Blue is above zero and orange below. The `marked` position is framed."""
    peak, parts = scores["score"][scores["rank"].notna()].abs().max(), []
    columns = ["position", "token", "score", "rank", "start", "end", "template"]
    rows = scores.reindex(columns=columns, fill_value=False).itertuples(index=False)
    for position, token, score, rank, start, end, is_template in rows:
        token = token if end > start or is_template else "·"  # a further byte of the character before
        shown = f"<span {_look(score, rank, peak, is_template)}>{html.escape(token)}</span>"
        if text[start : start + 1].isspace():
            parts.append(" ")
        parts.append(f'<mark style="{_MARK}">{shown}</mark><wbr>' if position == marked else f"{shown}<wbr>")
    size = "long" if len(scores) > 60 else ""
    attributes = f'class="sentence {size}" tabindex="0" role="group" aria-label="The text, shaded by score"'
    if marked is not None and len(scores) <= _MOST_UNFOLDED:  # or it might be scrolled out of sight
        attributes += ' style="max-height:none;overflow:visible"'
    st.html(f"<div {attributes}>{''.join(parts)}</div>")


def standing(scores: pd.DataFrame, position: int) -> str:
    """Such as "KL of “dog” (token 8): 0.957 nats, rank 1 of 12."."""
    settings, row = settings_of(scores), scores.iloc[position]
    subject = f"{score_name(scores)} of “{row['token']}” ({settings['unit']} {position})"
    if pd.isna(row["score"]):
        return f"{subject}: none."
    if math.isinf(row["score"]):
        return f"{subject}: infinite."
    amount = f"{row['score']:.3f} {find_score(settings['method']).unit}".strip()
    if unranked_template(scores)[position]:
        return f"{subject}: {amount}, not ranked because it is not part of your text."
    return f"{subject}: {amount}, rank {row['rank']} of {scores['rank'].count():,}."
