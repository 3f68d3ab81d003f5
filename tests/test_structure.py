import ast
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]


def imports(folder):
    nodes = [node for path in (ROOT / folder).rglob("*.py") for node in ast.walk(ast.parse(path.read_text()))]
    return {
        f"{node.module}.{alias.name}." if isinstance(node, ast.ImportFrom) else f"{alias.name}."
        for node in nodes
        if isinstance(node, ast.Import | ast.ImportFrom)
        for alias in node.names
    }


@pytest.mark.parametrize(
    ("folder", "barred"),
    [
        ("core", ("streamlit.", "heedful.data.", "heedful.pages.", "heedful.cli.", "heedful.commands.")),
        ("data", ("streamlit.", "torch.", "heedful.core.", "heedful.pages.", "heedful.cli.", "heedful.commands.")),
        ("core/model", ("heedful.core.scores.", "heedful.core.figures.", "plotly.")),
        ("pages", ("torch.", "transformers.", "heedful.cli.", "heedful.commands.")),
    ],
)
def test_import_rules(folder, barred):
    assert not [name for name in imports(folder) if name.startswith(barred)]


def test_the_wheel_holds_all_of_one_package(tmp_path):
    source = shutil.copytree(
        ROOT, tmp_path / "source", ignore=shutil.ignore_patterns(".venv*", ".git", "build", "*.egg-info", "__pycache__")
    )
    subprocess.run(
        [sys.executable, "-m", "build", "--wheel", "--no-isolation", "-o", tmp_path, source],
        check=True,
        capture_output=True,
    )
    names = {name for name in zipfile.ZipFile(next(tmp_path.glob("*.whl"))).namelist() if ".dist-info/" not in name}
    files = [
        *source.glob("*.py"),
        *(
            path
            for folder in ("commands", "core", "data", "pages", ".streamlit")
            for path in (source / folder).rglob("*.*")
        ),
    ]
    assert names == {f"heedful/{path.relative_to(source)}" for path in files}
