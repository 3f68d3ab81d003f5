"""Bytes as text."""

import chardet

from heedful.errors import InputError

_UNICODE = ["utf-8", "utf-8-sig", "utf-16"]
_ENCODINGS = [
    *_UNICODE,
    *(f"cp{page}" for page in range(1250, 1258)),
    *("mac-roman", "koi8-r", "cp874", "cp932", "cp949", "gb18030", "big5"),
]
_ASCII = bytes(range(128))
_WESTERN_SIGNS = "€£…‘’“”–—\xa0".encode("cp1252")
_WESTERN_LETTERS = set("àáäçèéëíïñóöúü".encode("cp1252"))


def decode(name: str, content: bytes) -> tuple[str, str]:
    """The text, and the name of its encoding."""
    if content.isascii() and b"\0" not in content:  # nothing to guess, and guessing takes a second for 100 MB
        return content.decode(), "utf-8"
    candidates = [*_UNICODE, "cp1252"] if _is_plainly_western(content) else _ENCODINGS
    guess = chardet.detect(content, max_bytes=len(content) + 1, include_encodings=candidates)
    encoding = guess["encoding"] or "utf-8"
    try:
        text = content.decode(encoding)
    except UnicodeDecodeError as error:
        raise _not_text(name) from error
    if "\0" in text:
        raise _not_text(name)
    if candidates is _ENCODINGS and not encoding.lower().startswith("utf"):
        _check_not_damaged_utf8(name, content)
    return text, encoding


def _is_plainly_western(content: bytes) -> bool:
    """Curly quotes and an accent or two are too little for the library to go on: it takes `éé` for Hebrew."""
    letters = set(content.translate(None, _ASCII + _WESTERN_SIGNS))
    return len(letters) <= 2 and letters <= _WESTERN_LETTERS


def _not_text(name: str) -> InputError:
    return InputError(f"{name} is not text in a known encoding. Save it as UTF-8.")


def _check_not_damaged_utf8(name: str, content: bytes) -> None:
    """One stray byte must not turn every `It’s` into `Itâ€™s`."""
    valid = content.decode("utf-8", "ignore")
    n_stray = len(content) - len(valid.encode())
    n_whole = len(valid) - len(valid.encode("ascii", "ignore"))
    if n_whole >= n_stray:
        marked = content.decode("utf-8", "replace")
        line = marked.count("\n", 0, marked.find("\ufffd")) + 1
        raise InputError(f"{name} is UTF-8, but line {line} has a byte that is not. Retype the odd character there.")
