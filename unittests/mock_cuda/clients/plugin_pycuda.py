"""PyCUDA under the pytest plugin. Its caches and pools are no leaks, and what a test keeps is."""

import numpy as np
import pycuda.autoinit
import pycuda.tools
import pytest
from pycuda import driver, gpuarray

pytestmark = pytest.mark.gpumock
KEPT = []


@pytest.fixture(scope="module")
def pool():
    return pycuda.tools.DeviceMemoryPool()


def test_a_generated_kernel():
    assert (gpuarray.to_gpu(np.ones(4, "float32")) * 2).get().sum() == 8


def test_a_shared_pool(pool):
    assert int(pool.allocate(64)) != 0


def test_a_list_leaks(gpumock):
    gpumock.expect_finding("leak", match="device memory")
    KEPT.append(driver.mem_alloc(64))
