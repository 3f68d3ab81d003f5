"""What whoever starts Heedful chooses, read from the environment."""

import os
from pathlib import Path

import platformdirs


def cache_folder() -> Path:
    return Path(os.environ.get("HEEDFUL_CACHE") or platformdirs.user_cache_dir("heedful"))


def corpus_source() -> str | None:
    return os.environ.get("HEEDFUL_CORPUS") or None


def text_column() -> str | None:
    return os.environ.get("HEEDFUL_TEXT_COLUMN") or None


def scan_folder() -> str | None:
    return os.environ.get("HEEDFUL_SCAN") or None


def added_models() -> list[str]:
    return [name.strip() for name in os.environ.get("HEEDFUL_MODELS", "").split(",") if name.strip()]


def device() -> str | None:
    return os.environ.get("HEEDFUL_DEVICE") or None


def cornell_url() -> str | None:
    return os.environ.get("HEEDFUL_CORNELL_URL") or None
