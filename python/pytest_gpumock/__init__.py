"""A pytest plugin that runs tests on gpumock's fake GPU drivers."""

from .fixture import Gpumock
from .library import GpumockError
from .records import Call, Finding, Frame, Launch, LiveObject, Stack

__all__ = ["Call", "Finding", "Frame", "Gpumock", "GpumockError", "Launch", "LiveObject", "Stack"]

pytest_plugins = ["pytest_gpumock.plugin"]
