"""The samples in the other ways that they can be run, and what only a real package shows."""

import ctypes.util
from pathlib import Path

import pytest

SAMPLES = Path(__file__).with_name("samples")


def test_pyopencl_holds_nothing_when_the_process_ends(session):
    pytest.importorskip("pyopencl")
    run = session(
        "-p",
        "no:cacheprovider",
        SAMPLES / "test_pyopencl.py",
        before=["gpumock", "run", "--strict", "--"],
    )
    assert run.returncode == 0, run.stdout


def test_pyopencl_keeps_things_for_shared_objects_but_a_global_list_leaks(session):
    pytest.importorskip("pyopencl")
    test = """
import pyopencl as cl, pyopencl.tools, pytest
QUEUE, KEPT = cl.CommandQueue(cl.create_some_context(interactive=False)), []
def test_cached_attribute(gpumock): QUEUE.context
@pytest.fixture(scope="module")
def pool(): return cl.tools.MemoryPool(cl.tools.ImmediateAllocator(QUEUE))
def test_pool(gpumock, pool): pool.allocate(64)
def test_list(gpumock): KEPT.append(cl.Buffer(QUEUE.context, 1, 64))
"""
    run = session(files={"test_it.py": test})
    assert "3 passed, 1 error" in run.stdout and "teardown of test_list" in run.stdout, run.stdout


def test_pyopencl_on_pocl_skips_what_needs_the_fake(session):
    pytest.importorskip("pyopencl")
    if not ctypes.util.find_library("pocl"):
        pytest.skip("PoCL is not installed")
    sample = SAMPLES / "test_pyopencl.py"
    run = session(
        "-p", "no:cacheprovider", sample, "-k", "not launch", OCL_ICD_FILENAMES="libpocl.so.2"
    )
    assert "Portable Computing Language" in run.stdout
    assert "3 passed, 1 skipped" in run.stdout and run.returncode == 0


def test_cuda_bindings_context_stack_must_be_left_as_it_was(session):
    pytest.importorskip("cuda.bindings")
    test = """
from cuda.bindings import driver as cu
from test_cuda_bindings import context
def test_push(gpumock, context): cu.cuCtxPushCurrent(context)
def test_pop(gpumock): cu.cuCtxPopCurrent()
def test_both(gpumock): cu.cuCtxPushCurrent(cu.cuCtxPopCurrent()[1])
"""
    sample = (SAMPLES / "test_cuda_bindings.py").read_text()
    run = session("test_it.py", files={"test_it.py": test, "test_cuda_bindings.py": sample})
    assert "3 passed, 2 errors" in run.stdout
    assert "pushed and never popped" in run.stdout and "never put back" in run.stdout


def test_cuda_bindings_may_probe_for_newer_functions_inside_a_test(session):
    pytest.importorskip("cuda.bindings")
    test = """
from cuda.bindings import driver as cu
def test_init(gpumock): assert cu.cuInit(0) == (cu.CUresult.CUDA_SUCCESS,)
"""
    run = session("test_it.py", files={"test_it.py": test})
    assert "1 passed" in run.stdout and run.returncode == 0
    assert "cuGetProcAddress" not in run.stdout


@pytest.mark.parametrize("before", [[], ["gpumock", "run", "--"]])
def test_cuda_bindings_runtime_reaches_the_fake(session, before):
    pytest.importorskip("cuda.bindings")
    test = """
from cuda.bindings import runtime as rt
def test_it(gpumock):
    code, properties = rt.cudaGetDeviceProperties(0)
    assert (code, properties.name) == (0, b"NVIDIA H100 80GB HBM3")
    code, memory = rt.cudaMalloc(4)
    answer = bytearray(4)
    rt.cudaMemset(memory, 7, 4)
    rt.cudaMemcpy(answer, memory, 4, rt.cudaMemcpyKind.cudaMemcpyDefault)
    assert list(answer) == [7] * 4 and rt.cudaFree(memory) == (0,)
"""
    run = session(files={"test_it.py": test}, before=before)
    assert "1 passed" in run.stdout and run.returncode == 0, run.stdout


@pytest.mark.parametrize("per_thread", [0, 1])
def test_cuda_bindings_runtime_chooses_its_default_stream(session, per_thread):
    pytest.importorskip("cuda.bindings")
    test = f"""
from cuda.bindings import runtime as rt
def test_it():
    assert (rt.cudaStreamGetId(0) == rt.cudaStreamGetId(rt.cudaStreamPerThread)) == {per_thread}
"""
    run = session(
        files={"test_it.py": test}, CUDA_PYTHON_CUDA_PER_THREAD_DEFAULT_STREAM=str(per_thread)
    )
    assert "1 passed" in run.stdout, run.stdout
