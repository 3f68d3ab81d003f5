"""Eight browsers at once for five minutes. Each answer must equal the one that a lone caller gets."""

import statistics
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import driver
import numpy as np
import psutil

from benchmarks.measure import texts_of
from heedful.core import analyze

N_VISITORS, SECONDS = 8, 300
PLOTTED = """key => [...document.querySelector(`.st-key-figure-${key} .js-plotly-plot`).calcdata.at(-1)]
    .map(point => point.s ?? point.y)"""


def visit(server: driver.Server, number: int, texts: list[str], start: threading.Barrier) -> list[tuple]:
    """Visitor 0 sends only full-length texts; odd ones ablate a head of their own."""
    model, ablate, answers = ("gpt2", "distilgpt2")[number // 2 % 2], [(number % 5, number)] * (number % 2), []
    with driver.chromium() as browser:
        user = driver.Visitor(browser, server)
        user.page.set_default_timeout(180_000)
        if ablate:
            user.open("heads", model=model, view="ablate", rank=0, ablate="{}.{}".format(*ablate[0]))
        else:
            user.open(model=model, order="sentence")
        start.wait()
        deadline = time.monotonic() + SECONDS
        for text in texts:
            if (began := time.monotonic()) > deadline:
                break
            before = user.page.url
            user.type("Text", text, "Control+Enter").page.wait_for_function("url => location.href != url", arg=before)
            answers.append(
                (text, model, ablate, user.settle().page.evaluate(PLOTTED, "importance"), time.monotonic() - began)
            )
        assert not user.complaints, user.complaints
    return answers


def run() -> None:
    texts = [texts_of(1024, 30)] + [texts_of(12 + 4 * number, 200) for number in range(1, N_VISITORS)]
    with driver.serve() as server, ThreadPoolExecutor(N_VISITORS) as threads:
        start, memory = threading.Barrier(N_VISITORS + 1, timeout=300), []
        visits = [threads.submit(visit, server, number, texts[number], start) for number in range(N_VISITORS)]
        start.wait()
        process = psutil.Process(server.process.pid)
        process.cpu_percent()
        for _ in range(10):
            time.sleep(SECONDS / 10)
            memory.append(process.memory_info().rss / 1e9)
        share = process.cpu_percent() / psutil.cpu_count()
        long, *short = (visit.result() for visit in visits)
        assert "Traceback" not in server.log.read_text(), server.log.read_text()
    others = [answer for answers in short for answer in answers]
    gaps = [
        np.abs(analyze(text, model, ablate=ablate).scores()["score"] - shown).max()
        for text, model, ablate, shown, _ in long + others
    ]
    print(
        f"{len(gaps)} answers, {len(long)} of them at 1,024 tokens; largest difference from a lone caller "
        f"{max(gaps):.0e}"
    )
    waits = [answer[-1] for answer in others]
    print(f"Wait for a short text: median {statistics.median(waits):.1f} s, longest {max(waits):.1f} s")
    print(f"The server had {share:.0f}% of the processor, which the browsers share")
    print("Server memory every 30 s, in GB:", *(f"{size:.2f}" for size in memory))
