"""CuPy under the pytest plugin. Its caches and pools are no leaks, and what a test keeps is."""

import cupy
import pytest
from pool_marks import cupy_hook

pytestmark = pytest.mark.gpumock
KEPT = []


@pytest.fixture(scope="module")
def table():
    return cupy.ones(8)


def test_the_first_use():
    assert int((cupy.asarray([1, 2, 3]) * 2).sum()) == 12


def test_streams_and_blas():
    with cupy.cuda.Stream(non_blocking=True) as stream:
        product = cupy.ones((4, 4)) @ cupy.ones((4, 4))
        stream.record().synchronize()
        assert float(product[0, 0]) == 4


def test_a_shared_array(table):
    assert float((table + table).sum()) == 16


def test_marked_blocks(gpumock):
    shift = cupy.ElementwiseKernel("int32 by", "raw int32 out", "out[i + by] = 1", "shift")
    with cupy_hook():
        values = cupy.zeros(1 << 18, "int32")[:10].copy()
        shift(0, values, size=10)
        with gpumock.raises("out-of-bounds", match="offset 40 of pool block"):
            shift(1, values, size=10)
            cupy.cuda.Device().synchronize()
        del values


def test_a_list_leaks(gpumock):
    gpumock.expect_finding("leak", match="device memory")
    KEPT.append(cupy.zeros(1 << 20))


def test_a_raw_allocation_leaks(gpumock):
    gpumock.expect_finding("leak", match="device memory")
    cupy.cuda.runtime.malloc(4096)
