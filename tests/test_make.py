import os
import subprocess
from pathlib import Path


def test_make_works_in_a_path_with_a_space(tmp_path):
    checkout = tmp_path / "Ann's work" / "heedful"
    (checkout / ".venv/bin").mkdir(parents=True)
    for name in ("Makefile", "pyproject.toml", "requirements.txt", "requirements-dev.txt"):
        (checkout / name).write_bytes((Path(__file__).parents[1] / name).read_bytes())
    tools = ["chromium", "heedful", "mypy", "pip", "pytest", "python", "ruff"]
    for tool in tools:
        has_config = 'test -f "$2" && ' if tool == "mypy" else ""
        (checkout / ".venv/bin" / tool).write_text(f'#!/bin/sh\n{has_config}echo "ran {tool}"\n')
        (checkout / ".venv/bin" / tool).chmod(0o755)
    environment = {"PATH": f"{checkout}/.venv/bin:{os.environ['PATH']}"}
    done = subprocess.run(
        ["make", "run", "test", "bench"], cwd=checkout, env=environment, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    assert {line[4:] for line in done.stdout.splitlines() if line.startswith("ran ")} == set(tools[1:])
