"""A view's values as a query that a server will accept, however long its text."""

import base64
import hashlib
import json
import threading
import zlib
from urllib.parse import urlencode

from cachetools import TTLCache

_LONGEST_QUERY = 7_500  # proxies commonly refuse a request line of 8 KB
_LONG_VALUE, _MOST_UNPACKED = 200, 2_000_000
_HELD_CHARACTERS, _HELD_SECONDS = 20_000_000, 3600

_held: TTLCache = TTLCache(_HELD_CHARACTERS, _HELD_SECONDS, getsizeof=lambda text: min(len(text), _HELD_CHARACTERS))
_lock = threading.Lock()


def shortened(values: dict[str, str]) -> dict[str, str]:
    """Long values are compressed if need be. Failing that the server holds them for a while, so a reload works."""
    if _fits(values):
        return values
    short = {key: value for key, value in values.items() if len(value) <= _LONG_VALUE}
    long = json.dumps({key: value for key, value in values.items() if key not in short}, ensure_ascii=False)
    if len(content := long.encode()) < _MOST_UNPACKED:
        packed = short | {"packed": base64.urlsafe_b64encode(zlib.compress(content, 9)).decode()}
        if _fits(packed):
            return packed
    name = hashlib.sha256(content).hexdigest()[:32]
    with _lock:
        _held[name] = long
    return short | {"held": name}


def is_lasting(query: dict[str, str]) -> bool:
    """Whether it will still open the view tomorrow, or after a restart."""
    return "held" not in query


def expanded(query: dict[str, str]) -> tuple[dict[str, str], bool]:
    """The values of a query, and whether they are all there."""
    values = {key.removeprefix("amp;"): value for key, value in query.items()}  # some mail programs escape a link twice
    packed, name = values.pop("packed", None), values.pop("held", None)
    try:
        if packed is not None:
            values |= _parsed(zlib.decompressobj().decompress(base64.urlsafe_b64decode(packed), _MOST_UNPACKED))
        if name is not None:
            with _lock:
                values |= _parsed(_held[name])
    except (KeyError, ValueError, zlib.error):
        return values, False
    return values, True


def _parsed(content: str | bytes) -> dict[str, str]:
    values = json.loads(content)
    if not isinstance(values, dict):
        raise ValueError("Not the values of a view.")
    return {key: str(value) for key, value in values.items()}


def _fits(values: dict[str, str]) -> bool:
    return len(urlencode(values)) <= _LONGEST_QUERY
