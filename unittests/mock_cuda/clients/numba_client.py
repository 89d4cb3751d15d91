"""Runs kernels through numba-cuda: a sum of vectors, a tiled product, a reduction, atomics."""

import numpy as np
from numba import cuda, float32

TILE = 8


@cuda.jit
def add(first, second, result):
    i = cuda.grid(1)
    if i < result.size:
        result[i] = first[i] + second[i]


@cuda.jit
def multiply(left, right, product):
    left_tile = cuda.shared.array((TILE, TILE), float32)
    right_tile = cuda.shared.array((TILE, TILE), float32)
    column, row = cuda.grid(2)
    x, y = cuda.threadIdx.x, cuda.threadIdx.y
    total = float32(0)
    for start in range(0, left.shape[1], TILE):
        left_tile[y, x] = left[row, start + x]
        right_tile[y, x] = right[start + y, column]
        cuda.syncthreads()
        for k in range(TILE):
            total += left_tile[y, k] * right_tile[k, x]
        cuda.syncthreads()
    product[row, column] = total


# Without link-time optimisation, nvJitLink is given PTX.
@cuda.jit(lto=False)
def count(values, bins):
    cuda.atomic.add(bins, values[cuda.grid(1)] % bins.size, 1)


@cuda.jit
def mirror_rows(rows):
    grid, column = cuda.cg.this_grid(), cuda.grid(1)
    for row in range(1, rows.shape[0]):
        rows[row, column] = rows[row - 1, rows.shape[1] - 1 - column] + 1
        grid.sync()


numbers = np.arange(1000, dtype=np.float32)
stream = cuda.stream()
on_device = cuda.to_device(numbers, stream)
doubled = cuda.device_array_like(on_device, stream)
add[4, 256, stream](on_device, on_device, doubled)
received = doubled.copy_to_host(stream=stream)
stream.synchronize()
assert (received == 2 * numbers).all()

matrix = numbers[:256].reshape(16, 16)
square = cuda.device_array_like(matrix)
multiply[(2, 2), (TILE, TILE)](cuda.to_device(matrix), cuda.to_device(matrix), square)
assert (square.copy_to_host() == matrix @ matrix).all()

assert cuda.reduce(lambda first, second: first + second)(on_device) == numbers.sum()

bins = cuda.to_device(np.zeros(7, np.int32))
count[2, 256](cuda.to_device(np.arange(512)), bins)
assert (bins.copy_to_host() == np.bincount(np.arange(512) % 7)).all()

rows = cuda.to_device(np.tile(np.arange(128), (4, 1)))
mirror_rows[4, 32](rows)
assert (rows.copy_to_host()[3] == np.arange(128)[::-1] + 3).all()
