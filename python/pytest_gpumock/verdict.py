"""One test from its clean slate to its verdict."""

import ctypes
from collections.abc import Iterable

import pytest

from . import records
from .expectations import Expectation
from .garbage import clear_false_leaks
from .library import Library
from .packages import is_cached_by_a_package
from .records import Finding


class RunningTest:
    def __init__(self, library: Library, request: pytest.FixtureRequest) -> None:
        self.expectations: list[Expectation] = []
        # One that fails or skips could not release what it held, nor raise what it expected.
        self.has_passed = False
        self._library = library
        self._item = request.node
        self._instance = request.instance
        self._first_attributes = set(getattr(self._instance, "__dict__", ()))
        self._shown: set[int] = set()
        library.call("begin_test")
        self._first_contexts = self._context_stack()

    def _findings(self) -> list[Finding]:
        return self._library.collect("visit_findings", records.copy_finding)

    def _is_expected(self, finding: Finding) -> bool:
        return any(expectation.matches(finding) for expectation in self.expectations)

    def new_reports(self) -> str:
        """Those of the unexpected findings that have not been shown yet."""
        unexpected = [
            finding
            for finding in self._findings()
            if finding.id not in self._shown and not self._is_expected(finding)
        ]
        self._shown.update(finding.id for finding in unexpected)
        return "".join(finding.report for finding in unexpected)

    def dismiss_shown(self) -> None:
        """For an expected failure, whose findings must not fail a `gpumock run` around pytest."""
        for finding_id in self._shown:
            self._library.call("dismiss_finding", finding_id)

    def _drop_what_pytest_holds(self) -> None:
        arguments = getattr(self._item, "funcargs", None) or {}
        arguments.update(dict.fromkeys(arguments.keys() - {"request"}))
        attributes = getattr(self._instance, "__dict__", {})
        for name in attributes.keys() - self._first_attributes:
            del attributes[name]

    def _context_stack(self) -> list[int]:
        return self._library.collect("visit_context_stack", lambda view: int(view.handle))

    def _is_held(self, handle: int) -> bool:
        references = ctypes.c_uint32()
        self._library.call("inspect", handle, ctypes.byref(references))
        return references.value != 0

    def _context_stack_report(self) -> str:
        before, now = list(filter(self._is_held, self._first_contexts)), self._context_stack()
        if now[: len(before)] != before:
            mistake = "a context was popped or replaced, and never put back"
        # A thread with no context may be given one, as the CUDA runtime does.
        elif len(now) > max(len(before), 1):
            mistake = "a context was pushed and never popped"
        else:
            return ""
        return f"gpumock: the test changed this thread's context stack: {mistake}\n"

    def end(self, shared_values: Iterable[object]) -> str:
        """Returns what is wrong, if anything is."""
        reports = ""
        try:
            if self.has_passed:
                clear_false_leaks(self._library, shared_values, self._drop_what_pytest_holds)
                reports += self._context_stack_report()
        finally:
            self._library.call("end_test")
        findings = self._findings()
        for finding in findings:
            is_excused = finding.rule in ("leak", "fault-not-struck") and not self.has_passed
            if is_excused or self._is_expected(finding) or is_cached_by_a_package(finding):
                self._library.call("dismiss_finding", finding.id)
        reports += self.new_reports()
        for expected in self.expectations:
            if (
                self.has_passed
                and expected.is_required
                and not any(map(expected.matches, findings))
            ):
                if not reports and self._library.call("could_miss", expected.rule):
                    pytest.skip("the expected finding needs the fake driver")
                reports += f"gpumock: the test expected {expected}\n"
        return reports
