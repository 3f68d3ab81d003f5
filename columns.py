"""What corpus readers and analyses agree on about a table of utterances."""

import pandas as pd

# Any other column describes the utterance, and serves as a filter or a grouping.
STRUCTURAL = ("utterance_id", "text", "raw_text", "n_tokens", "gold_tags", "conversation_id", "turn", "order")


def single_values(cells: pd.Series, column: str) -> pd.Series:
    """A cell of `genre` lists several values; its index is repeated for each. Empty cells are dropped."""
    values = cells.str.split(", ").explode() if column == "genre" else cells
    return values[values != ""]
