"""Runs PTX, CUDA C with shared memory, and arithmetic and a sum on arrays through PyCUDA."""

from pathlib import Path

import numpy as np
import pycuda.autoinit
import pycuda.driver as cuda
from pycuda import gpuarray
from pycuda.compiler import SourceModule

assert "H100" in pycuda.autoinit.device.name()
sent = np.arange(1024, dtype=np.float32)
values = gpuarray.to_gpu(sent)
assert (values.copy().get() == sent).all()

module = cuda.module_from_buffer(Path(__file__).with_name("scale.ptx").read_bytes())
counter, size = module.get_global("counter")
assert (cuda.from_device(counter, 1, np.uint32)[0], size) == (7, 4)
scale = module.get_function("scale")
tripled = sent.copy()
scale(cuda.InOut(tripled), np.float32(3), block=(256, 1, 1), grid=(4, 1))
assert (tripled == 3 * sent).all()

stream, start, end = cuda.Stream(), cuda.Event(), cuda.Event()
pinned = cuda.pagelocked_zeros_like(sent)
start.record(stream)
scale.prepare("Pf").prepared_async_call((4, 1), (256, 1, 1), stream, values.gpudata, 2.0)
cuda.memcpy_dtoh_async(pinned, values.gpudata, stream)
end.record(stream).synchronize()
assert (pinned == 2 * sent).all()
assert end.time_since(start) > 0

reverse = SourceModule("""
__global__ void reverse(float* values) {
  __shared__ float staged[1024];
  staged[threadIdx.x] = values[threadIdx.x];
  __syncthreads();
  values[threadIdx.x] = staged[1023 - threadIdx.x];
}""").get_function("reverse")
reverse(values, block=(1024, 1, 1))
assert (values.get() == 2 * sent[::-1]).all()
assert gpuarray.sum(values + 1).get() == (2 * sent + 1).sum()
