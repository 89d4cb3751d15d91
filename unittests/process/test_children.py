"""fork, exec and posix_spawn."""

import shlex

import pytest


def expect_fork_to_work(user, plugin, *arguments):
    """Only CUDA refuses a fork. Its child then stops at the first call, and so fails its parent."""
    if "cuda" in plugin.name:
        user.run(70, "gpumock", "run", "--json", "report.json", *arguments)
        assert user.rules() == {"use-after-fork"}
    else:
        assert user.run(0, "gpumock", "run", *arguments) == ""


@pytest.mark.parametrize("schedule", ["eager", "lazy"])
def test_a_fork_works_while_other_threads_are_in_calls(user, plugin, schedule):
    steps = ["open", plugin, "work", "fork-amid-work"]
    expect_fork_to_work(user, plugin, "--schedule", schedule, "process_host", *steps)


def test_a_fork_works_while_a_callback_is_under_way(user, plugin):
    if "level_zero" in plugin.name:
        pytest.skip("Level Zero's plug-in has no callback")
    expect_fork_to_work(user, plugin, "process_host", "open", plugin, "fork-amid-callback")


def test_a_fork_builds_programs_while_other_threads_do(user, opencl):
    assert user.run(0, "gpumock", "run", "process_host", "open", opencl, "fork-amid-builds") == ""


@pytest.fixture
def without_the_command(user):
    user.variables |= {"GPUMOCK_JSON": "report.json", "GPUMOCK_TRACE": "trace"}
    return ["sh", "-c", 'eval "$(gpumock env)" && exec process_host "$@"', "sh"]


def contexts_in_trace(user):
    return sum(event["name"] == "clCreateContext" for event in user.report("trace")["traceEvents"])


@pytest.mark.parametrize(
    ("script", "children"),
    [
        ("CHILD", 1),
        ("exec 3>&- 4>&- 5>&-; CHILD", 1),
        ("CHILD & CHILD & CHILD & wait", 3),
    ],
)
def test_spawned_programs_add_to_the_report_and_the_trace(
    user, opencl, without_the_command, script, children
):
    script = script.replace("CHILD", f"process_host open {shlex.quote(str(opencl))} mistakes")
    # The second run must start afresh.
    for _ in range(2):
        user.run(3, *without_the_command, "open", opencl, "work", "shell", script, "fail")
        summary = user.report()["summary"]
        assert user.rules() == {"race", "leak"}
        assert (summary["processes"], summary["exit_status"]) == (children + 1, 3)
        assert contexts_in_trace(user) == children + 1


def test_a_program_that_takes_the_processs_place_adds_to_them(user, opencl, without_the_command):
    user.run(
        3, *without_the_command, "open", opencl, "mistakes", "exec", "open", opencl, "work", "fail"
    )
    assert user.rules() == {"race"}
    assert user.report()["summary"]["exit_status"] == 3
    assert contexts_in_trace(user) == 2


def test_a_child_that_names_other_files_has_its_own_report(user, opencl, without_the_command):
    child = f"GPUMOCK_JSON=own GPUMOCK_TRACE= process_host open {shlex.quote(str(opencl))} mistakes"
    user.run(0, *without_the_command, "open", opencl, "work", "shell", child)
    assert (user.rules(), user.rules("own")) == (set(), {"race", "leak"})
