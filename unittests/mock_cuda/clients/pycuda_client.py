"""Allocates, copies and launches through PyCUDA."""

from pathlib import Path

import numpy as np
import pycuda.autoinit
import pycuda.driver as cuda
from pycuda import gpuarray

assert "H100" in pycuda.autoinit.device.name()
sent = np.arange(1024, dtype=np.float32)
values = gpuarray.to_gpu(sent)
assert (values.copy().get() == sent).all()

module = cuda.module_from_buffer(Path(__file__).with_name("scale.ptx").read_bytes())
counter, size = module.get_global("counter")
assert (cuda.from_device(counter, 1, np.uint32)[0], size) == (7, 4)
scale = module.get_function("scale")
scale(cuda.InOut(sent), np.float32(2), block=(256, 1, 1), grid=(4, 1))

stream, start, end = cuda.Stream(), cuda.Event(), cuda.Event()
pinned = cuda.pagelocked_zeros_like(sent)
start.record(stream)
scale.prepare("Pf").prepared_async_call((4, 1), (256, 1, 1), stream, values.gpudata, 2.0)
cuda.memcpy_dtoh_async(pinned, values.gpudata, stream)
end.record(stream).synchronize()
assert (pinned == sent).all()
assert end.time_since(start) > 0
