"""The Hub is played by folders, which `datasets` reads as it does a repository."""

import os
from types import SimpleNamespace

import datasets
import huggingface_hub
import pytest

from heedful.data import cache
from heedful.data.corpus import load_corpus
from heedful.errors import InputError


def count(texts):
    return [9] * len(texts)


def never(_):
    pytest.fail("Read again.")


@pytest.fixture
def kept(tmp_path, monkeypatch):
    monkeypatch.setenv("HEEDFUL_CACHE", str(tmp_path / "cache"))
    (tmp_path / "cache" / "corpora").mkdir(parents=True)
    return tmp_path / "cache" / "corpora"


def test_a_changed_source_replaces_its_copy(kept, tmp_path):
    path = tmp_path / "a.txt"
    for time, text in enumerate(["Old", "New", "New"]):
        path.write_text(text)
        os.utime(path, (time, time))
        first = load_corpus(path, count)
        assert first.table["text"].tolist() == [text] and len(list(kept.iterdir())) == 1
    assert load_corpus(path, never).understood == first.understood != ""


def test_the_cache_is_bounded_and_deletes_only_its_own(kept, tmp_path, monkeypatch):
    monkeypatch.setattr(cache, "MAX_CACHED_CORPORA", 2)
    for name, fingerprint in (("a" * 64, "heedful"), ("b" * 64, "theirs")):
        datasets.Dataset(datasets.Dataset.from_dict({"x": [1]}).data, fingerprint=fingerprint).save_to_disk(kept / name)
    (kept / "mine.arrow").write_text("mine")
    for name in "xyz":
        (tmp_path / f"{name}.txt").write_text(name)
    for name in "xyxz":
        for path in kept.iterdir():
            os.utime(path, (0, path.stat().st_mtime - 10))
        load_corpus(tmp_path / f"{name}.txt", count)
    assert sorted(path.name[:8] for path in kept.iterdir()) == ["bbbbbbbb", "heedful-", "heedful-", "mine.arr"]
    assert load_corpus(tmp_path / "x.txt", never).table["text"][0] == "x"
    monkeypatch.setattr(cache, "MAX_CACHED_BYTES", 1)
    load_corpus(tmp_path / "y.txt", count)
    assert len(list(kept.glob("heedful-*"))) == 1


@pytest.fixture
def hub(kept, tmp_path, monkeypatch):
    hub = SimpleNamespace(folder=tmp_path / "repository", commit="1")
    hub.folder.mkdir()

    def info(*_, **__):
        if hub.commit is None:
            raise OSError("Offline.")
        return SimpleNamespace(sha=hub.commit)

    def from_the_folder(real):
        return lambda _, *more, **options: real(str(hub.folder), *more, **options)

    monkeypatch.setattr(huggingface_hub, "dataset_info", info)
    for name in ("load_dataset", "get_dataset_config_names"):
        monkeypatch.setattr(datasets, name, from_the_folder(getattr(datasets, name)))
    return hub


def test_class_labels_show_their_names_and_a_new_commit_is_read(hub):
    def publish(text):
        features = datasets.Features(text=datasets.Value("string"), label=datasets.ClassLabel(names=["bad", "good"]))
        rows = {"text": [text, "Dull", "Unseen"], "label": [1, 0, -1]}
        datasets.Dataset.from_dict(rows, features).to_parquet(hub.folder / "train.parquet")

    publish("Fine")
    assert load_corpus("some/name", count).table["label"].tolist() == ["good", "bad", ""]
    publish("Better")
    for hub.commit in ("1", None):
        assert load_corpus("some/name", never).table["text"][0] == "Fine"
    hub.commit = "2"
    assert load_corpus("some/name", count).table["text"][0] == "Better"


def test_several_configurations_are_named(hub):
    listed = "".join(f"- config_name: {name}\n  data_files: {name}.csv\n" for name in ("films", "books"))
    (hub.folder / "README.md").write_text(f"---\nconfigs:\n{listed}---\n")
    for name in ("films", "books"):
        (hub.folder / f"{name}.csv").write_text(f"text\nOf {name}\n")
    with pytest.raises(InputError, match=r"several configurations: \w+, \w+\. Name one, as in some/name:"):
        load_corpus("some/name", count)
    with pytest.raises(InputError, match="no configuration 'plays'"):
        load_corpus("some/name:plays", count)
    assert load_corpus("some/name:books", count).table["text"].tolist() == ["Of books"]
