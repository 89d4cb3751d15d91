"""Correct tests, which must pass: the fixture's methods, and what must not pass for a leak."""

import gc
import logging
import os
import runpy
import sys
import unittest
from ctypes import c_size_t, c_void_p
from pathlib import Path

import pytest
from opencl import Buffer, api, make_buffer, make_context, make_queue, write
from pytest_gpumock import Call, GpumockError, Usage

pytestmark = pytest.mark.gpumock
needs_python_frames = pytest.mark.skipif(
    not (3, 11) <= sys.version_info[:2] <= (3, 14), reason="this Python's frames are not read"
)


@pytest.fixture(scope="module")
def context():
    context = make_context()
    yield context
    api.clReleaseContext(context)


@pytest.fixture
def queue(context):
    queue = make_queue(context)
    yield queue
    api.clReleaseCommandQueue(queue)


@pytest.fixture
def buffer(context):
    return Buffer(context)


@pytest.fixture(scope="module")
def shared_buffer(context):
    api.clRetainContext(context)
    yield Buffer(context)
    api.clReleaseContext(context)


@pytest.fixture(scope="module")
def buffer_factory(context):
    made = []
    yield lambda: made.append(make_buffer(context))
    for buffer in made:
        api.clReleaseMemObject(buffer)


@pytest.fixture(autouse=True)
def no_collection_by_chance():
    gc.disable()
    yield
    gc.enable()


def test_live_objects_and_their_counts(context, queue, gpumock):
    buffer = make_buffer(context, 32)
    gpumock.label(buffer, "größe")
    api.clRetainMemObject(buffer)
    assert [each.kind for each in gpumock.live()] == ["cl_command_queue", "cl_mem"]
    (live,) = gpumock.live("cl_mem")
    assert live.description == f'cl_mem #{live.id} "größe" (32 bytes)'
    assert live.references == gpumock.refcount(buffer) == gpumock.refcount(live) == 2
    api.clReleaseMemObject(buffer)
    assert gpumock.is_live(buffer.value)
    api.clReleaseMemObject(buffer)
    assert not gpumock.is_live(buffer)
    assert gpumock.refcount(buffer) == 0


def test_faults_and_the_call_log(gpumock, context):
    gpumock.fail("clCreateBuffer@2=CL_OUT_OF_RESOURCES")
    Buffer(context)
    with pytest.raises(RuntimeError, match="-5"):
        make_buffer(context)
    assert gpumock.calls("clCreateBuffer") == [
        Call("clCreateBuffer", context.value, 0),
        Call("clCreateBuffer", context.value, -5),
    ]
    assert len(gpumock.calls()) == 3
    assert gpumock.call_count("clReleaseMemObject") == 1


@pytest.mark.gpumock(schedule="manual", idle_ms=5, strict=True)
def test_options_and_steps(gpumock, queue):
    assert [gpumock.option(name) for name in ("idle-ms", "strict")] == ["5", "on"]
    for _ in range(3):
        api.clEnqueueMarkerWithWaitList(queue, 0, None, None)
    assert gpumock.step()
    assert gpumock.pending_commands() == gpumock.run_pending() == 2
    assert not gpumock.step()


def test_the_slate_is_clean(gpumock):
    assert gpumock.option("schedule") == "lazy"
    assert gpumock.calls() == gpumock.findings() == gpumock.live() == []


@pytest.mark.parametrize(
    ("method", "arguments", "message"),
    [
        ("live", ["cl_men"], "cl_mem"),
        ("calls", ["clFinnish"], "clFinish"),
        ("fail", ["clFinnish"], "clFinish"),
        ("expect_finding", ["leek"], "leak"),
        ("option", ["shedule"], "schedule"),
        ("set_option", ["schedule", "lasy"], "lazy"),
        ("set_option", ["devices", 3], "cannot change now; put devices=3 in gpumock_options$"),
        ("refcount", [12], "0xc is no handle"),
    ],
)
def test_a_mistake_is_explained(gpumock, method, arguments, message):
    with pytest.raises(GpumockError, match=message):
        getattr(gpumock, method)(*arguments)


def test_findings_can_be_expected_in_each_way(gpumock, context):
    gpumock.expect_finding("leak", match=r"\(48 bytes\)")
    gpumock.allow_findings("invalid-call")
    make_buffer(context, 48)
    gpumock.allow_leak(make_buffer(context))
    dead = c_void_p(Buffer(context).int_ptr)
    with gpumock.raises("double-release") as raised:
        api.clReleaseMemObject(dead)
    assert [(each.severity, each.function) for each in raised] == [("error", "clReleaseMemObject")]
    api.clRetainMemObject(dead)
    assert [each.rule for each in gpumock.take_findings()] == ["use-after-release"]
    with pytest.raises(RuntimeError):
        make_buffer(context, 0)
    with pytest.raises(pytest.fail.Exception, match="did not raise a finding of rule invalid-call"):
        with gpumock.raises("invalid-call"):
            pass


