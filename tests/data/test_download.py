import hashlib
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from heedful.data.download import Download
from heedful.errors import InputError

BODY = bytes(range(256)) * 1000


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.send_response(403 if self.path == "/refused" else 200)
        self.send_header("Content-Length", str(len(BODY)))
        self.end_headers()
        self.wfile.write({"/whole": BODY, "/wrong": BODY[::-1]}.get(self.path, BODY[:1000]))
        if self.path == "/stalled":
            time.sleep(2)

    def log_message(self, *_):
        pass


@pytest.fixture
def download(tmp_path, monkeypatch):
    monkeypatch.setenv("HEEDFUL_CACHE", str(tmp_path))
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield lambda path: Download(
            f"http://127.0.0.1:{server.server_port}/{path}", hashlib.sha256(BODY).hexdigest(), 0.5
        )
        server.shutdown()


def test_success_reports_progress_and_is_kept(download):
    first = download("whole")
    assert first.share == 0
    assert first.fetch().read_bytes() == BODY and first.share == 1
    assert download("refused").fetch() == first.path


@pytest.mark.parametrize(
    ("path", "cause"),
    [
        ("truncated", "cut short"),
        ("wrong", "wrong checksum"),
        ("refused", "refused .403"),
        ("stalled", "stopped answering"),
    ],
)
def test_a_failure_names_its_cause_and_leaves_nothing(download, tmp_path, path, cause):
    with pytest.raises(InputError, match=cause):
        download(path).fetch()
    assert not list(tmp_path.iterdir())


def test_no_server():
    with pytest.raises(InputError, match="could not be reached"):
        Download().fetch()
