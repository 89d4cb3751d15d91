"""dlclose and reload, and the files that source lines are read from."""

import shlex
import shutil

import pytest


def files_of_leaks(user):
    """For each leak, the source file of the call that made the object, or None."""
    leaks = [finding for finding in user.report()["findings"] if finding["rule"] == "leak"]
    files = (leak["stacks"][0]["frames"][0].get("file") for leak in leaks)
    return {file.rpartition("/")[2] if file else None for file in files}


def run(user, status, *steps):
    return user.run(status, "gpumock", "run", "--json", "report.json", "process_host", *steps)


def test_a_plugin_and_its_driver_can_be_loaded_again(user, plugin):
    assert run(user, 0, *["open", plugin, "work", "close"] * 3) == ""


def test_a_leak_keeps_its_lines_when_its_plugin_has_gone_and_come_back(user, plugin):
    run(user, 86, "open", plugin, "mistakes", "close", "open", plugin, "work", "close")
    (file,) = files_of_leaks(user)
    assert file.endswith(".c") and file != "host.c"


def test_another_plugin_at_the_same_address_is_not_blamed(user, plugin, opencl):
    shutil.copy(plugin, user.folder / "other.so")
    run(user, 86, "open", opencl, "mistakes", "close", "open", "./other.so", "work")
    assert files_of_leaks(user) == {"opencl.c"}


def test_a_stack_that_came_often_is_not_taken_for_a_later_plugins(user, opencl):
    removed = ["--strip-debug", "--remove-section=.note.gnu.build-id"]
    user.run(0, "objcopy", *removed, opencl, "bare.so")
    often = ["mistakes"] * 70
    run(user, 86, "open", opencl, *often, "close", "open", "./bare.so", "mistakes")
    assert files_of_leaks(user) == {"opencl.c", None}


def test_a_plugin_that_is_rebuilt_never_lends_its_lines_to_the_old_one(user, opencl):
    cuda = opencl.with_name("libwork_cuda.so")
    if not cuda.exists():
        pytest.skip("the build has no cuda")
    shutil.copy(opencl, user.folder / "plugin.so")
    rebuild = f"rm plugin.so; cp {shlex.quote(str(cuda))} plugin.so"
    load, use = ["open", "./plugin.so"], ["mistakes", "close"]
    # The file goes before any report has opened it.
    run(user, 86, *load, "shell", rebuild, *use, *load, *use)
    assert files_of_leaks(user) == {None, "cuda.c"}


@pytest.mark.parametrize(("afterwards", "file"), [("true", "opencl.c"), ("echo >>debug", None)])
def test_a_linked_debug_file_is_used_unless_it_is_stale(user, opencl, afterwards, file):
    shutil.copy(opencl, user.folder / "plugin.so")
    script = f"""set -e
        objcopy --remove-section .note.gnu.build-id plugin.so
        objcopy --only-keep-debug plugin.so debug
        objcopy --strip-all --add-gnu-debuglink=debug plugin.so
        {afterwards}"""
    user.run(0, "sh", "-c", script)
    user.variables["LD_DEBUG"] = "files"
    assert "libdebuginfod" not in run(user, 86, "open", "./plugin.so", "mistakes")
    assert files_of_leaks(user) == {file}
