"""Steps of k-means and of a heat equation, on small and large arrays. It needs a GPU and CuPy.

Run it alone and under `gpumock run --driver real`, in turns, and divide the times.
"""

import time
from collections.abc import Callable
from typing import Any

import cupy  # type: ignore[import-not-found]

ROUNDS = 10
STEPS = 30
CLUSTERS = 16


def k_means(elements: int) -> Callable[[], float]:
    points = cupy.sin(cupy.arange(elements, dtype=cupy.float32)).reshape(-1, CLUSTERS)
    centres = points[:CLUSTERS].copy()

    def step() -> float:
        distances = (centres**2).sum(axis=1) - 2 * points @ centres.T
        members = distances.argmin(axis=1)[:, None] == cupy.arange(CLUSTERS)
        weights = members.astype(cupy.float32)
        centres[:] = weights.T @ points / (weights.sum(axis=0)[:, None] + 1)
        return float(abs(centres).sum())

    return step


def heat(elements: int) -> Callable[[], float]:
    side = int(elements**0.5)
    plate: Any = cupy.zeros((side, side))
    plate[0] = 1

    def step() -> float:
        around = plate[:-2, 1:-1] + plate[2:, 1:-1] + plate[1:-1, :-2] + plate[1:-1, 2:]
        plate[1:-1, 1:-1] = around / 4
        return float(plate[1].get().sum())

    return step


for workload in (k_means, heat):
    for elements in (1 << 14, 1 << 24):
        work = workload(elements)
        times = []
        for _ in range(ROUNDS):
            start = time.perf_counter()
            for _ in range(STEPS):
                result = work()
            times.append((time.perf_counter() - start) / STEPS * 1000)
        print(f"{workload.__name__} of {elements}: {min(times):.4f} ms, result {result}")
