import os
import subprocess
import sys
from contextlib import contextmanager, redirect_stderr, redirect_stdout

import pytest
import reference
from full_disk import files_up_to

from heedful.cli import main
from heedful.core.workspace import locked
from heedful.errors import InputError
from heedful.terminal import progress_bar
from heedful.writing import check_writable, write_whole

KILLED_WHILE_WRITING = """
import os, pathlib, sys
from heedful.writing import write_whole
write_whole(pathlib.Path(sys.argv[1]), lambda file: (file.write(b"new"), file.flush(), os.kill(os.getpid(), 9)))
"""


def kill_while_writing(path):
    assert subprocess.run([sys.executable, "-c", KILLED_WHILE_WRITING, path]).returncode == -9


def names(folder):
    return sorted(path.name for path in folder.iterdir())


@pytest.fixture
def command(tiny, tmp_path):
    """The arguments of a command that writes to `out.csv`."""
    (tmp_path / "in.txt").write_text("\n".join(reference.LINES[:12]))
    sources = {"figure": [reference.text_of(100)], "finetune": [tmp_path / "in.txt", "--epochs", 1]}

    def arguments(name):
        source = sources.get(name, [tmp_path / "in.txt"])
        return [str(part) for part in (name, *source, "--model", tiny, "-o", tmp_path / "out.csv")]

    return arguments


@contextmanager
def pipe_that_nobody_reads():
    reader, writer = os.pipe()
    os.close(reader)
    with os.fdopen(writer, "w", buffering=1) as stream:
        yield stream


@pytest.mark.parametrize("name", ["predictors", "figure"])
@pytest.mark.parametrize("room", [0, 2000], ids=["full before the work", "filled by the output"])
def test_a_full_disk_leaves_the_old_file(heedful, command, tmp_path, name, room):
    (tmp_path / "out.csv").write_text("old")
    with files_up_to(room):
        status, _, message = heedful(*command(name))
    assert status == 1 and message.splitlines()[-1].startswith("heedful: Cannot write to")
    assert (tmp_path / "out.csv").read_text() == "old" and names(tmp_path) == ["in.txt", "out.csv"]


def test_a_kill_leaves_the_old_file_and_a_later_write_clears_up(tmp_path):
    out, foreign = tmp_path / "out", tmp_path / ".heedful-mine.partial"
    out.write_text("old")
    kill_while_writing(out)
    assert out.read_text() == "old"
    foreign.touch()
    write_whole(out, b"new")
    assert len(names(tmp_path)) == 3  # it might be another process's, still growing
    for path in tmp_path.iterdir():
        os.utime(path, (0, 0))
    write_whole(out, b"newer")
    assert names(tmp_path) == [foreign.name, "out"]


def test_a_job_takes_over_a_folder_that_holds_only_what_a_kill_left(tmp_path):
    kill_while_writing(tmp_path / "record")
    (tmp_path / "_partial").touch()
    with locked(tmp_path, "job", "record"):
        assert names(tmp_path) == ["_lock"]


def test_links_modes_and_pipes_stay_what_they_are(tmp_path):
    file, link, pipe = (tmp_path / name for name in ("file", "link", "pipe"))
    file.touch(0o600)
    link.symlink_to(file)
    write_whole(link, b"new")
    assert link.is_symlink() and file.read_bytes() == b"new" and file.stat().st_mode & 0o777 == 0o600
    os.mkfifo(pipe)
    check_writable(pipe)
    with os.fdopen(os.open(pipe, os.O_RDONLY | os.O_NONBLOCK), "rb") as reader:
        write_whole(pipe, b"through")
        assert reader.read() == b"through"
    assert pipe.is_fifo()


def test_a_read_only_file_is_not_replaced(tmp_path, monkeypatch):
    (tmp_path / "out").write_text("old")
    monkeypatch.setattr(os, "access", lambda *_: False)  # as for anyone but root after `chmod a-w`
    with pytest.raises(InputError, match="read-only"):
        write_whole(tmp_path / "out", b"new")
    assert (tmp_path / "out").read_text() == "old"


@pytest.mark.parametrize("name", ["predictors", "figure", "scan", "finetune"])
def test_the_output_is_written_though_nobody_reads_the_notes(command, tmp_path, monkeypatch, name):
    @contextmanager
    def talking_first():
        with progress_bar() as bar:
            print("working", file=sys.stderr)
            yield bar

    monkeypatch.setattr("heedful.cli.progress_bar", talking_first)
    with pipe_that_nobody_reads() as out, pipe_that_nobody_reads() as err, redirect_stdout(out), redirect_stderr(err):
        assert main(command(name)) == 0
    made = {"scan": "out.csv/shard-00000.parquet", "finetune": "out.csv/model.safetensors"}.get(name, "out.csv")
    assert (tmp_path / made).stat().st_size > 1000


def test_another_broken_pipe_is_a_failure(heedful, command, monkeypatch):
    def broken(*_):
        raise BrokenPipeError

    monkeypatch.setattr("heedful.core.figures.chart.Chart.save", broken)
    assert heedful(*command("figure"))[0] == 1


def test_a_table_that_does_not_fit_on_the_disk_is_a_failure(tiny, tmp_path):
    with (tmp_path / "out").open("w") as out, redirect_stdout(out), files_up_to(20):
        assert main(["score", "Put the kettle on.", "--model", tiny, "--format", "csv"]) == 1