def test_a_bad_host_pointer_is_refused_in_spite_of_faulthandler(gpumock, queue, buffer):
    with gpumock.raises("out-of-bounds"):
        assert write(queue, c_void_p(buffer.int_ptr), c_size_t(8)) != 0


@needs_python_frames
def test_a_finding_names_the_python_lines(gpumock, context):
    def größe_大小():
        make_buffer(context)

    for _ in range(100):
        größe_大小()
    make_buffer(context)
    line = sys._getframe().f_lineno
    in_loop, alone = gpumock.take_leaks()
    assert (in_loop.count, alone.count) == (100, 1)
    ours = [frame for frame in in_loop.stacks[0].frames if frame.file == __file__]
    assert [(frame.function.rpartition(".")[2], frame.line) for frame in ours] == [
        ("größe_大小", line - 5),
        ("test_a_finding_names_the_python_lines", line - 2),
    ]
    places = [row.split()[-1].partition(":")[0] for row in alone.report.splitlines()[1:]]
    assert places == ["opencl.py", "opencl.py", "test_fixture.py"]


def test_a_pool_in_python_marks_its_blocks(gpumock, queue, buffer):
    marks = runpy.run_path(str(Path(__file__).parents[2] / "examples/pool_marks.py"))
    handle = c_void_p(buffer.int_ptr)
    marks["mark"](marks["HAND_OUT"], id(marks), handle, 4)
    with gpumock.raises("out-of-bounds", match="pool block"):
        write(queue, handle, bytes(8))
    marks["mark"](marks["TAKE_BACK"], id(marks), handle, 0)
    marks["mark"](marks["HAND_OUT"], id(marks), handle, 8)
    write(queue, handle, bytes(8))
    assert [leak.function for leak in gpumock.take_leaks()].count("gpumock_pool_hand_out") == 1


def test_children_get_the_fakes_through_a_copy_of_the_environment():
    assert "gpumock" in os.environ.copy()["OCL_ICD_VENDORS"]


class TestNoLeak:
    def test_in_the_value_of_a_fixture(self, buffer, gpumock):
        assert gpumock.refcount(buffer) == 1

    def test_in_a_cycle(self, context, gpumock):
        cycle = [Buffer(context)]
        cycle.append(cycle)
        del cycle
        assert len(gpumock.live()) == 1

    def test_in_a_traceback(self, context):
        with pytest.raises(ValueError) as caught:
            raise ValueError(Buffer(context))
        assert isinstance(caught.value.args[0], Buffer)

    def test_in_a_log_record(self, buffer, caplog):
        try:
            raise ValueError(buffer)
        except ValueError:
            logging.getLogger().exception("%s failed", buffer)
        assert "failed" in caplog.text

    def test_in_an_attribute(self, context, gpumock):
        self.buffer = Buffer(context)
        assert gpumock.is_live(self.buffer)

    def test_in_a_wider_fixture_that_is_asked_for_late(self, request, gpumock):
        assert gpumock.is_live(request.getfixturevalue("shared_buffer"))

    def test_in_what_a_wider_fixture_keeps_which_hides_no_other(
        self, buffer_factory, context, gpumock
    ):
        buffer_factory()
        make_buffer(context, 2)
        assert ["(2 bytes)" in leak.message for leak in gpumock.take_leaks()] == [True]

    def test_in_a_lasting_block_which_hides_no_other(self, context, gpumock, request):
        earlier = make_buffer(context, 1)
        with gpumock.lasting():
            api.clRetainMemObject(earlier)
            request.config.add_cleanup([Buffer(context)].clear)
        (leak,) = gpumock.take_leaks()
        assert "(1 byte) still has 1 reference" in leak.message
        api.clReleaseMemObject(earlier)
        api.clReleaseMemObject(earlier)


class TestNoLeakUnderUnittest(unittest.TestCase):
    def setUp(self):
        context = make_context()
        self.addCleanup(api.clReleaseContext, context)
        self.buffer = Buffer(context)

    def test_in_an_attribute(self):
        self.assertNotEqual(self.buffer.int_ptr, 0)


@pytest.mark.parametrize("size", [64, 32])
def test_usage_is_that_of_the_test_alone(gpumock, context, queue, size):
    buffer = make_buffer(context, size)
    write(queue, buffer, b"12345678")
    assert gpumock.usage() == Usage(0, 8, size, size)
    api.clReleaseMemObject(buffer)
    assert gpumock.usage() == Usage(0, 8, 0, size)


def test_a_fault_that_never_strikes_is_a_finding(gpumock):
    gpumock.expect_finding("fault-not-struck", "clCreateBuffer@2")
    gpumock.fail("clCreateBuffer@2")
