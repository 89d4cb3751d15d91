"""Finds libgpumock.so, and calls it."""

import ctypes
import importlib.metadata
import os
import shutil
import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, TypeVar

from . import control_h

T = TypeVar("T")

NAME = "libgpumock.so"


class GpumockError(Exception):
    """gpumock cannot be loaded, or has refused a name or a value."""


class LibraryNotFound(GpumockError):
    """gpumock is not installed, and nothing has said where it is."""


def text(value: bytes | None) -> str:
    return (value or b"").decode(errors="replace")


def _folders_of_wheel() -> Iterator[Path]:
    """Only pip's record knows the prefix after `pip install --user`."""
    for distribution in importlib.metadata.distributions(name="gpumock"):
        yield from (
            Path(file.locate()).resolve().parent
            for file in distribution.files or []
            if file.name == NAME
        )


def _library_folders() -> Iterator[Path]:
    # `gpumock run` has chosen its own fakes, and another installation's must not join them.
    drivers = os.environ.get("ZE_ENABLE_ALT_DRIVERS", "").split(",")
    for driver in map(Path, drivers + os.environ.get("OPENCL_LAYERS", "").split(":")):
        if driver.name in ("libmock_level_zero.so", "libgpumock_opencl_layer.so"):
            yield driver.parent.parent
    yield from _folders_of_wheel()
    prefixes = []
    package = Path(__file__).resolve().parent
    if package.match("share/gpumock/python/*"):
        prefixes.append(package.parents[3])
    if command := shutil.which("gpumock"):
        prefixes.append(Path(command).resolve().parents[1])
    for prefix in [*prefixes, Path(sys.prefix)]:
        yield from [prefix / "lib", prefix / "lib64", *prefix.glob("lib/*-linux-gnu")]


def _open() -> ctypes.CDLL:
    found = (path for folder in _library_folders() for path in sorted(folder.glob(f"{NAME}*")))
    named = os.environ.get("GPUMOCK_LIBRARY")
    path = Path(named).absolute() if named else next(found, None)
    try:
        return ctypes.CDLL(str(path or NAME))
    except OSError as error:
        if path:
            raise GpumockError(
                f"cannot load {'GPUMOCK_LIBRARY' if named else NAME}: {error}"
            ) from None
        raise LibraryNotFound(
            f"cannot find {NAME}; install gpumock and put its command on PATH, "
            "or set GPUMOCK_LIBRARY to the library's path"
        ) from None


class Library:
    """The functions of control.h, by their names without `gpumock_`."""

    def __init__(self) -> None:
        library = _open()
        self._functions: dict[str, Any] = {}
        for name, (result, *parameters) in control_h.FUNCTIONS.items():
            function = getattr(library, name, None)
            if function is None:
                raise GpumockError(
                    f"{library._name} has no {name}; it is older than the plugin, or not gpumock's"
                )
            function.restype, function.argtypes = result, parameters
            self._functions[name.removeprefix("gpumock_")] = function

    def call(self, name: str, *arguments: object) -> Any:  # noqa: ANN401
        encoded = (os.fsencode(each) if isinstance(each, str) else each for each in arguments)
        return self._functions[name](*encoded)

    def checked(self, name: str, *arguments: object) -> None:
        """For a function that returns a gpumock_status."""
        __tracebackhide__ = True
        if self.call(name, *arguments) != control_h.GPUMOCK_OK:
            raise GpumockError(text(self.call("last_error")))

    def collect(self, name: str, copy: Callable[[Any], T]) -> list[T]:
        """For a function that visits: what it shows lasts only while it is being copied."""
        copies: list[T] = []
        visitor = self._functions[name].argtypes[0]
        self.call(name, visitor(lambda view, _: copies.append(copy(view.contents))), None)
        return copies
