"""Tables as CSV, TSV and JSON, with the model and settings on every row."""

import json
from collections.abc import Mapping

import pandas as pd

from heedful.columns import make_way
from heedful.core.provenance import positions_of, settings_of

# A spreadsheet runs a cell that starts like this, unless it is only a number or only signs, such as "--".
_FORMULA = r"^\s*[=+\-@]"
_HARMLESS = r"\s*(?:[+\-]?(?:\d+(?:[.,]\d*)?|[.,]\d+)(?:[eE][+\-]?\d+)?|[=+\-@][=+\-@.,!?'\s]*)"


def describe(settings: Mapping[str, object]) -> str:
    """Such as `method=kl; layers=0,-1`. Options that are off are left out."""
    shown = {
        key: value for key, value in settings.items() if value is not None and (value is not False or key == "bos")
    }
    return "; ".join(
        f"{key}={','.join(map(str, value)) if isinstance(value, tuple) else value}" for key, value in shown.items()
    )


def recorded(table: pd.DataFrame) -> pd.DataFrame:
    """A flat table that says where its numbers came from."""
    settings, flat = dict(settings_of(table)), table
    is_by_token = "first_position" in settings and not pd.api.types.is_integer_dtype(table.index)
    if not table.columns.is_unique or (is_by_token and table.index.equals(table.columns)):
        places = enumerate(table.columns, positions_of(table).start)
        flat = flat.set_axis([f"{place}:{name}" if place >= 0 else name for place, name in places], axis=1)
    settings.pop("first_position", None)  # the rows say it
    if not pd.api.types.is_integer_dtype(table.index):
        flat = flat.copy().rename_axis(table.index.name or "label").reset_index()
    if is_by_token:
        flat.insert(0, "position", positions_of(table))
    added = {"model": settings.pop("model", ""), "settings": describe(settings)} if settings else {}
    return make_way(flat.rename(columns=str), added).copy().assign(**added)


def _guarded(cells: pd.Series) -> pd.Series:
    return cells.mask(cells.str.contains(_FORMULA, na=False) & ~cells.str.fullmatch(_HARMLESS, na=False), "'" + cells)


def to_text(table: pd.DataFrame, form: str) -> str:
    """`csv` and `tsv` put an apostrophe before text that a spreadsheet would run. `json` is exact."""
    flat = recorded(table)
    if form == "json":
        return json.dumps(json.loads(flat.to_json(orient="records", double_precision=15)), ensure_ascii=False) + "\n"
    for name in flat.select_dtypes(exclude=["number", "bool"]):
        flat[name] = _guarded(flat[name].astype(str))
    flat.columns = pd.Index(_guarded(flat.columns.to_series()))
    return flat.to_csv(index=False, sep="\t" if form == "tsv" else ",", lineterminator="\n", float_format="%.8g")
