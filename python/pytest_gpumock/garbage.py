"""Frees the wrappers that only Python's machinery still holds, so that they pass for no leak."""

import gc
import logging
from collections.abc import Callable, Iterable

from .library import Library
from .packages import clear_pyopencl_caches, make_lazy_frees
from .sharing import excuse_shared_objects

# A finaliser may drop the last reference to another cycle.
MOST_COLLECTIONS = 5


def _flatten_log_records() -> None:
    """pytest keeps a test's log records, and they keep their arguments and tracebacks."""
    # Unlike isinstance, this runs no code of a lazy proxy's.
    for record in [each for each in gc.get_objects() if issubclass(type(each), logging.LogRecord)]:
        if record.exc_info:
            record.exc_text = record.exc_text or logging.Formatter().formatException(
                record.exc_info
            )
        # A handler has formatted it by now, unless that failed.
        record.msg = getattr(record, "message", record.msg)
        record.args = record.exc_info = None


def _collect_cycles() -> None:
    for _ in range(MOST_COLLECTIONS):
        if gc.collect() == 0:
            return


def clear_false_leaks(
    library: Library, shared_values: Iterable[object], *first_steps: Callable[[], None]
) -> None:
    """Does no more than it must, since a collection takes longer than most tests do."""
    steps: list[Callable[[], object]] = [
        *first_steps,
        clear_pyopencl_caches,
        gc.collect,
        _flatten_log_records,
        _collect_cycles,
        make_lazy_frees,
        lambda: excuse_shared_objects(library, shared_values),
    ]
    for step in steps:
        if library.call("held_references") == 0:
            return
        step()
