"""Allocates, copies, launches and replays a graph through NVIDIA's cuda.bindings.driver."""

import ctypes
from pathlib import Path

import numpy as np
from cuda.bindings import driver as cu


def checked(answer):
    code, *values = answer
    assert code == cu.CUresult.CUDA_SUCCESS, code
    return values[0] if len(values) == 1 else values


checked(cu.cuInit(0))
device = checked(cu.cuDeviceGet(0))
assert b"H100" in checked(cu.cuDeviceGetName(64, device))
checked(cu.cuCtxSetCurrent(checked(cu.cuDevicePrimaryCtxRetain(device))))
stream = checked(cu.cuStreamCreate(cu.CUstream_flags.CU_STREAM_NON_BLOCKING))

sent = np.arange(1024, dtype=np.float32)
received = np.zeros_like(sent)
first = checked(cu.cuMemAlloc(sent.nbytes))
second = checked(cu.cuMemAllocAsync(sent.nbytes, stream))
checked(cu.cuMemcpyHtoDAsync(first, sent, sent.nbytes, stream))

module = checked(cu.cuModuleLoadData(Path(__file__).with_name("scale.ptx").read_bytes() + b"\0"))
scale = checked(cu.cuModuleGetFunction(module, b"scale"))
arguments = ((first, 2.0), (None, ctypes.c_float))


def launch(threads):
    return cu.cuLaunchKernel(scale, 4, 1, 1, threads, 1, 1, 0, stream, arguments, 0)


checked(launch(256))
checked(cu.cuStreamBeginCapture(stream, cu.CUstreamCaptureMode.CU_STREAM_CAPTURE_MODE_GLOBAL))
checked(launch(256))
checked(cu.cuMemcpyDtoDAsync(second, first, sent.nbytes, stream))
graph = checked(cu.cuStreamEndCapture(stream))
nodes, _ = checked(cu.cuGraphGetNodes(graph, 2))
assert [checked(cu.cuGraphNodeGetType(node)).name for node in nodes] == [
    "CU_GRAPH_NODE_TYPE_KERNEL",
    "CU_GRAPH_NODE_TYPE_MEMCPY",
]
assert checked(cu.cuGraphKernelNodeGetParams(nodes[0])).blockDimX == 256
executable = checked(cu.cuGraphInstantiate(graph, 0))
checked(cu.cuGraphLaunch(executable, stream))
checked(cu.cuMemcpyDtoHAsync(received, second, sent.nbytes, stream))
checked(cu.cuMemFreeAsync(second, stream))
checked(cu.cuStreamSynchronize(stream))
assert (received == 4 * sent).all()

checked(cu.cuGraphExecDestroy(executable))
checked(cu.cuGraphDestroy(graph))
checked(cu.cuModuleUnload(module))
checked(cu.cuMemFree(first))
checked(cu.cuStreamDestroy(stream))
checked(cu.cuDevicePrimaryCtxRelease(device))
