import errno
import signal
import subprocess
import sys
import threading
import time
import types

import duckdb
import numpy as np
import pandas as pd
import pytest
import reference

from heedful.core.scan import background as background_module
from heedful.core.scan.background import BackgroundScan
from heedful.core.scan.folder import ScanFolder
from heedful.core.scan.run import scan
from heedful.errors import InputError


@pytest.fixture(scope="module")
def utterances():
    texts = [f"{first} {second}" for first in reference.LINES[:20] for second in reference.LINES]
    return pd.DataFrame({"utterance_id": [f"{index:04}" for index in range(len(texts))], "text": texts})


@pytest.fixture(scope="module")
def whole(utterances, tiny, tmp_path_factory):
    return pd.read_parquet(scan(utterances, tmp_path_factory.mktemp("whole"), tiny).path)


def wait_for(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def test_shards_hold_the_plain_scores_and_open_in_pandas_and_duckdb(sample, tmp_path):
    folder = scan(sample.utterances(), tmp_path, limit=12)
    table, texts = pd.read_parquet(tmp_path), sample.table.set_index("utterance_id")["text"]
    for identifier, rows in table.groupby("utterance_id"):
        np.testing.assert_allclose(rows["kl"], reference.kl(reference.encode(texts[identifier])), atol=1e-4)
    assert duckdb.sql(f"SELECT count(DISTINCT utterance_id) FROM '{tmp_path}/*.parquet'").fetchall() == [(12,)]
    assert table["utterance_id"].unique().tolist() != sorted(table["utterance_id"].unique())
    assert len(folder.manifest()["model_revision"]) == 40


def test_a_killed_scan_resumes_with_no_row_lost_or_doubled(utterances, whole, tiny, tmp_path, heedful):
    utterances.to_csv(tmp_path / "corpus.csv", index=False)
    arguments, folder = (
        ["scan", tmp_path / "corpus.csv", "-o", tmp_path / "scan", "--model", tiny],
        ScanFolder(tmp_path / "scan"),
    )
    with subprocess.Popen([sys.executable, "-m", "heedful.cli", *arguments]) as process:
        wait_for(folder.shards)
        process.send_signal(signal.SIGSTOP)
        status, _, message = heedful(*arguments)
        process.kill()
    assert (status, "Another scan" in message) == (1, True)
    assert folder.pending()
    (folder.path / "_partial").write_bytes(b"half a shard")
    assert heedful(*arguments)[0] == 0
    assert not (folder.path / "_partial").exists()
    pd.testing.assert_frame_equal(pd.read_parquet(folder.path), whole)


def test_a_full_disk_corrupts_nothing(utterances, whole, tiny, tmp_path, monkeypatch):
    def fill(_table, file, **_):
        file.write(b"PAR1")
        raise OSError(errno.ENOSPC, "No space left on device")

    scan(utterances, tmp_path, tiny, shards=1)
    with monkeypatch.context() as patch:
        patch.setattr("pyarrow.parquet.write_table", fill)
        with pytest.raises(InputError, match="No space left"):
            scan(utterances, tmp_path, tiny)
    assert pd.read_parquet(tmp_path)["utterance_id"].nunique() == 96
    pd.testing.assert_frame_equal(pd.read_parquet(scan(utterances, tmp_path, tiny).path), whole)


def test_other_settings_and_other_files_are_refused(utterances, tiny, tmp_path):
    scan(utterances, tmp_path / "scan", tiny, limit=5)
    before = {path: path.read_bytes() for path in (tmp_path / "scan").iterdir()}
    for table, model, limit, cause in [
        (utterances, tiny, 6, "limit 5"),
        (utterances[1:], tiny, 5, "another corpus"),
        (utterances, "gpt2", 5, "model tiny"),
    ]:
        with pytest.raises(InputError, match=cause):
            scan(table, tmp_path / "scan", model, limit)
    assert before == {path: path.read_bytes() for path in (tmp_path / "scan").iterdir()}
    with pytest.raises(InputError, match="holds other files"):
        scan(utterances, tmp_path, tiny)


def test_an_overlong_utterance_is_listed_as_skipped(tiny, tmp_path):
    table = pd.DataFrame({"utterance_id": ["fits", "long"], "text": [reference.text_of(128), reference.text_of(129)]})
    assert scan(table, tmp_path, tiny).manifest()["skipped"] == ["long"]
    assert len(pd.read_parquet(tmp_path)) == 128


def test_a_background_scan_finishes_a_sample(utterances, whole, tiny, tmp_path):
    folder, background = scan(utterances, tmp_path, tiny, shards=1), BackgroundScan()
    background.start(folder, tiny)
    with pytest.raises(InputError, match="already running"):
        background.start(folder, tiny)
    wait_for(lambda: not background.is_running())
    assert background.failure(folder) == ""
    pd.testing.assert_frame_equal(pd.read_parquet(tmp_path), whole)


def test_a_scan_that_nobody_waits_for_gives_way_and_ends(utterances, tiny, tmp_path, monkeypatch):
    orphan, other = (scan(utterances, tmp_path / name, tiny, shards=1) for name in "ab")
    background, is_there = BackgroundScan(), threading.Event()
    background.start(orphan, tiny, "Ann", is_wanted=lambda: False)
    assert (background.started_by("Ann"), background.started_by("Bo")) == (orphan, None)
    monkeypatch.setattr(background_module, "_GRACE", 0)
    monkeypatch.setattr(background_module, "_CHECK_EVERY", 0.01)
    is_there.set()
    background.start(other, tiny, "Bo", is_wanted=is_there.is_set)
    time.sleep(0.1)
    assert background.is_running(other)
    is_there.clear()
    wait_for(lambda: not background.is_running())
    assert orphan.pending() and other.pending() and background.failure(other) == ""


def test_the_worker_loads_scipy_before_a_thread_waits_on_its_input():
    """Windows hangs otherwise. The scan's own module is stubbed, since it might load SciPy only by chance."""
    program = """
import sys, threading, types
sys.modules["heedful.core.scan.run"] = types.SimpleNamespace(resume=lambda *_: None)
from heedful.core.scan import background
threading.Thread.start = lambda _: print("scipy.linalg" in sys.modules)
background._work("folder", "model")
"""
    assert subprocess.check_output([sys.executable, "-c", program], text=True).split() == ["True"]


def test_an_address_that_ray_cannot_use_is_explained(utterances, tiny, tmp_path, monkeypatch):
    def init(*_, **__):
        raise ValueError("Ray Client requires pip package `ray[client]`.")

    monkeypatch.setitem(sys.modules, "ray", types.SimpleNamespace(init=init))
    with pytest.raises(InputError, match=r"requires pip package `ray\[client\]`"):
        scan(utterances, tmp_path, tiny, limit=5, ray="ray://localhost:1")


def test_ray_with_a_worker_killed_gives_the_local_result(utterances, whole, tiny, tmp_path, monkeypatch):
    monkeypatch.setenv("RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER", "0")  # stay on the loopback interface
    import psutil
    from ray.cluster_utils import Cluster

    # Ray's API server asks cloud metadata services where it is, even with usage statistics off.
    monkeypatch.setattr("ray._private.node.Node.start_api_server", lambda *_, **__: None)
    resources = {"memory": 4e9, "object_store_memory": 1e8, "node_ip_address": "127.0.0.1"}
    cluster, killed = Cluster(initialize_head=True, head_node_args={"num_cpus": 0} | resources), []

    def kill_a_busy_worker():
        def busy():
            return [
                child
                for child in psutil.Process().children(True)
                if child.is_running() and "ray::score_shard" in child.name() + "".join(child.cmdline())
            ]

        wait_for(lambda: ScanFolder(tmp_path).shards() and busy())
        killed.append(busy()[0])
        killed[0].kill()

    try:
        for _ in range(2):
            cluster.add_node(num_cpus=1, **resources)
        threading.Thread(target=kill_a_busy_worker, daemon=True).start()
        scan(utterances, tmp_path, tiny, ray=cluster.address)
    finally:
        cluster.shutdown()
    assert killed
    pd.testing.assert_frame_equal(pd.read_parquet(tmp_path), whole, atol=1e-5)
