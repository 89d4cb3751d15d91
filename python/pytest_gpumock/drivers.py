"""Points this process and its children at the fakes, before any GPU package loads a driver."""

import ctypes
import itertools
import os
from collections.abc import Iterable, Iterator
from pathlib import Path

from . import control_h
from .library import GpumockError, Library


def _apply_options(library: Library, lines: Iterable[str], folder: Path) -> None:
    first_folder = Path.cwd()
    # A path in the configuration file is relative to that file.
    os.chdir(folder)
    try:
        for line in lines:
            name, has_value, value = (part.strip() for part in line.partition("="))
            variable = "GPUMOCK_" + name.upper().replace("-", "_")
            # Each of xdist's workers would start the file again.
            if name in ("json", "trace"):
                raise GpumockError(f"gpumock_options: {name} is for a whole run; set {variable}")
            if os.environ.get(variable):
                continue
            try:
                library.checked("set_option", name, value if has_value else "on")
            except GpumockError as error:
                raise GpumockError(f"gpumock_options: {line}: {error}") from None
    finally:
        os.chdir(first_folder)


def _c_environment() -> dict[bytes, bytes]:
    entries = ctypes.POINTER(ctypes.c_char_p).in_dll(ctypes.CDLL(None), "environ")
    listed: Iterator[bytes] = itertools.takewhile(bool, (entries[i] for i in itertools.count()))
    pairs = (entry.partition(b"=") for entry in listed)
    return {name: value for name, _, value in pairs}


def _check_started_loaders(library: Library) -> None:
    """A loader that has found its drivers keeps them, and every check would then pass."""
    lines = Path("/proc/self/maps").read_bytes().splitlines()
    for path in {os.fsdecode(line[line.find(b"/") :]) for line in lines if b"/libOpenCL" in line}:
        platforms = (ctypes.c_void_p * 32)()
        ctypes.CDLL(path).clGetPlatformIDs(len(platforms), platforms, None)
        states = {library.call("inspect", platform, None) for platform in platforms}
        if control_h.GPUMOCK_HANDLE_LIVE not in states:
            raise GpumockError(
                f"{path} found its drivers before the plugin was loaded; "
                "use `gpumock run -- pytest`, or load the plugin earlier with `-p pytest_gpumock`"
            )


def select_drivers(library: Library, options: Iterable[str], options_folder: Path) -> None:
    _apply_options(library, options, options_folder)
    before = _c_environment()
    library.checked("select_drivers")
    # os.environ is a copy from Python's start, and children are often given a copy of that.
    after = _c_environment()
    os.environb.update(after.items() - before.items())
    for name in before.keys() - after.keys():
        os.environb.pop(name, None)
    if library.call("is_fake", None):
        _check_started_loaders(library)
