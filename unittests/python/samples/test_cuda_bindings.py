"""The plugin with NVIDIA's cuda.bindings."""

import pytest
from cuda.bindings import driver as cu


def checked(answer):
    code, *values = answer
    if code != cu.CUresult.CUDA_SUCCESS:
        raise RuntimeError(code.name)
    return values[0] if values else None


@pytest.fixture(scope="module", autouse=True)
def context():
    checked(cu.cuInit(0))
    device = checked(cu.cuDeviceGet(0))
    context = checked(cu.cuDevicePrimaryCtxRetain(device))
    checked(cu.cuCtxSetCurrent(context))
    yield context
    checked(cu.cuDevicePrimaryCtxRelease(device))


def allocate_pair(size):
    first = checked(cu.cuMemAlloc(size))
    second = checked(cu.cuMemAlloc(size))  # if this fails, nobody frees the first
    return first, second


def test_running_out_of_memory_leaks_the_first(gpumock):
    gpumock.fail("cuMemAlloc@2=CUDA_ERROR_OUT_OF_MEMORY")
    with pytest.raises(RuntimeError, match="OUT_OF_MEMORY"):
        allocate_pair(4096)
    gpumock.expect_finding("leak", match="4096 bytes")


def test_a_pair_is_live_until_it_is_freed(gpumock):
    for memory in allocate_pair(4096):
        assert gpumock.is_live(memory)
        checked(cu.cuMemFree(memory))
    assert gpumock.live() == []


@pytest.mark.parametrize("seed", range(5))
def test_two_streams_race_under_any_schedule(gpumock, seed):
    gpumock.set_option("schedule", "random")
    gpumock.set_option("seed", seed)
    memory = checked(cu.cuMemAlloc(64))
    streams = [checked(cu.cuStreamCreate(0)) for _ in range(2)]
    with gpumock.raises("race"):
        for value, stream in enumerate(streams):
            checked(cu.cuMemsetD8Async(memory, value, 64, stream))
        checked(cu.cuCtxSynchronize())
    for stream in streams:
        checked(cu.cuStreamDestroy(stream))
    checked(cu.cuMemFree(memory))


@pytest.mark.xfail(strict=True, reason="shows the report of a mistake")
def test_a_double_free_fails_the_test(gpumock):
    memory = checked(cu.cuMemAlloc(64))
    cu.cuMemFree(memory)
    cu.cuMemFree(memory)
