import os
import subprocess
import sys
import tempfile

import pytest

from heedful.core.scan import store

KILLED_SERVER = """
import os
from heedful.core.scan.store import PrivateScan
private = PrivateScan(print)
private.folder.path.mkdir()
os.kill(os.getpid(), 9)
"""


@pytest.fixture(autouse=True)
def own_folders(tmp_path, monkeypatch):
    monkeypatch.setenv("HEEDFUL_CACHE", str(tmp_path))
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    monkeypatch.setattr(tempfile, "tempdir", None)


def fill(path, age, shards=1):
    path.mkdir()
    (path / "_manifest.json").touch()
    for index in range(shards):
        (path / f"shard-{index:05}.parquet").write_bytes(b"x" * 100)
    os.utime(path, (1000 - age,) * 2)


def cached(age, shards=1):
    folder = store.cached_scan(age)
    fill(folder.path, age, shards)
    return folder


def test_only_the_dashboards_own_old_samples_are_deleted(tmp_path):
    samples, long, annotated = [cached(age) for age in range(15)], cached(90, shards=3), cached(91)
    home = tmp_path / "scans"
    (annotated.path / "notes.txt").touch()
    os.utime(annotated.path, (0, 0))
    fill(home / "my-scan", 92)
    fill(tmp_path / "elsewhere", 93)
    (home / ("a" * 16)).symlink_to(tmp_path / "elsewhere")
    (home / ("b" * 16)).mkdir()
    (home / ("c" * 16)).touch()
    store.cached_scan(14)  # used again
    before = set(home.iterdir())
    store.trim_cache(keep=samples[0])
    assert before - set(home.iterdir()) == {folder.path for folder in samples[11:14]}
    assert long.exists and (tmp_path / "elsewhere/shard-00000.parquet").exists()


def test_long_scans_are_bounded_too_but_not_one_in_use(monkeypatch):
    monkeypatch.setattr(store, "_MOST_BYTES", 700)
    scans = [cached(age, shards=3) for age in range(5)]
    with scans[3].locked():
        os.utime(scans[3].path, (997, 997))
        store.trim_cache(keep=scans[4])
    assert [folder.path.exists() for folder in scans] == [True, False, False, True, True]


def test_an_uploads_scan_goes_with_its_visitor_or_after_a_killed_server(tmp_path):
    stopped = []
    private = store.PrivateScan(stopped.append)
    folder, foreign = private.folder, tmp_path / "heedful-upload-notes"
    foreign.mkdir()
    assert folder.path.parent.stat().st_mode & 0o077 == 0
    subprocess.run([sys.executable, "-c", KILLED_SERVER])
    assert len(list(tmp_path.iterdir())) == 3
    store.delete_abandoned_uploads()
    assert set(tmp_path.iterdir()) == {folder.path.parent, foreign}
    del private
    assert stopped == [folder] and list(tmp_path.iterdir()) == [foreign]
