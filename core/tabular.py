"""Tables as CSV, TSV and JSON, with the model and settings on every row."""

import json
import math
from collections.abc import Mapping

import pandas as pd

from heedful.columns import with_names_freed
from heedful.core.provenance import position_columns, printed_settings, row_numbers

# A spreadsheet runs a cell that starts like this, unless it is only a number or only signs, such as "--".
_FORMULA = r"^\s*[=+\-@]"
_HARMLESS = r"\s*(?:[+\-]?(?:\d+(?:[.,]\d*)?|[.,]\d+)(?:[eE][+\-]?\d+)?|[=+\-@][=+\-@.,!?'\s]*)"


def describe(settings: Mapping[str, object]) -> str:
    """Such as `method=kl; layers=0,-1`. Options that are off are left out, unless that is where two differ."""
    shown = {
        key: value
        for key, value in settings.items()
        if (value is not None and value is not False) or key == "bos" or key.endswith("_b")
    }
    return "; ".join(
        f"{key}={','.join(map(str, value)) if isinstance(value, tuple) else value}" for key, value in shown.items()
    )


def recorded(table: pd.DataFrame) -> pd.DataFrame:
    """A flat table that says where its numbers came from."""
    settings, flat = printed_settings(table), table
    if not pd.api.types.is_integer_dtype(table.index):
        positions = position_columns(table)
        if table.index.equals(table.columns) and (positions or not table.columns.is_unique):  # a map over tokens
            places = zip(row_numbers(table), table.columns, strict=True)
            flat = flat.set_axis(_distinct([f"{number}:{name}" if number else name for number, name in places]), axis=1)
        flat = flat.copy().rename_axis(table.index.name or "label").reset_index()
        for name in reversed(positions):
            if name not in flat:
                flat.insert(0, name, pd.array(list(positions[name]), "Int64"))
    added = {"model": settings.pop("model", ""), "settings": describe(settings)} if settings else {}
    return with_names_freed(flat.rename(columns=str), added).copy().assign(**added)


def _distinct(names: list[str]) -> list[str]:
    """Words that one of two aligned texts lacks have no number there, and may be equal."""
    earlier = pd.Series(names).groupby(names).cumcount()
    return [f"{name} ({count + 1})" if count else name for name, count in zip(names, earlier, strict=True)]


def _guarded(cells: pd.Series) -> pd.Series:
    return cells.mask(cells.str.contains(_FORMULA, na=False) & ~cells.str.fullmatch(_HARMLESS, na=False), "'" + cells)


def to_text(table: pd.DataFrame, form: str) -> str:
    """`csv` and `tsv` put an apostrophe before text that a spreadsheet would run. `json` is exact."""
    flat = recorded(table)
    if form == "json":
        for name in flat.select_dtypes("floating"):  # JSON has no such number, and null would mean missing
            if flat[name].abs().eq(math.inf).any():
                flat[name] = flat[name].astype(object).replace({math.inf: "Infinity", -math.inf: "-Infinity"})
        return json.dumps(json.loads(flat.to_json(orient="records", double_precision=15)), ensure_ascii=False) + "\n"
    for name in flat.select_dtypes(exclude=["number", "bool"]):
        flat[name] = _guarded(flat[name].astype(str))
    flat.columns = pd.Index(_guarded(flat.columns.to_series()))
    return flat.to_csv(index=False, sep="\t" if form == "tsv" else ",", lineterminator="\n", float_format="%.8g")
