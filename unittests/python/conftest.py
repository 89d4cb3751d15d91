import os
import subprocess
import sys
from pathlib import Path

import pytest

HERE = Path(__file__).parent


@pytest.fixture
def session(tmp_path):
    """Runs pytest as a user would, in a folder with a blank, on files given by name and text."""
    folder = tmp_path / "my tests"
    folder.mkdir()
    # This process's own choice of drivers must not help.
    kept = ("PATH", "HOME", "PYTHONDONTWRITEBYTECODE", "PYTEST_DISABLE_PLUGIN_AUTOLOAD")
    environment = {
        name: os.environ[name] for name in (*kept, "XDG_CACHE_HOME") if name in os.environ
    }
    environment["PYTHONPATH"] = f"{HERE.parents[1] / 'python'}:{HERE}"

    def run(*arguments, files=None, before=(), plugin=("-p", "pytest_gpumock"), **variables):
        for name, text in (files or {}).items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_text(text)
        return subprocess.run(
            [*before, sys.executable, "-m", "pytest", *plugin, *map(str, arguments)],
            cwd=folder,
            env=environment | variables,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            errors="replace",
        )

    run.folder = folder
    return run
