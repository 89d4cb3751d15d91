"""Numba under the pytest plugin. Its caches and pools are no leaks, and what a test keeps is."""

import numpy as np
import pytest
from numba import cuda

pytestmark = pytest.mark.gpumock
KEPT = []


@cuda.jit
def double(values):
    values[cuda.grid(1)] *= 2


def test_the_first_use():
    values = cuda.to_device(np.ones(32))
    double[1, 32](values)
    assert values.copy_to_host().sum() == 64


def test_a_stream_and_pinned_memory():
    stream, values = cuda.stream(), cuda.pinned_array(32)
    on_device = cuda.to_device(values, stream)
    stream.synchronize()
    assert on_device.size == 32


def test_a_list_leaks(gpumock):
    gpumock.expect_finding("leak", match="device memory")
    KEPT.append(cuda.device_array(32))
