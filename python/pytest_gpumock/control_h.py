"""The part of <gpumock/control.h> that the plugin uses, under the header's own names."""

from ctypes import (
    CFUNCTYPE,
    POINTER,
    Structure,
    c_char_p,
    c_int,
    c_int64,
    c_size_t,
    c_uint,
    c_uint32,
    c_uint64,
    c_void_p,
)
from typing import Any

GPUMOCK_OK = 0
GPUMOCK_HANDLE_UNKNOWN = 0
GPUMOCK_HANDLE_LIVE = 1


class gpumock_frame(Structure):
    _fields_ = [("function", c_char_p), ("file", c_char_p), ("library", c_char_p), ("line", c_int)]


class gpumock_stack(Structure):
    _fields_ = [("label", c_char_p), ("frames", POINTER(gpumock_frame)), ("frame_count", c_size_t)]


class gpumock_finding(Structure):
    _fields_ = [
        ("id", c_uint64),
        ("rule", c_char_p),
        ("severity", c_char_p),
        ("api", c_char_p),
        ("function", c_char_p),
        ("message", c_char_p),
        ("report", c_char_p),
        ("count", c_uint64),
        ("stacks", POINTER(gpumock_stack)),
        ("stack_count", c_size_t),
    ]


class gpumock_object(Structure):
    _fields_ = [
        ("handle", c_void_p),
        ("id", c_uint64),
        ("kind", c_char_p),
        ("description", c_char_p),
        ("references", c_uint32),
        ("holds", c_uint32),
    ]


class gpumock_call(Structure):
    _fields_ = [("function", c_char_p), ("handle", c_void_p), ("code", c_int64)]


class gpumock_usage(Structure):
    _fields_ = [
        ("launches", c_uint64),
        ("bytes_copied", c_uint64),
        ("device_bytes", c_uint64),
        ("peak_device_bytes", c_uint64),
    ]


class gpumock_argument(Structure):
    _fields_ = [("bytes", c_void_p), ("size", c_size_t), ("is_memory", c_int), ("is_value", c_int)]


class gpumock_launch(Structure):
    _fields_ = [
        ("kernel", c_char_p),
        ("dimensions", c_uint),
        ("global_size", c_size_t * 3),
        ("local_size", c_size_t * 3),
        ("global_offset", c_size_t * 3),
        ("arguments", POINTER(gpumock_argument)),
        ("argument_count", c_size_t),
        ("internal", c_void_p),
        ("source_name", c_char_p),
        ("shared_bytes", c_size_t),
    ]


class gpumock_context(Structure):
    _fields_ = [("handle", c_void_p)]


def _visits(view: type[Structure]) -> tuple[Any, ...]:
    return (None, CFUNCTYPE(None, POINTER(view), c_void_p), c_void_p)


# The type of the result, and then those of the parameters.
FUNCTIONS: dict[str, tuple[Any, ...]] = {
    "gpumock_version": (c_char_p,),
    "gpumock_last_error": (c_char_p,),
    "gpumock_select_drivers": (c_int,),
    "gpumock_is_fake": (c_int, c_char_p),
    "gpumock_is_checked": (c_int, c_char_p),
    "gpumock_could_miss": (c_int, c_char_p),
    "gpumock_describe_drivers": (c_char_p,),
    "gpumock_set_option": (c_int, c_char_p, c_char_p),
    "gpumock_get_option": (c_char_p, c_char_p),
    "gpumock_begin_test": (None,),
    "gpumock_end_test": (None,),
    "gpumock_check_leaks": (None,),
    "gpumock_held_references": (c_uint64,),
    "gpumock_begin_lasting": (None,),
    "gpumock_end_lasting": (None,),
    "gpumock_mark_lasting": (None, c_void_p),
    "gpumock_set_crash_output": (None, c_int),
    "gpumock_visit_findings": _visits(gpumock_finding),
    "gpumock_dismiss_finding": (None, c_uint64),
    "gpumock_check_rule": (c_int, c_char_p),
    "gpumock_visit_live_objects": _visits(gpumock_object),
    "gpumock_check_kind": (c_int, c_char_p),
    "gpumock_inspect": (c_int, c_void_p, POINTER(c_uint32)),
    "gpumock_set_label": (c_int, c_void_p, c_char_p),
    "gpumock_allow_leak": (c_int, c_void_p),
    "gpumock_visit_calls": _visits(gpumock_call),
    "gpumock_call_count": (c_int, c_char_p, POINTER(c_uint64)),
    "gpumock_fail": (c_int, c_char_p),
    "gpumock_pending_commands": (c_size_t,),
    "gpumock_step": (c_int,),
    "gpumock_visit_usage": _visits(gpumock_usage),
    "gpumock_visit_launches": _visits(gpumock_launch),
    "gpumock_visit_context_stack": _visits(gpumock_context),
}
