"""A text with its tokens shaded by score."""

import html

import pandas as pd
import streamlit as st


def shaded(text: str, scores: pd.DataFrame) -> None:
    """From a table of `Analysis.scores`. Blue is above zero and orange below."""
    peak = scores["score"].abs().max()
    parts = []
    for token, score, rank, start, end in scores[["token", "score", "rank", "start", "end"]].itertuples(index=False):
        token = token if end > start else "·"  # a further byte of the character before
        if pd.isna(score):
            look = 'class="missing" title="No score"'
        else:
            colour, strength = "42,127,192" if score >= 0 else "224,123,40", 0.66 * (abs(score) / (peak or 1)) ** 1.5
            look = f'style="background:rgba({colour},{strength:.2f})" title="{score:.4g}, rank {rank}"'
        parts.append(f"{' ' * text[start : start + 1].isspace()}<span {look}>{html.escape(token)}</span><wbr>")
    size = "long" if len(scores) > 60 else ""
    attributes = f'class="sentence {size}" tabindex="0" role="group" aria-label="The text, shaded by score"'
    st.html(f"<div {attributes}>{''.join(parts)}</div>")
