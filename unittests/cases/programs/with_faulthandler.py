"""Polls pinned memory, or with "bug" reads it too early, under Python's own fault handler."""

import ctypes
import faulthandler
import sys

SIZE = 16384

cuda = ctypes.CDLL("libcuda.so.1")
context, stream, data, flag = (ctypes.c_void_p() for _ in range(4))
cuda.cuInit(0)
cuda.cuDevicePrimaryCtxRetain(ctypes.byref(context), 0)
cuda.cuCtxSetCurrent(context)
cuda.cuStreamCreate(ctypes.byref(stream), 1)
for memory, size in (data, SIZE), (flag, 4):
    cuda.cuMemAllocHost_v2(ctypes.byref(memory), ctypes.c_size_t(size))
    ctypes.memset(memory, 0, size)
    cuda.cuMemsetD8Async(memory, 1, ctypes.c_size_t(size), stream)
faulthandler.enable()

word = ctypes.cast(flag, ctypes.POINTER(ctypes.c_int))
while sys.argv[1] != "bug" and word[0] == 0:
    pass
print(ctypes.cast(data, ctypes.POINTER(ctypes.c_byte))[5000], flush=True)
if sys.argv[1] == "crash":
    ctypes.string_at(1)

cuda.cuStreamSynchronize(stream)
cuda.cuStreamDestroy_v2(stream)
for memory in data, flag:
    cuda.cuMemFreeHost(memory)
cuda.cuDevicePrimaryCtxRelease_v2(0)
