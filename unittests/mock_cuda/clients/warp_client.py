"""Runs kernels through Warp: particles, an atomic sum, a tile in shared memory, a gradient."""

import numpy as np
import warp as wp

TILE = 64


@wp.kernel
def length(points: wp.array(dtype=wp.vec3), lengths: wp.array(dtype=float)):
    i = wp.tid()
    lengths[i] = wp.length(points[i])


@wp.kernel
def sum_of_squares(values: wp.array(dtype=float), total: wp.array(dtype=float)):
    i = wp.tid()
    wp.atomic_add(total, 0, values[i] * values[i])


@wp.kernel
def sum_of_rows(rows: wp.array2d(dtype=float), sums: wp.array(dtype=float)):
    i = wp.tid()
    row = wp.tile_load(rows[i], shape=TILE, storage="shared")
    wp.tile_store(sums, wp.tile_sum(row), offset=i)


wp.set_device("cuda:0")

points = np.random.default_rng(1).random((1024, 3), dtype=np.float32)
lengths = wp.zeros(len(points), dtype=float)
wp.launch(length, dim=len(points), inputs=[wp.array(points, dtype=wp.vec3), lengths])
np.testing.assert_allclose(lengths.numpy(), np.linalg.norm(points, axis=1), rtol=1e-6)

numbers = np.arange(100, dtype=np.float32)
values = wp.array(numbers, requires_grad=True)
total = wp.zeros(1, dtype=float, requires_grad=True)
with wp.Tape() as tape:
    wp.launch(sum_of_squares, dim=len(numbers), inputs=[values], outputs=[total])
tape.backward(total)
assert total.numpy()[0] == (numbers**2).sum()
assert (values.grad.numpy() == 2 * numbers).all()

rows = np.arange(4 * TILE, dtype=np.float32).reshape(4, TILE)
sums = wp.zeros(len(rows), dtype=float)
wp.launch_tiled(sum_of_rows, dim=[len(rows)], inputs=[wp.array(rows), sums], block_dim=TILE)
assert (sums.numpy() == rows.sum(axis=1)).all()

total.zero_()
with wp.ScopedCapture() as capture:
    wp.launch(sum_of_squares, dim=len(numbers), inputs=[values, total])
for _ in range(3):
    wp.capture_launch(capture.graph)
assert total.numpy()[0] == 3 * (numbers**2).sum()
