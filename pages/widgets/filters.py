"""What a visitor asks of the corpus, and the controls for it."""

from dataclasses import dataclass, field

from heedful.data.corpus import Corpus
from heedful.pages.widgets import view
from heedful.pages.widgets.text import literal

_MOST_LISTED_NUMBERS, _MOST_OPTIONS = 12, 1000


@dataclass
class Query:
    text: str = ""
    values: dict[str, list[str]] = field(default_factory=dict)
    ranges: dict[str, tuple[float, float]] = field(default_factory=dict)

    @property
    def filters(self) -> str:
        """Such as `genre: comedy or drama, year: 1980 to 1989`."""
        listed = [f"{column}: {' or '.join(values)}" for column, values in self.values.items()]
        bounded = [f"{column}: {low} to {high}" for column, (low, high) in self.ranges.items()]
        return ", ".join(listed + bounded)


def draw_filter(corpus: Corpus, column: str, query: Query) -> None:
    """Adds the filter to `query` if it is set."""
    label, key, options = literal(column.capitalize()), f"only_{column}", corpus.values(column)
    if len(options) > _MOST_LISTED_NUMBERS and all(map(_is_quantity, options)):
        draw_range(label, key, column, (min(map(int, options)), max(map(int, options))), query)
    elif len(options) > _MOST_OPTIONS:  # too many to send to the browser
        if typed := view.text(label, key, placeholder="Exact name").strip().lower():
            query.values[column] = [option for option in options if option.lower() == typed] or [typed]
    elif options and (chosen := view.several(label, key, options, placeholder="All")):
        query.values[column] = chosen


def draw_range(label: str, key: str, column: str, bounds: tuple[int, int], query: Query) -> None:
    if (chosen := view.span(label, key, *bounds)) != bounds:
        query.ranges[column] = chosen


def _is_quantity(option: str) -> bool:
    """A code such as 00501 is not: a slider would show it as 501."""
    return option.isdecimal() and len(option) < 10 and str(int(option)) == option
