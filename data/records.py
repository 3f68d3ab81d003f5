"""Parquet, Arrow and JSON Lines, whose typed values become text cells."""

import io
import json
from datetime import datetime
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from heedful.data.files import File
from heedful.errors import InputError


def cell_text(value: Any) -> str:
    if value is None or value != value:
        return ""
    if isinstance(value, datetime):
        return str(value).removesuffix(" 00:00:00")
    return ", ".join(map(cell_text, value)) if isinstance(value, list) else str(value)


def as_text_table(table: pa.Table) -> pd.DataFrame:
    return pd.DataFrame({name: list(map(cell_text, table[name].to_pylist())) for name in table.column_names}, dtype=str)


def read_parquet(file: File) -> pd.DataFrame:
    try:
        meta = pq.read_metadata(io.BytesIO(file.content))
        file.check_rows(meta.num_rows)
        file.check_shape(meta.num_rows, meta.num_columns)
        groups = [meta.row_group(index) for index in range(meta.num_row_groups)]
        file.check_cells(sum(group.column(index).num_values for group in groups for index in range(meta.num_columns)))
        file.check_unpacked(sum(group.total_byte_size for group in groups))
        leaves = [column.path for column in meta.schema]
        table = pq.ParquetFile(io.BytesIO(file.content), read_dictionary=leaves).read()
    except (pa.ArrowException, OSError) as error:
        raise InputError(f"{file.name} is damaged, or is not a Parquet file.") from error
    file.check_unpacked(sum(_spelled_out_size(chunk) for column in table.columns for chunk in column.chunks))
    return as_text_table(table)


def _spelled_out_size(values: pa.Array) -> int:
    """One long text, stored once and repeated on every row, is small until it is spelled out."""
    if isinstance(values, pa.DictionaryArray):
        return pc.sum(pc.binary_length(values.dictionary).take(values.indices)).as_py() or 0
    if isinstance(values, pa.StructArray):
        return sum(map(_spelled_out_size, values.flatten()))
    return _spelled_out_size(values.values) if pa.types.is_nested(values.type) else 0


def read_json_lines(file: File) -> pd.DataFrame:
    records, columns = [], set[str]()
    for number, line in enumerate(file.text().split("\n"), 1):
        if line.strip():
            try:
                records.append(_flat(json.loads(line)))
            except (ValueError, AttributeError, RecursionError) as error:
                raise InputError(f"{file.name}, line {number}: not a JSON object of valid text.") from error
            columns.update(records[-1])
            file.check_shape(len(records), len(columns))
    return pd.DataFrame(records, dtype=str).fillna("")


def _flat(record: dict[str, Any], prefix: str = "") -> dict[str, str]:
    cells: dict[str, str] = {}
    for key, value in record.items():
        if isinstance(value, dict):
            cells |= _flat(value, f"{prefix}{key}.")
        else:
            cells[prefix + key.strip()] = cell_text(value).encode().decode()  # refuses half a surrogate pair
    return cells
