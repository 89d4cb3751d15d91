"""Whole pytest sessions: how they start, and which tests fail with which words."""

import ctypes.util
import json
import re
import shutil
import signal
from pathlib import Path
from xml.etree import ElementTree

import pytest
import pytest_gpumock

MISTAKES = {"test_it.py": Path(__file__).with_name("mistakes.py").read_text()}
PREFIX = Path(shutil.which("gpumock")).parents[1]
# What is said about each test of mistakes.py: the outcome, and a pattern for its text.
VERDICTS = {
    "test_leak": ("error", r"leak: clCreateBuffer: cl_mem #\d+ \(10 bytes\) was never released"),
    "test_leak_in_an_earlier_fixture": ("error", r"leak: .*\(11 bytes\)"),
    "test_retain_of_a_shared_object": ("error", "leak: .*cl_context #.* still has 1 reference"),
    "test_double_release": ("failure", "double-release: clReleaseMemObject"),
    "test_exception_after_a_finding": ("failure", "RuntimeError"),
    "test_missing_finding": ("error", "expected a finding of rule race that matches 'bytes'"),
    "test_skip": ("skipped", ""),
    "test_known_bug": ("skipped", ""),
}
TWO_DEVICES = """
from opencl import devices
FOUND = devices()
def test_it(gpumock):
    assert len(FOUND) == 2 and gpumock.is_live(FOUND[1])
"""
WITH_AND_WITHOUT = {"test_it.py": "def test_with(gpumock): pass\ndef test_without(): pass"}


def check_verdicts(run, folder):
    assert run.returncode == 1, run.stdout
    cases = ElementTree.parse(folder / "junit.xml").iter("testcase")
    said = [(case.get("name"), outcome) for case in cases for outcome in case]
    assert sorted((name, outcome.tag) for name, outcome in said) == sorted(
        (name, tag) for name, (tag, _) in VERDICTS.items()
    )
    for name, outcome in said:
        assert re.search(VERDICTS[name][1], outcome.text or ""), name
    assert re.search("gpumock findings -+\ngpumock: warning: invalid-call", run.stdout)


def check_report(folder):
    report = json.loads((folder / "report.json").read_text())
    rules = sorted(finding["rule"] for finding in report["findings"])
    assert rules == ["double-release", "invalid-call", "leak", "leak", "leak"]
    assert report["summary"]["exit_status"] == 1


def test_under_gpumock_run(session):
    command = [str(PREFIX / "bin/gpumock"), "run", "--json", "report.json", "--"]
    run = session("--junitxml=junit.xml", files=MISTAKES, before=command, PATH="")
    check_verdicts(run, session.folder)
    check_report(session.folder)


def test_alone_with_xdist(session):
    pytest.importorskip("xdist")
    arguments = ["-p", "xdist.plugin", "-n2", "--junitxml=junit.xml"]
    run = session(*arguments, files=MISTAKES, GPUMOCK_JSON="report.json")
    assert "gpumock: running on the fake drivers" in run.stdout
    check_verdicts(run, session.folder)
    check_report(session.folder)


def test_options_come_from_the_configuration_before_conftest_runs(session):
    options = "devices = 2\n suppress=my leaks\n seed=overridden"
    files = {
        "project/pytest.ini": f"[pytest]\ngpumock_options = {options}",
        "project/my leaks": "leak:^clCreateContext$",
        "project/conftest.py": "import opencl; opencl.devices()",
        "project/test_it.py": TWO_DEVICES + "    import opencl; opencl.make_context()",
    }
    run = session("project", files=files, GPUMOCK_SEED="3")
    assert run.returncode == 0, run.stdout


def test_conftest_can_name_the_plugin(session):
    files = {"conftest.py": "pytest_plugins = ['pytest_gpumock']", "test_it.py": TWO_DEVICES}
    run = session(files=files, plugin=(), GPUMOCK_DEVICES="2")
    assert run.returncode == 0, run.stdout


def test_an_installed_copy_finds_its_library(session):
    prefix = session.folder / "my prefix"
    package = prefix / "share/gpumock/python/pytest_gpumock"
    shutil.copytree(Path(pytest_gpumock.__file__).parent, package)
    (prefix / "lib").symlink_to(PREFIX / "lib")
    run = session("test_it.py", files=WITH_AND_WITHOUT, PATH="", PYTHONPATH=str(package.parent))
    assert "2 passed" in run.stdout


def test_a_missing_library_fails_only_the_tests_that_need_it(session):
    run = session(files=WITH_AND_WITHOUT, PATH="")
    if "gpumock: running on" in run.stdout:
        pytest.skip("gpumock is installed on this machine")
    assert "1 passed, 1 error" in run.stdout
    assert "cannot find libgpumock.so; install gpumock" in run.stdout


