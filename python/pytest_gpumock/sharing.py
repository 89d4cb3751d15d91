"""Finds the objects that a test has left with something that outlives it on purpose."""

import ctypes
import gc
from collections.abc import Iterable, Iterator
from contextlib import suppress
from operator import methodcaller
from types import FrameType, FunctionType, ModuleType
from typing import Any

from . import records
from .library import Library
from .packages import package_of


def _reachable_from(owners: Iterable[object]) -> Iterator[object]:
    seen: dict[int, object] = {}
    pending = list(owners)
    while pending:
        value = pending.pop()
        if id(value) in seen:
            continue
        seen[id(value)] = value
        yield value
        # Everything can be reached through a function's globals, and through these others.
        if type(value) is FunctionType:
            pending += value.__closure__ or ()
        elif not issubclass(type(value), (type, ModuleType, FrameType)):
            if package_of(value) not in ("_pytest", "pluggy"):
                pending += gc.get_referents(value)


def _handle_in(value: Any) -> int | None:  # noqa: ANN401
    kind = type(value)
    if kind is int:
        return int(value)
    if kind in (ctypes.c_void_p, ctypes.c_uint64):
        return int(value.value or 0)
    # A wrapper that has been released may refuse.
    with suppress(Exception):
        for name in ("int_ptr", "svm_ptr"):
            if hasattr(kind, name):
                return int(getattr(value, name))
        if package_of(value) == "cupy" and hasattr(kind, "ptr"):
            return int(getattr(value, "mem", value).ptr)
        if package_of(value) in ("cuda", "pycuda"):
            return int(getattr(value, "handle", value))
    return None


def excuse_shared_objects(library: Library, shared_values: Iterable[object]) -> None:
    made = {each.handle for each in library.collect("visit_live_objects", records.copy_object)}
    # PyOpenCL's wrappers remember what they were asked: reading `queue.context` retains it.
    older_wrappers = [
        each
        for each in gc.get_objects()
        if package_of(each) == "pyopencl" and (handle := _handle_in(each)) and handle not in made
    ]
    for value in _reachable_from([*shared_values, *older_wrappers]):
        handle, is_pyopencls = _handle_in(value), package_of(value) == "pyopencl"
        # A bare handle of an older object does not account for one more reference to it.
        if handle in made or (handle and is_pyopencls):
            library.call("mark_lasting", handle)
        elif package_of(value) in ("pyopencl", "pycuda") and hasattr(type(value), "free_held"):
            methodcaller("free_held")(value)
