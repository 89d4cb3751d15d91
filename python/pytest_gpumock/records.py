"""What the fixture's lists hold: copies of the structs of control.h."""

import ctypes
from dataclasses import dataclass, field

from . import control_h
from .library import text


@dataclass(frozen=True)
class Frame:
    """What is not known is empty, or 0."""

    function: str
    file: str
    library: str
    line: int


@dataclass(frozen=True)
class Stack:
    label: str  # "created at"
    frames: tuple[Frame, ...]  # innermost first


@dataclass(frozen=True)
class Finding:
    id: int = field(repr=False)
    rule: str
    severity: str
    api: str
    function: str
    message: str
    count: int
    report: str = field(repr=False)  # as `gpumock run` would print it
    stacks: tuple[Stack, ...] = field(repr=False)


@dataclass(frozen=True)
class LiveObject:
    handle: int = field(repr=False)
    id: int = field(repr=False)
    kind: str  # "cl_mem"
    description: str  # "cl_mem #7 (4096 bytes)"
    references: int  # the application's
    holds: int  # of its children


@dataclass(frozen=True)
class Call:
    function: str
    handle: int  # the first argument if that is a pointer, or else 0
    code: int


@dataclass(frozen=True)
class Launch:
    kernel: str  # as the source names it
    global_size: tuple[int, ...]  # in work-items, which are threads in CUDA
    local_size: tuple[int, ...]
    arguments: tuple[bytes | None, ...]  # None for local memory


@dataclass(frozen=True)
class Usage:
    launches: int
    bytes_copied: int
    device_bytes: int  # held now
    peak_device_bytes: int


def _copy_stack(view: control_h.gpumock_stack) -> Stack:
    frames = (
        Frame(text(frame.function), text(frame.file), text(frame.library), frame.line)
        for frame in view.frames[: view.frame_count]
    )
    return Stack(text(view.label), tuple(frames))


def copy_finding(view: control_h.gpumock_finding) -> Finding:
    return Finding(
        id=view.id,
        rule=text(view.rule),
        severity=text(view.severity),
        api=text(view.api),
        function=text(view.function),
        message=text(view.message),
        count=view.count,
        report=text(view.report),
        stacks=tuple(map(_copy_stack, view.stacks[: view.stack_count])),
    )


def copy_object(view: control_h.gpumock_object) -> LiveObject:
    kind, description = text(view.kind), text(view.description)
    return LiveObject(view.handle or 0, view.id, kind, description, view.references, view.holds)


def copy_call(view: control_h.gpumock_call) -> Call:
    return Call(text(view.function), view.handle or 0, view.code)


def copy_launch(view: control_h.gpumock_launch) -> Launch:
    return Launch(
        kernel=text(view.source_name),
        global_size=tuple(view.global_size[: view.dimensions]),
        local_size=tuple(view.local_size[: view.dimensions]),
        arguments=tuple(
            ctypes.string_at(argument.bytes, argument.size) if argument.bytes else None
            for argument in view.arguments[: view.argument_count]
        ),
    )


def copy_usage(view: control_h.gpumock_usage) -> Usage:
    return Usage(view.launches, view.bytes_copied, view.device_bytes, view.peak_device_bytes)
