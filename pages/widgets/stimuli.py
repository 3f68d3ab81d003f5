"""Choose the stimuli for the Reading page."""

from collections.abc import Hashable
from typing import Any

import pandas as pd
import streamlit as st

from heedful.data.lookup import UnclearColumnError
from heedful.data.stimuli import from_sentences, from_texts, read_stimuli
from heedful.data.tables import TABLE_SUFFIXES
from heedful.errors import InputError
from heedful.pages.widgets import picker, view
from heedful.pages.widgets.uploads import uploader
from heedful.pages.widgets.working import remember

_GARDEN_PATH = {
    "condition": ["ambiguous", "with a comma"],
    "critical_word": ["boiled", "boiled"],
    "sentence": [f"While the cook stirred{comma} the soup boiled over on the stove." for comma in ("", ",")],
}


def choose_stimuli(below: Any) -> tuple[Hashable, pd.DataFrame]:
    """The stimuli, and a key that changes when they do. The text box, if there is one, goes `below`."""
    hint = "Running text (.txt), or a table with a sentence or a word on each row. Only you can see it."
    sent = uploader("Your stimuli", "stimuli-file", (".txt", *TABLE_SUFFIXES), help=hint, width=420)
    if sent is None:
        examples = {"pair": "A model-written garden path", "text": "The current text"}
        if view.segments("Or try", "example", examples) == "pair":
            return "pair", from_sentences(pd.DataFrame(_GARDEN_PATH), "sentence")
        with below:
            picker.pick(stepping_lines=False)
        return tuple(lines := picker.current_lines()), from_texts(lines)
    file_id, file = sent
    with st.popover("Columns", icon=":material/view_column:"):
        hint = "For a table with a word on each row."
        group_by = view.text("Columns that tell texts apart", "group_by", placeholder="item, condition", help=hint)
        hint = "For a table with a sentence on each row."
        column = view.text("Column with the sentences", "text_column", placeholder="Found by itself", help=hint)
    key = file_id, group_by, column
    try:
        return key, remember("stimuli", key, lambda: read_stimuli(file, group_by, column))
    except UnclearColumnError as error:
        cause = (
            error if column or group_by else f"It is unclear which column holds the text: {', '.join(error.columns)}."
        )
        raise InputError(f"{cause} Name it under “Columns”.") from error
