"""Split text into cells, however long they are, and leave the caller's `csv.field_size_limit` alone."""

import importlib.util
import io
from typing import Any

from heedful.limits import MAX_FILE_BYTES


def _own_csv_module() -> Any:
    """The limit belongs to an instance of the `_csv` module, so a second instance has its own."""
    spec: Any = importlib.util.find_spec("_csv")
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    module.field_size_limit(MAX_FILE_BYTES)
    return module


_csv = _own_csv_module()
QuotingError = _csv.Error


def csv_reader(text: str, delimiter: str, **dialect: Any) -> Any:
    """As `csv.reader` gives."""
    return _csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True, **dialect)
