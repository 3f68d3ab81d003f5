"""A text with its tokens shaded by score."""

import html

import pandas as pd
import streamlit as st

from heedful.core.figures.kinds import score_name
from heedful.core.provenance import settings_of
from heedful.core.scores import find_score

_MOST_UNFOLDED = 200
_MARK = "background:none;color:inherit;outline:2px solid currentColor;border-radius:4px;padding:0.15em 0;margin:0 2px"


def shaded(text: str, scores: pd.DataFrame, marked: int | None = None) -> None:
    """From a table of `Analysis.scores`. Blue is above zero and orange below. The `marked` position is framed."""
    peak, parts = scores["score"].abs().max(), []
    rows = scores[["position", "token", "score", "rank", "start", "end"]].itertuples(index=False)
    for position, token, score, rank, start, end in rows:
        token = token if end > start else "·"  # a further byte of the character before
        if pd.isna(score):
            look = 'class="missing" title="No score"'
        else:
            colour, strength = "42,127,192" if score >= 0 else "224,123,40", 0.66 * (abs(score) / (peak or 1)) ** 1.5
            look = f'style="background:rgba({colour},{strength:.2f})" title="{score:.4g}, rank {rank}"'
        shown = f"<span {look}>{html.escape(token)}</span>"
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
    amount = f"{row['score']:.3f} {find_score(settings['method']).unit}".strip()
    return f"{subject}: {amount}, rank {row['rank']} of {scores['score'].count():,}."
