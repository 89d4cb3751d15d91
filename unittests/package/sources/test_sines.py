"""What a Python user writes. Each test that overruns its array fails."""

from pathlib import Path

import numpy as np
import pytest

HERE = Path(__file__).parent
COUNT = 64
EXPECTED = np.sin(np.radians(np.arange(COUNT)))
pytestmark = [
    pytest.mark.gpumock,
    pytest.mark.parametrize("stored", [COUNT, COUNT - 1], ids=["fits", "overruns"]),
]


def test_pyopencl(stored):
    import pyopencl as cl

    context = cl.create_some_context(interactive=False)
    queue = cl.CommandQueue(context)
    values = np.zeros(stored, np.float32)
    buffer = cl.Buffer(context, cl.mem_flags.WRITE_ONLY, values.nbytes)
    program = cl.Program(context, (HERE / "sines.cl").read_text()).build()
    program.sines(queue, (COUNT,), None, buffer)  # OpenCL launch
    cl.enqueue_copy(queue, values, buffer)
    np.testing.assert_allclose(values, EXPECTED[:stored], atol=1e-6)


def checked(result):
    error, *values = result
    assert error == 0, error
    return values[0] if values else None


def test_cuda_bindings(stored):
    from cuda.bindings import driver as cu

    checked(cu.cuInit(0))
    checked(cu.cuCtxPushCurrent(checked(cu.cuDevicePrimaryCtxRetain(0))))
    module = checked(cu.cuModuleLoad(b"sines.ptx"))
    kernel = checked(cu.cuModuleGetFunction(module, b"sines"))
    values = np.zeros(stored, np.float32)
    on_device = checked(cu.cuMemAlloc(values.nbytes))
    arguments = ((on_device,), (None,))
    checked(cu.cuLaunchKernel(kernel, 1, 1, 1, COUNT, 1, 1, 0, 0, arguments, 0))  # CUDA launch
    checked(cu.cuMemcpyDtoH(values, on_device, values.nbytes))
    checked(cu.cuMemFree(on_device))
    checked(cu.cuModuleUnload(module))
    checked(cu.cuCtxPopCurrent())
    checked(cu.cuDevicePrimaryCtxRelease(0))
    np.testing.assert_allclose(values, EXPECTED[:stored], atol=1e-6)
