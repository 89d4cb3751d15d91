"""The plugin with PyOpenCL."""

import numpy as np
import pyopencl as cl
import pyopencl.array
import pytest


@pytest.fixture(scope="session")
def queue():
    return cl.CommandQueue(cl.create_some_context(interactive=False))


def upload(queue, values):
    buffer = cl.Buffer(queue.context, cl.mem_flags.READ_WRITE, values.nbytes)
    cl.enqueue_copy(queue, buffer, values)
    return buffer


def test_upload_makes_one_buffer(gpumock, queue):
    buffer = upload(queue, np.arange(256))
    assert len(gpumock.live("cl_mem")) == 1
    assert gpumock.refcount(buffer) == 1


def test_a_failed_upload_leaks_nothing(gpumock, queue):
    gpumock.fail("clEnqueueWriteBuffer=CL_INVALID_OPERATION")
    with pytest.raises(cl.LogicError):
        upload(queue, np.arange(256))
    assert gpumock.call_count("clCreateBuffer") == 1


def test_changing_a_source_in_flight_is_found(gpumock, queue):
    values = np.arange(256)
    buffer = upload(queue, values)
    with gpumock.raises("host-memory-changed"):
        copied = cl.enqueue_copy(queue, buffer, values, is_blocking=False)
        values[0] = 7
        copied.wait()


@pytest.mark.gpumock(schedule="manual")
def test_a_copy_is_asynchronous(gpumock, queue):
    source, target = upload(queue, np.ones(4)), upload(queue, np.zeros(4))
    copied = cl.enqueue_copy(queue, target, source)
    assert gpumock.pending_commands() == 1
    gpumock.run_pending()
    assert copied.command_execution_status == cl.command_execution_status.COMPLETE


def test_a_sum_is_one_launch(gpumock, queue):
    array = cl.array.to_device(queue, np.ones(1024, np.float32))
    assert ((array + array).get() == 2).all()
    assert [launch.kernel for launch in gpumock.launches()] == ["axpbyz"]
