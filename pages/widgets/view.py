"""The view: every choice on a page, held as text and mirrored in the URL, so that a link reproduces it."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import product
from typing import Any, NoReturn, TypeVar

import streamlit as st

Value = TypeVar("Value")

_TEXT = ("text", "utterance", "line", "whole")
_PLACES = ("span", "token", "position", "query", "remove")  # these mean nothing in another text
_SHARED = (*_TEXT, "model", "bos", "min_tokens")  # these follow the user around
_LIST_SEPARATOR = "|"


@dataclass
class _View:
    page: str = ""
    values: dict[str, dict[str, str]] = field(default_factory=dict)  # by page; "" holds the shared ones
    in_url: dict[str, str] = field(default_factory=dict)
    touched: bool = False  # by a control, since the last run
    from_link: set[str] = field(default_factory=set)
    rejected: list[str] = field(default_factory=list)
    versions: Counter[str] = field(default_factory=Counter)  # of each control


def _view() -> _View:
    return st.session_state.setdefault("view", _View())


def _values(key: str, page: str | None = None) -> dict[str, str]:
    return _view().values.setdefault("" if key in _SHARED else page or _view().page, {})


def begin(page: str) -> None:
    """Take the URL's word when it is news: a link, or the back button. A menu click brings an empty one."""
    view, url = _view(), st.query_params.to_dict()
    is_news = url != view.in_url if page == view.page else bool(url)
    view.page, view.from_link, view.rejected = page, set(), []
    if is_news and not view.touched:
        view.values |= {"": {}, page: {}}
        put(**{key.removeprefix("amp;"): value for key, value in url.items()})  # some mail programs escape a link twice
        view.from_link, view.in_url = set(url), url
    view.touched = False


def end() -> None:
    _view().in_url, _view().touched = current(), False
    if st.query_params.to_dict() != current():
        st.query_params.from_dict(current())


def current() -> dict[str, str]:
    view = _view()
    return view.values.get("", {}) | view.values.get(view.page, {})


def rejected() -> list[str]:
    """The parts of a link that made no sense."""
    return _view().rejected


def get(key: str, default: str = "") -> str:
    return _values(key).get(key, default)


def put(_page: str | None = None, /, **values: object) -> None:
    """None removes a value. A change of text also removes every page's places in the old one."""
    _view().touched = True
    before = [_values(key).get(key) for key in _TEXT]
    _store(_page, values)
    if any(before) and before != [_values(key).get(key) for key in _TEXT]:
        for page, key in product(_view().values, _PLACES):
            _view().values[page].pop(key, None)
        _store(_page, values)  # places given with the new text are in it


def _store(page: str | None, values: Mapping[str, object]) -> None:
    for key, value in values.items():
        if value is None:
            _values(key, page).pop(key, None)
        else:
            _values(key, page)[key] = _as_text(value)


def reject(key: str) -> None:
    if key in _view().from_link:
        _view().rejected.append(key)
    _values(key).pop(key, None)


def go(page: str, /, clean: object = False, **values: object) -> NoReturn:
    """Open a page. If `clean`, it has only these values, and the model and corpus of the menus above it."""
    if clean:
        _view().values[page] = {}
        values = dict.fromkeys((*_TEXT, "bos")) | values
    put(page, **values)
    st.switch_page(f"pages/{page.lower()}.py")


def read(key: str, default: Value, parse: Callable[[str], Value]) -> Value:
    """`parse` raises ValueError or LookupError for text that is not allowed."""
    if key in _values(key):
        with suppress(ValueError, LookupError):
            if (value := parse(get(key))) == default:
                del _values(key)[key]
            return value
        reject(key)
    return default


def _as_text(value: object) -> str:
    if isinstance(value, list | tuple):
        return _LIST_SEPARATOR.join(str(item).replace("%", "%25").replace(_LIST_SEPARATOR, "%7C") for item in value)
    return str(int(value) if isinstance(value, bool) else value)


