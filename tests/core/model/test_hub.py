"""Downloads, from a Hub of the test's own on this machine. Each runs in a new process, which reads its address anew."""

import hashlib
import json
import os
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import tiny_models
import torch

COMMIT = "a" * 40
SCRIPT = """
import shutil, heedful
from heedful.core.model import loading
from heedful.progress import listening

labels = []
with listening(lambda share, label: labels.append((share, label))):
    folder = heedful.load_model("own/old").origin.folder
print(*labels[-1])
for path in folder.glob("tokenizer*"):
    path.unlink()
print(loading._load("own/old", "float32").revision, (folder / "tokenizer.json").exists())
for name in ("own/gated", "own/missing"):
    try:
        heedful.load_model(name)
    except heedful.InputError as error:
        print(error)
"""


def handler_for(files, requests):
    class Hub(BaseHTTPRequestHandler):
        def answer(self, status, body=b"", **headers):
            self.send_response(status)
            for name, value in {"Content-Length": len(body), **headers}.items():
                self.send_header(name.replace("_", "-"), str(value))
            self.end_headers()
            self.wfile.write(body if self.command == "GET" else b"")

        def do_GET(self):
            requests.append(self.path)
            if "missing" in self.path:
                self.answer(404, X_Error_Code="RepoNotFound")
            elif self.path.startswith("/api/"):
                listed = [{"rfilename": name, "size": len(content)} for name, content in files.items()]
                self.answer(200, json.dumps({"id": "own/old", "sha": COMMIT, "siblings": listed}).encode())
            elif "gated" in self.path:
                self.answer(401, X_Error_Code="GatedRepo")
            else:
                content = files[Path(self.path).name]
                self.answer(200, content, X_Repo_Commit=COMMIT, ETag=hashlib.sha1(content).hexdigest())

        do_HEAD = do_GET

        def log_message(self, *_):
            pass

    return Hub


def test_a_download_reports_bytes_completes_a_cut_one_asks_for_no_conversion_and_names_what_is_wrong(tmp_path):
    folder = Path(tiny_models.saved(tmp_path / "model", "llama"))
    (folder / "model.safetensors").unlink()
    torch.save(tiny_models.network("llama").state_dict(), folder / "pytorch_model.bin")
    files, requests = {path.name: path.read_bytes() for path in folder.iterdir()} | {"model.onnx": b"large"}, []
    with ThreadingHTTPServer(("127.0.0.1", 0), handler_for(files, requests)) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        own = {"HF_ENDPOINT": f"http://127.0.0.1:{server.server_port}", "HF_HOME": str(tmp_path / "home")}
        done = subprocess.run([sys.executable, "-c", SCRIPT], env=os.environ | own, capture_output=True, text=True)
        server.shutdown()
    assert done.returncode == 0, done.stderr
    progress, completed, gated, missing = done.stdout.splitlines()
    assert (progress, completed) == ("1.0 Downloading own/old: 0 of 0 MB", f"{COMMIT} True")
    assert "gated model" in gated and "no public model" in missing
    assert not [path for path in requests if any(part in path for part in ("safetensors", "discussions", "onnx"))]
