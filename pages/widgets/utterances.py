"""A table of utterances, each one click away from Explore."""

from collections.abc import Callable
from typing import Any

import pandas as pd
import streamlit as st

from heedful.pages.widgets import picker, view


def listing(
    rows: pd.DataFrame,
    columns: dict[str, Any],
    key: str,
    explore: Callable[[pd.Series], object] | None = None,
    **more: Any,
) -> Any:
    """`rows` has `utterance_id` and `text`; `columns` configures those to show. `explore` opens a clicked row."""
    button = st.column_config.ButtonColumn(
        "", width=80, pinned=True, key=f"{key}-open", on_click=lambda: _ask_to_open(rows, key)
    )
    if (row := st.session_state.pop("open in Explore", None)) is not None:
        (explore or _explore)(row)
    shown = rows[list(columns)].assign(_open="Explore")[["_open", *columns]]
    return st.dataframe(
        shown,
        hide_index=True,
        column_config={"_open": button} | columns,
        key=key,
        placeholder="",
        alt="Utterances",
        **more,
    )


def _ask_to_open(rows: pd.DataFrame, key: str) -> None:
    st.session_state["open in Explore"] = rows.iloc[st.session_state[f"{key}-open"]["row"]]


def _explore(row: pd.Series) -> None:
    view.go("Explore", **picker.address(row["utterance_id"], row["text"]))