def _as_list(text: str) -> list[str]:
    return [item.replace("%7C", _LIST_SEPARATOR).replace("%25", "%") for item in text.split(_LIST_SEPARATOR) if item]


def control(
    widget: Callable[..., Any],
    label: str,
    key: str,
    value: Value,
    store: Callable[[Any], dict[str, object]] | None = None,
    **options: Any,
) -> Value:
    """Draw a widget that shows `value` and stores a change under `key`, or as the values that `store` makes of it."""
    # A widget in a closed popover never hears of a new value, and would send its old one back. So replace it.
    versions = _view().versions
    if st.session_state.get(f"{key}-control-{versions[key]}", value) != value:
        versions[key] += 1
    name = f"{key}-control-{versions[key]}"

    def changed() -> None:
        put(**(store(st.session_state[name]) if store else {key: st.session_state[name]}))

    if widget == st.selectbox:
        options["index"] = options["options"].index(value)
    else:
        options["default" if "options" in options else "value"] = value
    widget(label, key=name, on_change=changed, **options)
    return value


def _titles(options: Iterable[Value]) -> dict[Value, str]:
    return dict(options) if isinstance(options, Mapping) else {option: str(option) for option in options}


def choice(
    label: str,
    key: str,
    options: Iterable[Value],
    default: Value | None = None,
    widget: Any = st.selectbox,
    **more: Any,
) -> Value:
    """`options` may map each value to its title. The default is the first."""
    titles = _titles(options)
    value = read(key, next(iter(titles)) if default is None else default, {str(o): o for o in titles}.__getitem__)
    return control(widget, label, key, value, options=list(titles), format_func=titles.get, **more)


def segments(label: str, key: str, options: Iterable[Value], **more: Any) -> Value:
    return choice(label, key, options, widget=st.segmented_control, required=True, wrap=True, **more)


def tabs(options: Mapping[str, str], **more: Any) -> str:
    """Only the chosen one's code runs."""
    return segments("View", "view", options, label_visibility="collapsed", **more)


def several(
    label: str,
    key: str,
    options: Iterable[Value],
    default: Iterable[Value] = (),
    widget: Any = st.multiselect,
    **more: Any,
) -> list[Value]:
    titles = _titles(options)
    by_text = {str(option): option for option in titles}
    value = read(key, list(default), lambda text: [by_text[item] for item in dict.fromkeys(_as_list(text))])
    if widget == st.multiselect:
        more["select_all"] = False  # or Enter after typing 0.10 would also choose 10.10
    return control(widget, label, key, value, options=list(titles), format_func=titles.get, **more)


def _within(text: str, low: int, high: int) -> int:
    if not low <= int(text) <= high:
        raise ValueError(text)
    return int(text)


def integer(key: str, low: int, high: int, default: int) -> int:
    return read(key, default, lambda text: _within(text, low, high))


def number(label: str, key: str, low: int, high: int, default: int, **more: Any) -> int:
    return control(st.number_input, label, key, integer(key, low, high, default), min_value=low, max_value=high, **more)


def span(label: str, key: str, low: int, high: int, **more: Any) -> tuple[int, int]:
    def parse(text: str) -> tuple[int, int]:
        start, stop = sorted(_within(item, low, high) for item in _as_list(text))
        return start, stop

    if low == high:  # a slider needs room to move
        return low, high
    return control(st.slider, label, key, read(key, (low, high), parse), min_value=low, max_value=high, **more)


def flag(key: str, default: bool = False) -> bool:
    return read(key, default, {"0": False, "1": True}.__getitem__)


def switch(label: str, key: str, default: bool = False, **more: Any) -> bool:
    return control(st.toggle, label, key, flag(key, default), **more)


def text(label: str, key: str, default: str = "", widget: Any = st.text_input, **more: Any) -> str:
    return control(widget, label, key, read(key, default, str), **more)
