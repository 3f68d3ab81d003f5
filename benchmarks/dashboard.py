"""The dashboard in Chromium, against a bare Streamlit page."""

import statistics
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import driver

from benchmarks.measure import LARGE, costs, seconds, texts_of
from heedful import settings

BARE = [sys.executable, "-m", "streamlit", "run", str(Path(__file__).with_name("bare_page.py"))]
BARE += ["--server.headless=true", "--server.address=localhost", "--browser.gatherUsageStats=false", "--server.port"]
HEATMAP, TABLE = (
    "document.querySelector('.hm image')?.getAttribute('href')",
    "document.querySelector('.turn.chosen')?.innerText",
)
VIEWS = [
    "?view=heads",
    "?view=why",
    "methods",
    "compare",
    "heads",
    "heads?view=ablate",
    "identifiability?source=own",
    "reading?example=text",
]


def reaction(user: driver.Visitor, watched: str, act: Callable[[], None]) -> float:
    """From the last click or key press to the frame in which the result has changed, by the page's own clock."""
    user.page.evaluate(f"""() => {{
        const before = {watched};
        window.took = null;
        for (const name of ['click', 'keydown']) addEventListener(name, () => window.began = performance.now(), true);
        const look = () => [before, undefined].includes({watched})
            ? requestAnimationFrame(look) : window.took = performance.now() - window.began;
        look();
    }}""")
    act()
    took = user.page.wait_for_function("window.took", polling=100).json_value()
    user.settle()
    return took / 1000


def toggling(user: driver.Visitor, label: str) -> float:
    return statistics.median(reaction(user, HEATMAP, user.page.get_by_text(label).click) for _ in range(9))


def typing(user: driver.Visitor, label: str, texts: list[str], key: str, watched: str) -> float:
    box, times = user.page.get_by_label(label, exact=True), []
    for text in texts:
        box.fill(text)
        times.append(reaction(user, watched, lambda: box.press(key)))
    return statistics.median(times)


def run() -> None:
    with driver.chromium() as browser:
        with driver.serve(command=BARE) as server:
            user = driver.Visitor(browser, server)
            bare_load = seconds(lambda: (user.page.goto(server.url), user.page.wait_for_function(HEATMAP)))
            bare = toggling(user.settle(), "Redraw")
            user.context.close()
        short, long = texts_of(16, 9 + len(VIEWS), seed=2), texts_of(1000, 3 + len(VIEWS), seed=2)
        with driver.serve("--corpus", str(LARGE)) as server:
            user, started = driver.Visitor(browser, server), time.perf_counter()
            user.page.goto(server.url)
            user.page.wait_for_selector(".page-title")
            costs("cold server: first paint", time.perf_counter() - started, bare_load)
            user.page.wait_for_function(HEATMAP)
            costs("cold server: first result", time.perf_counter() - started, bare_load)
            for name, texts in (("16", short[:9]), ("1,000", long[:3])):
                costs(
                    f"new text, {name} tokens",
                    typing(user.settle(), "Text", texts, "Control+Enter", HEATMAP),
                    bare,
                    "goal 3x for a sentence",
                )
                costs(f"control change, {name} tokens", toggling(user, "Hide first token"), bare, "goal 2x")
            queries = ["money", "river", "tomorrow", "doctor", "window", "coffee", "never"]
            costs(
                "search of the large corpus",
                typing(user.open("corpus"), "Search", queries, "Enter", TABLE),
                bare,
                "goal 3x",
            )
            for view, *texts in zip(VIEWS, short[9:], long[3:], strict=True):
                path, _, query = view.partition("?")
                for name, text in zip(("16", "1,000"), texts, strict=True):
                    before, options = user.received, dict([query.split("=")] if query else [])
                    took = seconds(lambda: user.open(path, text=text, **options))  # noqa: B023
                    costs(f"open {view}, {name} tokens", took, bare_load, f"{(user.received - before) / 1e6:.2f} MB")
        _with_a_fresh_scan(browser, bare, bare_load)


def _with_a_fresh_scan(browser: object, bare: float, bare_load: float) -> None:
    with tempfile.TemporaryDirectory() as cache:
        (Path(cache) / "corpora").symlink_to(settings.cache_folder() / "corpora")
        with driver.serve("--corpus", str(LARGE), HEEDFUL_CACHE=cache, HEEDFUL_SCAN="") as server:
            user = driver.Visitor(browser, server).open()
            costs("Rankings with no scan yet", seconds(user.press, "Rankings", "link"), bare_load, "goal about 10 s")
            user.press("Scan the whole corpus").press("Explore", "link").page.wait_for_timeout(15_000)
            costs(
                "new text while a scan runs",
                typing(user, "Text", texts_of(16, 5, seed=3), "Control+Enter", HEATMAP),
                bare,
            )
