import json
import os
import resource
import shutil
import signal
import subprocess
from pathlib import Path

import pytest

PROGRAMS = Path(os.environ["PROGRAMS"])


def start_as_a_shell_does():
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    for number in (signal.SIGHUP, signal.SIGINT, signal.SIGQUIT):
        signal.signal(number, signal.SIG_DFL)


class User:
    """Types commands in an empty folder. That and TMPDIR have blanks in their names."""

    def __init__(self, root):
        self.folder, self.temporary = root / "my work", root / "my tmp"
        self.folder.mkdir()
        self.temporary.mkdir()
        path = f"{PROGRAMS}:{os.environ['PATH']}"
        self.variables = {"PATH": path, "TMPDIR": str(self.temporary), "PROGRAMS": str(PROGRAMS)}

    def start(self, *words, prepare=start_as_a_shell_does, **options):
        pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        return subprocess.Popen(
            list(map(str, words)),
            cwd=self.folder,
            env=self.variables,
            text=True,
            start_new_session=True,
            preexec_fn=prepare,
            **(pipes | options),
        )

    def run(self, status, *words):
        """Returns standard error."""
        process = self.start(*words)
        errors = process.communicate()[1]
        assert process.returncode == status, errors
        return errors

    def report(self, name="report.json"):
        return json.loads((self.folder / name).read_text())

    def rules(self, name="report.json"):
        return {finding["rule"] for finding in self.report(name)["findings"]}


@pytest.fixture
def user(tmp_path):
    user = User(tmp_path)
    yield user
    assert list(user.temporary.iterdir()) == []


def plugin_of(api):
    path = PROGRAMS / f"libwork_{api}.so"
    if not path.exists():
        pytest.skip(f"the build has no {api}")
    return path


@pytest.fixture(params=["opencl", "cuda", "cudart", "hip", "level_zero"])
def plugin(request):
    return plugin_of(request.param)


@pytest.fixture
def opencl():
    return plugin_of("opencl")


@pytest.fixture
def prefix():
    return Path(shutil.which("gpumock")).parents[1]


PROJECT_START = """#define CL_TARGET_OPENCL_VERSION 300
#include "project.h"
"""


@pytest.fixture
def build(user):
    """Compiles a C program that starts as programs/project.h says, as `app`."""

    def compile_source(text, name="app.c"):
        (user.folder / name).parent.mkdir(exist_ok=True)
        (user.folder / name).write_text(PROJECT_START + text)
        include = Path(__file__).parent / "programs"
        user.run(0, "cc", "-g", "-I", include, user.folder / name, "-o", "app", "-lOpenCL")

    return compile_source
