"""A pytest plugin that runs tests on gpumock's fake GPU drivers."""

from .fixture import Gpumock
from .library import GpumockError
from .records import Call, Finding, Frame, Launch, LiveObject, Stack, Usage

__all__ = [
    "Call",
    "Finding",
    "Frame",
    "Gpumock",
    "GpumockError",
    "Launch",
    "LiveObject",
    "Stack",
    "Usage",
]

pytest_plugins = ["pytest_gpumock.plugin"]