@pytest.mark.parametrize(
    ("arguments", "variables", "message"),
    [
        ([], {"GPUMOCK_LIBRARY": "absent.so"}, "cannot load GPUMOCK_LIBRARY: .*absent.so"),
        ([], {"GPUMOCK_SCHEDULE": "lasy"}, "GPUMOCK_SCHEDULE: .*lazy"),
        (["-o", "gpumock_options=device=2"], {}, "gpumock_options: device=2: .*devices"),
        (["-p", "early"], {}, "found its drivers before the plugin was loaded"),
    ],
)
def test_a_bad_start_runs_no_test(session, arguments, variables, message):
    files = WITH_AND_WITHOUT | {"early.py": "import opencl; opencl.devices()"}
    run = session(*arguments, files=files, **variables)
    assert run.returncode != 0
    assert re.search(message, run.stdout), run.stdout
    assert "Traceback" not in run.stdout and "passed" not in run.stdout


def test_what_needs_the_fake_skips_on_a_real_driver(session):
    test = """
def test_portable(gpumock):
    gpumock.set_option("schedule", "eager")
    gpumock.label(1, "ignored")
    assert not gpumock.on_fake()
def test_schedule(gpumock):
    gpumock.step()
"""
    run = session("-rs", files={"test_it.py": test}, GPUMOCK_DRIVER="real")
    assert "1 passed, 1 skipped" in run.stdout
    assert "step() needs the fake driver" in run.stdout


@pytest.mark.parametrize(
    ("icds", "names"),
    [
        ("libpocl.so.2", ["Portable"]),
        ("libpocl.so.2:libmock_opencl.so", ["Portable", "gpumock"]),
        ("libmock_opencl.so:libpocl.so.2", ["gpumock", "Portable"]),
    ],
)
def test_named_drivers_reach_a_loader_that_starts_later(session, icds, names):
    """As the loader in a package's own wheel does, or that of a child process."""
    if not ctypes.util.find_library("pocl"):
        pytest.skip("PoCL is not installed")
    listing = """
from ctypes import *
from opencl import api
found, name = (c_void_p * 8)(), create_string_buffer(99)
api.clGetPlatformIDs(8, found, None)
for platform in filter(None, found):
    api.clGetPlatformInfo(c_void_p(platform), 0x902, c_size_t(99), name, None)
    print(name.value.split()[0].decode())
"""
    test = f"""
import subprocess, sys
def test_it(gpumock):
    assert gpumock.on_fake() == {"gpumock" in names}
    assert subprocess.check_output([sys.executable, "listing.py"], text=True).split() == {names}
"""
    files = {"test_it.py": test, "listing.py": listing}
    run = session(files=files, OCL_ICD_FILENAMES=icds, OCL_ICD_VENDORS="/no/such/folder/")
    assert "1 passed" in run.stdout, run.stdout


def test_a_crash_shows_its_finding_though_output_is_captured(session):
    test = """
import ctypes, resource, opencl
def test_it(gpumock):
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    opencl.devices()
    opencl.api.clRetainMemObject(ctypes.c_void_p(8))
"""
    run = session(files={"test_it.py": test})
    assert run.returncode == -signal.SIGSEGV
    assert "gpumock: error: invalid-handle: clRetainMemObject" in run.stdout


UNCHECKED_MISTAKE = """
from opencl import api, make_context
def test_without_the_fixture():
    context = make_context()
    api.clReleaseContext(context)
    api.clReleaseContext(context)
"""


@pytest.mark.parametrize("before", [(), ("gpumock", "run", "--")])
def test_a_finding_that_pytest_captured_is_printed_at_the_end(session, before):
    result = session(files={"test_it.py": UNCHECKED_MISTAKE}, before=before)
    assert result.stdout.count("gpumock: error: double-release") == 1


def test_a_suppression_that_a_worker_used_is_not_called_unmatched(session):
    pytest.importorskip("xdist")
    files = {
        "test_it.py": UNCHECKED_MISTAKE,
        "my.supp": "double-release:clReleaseContext\nleak:absent\n",
        "pytest.ini": "[pytest]\ngpumock_options = suppress=my.supp\n",
    }
    result = session("-p", "xdist.plugin", "-n", "2", files=files)
    assert result.stdout.count("matched nothing") == 1
    assert "my.supp:2: leak:absent matched nothing" in result.stdout


def test_the_library_is_that_of_a_surrounding_run_on_a_real_driver(session):
    if not ctypes.util.find_library("pocl"):
        pytest.skip("PoCL is not installed")
    result = session(
        files={"test_it.py": "def test_it(gpumock):\n    assert not gpumock.on_fake()\n"},
        before=(shutil.which("gpumock"), "run", "--driver", "real", "--"),
        PATH="/nonexistent",
        OCL_ICD_FILENAMES="libpocl.so.2",
    )
    assert "1 passed" in result.stdout
