// The signatures of the functions beyond the table's newest that the checks must know of. Each has
// the name that the table gives it, and none is defined.
#pragma once

#include <cuda.h>

namespace gpumock::layer::cuda {
namespace older {

CUresult ctx_create_v2(CUcontext*, unsigned, CUdevice);
CUresult ctx_create_v3(CUcontext*, CUexecAffinityParam*, int, unsigned, CUdevice);
CUresult get_proc_address_v1(const char*, void**, int, cuuint64_t);
CUresult graph_add_kernel_node_v1(CUgraphNode*, CUgraph, const CUgraphNode*, size_t, const void*);
CUresult graph_add_node_v1(CUgraphNode*, CUgraph, const CUgraphNode*, size_t, CUgraphNodeParams*);
CUresult graph_exec_kernel_node_set_params_v1(CUgraphExec, CUgraphNode, const void*);
CUresult graph_exec_update_v1(CUgraphExec, CUgraph, CUgraphNode*, CUgraphExecUpdateResult*);
CUresult graph_instantiate_v1(CUgraphExec*, CUgraph, CUgraphNode*, char*, size_t);
CUresult mem_prefetch_async_v1(CUdeviceptr, size_t, CUdevice, CUstream);
CUresult memcpy_3d_batch_async_v1(size_t, void*, size_t*, unsigned long long, CUstream);
CUresult memcpy_batch_async_v1(CUdeviceptr*, CUdeviceptr*, size_t*, size_t, void*, size_t*, size_t,
                               size_t*, CUstream);
CUresult stream_begin_capture_v1(CUstream);

}  // namespace older

namespace unmodelled {

using ::cuGreenCtxRecordEvent;
using ::cuGreenCtxStreamCreate;
using ::cuGreenCtxWaitEvent;
using ::cuSignalExternalSemaphoresAsync;
using ::cuWaitExternalSemaphoresAsync;

}  // namespace unmodelled
}  // namespace gpumock::layer::cuda
