import os
import re
from pathlib import Path

import psutil
import pytest
import reference

CORPUS = "\n".join(f"{first} {second}" for first in reference.LINES[:10] for second in reference.LINES).encode()


def workers(server):
    children = psutil.Process(server.process.pid).children()
    return [child for child in children if child.status() != psutil.STATUS_ZOMBIE and "-m" in child.cmdline()]


def start_scan(user):
    user.page.get_by_role("button", name="Scan the whole corpus").click()
    user.page.get_by_role("button", name="Stop scanning").wait_for()
    worker = max(workers(user.server), key=psutil.Process.create_time)
    worker.suspend()  # so that it cannot finish first
    user.page.wait_for_function("document.cookie.includes('heedful_browser')")
    return worker


@pytest.fixture
def server(start_server, tiny, tmp_path):
    (tmp_path / "corpus.txt").write_bytes(CORPUS)
    server = start_server(HEEDFUL_CORPUS=str(tmp_path / "corpus.txt"), HEEDFUL_MODELS=tiny, TMPDIR=str(tmp_path))
    yield server
    for worker in workers(server):  # a suspended one would not notice that the server has gone
        worker.kill()


def test_a_scan_can_be_stopped_after_a_reload_and_an_orphan_gives_way(visitor, server):
    starter = visitor(server).open("rankings", model="tiny")
    named = re.search(r"scans/\w+", starter.page.get_by_text("Saved in").inner_text())[0]
    assert Path(os.environ["HEEDFUL_CACHE"], named, "_manifest.json").exists()
    worker = start_scan(starter)

    other = visitor(server)
    other.page.goto(starter.page.url)
    other.page.get_by_text("Scanning in the background").wait_for()
    assert not other.page.get_by_role("button", name="Stop scanning").count()
    starter.page.reload()
    starter.page.get_by_role("button", name="Stop scanning").click()
    starter.page.get_by_role("button", name="Scan the whole corpus").wait_for()
    worker.wait(timeout=60)

    starter.settle().press("Corpus").upload("corpus-file", "mine.txt", CORPUS[: len(CORPUS) // 2])
    starter.page.keyboard.press("Escape")
    starter.page.get_by_text("temporary folder").wait_for()
    orphan = start_scan(starter.settle())
    starter.page.reload()
    starter.page.get_by_role("button", name="Stop scanning").wait_for()
    start_scan(other.open("rankings", model="tiny"))
    orphan.wait(timeout=60)
    other.page.get_by_role("button", name="Stop scanning").click()
    other.page.get_by_role("button", name="Scan the whole corpus").wait_for()
