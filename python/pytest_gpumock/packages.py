"""What the GPU packages free lazily or never, which is no leak of the test that used them."""

import gc
import re
import sys
from contextlib import suppress

from .records import Finding

# A package makes these on first need, and keeps them for the process.
_CACHED_BY = re.compile(r"cu(Module|Library)Load|cuDevicePrimaryCtxRetain|cublas(Lt)?Create")
_CACHING_PACKAGE = re.compile(r"/(cupy|cupy_backends|numba|numba_cuda|pycuda|warp)/")


def package_of(value: object) -> str:
    return str(getattr(type(value), "__module__", "")).partition(".")[0]


def is_cached_by_a_package(finding: Finding) -> bool:
    return (
        finding.rule == "leak"
        and _CACHED_BY.match(finding.function) is not None
        and any(
            _CACHING_PACKAGE.search(frame.file) or _CACHING_PACKAGE.search(frame.library)
            for stack in finding.stacks[:1]
            for frame in stack.frames
        )
    )


def clear_pyopencl_caches() -> None:
    """PyOpenCL keeps each context for which it has generated a kernel, until Python exits."""
    if tools := sys.modules.get("pyopencl.tools"):
        tools.clear_first_arg_caches()


def _empty_cupy_pools() -> None:
    if not (cupy := sys.modules.get("cupy")):
        return
    # It keeps the source of an upload until it allocates pinned memory after the upload's end.
    with suppress(cupy.cuda.runtime.CUDARuntimeError):
        cupy.cuda.runtime.deviceSynchronize()
        cupy.cuda.alloc_pinned_memory(0)
    kinds = (cupy.cuda.MemoryPool, cupy.cuda.PinnedMemoryPool)
    for pool in [each for each in gc.get_objects() if issubclass(type(each), kinds)]:
        pool.free_all_blocks()


def _make_numbas_pending_frees() -> None:
    if not (driver := sys.modules.get("numba.cuda.cudadrv.driver")):
        return
    for context in [each for each in gc.get_objects() if type(each) is driver.Context]:
        context.deallocations.clear()
        if pending := getattr(context.memory_manager, "deallocations", None):
            pending.clear()


def make_lazy_frees() -> None:
    _empty_cupy_pools()
    _make_numbas_pending_frees()
