"""Which rows of a table make a conversation, and in what order: by the columns' names, or else by their structure."""

from dataclasses import dataclass

import pandas as pd

from heedful.data.lookup import find_column

_CONVERSATION_NAMES = [
    f"{noun}{ending}"
    for ending in ("id", "no", "number", "")
    for noun in ("conversation", "dialogue", "dialog", "conv", "convo", "chat", "thread")
]
_TURN_NAMES = [
    *(f"turn{ending}" for ending in ("", "id", "no", "number", "index", "idx")),
    *(f"{noun}{ending}" for noun in ("utterance", "message") for ending in ("id", "no", "number", "index", "idx")),
]
_FEWEST_UNNAMED = 3  # conversations, before structure alone is believed


@dataclass(frozen=True)
class Conversations:
    column: str | None = None
    turn_column: str | None = None
    ids: pd.Series | None = None
    turns: pd.Series | None = None  # only if the rows are not in spoken order already


def find_conversations(table: pd.DataFrame, texts: pd.Series) -> Conversations:
    """`table` has the stripped cells of the other columns."""
    if table.empty:
        return Conversations()
    column = _named_conversation(table)
    turn_column = _named_turn(table)
    if column is None:
        if texts.eq(texts.shift()).mean() > 0.5:  # a sentence beside each of its words
            return Conversations()
        column, turn_column = _by_structure(table, turn_column)
    elif turn_column is None and column != "conversation_id":
        turn_column = next((name for name in table if _counts_within(table[name], table[column])), None)
    turns = _turn_numbers(table[turn_column]) if turn_column else None
    if column:
        ids = table[column] if column == "conversation_id" else _told_apart(table[column], turns)
    elif turns is not None and (starts := _starts(turns)) is not None:
        ids = (starts.cumsum() - 1).astype(str)
    else:
        return Conversations()
    is_in_order = turns is None or not turns.groupby(ids).diff().lt(0).any()
    return Conversations(column, turn_column, ids, None if is_in_order else turns)


def _letters(name: str) -> str:
    return "".join(filter(str.isalnum, name.lower()))


def _named_conversation(table: pd.DataFrame) -> str | None:
    if "conversation_id" in table:
        return "conversation_id"
    column = find_column(table, _CONVERSATION_NAMES, _letters)
    return column if column and not table[column].is_unique else None


def _named_turn(table: pd.DataFrame) -> str | None:
    """A `turn` of names says who speaks, not when."""
    named = filter(None, (find_column(table, [name], _letters) for name in _TURN_NAMES))
    return next((name for name in named if _turn_numbers(table[name]) is not None), None)


def _turn_numbers(cells: pd.Series) -> pd.Series | None:
    """A row without a number stays beside the row above it, so that one bad cell does not undo the order."""
    numbers = pd.to_numeric(cells.str.normalize("NFKC"), errors="coerce").astype(float)
    numbers = numbers.where(numbers.abs().lt(10**15) & numbers.eq(numbers.round()))
    return numbers.ffill().bfill().astype("int64") if numbers.notna().mean() > 0.5 else None


def _whole_numbers(cells: pd.Series) -> pd.Series | None:
    if not cells.str.fullmatch(r"-?[0-9]{1,15}(?:\.0)?").all():
        return None
    return cells.str.removesuffix(".0").astype("int64")


def _starts(turns: pd.Series) -> pd.Series | None:
    """Where a count starts again from 0 or 1, if that and going up by one is all that it does."""
    starts = turns == turns.iloc[0]
    is_a_count = turns.iloc[0] in (0, 1) and (starts | turns.diff().eq(1)).all()
    return starts if is_a_count and 1 < starts.sum() < len(turns) else None


def _counts_within(cells: pd.Series, ids: pd.Series) -> bool:
    """Whether the cells number each conversation's rows from 0 or from 1, in any order."""
    numbers = _whole_numbers(cells)
    if numbers is None or numbers.min() not in (0, 1) or numbers.max() == numbers.min():
        return False
    return bool(numbers.groupby(ids).rank(method="first").eq(numbers - numbers.min() + 1).all())


def _by_structure(table: pd.DataFrame, turn_column: str | None) -> tuple[str | None, str | None]:
    """A column within whose values another numbers the rows. Equal runs of an unnamed count are a factorial design."""
    for turn in [turn_column] if turn_column else list(table):
        turns = _whole_numbers(table[turn])
        if turns is None or turns.min() not in (0, 1):
            continue
        sizes = turns.value_counts()
        if sizes.max() < 2 or not (turn_column or (sizes.max() >= _FEWEST_UNNAMED and sizes.nunique() > 1)):
            continue
        for name in table.columns.drop(turn):
            could_be_ids = table[name].nunique() == sizes.max() and (turn_column or _is_in_runs(table[name]))
            if could_be_ids and _counts_within(table[turn], table[name]):
                return name, turn
    return None, turn_column


def _is_in_runs(cells: pd.Series) -> bool:
    return bool(cells.ne(cells.shift()).sum() == cells.nunique())


def _told_apart(ids: pd.Series, turns: pd.Series | None) -> pd.Series:
    """An id that comes back with the same turns, as in another episode, is another conversation."""
    if turns is None or not pd.DataFrame({"id": ids, "turn": turns}).duplicated().any():
        return ids
    runs = ids.ne(ids.shift()).cumsum() - 1
    return ids if pd.DataFrame({"run": runs, "turn": turns}).duplicated().any() else runs.astype(str)
