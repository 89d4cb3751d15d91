"""The marks of <gpumock/pool.h> for a pool in Python. Without gpumock they do nothing."""

import ctypes
from contextlib import AbstractContextManager, suppress

HAND_OUT, TAKE_BACK = 3, 4

_marker = None
with suppress(OSError):
    _marker = ctypes.CDLL("libgpumock_core.so").gpumock_pool_mark
    _marker.argtypes = [ctypes.c_int, ctypes.c_void_p, ctypes.c_void_p, ctypes.c_size_t]


def mark(what: int, pool: int, block: int, size: int = 0) -> None:
    if _marker:
        _marker(what, pool, block, size)


def cupy_hook() -> AbstractContextManager[object]:
    """For CuPy's own pool: `with cupy_hook():` around the whole program."""
    from cupy.cuda import MemoryHook  # type: ignore[import-not-found]

    class Marks(MemoryHook):  # type: ignore[misc]
        name = "gpumock"

        def malloc_postprocess(self, size: int, mem_ptr: int, **_: int) -> None:
            mark(HAND_OUT, id(self), mem_ptr, size)

        def free_preprocess(self, mem_ptr: int, **_: int) -> None:
            mark(TAKE_BACK, id(self), mem_ptr)

    return Marks()
