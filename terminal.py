"""How commands speak: results on standard output, notes and progress on standard error."""

import io
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from heedful.progress import listening

if TYPE_CHECKING:
    import pandas as pd
    from tqdm import tqdm


def use_utf8() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")


def print_table(table: "pd.DataFrame", form: str) -> None:
    from heedful.core.tabular import describe, to_text

    if form != "table":
        sys.stdout.write(to_text(table, form))
        return
    ranks = {name: table[name].astype("string").fillna("-") for name in table.select_dtypes("Int64")}
    shown = table.assign(**ranks).to_string(index=False, float_format="{:.4f}".format, na_rep="-")
    print(shown if len(table) else "No rows.")
    note(describe(table.attrs))


@contextmanager
def progress_bar() -> Iterator["tqdm"]:
    """Shown after two seconds of work; in a log, a line every half minute."""
    from tqdm import tqdm

    interval = 0.2 if sys.stderr.isatty() else 30
    layout = "{desc} {percentage:3.0f}% |{bar:20}| {elapsed} gone, {remaining} left"
    with tqdm(total=1, bar_format=layout, delay=2, mininterval=interval, miniters=0, smoothing=0, leave=False) as bar:

        def show(share: float, label: str) -> None:
            if label != bar.desc:
                bar.set_description_str(label, refresh=False)
                bar.n, bar.last_print_n = 0, 0
                bar.start_t = bar.last_print_t = time.time()
            bar.update(share * bar.total - bar.n)

        with listening(show):
            yield bar


def note(message: str) -> None:
    if message:
        print("\r\033[K" * sys.stderr.isatty() + message, file=sys.stderr)  # over the progress bar, if one is up
