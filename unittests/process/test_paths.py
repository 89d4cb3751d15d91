"""Blanks in every path that gpumock is given, or lives at."""

import os
import shutil

import pytest


def link_or_copy(source, target):
    try:
        os.link(source, target)
    except OSError:
        shutil.copy(source, target)


@pytest.fixture
def moved(user, prefix):
    """The command, in a copy of its folders."""
    copy = user.folder / "my gpumock"
    shutil.copytree(prefix / "lib", copy / "lib", symlinks=True, copy_function=link_or_copy)
    (copy / "bin").mkdir()
    link_or_copy(prefix / "bin/gpumock", copy / "bin/gpumock")
    yield copy / "bin/gpumock"
    shutil.rmtree(copy)


@pytest.fixture
def program(user, plugin):
    shutil.copy(plugin.with_name("process_host"), user.folder / "my host")
    shutil.copy(plugin, user.folder / "my plugin.so")
    return ["./my host", "open", "./my plugin.so"]


def test_a_run(user, moved, program):
    (user.folder / "my leaks").write_text("leak:my plugin.so\n")
    (user.folder / "my profile").write_text('{"version": 1}')
    files = ["--suppress=my leaks", "--profile=my profile", "--json=my report", "--trace=my trace"]
    errors = user.run(86, moved, "run", *files, "--", *program, "mistakes")
    assert "cannot be preloaded" not in errors
    assert user.rules("my report") == {"race"}
    assert user.report("my report")["summary"]["suppressed"] > 0
    assert any(event.get("cat") == "finding" for event in user.report("my trace")["traceEvents"])


def test_a_sweep(user, moved, opencl):
    shutil.copy(opencl.with_name("process_host"), user.folder / "my host")
    script = '"./my host" open "$0" work; true'
    user.run(
        0, moved, "sweep", "--json=my report", "--stacks=off", "--", "sh", "-c", script, opencl
    )
    assert user.report("my report")["summary"]["faults"] > 0


def test_variables_for_a_shell(user, moved, program):
    user.variables["GPUMOCK_JSON"] = "my report"
    user.run(0, "sh", "-c", 'eval "$("$0" env)" && "$@"', moved, *program, "mistakes")
    assert user.rules("my report") == {"race", "leak"}
