import pytest
from apptest import APP, healthy
from streamlit.testing.v1 import AppTest


@pytest.fixture
def visit(tiny, monkeypatch):
    monkeypatch.setenv("HEEDFUL_MODELS", tiny)
    # As on the real server; AppTest would run a file in pages/ without app.py.
    monkeypatch.setattr("streamlit.runtime.pages_manager.PagesManager.is_pages_directory_enabled", False)

    def open_page(page="explore", /, **query):
        app = AppTest.from_file(APP, default_timeout=120)
        app.query_params.update({"model": "tiny"} | query)
        return healthy(app.switch_page(f"pages/{page}.py").run())

    return open_page
