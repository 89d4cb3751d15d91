"""What a test is given as `gpumock`."""

import ctypes
import os
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import SupportsInt

import pytest

from . import control_h, records
from .expectations import Expectation
from .garbage import clear_false_leaks
from .library import GpumockError, Library, text
from .packages import is_cached_by_a_package
from .records import Call, Finding, Launch, LiveObject, Usage

OptionValue = str | int | bool | os.PathLike[str]


def _address_of(handle: object) -> int:
    if isinstance(handle, LiveObject):
        return handle.handle
    if isinstance(handle, ctypes.c_void_p | ctypes.c_uint64):
        return handle.value or 0
    # PyOpenCL's wrappers have the first two, and most of PyCUDA's the last.
    for name in ("int_ptr", "svm_ptr", "handle"):
        if isinstance(address := getattr(handle, name, None), int):
            return address
    if isinstance(handle, SupportsInt):
        return int(handle)
    raise TypeError(f"{type(handle).__name__} is no handle; pass its address as an int")


class Gpumock:
    """Looks into the fake drivers, and steers them, for the length of one test.

    A handle may be an int, a ctypes pointer value, or a wrapper of PyOpenCL or cuda.bindings. On a
    real driver, a method that needs the fake skips the test.
    """

    def __init__(
        self, library: Library, expectations: list[Expectation], shared_values: Iterable[object]
    ) -> None:
        self._shared_values = shared_values
        self._library = library
        self._expectations = expectations

    def _fake(self, feature: str) -> Library:
        __tracebackhide__ = True
        if not self.on_fake():
            pytest.skip(f"{feature} needs the fake driver")
        return self._library

    def _checked(self, feature: str) -> Library:
        __tracebackhide__ = True
        return self._library if self.is_checked() else self._fake(feature)

    def _call_by_name(self, feature: str, function: str, *arguments: object) -> None:
        """The layer over a real driver lacks some of the fakes' functions and kinds."""
        __tracebackhide__ = True
        try:
            self._checked(feature).checked(function, *arguments)
        except GpumockError:
            if not self.is_checked("hip"):
                self._fake(f"{feature} of {arguments[0]}")
            raise

    def _knows(self, handle: object) -> bool:
        state = self._library.call("inspect", _address_of(handle), None)
        return self.on_fake() or state != control_h.GPUMOCK_HANDLE_UNKNOWN

    # Drivers and options

    def on_fake(self, api: str | None = None) -> bool:
        """Whether the fake serves `api` ("opencl", "cuda"), or else every API."""
        return bool(self._library.call("is_fake", api))

    def is_checked(self, api: str | None = None) -> bool:
        """The same for being checked at all, by a fake or by the layer over a real driver."""
        return bool(self._library.call("is_checked", api))

    def needs_fake(self) -> None:
        """Skips the test on a real driver."""
        __tracebackhide__ = True
        self._fake("this test")

    def set_option(self, name: str, value: OptionValue) -> None:
        """Sets an option of `gpumock run` until the test ends."""
        __tracebackhide__ = True
        written = ("on" if value else "off") if isinstance(value, bool) else str(value)
        try:
            self._library.checked("set_option", name.replace("_", "-"), written)
        except GpumockError as error:
            # The library's own advice is for C++.
            cause, is_too_late, _ = str(error).partition("; set it before the first GPU call")
            advice = f"; put {name}={written} in gpumock_options" if is_too_late else ""
            raise GpumockError(cause + advice) from None

    def option(self, name: str) -> str:
        __tracebackhide__ = True
        value = self._library.call("get_option", name.replace("_", "-"))
        if value is None:
            raise GpumockError(text(self._library.call("last_error")))
        return text(value)

    # Objects

    def live(self, kind: str | None = None) -> list[LiveObject]:
        """The live objects that the test made, or those of one kind, such as "cl_mem"."""
        __tracebackhide__ = True
        library = self._checked("live()")
        if kind is not None:
            self._call_by_name("live()", "check_kind", kind)
        objects = library.collect("visit_live_objects", records.copy_object)
        return [each for each in objects if kind in (None, each.kind)]

    def _inspect(self, feature: str, handle: object) -> tuple[int, int]:
        __tracebackhide__ = True
        library, address, references = (
            self._checked(feature),
            _address_of(handle),
            ctypes.c_uint32(),
        )
        state = library.call("inspect", address, ctypes.byref(references))
        if state == control_h.GPUMOCK_HANDLE_UNKNOWN:
            self._fake(f"{feature} of such an object")
            raise GpumockError(f"{address:#x} is no handle of a fake driver")
        return state, references.value

    def refcount(self, handle: object) -> int:
        """The application's references, without the holds of the object's children."""
        __tracebackhide__ = True
        return self._inspect("refcount()", handle)[1]

    def is_live(self, handle: object) -> bool:
        __tracebackhide__ = True
        return self._inspect("is_live()", handle)[0] == control_h.GPUMOCK_HANDLE_LIVE

    def label(self, handle: object, label: str) -> None:
        """Names the object in reports."""
        __tracebackhide__ = True
        if self._knows(handle):
            self._library.checked("set_label", _address_of(handle), label)

    def allow_leak(self, handle: object) -> None:
        """The object is never reported as a leak."""
        __tracebackhide__ = True
        if self._knows(handle):
            self._library.checked("allow_leak", _address_of(handle))

    @contextmanager
    def lasting(self) -> Iterator[None]:
        """References taken in this block may outlive the test, though not the process."""
        self._library.call("begin_lasting")
        try:
            yield
        finally:
            self._library.call("end_lasting")

    # Findings

    def findings(self) -> list[Finding]:
        """The test's findings so far. They still fail it, unless they are taken or expected."""
        __tracebackhide__ = True
        return self._checked("findings()").collect("visit_findings", records.copy_finding)

    def _dismissed(self, findings: list[Finding]) -> list[Finding]:
        for finding in findings:
            self._library.call("dismiss_finding", finding.id)
        return findings

    def take_findings(self) -> list[Finding]:
        """The same, marked as expected."""
        __tracebackhide__ = True
        return self._dismissed(self.findings())

    def take_leaks(self) -> list[Finding]:
        """Collects garbage, raises `leak` for all that the test still holds, and takes those."""
        __tracebackhide__ = True
        clear_false_leaks(self._checked("take_leaks()"), self._shared_values)
        self._library.call("check_leaks")
        leaks = self._dismissed([each for each in self.findings() if each.rule == "leak"])
        return [each for each in leaks if not is_cached_by_a_package(each)]

    def _expectation(self, rule: str, match: str, *, is_required: bool) -> Expectation:
        __tracebackhide__ = True
        self._library.checked("check_rule", rule)
        return Expectation(rule, re.compile(match), is_required)

    def expect_finding(self, rule: str, match: str = "") -> None:
        """The test must raise such a finding by its end. `match` is sought in the message."""
        __tracebackhide__ = True
        self._checked("expect_finding()")
        self._expectations.append(self._expectation(rule, match, is_required=True))

    def allow_findings(self, rule: str, match: str = "") -> None:
        """The test may raise any number of these."""
        __tracebackhide__ = True
        self._expectations.append(self._expectation(rule, match, is_required=False))

    @contextmanager
    def raises(self, rule: str, match: str = "") -> Iterator[list[Finding]]:
        """The block must raise such a finding. Afterwards, the list holds those that it raised."""
        __tracebackhide__ = True
        self._checked("raises()")
        expectation = self._expectation(rule, match, is_required=True)
        counts_before = {finding.id: finding.count for finding in self.findings()}
        raised: list[Finding] = []
        try:
            yield raised
        finally:
            for finding in filter(expectation.matches, self.findings()):
                if finding.count != counts_before.get(finding.id):
                    raised.append(finding)
            # An older one that it folded into also stands for a mistake that nobody expected.
            self._dismissed([finding for finding in raised if finding.id not in counts_before])
        if not raised:
            if self._library.call("could_miss", rule):
                self._fake("this finding")
            pytest.fail(f"gpumock: the block did not raise {expectation}")

    # Calls and faults

    def calls(self, function: str | None = None) -> list[Call]:
        """The test's last 65,536 calls, or those among them of one function."""
        __tracebackhide__ = True
        library = self._checked("calls()")
        if function is not None:
            self.call_count(function)  # refuses a misspelt name
        calls = library.collect("visit_calls", records.copy_call)
        return [call for call in calls if function in (None, call.function)]

    def call_count(self, function: str) -> int:
        __tracebackhide__ = True
        count = ctypes.c_uint64()
        self._call_by_name("call_count()", "call_count", function, ctypes.byref(count))
        return count.value

    def fail(self, fault: str) -> None:
        """Injects FUNCTION[@N][=CODE] until the test ends. N counts from now."""
        __tracebackhide__ = True
        self._call_by_name("fail()", "fail", fault)

    # Commands

    def launches(self) -> list[Launch]:
        """The test's last 1,024 kernel launches, in the order that they ran."""
        __tracebackhide__ = True
        return self._fake("launches()").collect("visit_launches", records.copy_launch)

    def usage(self) -> Usage:
        """What the test has used so far. A command counts when it runs, so wait for it first."""
        __tracebackhide__ = True
        return self._checked("usage()").collect("visit_usage", records.copy_usage)[0]

    def pending_commands(self) -> int:
        __tracebackhide__ = True
        return int(self._fake("pending_commands()").call("pending_commands"))

    def step(self) -> bool:
        """Runs the oldest command that is free to start, and returns whether there was one."""
        __tracebackhide__ = True
        return bool(self._fake("step()").call("step"))

    def run_pending(self) -> int:
        """Steps until nothing more can start, and returns how many commands ran."""
        __tracebackhide__ = True
        return sum(iter(self.step, False))
