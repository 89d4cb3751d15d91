"""What a program keeps until it ends is a warning, and what it has lost is an error."""

import sys
from pathlib import Path

import pytest
from conftest import PROGRAMS, plugin_of

RUN = ["gpumock", "run", "--json", "report.json"]
PYTHON_KEEPER = [sys.executable, Path(__file__).parent / "programs/keeper.py"]
VERDICTS = {"kept": (0, "kept-at-exit"), "lost": (86, "leak")}


def keeper_of(api):
    plugin_of(api)
    return PROGRAMS / f"keeper_{api}"


def wrong_verdicts(user, program, subject, endings=None):
    """The first word of each of the program's endings says what it does with the subject."""
    endings = endings or user.start("gpumock", "run", *program).communicate()[0].splitlines()
    assert {ending.split()[0] for ending in endings} == set(VERDICTS)
    wrong = {}
    for ending in endings:
        # Any stale word may pass for a pointer, so a lost object can look kept (docs/limits.md).
        # A false alarm gets no second try.
        for _ in range(2 if ending.startswith("lost") else 1):
            process = user.start(*RUN, *program, ending)
            errors = process.communicate()[1]
            findings = user.report()["findings"]
            rules = [each["rule"] for each in findings if subject in each["message"]]
            if (process.returncode, *rules) == VERDICTS[ending.split()[0]]:
                break
        else:
            wrong[ending] = errors
    return wrong


def test_each_way_to_keep_or_lose_memory(user):
    assert wrong_verdicts(user, [keeper_of("cudart")], "4096 bytes") == {}


@pytest.mark.parametrize("api", ["opencl", "cuda", "hip", "level_zero"])
def test_the_other_apis(user, api):
    endings = ["kept in a singleton", "kept in a live frame", "lost at once", "lost after a copy"]
    assert wrong_verdicts(user, [keeper_of(api)], "4096 bytes", endings) == {}


def test_retains_and_releases(user, opencl):
    assert wrong_verdicts(user, [PROGRAMS / "retainer"], "cl_context") == {}


def test_python(user):
    plugin_of("cudart")
    user.variables["PYTHONHASHSEED"] = "0"
    assert wrong_verdicts(user, PYTHON_KEEPER, "4096 bytes") == {}


def test_python_on_the_c_librarys_heap_has_no_false_alarm(user):
    """There a reused block may hold a stale copy of a lost address, as docs/limits.md says."""
    plugin_of("cudart")
    user.variables["PYTHONMALLOC"] = "malloc"
    wrong = wrong_verdicts(user, PYTHON_KEEPER, "4096 bytes")
    assert [ending for ending in wrong if ending.startswith("kept")] == []


def test_the_warning_says_where_the_object_was_made(user, opencl):
    errors = user.run(0, *RUN, PROGRAMS / "retainer", "kept by two owners")
    assert "warning: kept-at-exit: clCreateContextFromType: cl_context #" in errors
    assert "is kept until exit, and never released" in errors
    assert "retainer.cpp:" in errors


def test_strict_makes_it_an_error(user, opencl):
    user.run(86, *RUN, "--strict", PROGRAMS / "retainer", "kept by two owners")
    assert user.rules() == {"kept-at-exit"}


@pytest.mark.parametrize(
    ("rule", "ending", "status", "left"),
    [
        ("leak", "kept by two owners", 0, set()),
        ("kept-at-exit", "kept by two owners", 0, set()),
        ("race", "kept by two owners", 0, {"kept-at-exit"}),
        ("kept-at-exit", "lost by a retain too many", 86, {"leak"}),
    ],
)
def test_a_suppression_of_leaks_covers_it(user, opencl, rule, ending, status, left):
    (user.folder / "known.supp").write_text(f"{rule}:retainer.cpp\n")
    user.run(status, *RUN, "--suppress", "known.supp", PROGRAMS / "retainer", ending)
    assert user.rules() == left
