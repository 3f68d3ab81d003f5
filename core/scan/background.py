"""Finish a scan in a process of the lowest priority, so that the dashboard keeps its speed."""

import os
import subprocess
import sys
import threading
from contextlib import suppress

from heedful.core.scan.folder import ScanFolder
from heedful.errors import InputError


class BackgroundScan:
    """One at a time: each needs its own copy of the model."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._process: subprocess.Popen[str] | None = None
        self._folder: ScanFolder | None = None
        self._message = ""

    def is_running(self, folder: ScanFolder | None = None) -> bool:
        alive = self._process is not None and self._process.poll() is None
        return alive and (folder is None or folder == self._folder)

    def start(self, folder: ScanFolder, model: str) -> None:
        with self._lock:
            if self.is_running():
                raise InputError("This server is already running a scan. Try again when it has finished.")
            command = [sys.executable, "-P", "-m", __name__, str(folder.path), model]
            self._process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)
            self._folder, self._message = folder, ""

    def stop(self, folder: ScanFolder) -> None:
        with self._lock:
            if self._process and self.is_running(folder):
                self._process.kill()
                self._process.communicate()
                self._process = None

    def failure(self, folder: ScanFolder) -> str:
        """Why the last scan of this folder ended early, if it did."""
        with self._lock:
            if self._process and self._process.poll():
                self._message = self._process.communicate()[0] or "The scan stopped early; see the server's log."
                self._process = None
            return self._message if folder == self._folder else ""


def _end_with_parent() -> None:
    os.read(sys.stdin.fileno(), 1)  # returns when the server is gone, however it went
    os._exit(1)


if __name__ == "__main__":
    with suppress(AttributeError):  # Windows
        os.nice(19)
    threading.Thread(target=_end_with_parent, daemon=True).start()
    from heedful.core.scan.run import resume

    try:
        resume(ScanFolder(sys.argv[1]), sys.argv[2])
    except InputError as error:
        print(error)
        sys.exit(1)
