"""The hooks and fixtures that pytest sees."""

import faulthandler
import os
from collections.abc import Generator, Iterator
from contextlib import nullcontext
from typing import Any

import pytest

from .drivers import select_drivers
from .fixture import Gpumock
from .library import GpumockError, Library, LibraryNotFound, text
from .verdict import RunningTest

_LIBRARY = pytest.StashKey[Library | LibraryNotFound]()
_TEST = pytest.StashKey[RunningTest | None]()
# The values of the fixtures of wider scope that are set up now, by the ids of their definitions.
_SHARED = pytest.StashKey[dict[int, object]]()


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.addini(
        "gpumock_options", "options of `gpumock run`, one NAME=VALUE a line", type="linelist"
    )


def _start(config: pytest.Config) -> None:
    if _LIBRARY in config.stash:
        return
    # gpumock survives bad host pointers only while its handler of SIGSEGV is the latest. pytest
    # would install Python's later, but leaves one that is installed in its place.
    if config.pluginmanager.has_plugin("faulthandler") and not faulthandler.is_enabled():
        faulthandler.enable(2)
    # With xdist's workers in one run, a suppression that one of them has used counts as used.
    os.environ.setdefault("GPUMOCK_RUN", f"/pytest/{os.getpid()}")
    try:
        library = Library()
        options_folder = config.inipath.parent if config.inipath else config.rootpath
        select_drivers(library, config.getini("gpumock_options"), options_folder)
    except LibraryNotFound as error:
        # Projects that share this Python, and do not use the fixture, must still run.
        config.stash[_LIBRARY] = error
        return
    except GpumockError as error:
        raise pytest.UsageError(f"gpumock: {error}") from None
    library.call("set_crash_output", os.dup(2))
    # This reads the variables now, while a complaint about one is not captured.
    library.call("get_option", "schedule")
    config.stash[_LIBRARY] = library


# The outermost wrapper comes before any conftest.py is imported, and before output is captured.
@pytest.hookimpl(hookwrapper=True, tryfirst=True)
def pytest_load_initial_conftests(early_config: pytest.Config) -> Iterator[None]:
    _start(early_config)
    yield


@pytest.hookimpl(tryfirst=True)
def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line(
        "markers", "gpumock(**options): check the test as the fixture does, with these options"
    )
    config.stash[_SHARED] = {}
    # A plugin that conftest.py names has missed the hook above.
    _start(config)


def pytest_report_header(config: pytest.Config) -> str:
    library = config.stash[_LIBRARY]
    if isinstance(library, LibraryNotFound):
        return f"gpumock: {library}"
    return f"gpumock: running on {text(library.call('describe_drivers'))}"


def _library_of(config: pytest.Config) -> Library:
    library = config.stash[_LIBRARY]
    if isinstance(library, LibraryNotFound):
        pytest.fail(f"gpumock: {library}", pytrace=False)
    return library


@pytest.fixture
def gpumock(request: pytest.FixtureRequest) -> Iterator[Gpumock]:
    """A clean slate on the fake drivers. A leak or an unexpected finding fails the test."""
    library = _library_of(request.config)
    test = request.config.stash[_TEST] = RunningTest(library, request)
    shared_values = request.config.stash[_SHARED].values()
    yield Gpumock(library, test.expectations, shared_values)
    request.config.stash[_TEST] = None
    if reports := test.end(shared_values):
        pytest.fail(reports.rstrip(), pytrace=False)


@pytest.fixture(autouse=True)
def _gpumock_first(request: pytest.FixtureRequest) -> None:
    """Sets `gpumock` up before the test's other fixtures, so that it checks after they are gone."""
    __tracebackhide__ = True
    marks = list(request.node.iter_markers("gpumock"))
    if not marks and "gpumock" not in request.fixturenames:
        return
    fixture: Gpumock = request.getfixturevalue("gpumock")
    # The mark nearest to the test comes first, and has the last word.
    for mark in reversed(marks):
        if mark.args:
            pytest.fail('gpumock: the mark takes only keywords, as in schedule="eager"', False)
        for name, value in mark.kwargs.items():
            fixture.set_option(name, value)


@pytest.hookimpl(hookwrapper=True)
def pytest_fixture_setup(
    fixturedef: object, request: pytest.FixtureRequest
) -> Generator[None, Any, None]:
    if request.scope == "function":
        yield
        return
    # It is set up during a test if getfixturevalue() asks for it.
    in_test = request.config.stash.get(_TEST, None) is not None
    with Gpumock(_library_of(request.config), [], ()).lasting() if in_test else nullcontext():
        outcome = yield
    if outcome.excinfo is None:
        request.config.stash[_SHARED][id(fixturedef)] = outcome.get_result()


def pytest_fixture_post_finalizer(fixturedef: object, request: pytest.FixtureRequest) -> None:
    request.config.stash[_SHARED].pop(id(fixturedef), None)


# This comes after the test's body, unless that has raised.
@pytest.hookimpl(trylast=True)
def pytest_runtest_call(item: pytest.Item) -> None:
    test = item.config.stash.get(_TEST, None)
    if test and (reports := test.new_reports()):
        pytest.fail(reports.rstrip(), pytrace=False)


# The outermost wrapper sees the outcome that xfail has settled.
@pytest.hookimpl(hookwrapper=True, tryfirst=True)
def pytest_runtest_makereport(item: pytest.Item) -> Generator[None, Any, None]:
    report: pytest.TestReport = (yield).get_result()
    test = item.config.stash.get(_TEST, None)
    if not test:
        return
    test.has_passed = report.when == "call" and report.passed
    is_expected_failure = report.skipped and hasattr(report, "wasxfail")
    # A finding often explains the exception.
    if (report.failed or is_expected_failure) and (reports := test.new_reports()):
        report.sections.append(("gpumock findings", reports))
    if is_expected_failure:
        test.dismiss_shown()
