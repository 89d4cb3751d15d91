// The signatures that programs built with earlier headers call. Each fills in what the newest
// version added, and calls that.
#pragma once

#include <cuda.h>

namespace gpumock::cuda::older {

CUresult ctx_create_v2(CUcontext* context, unsigned flags, CUdevice device);
CUresult ctx_create_v3(CUcontext* context, CUexecAffinityParam* affinities, int count,
                       unsigned flags, CUdevice device);
CUresult get_proc_address_v1(const char* name, void** address, int version, cuuint64_t flags);
CUresult graph_add_dependencies_v1(CUgraph graph, const CUgraphNode* from, const CUgraphNode* to,
                                   size_t count);
CUresult graph_remove_dependencies_v1(CUgraph graph, const CUgraphNode* from, const CUgraphNode* to,
                                      size_t count);
CUresult graph_add_node_v1(CUgraphNode* node, CUgraph graph, const CUgraphNode* dependencies,
                           size_t count, CUgraphNodeParams* parameters);
CUresult graph_add_kernel_node_v1(CUgraphNode* node, CUgraph graph, const CUgraphNode* dependencies,
                                  size_t count, const CUDA_KERNEL_NODE_PARAMS_v1* parameters);
CUresult graph_kernel_node_get_params_v1(CUgraphNode node, CUDA_KERNEL_NODE_PARAMS_v1* parameters);
CUresult graph_kernel_node_set_params_v1(CUgraphNode node,
                                         const CUDA_KERNEL_NODE_PARAMS_v1* parameters);
CUresult graph_exec_kernel_node_set_params_v1(CUgraphExec exec, CUgraphNode node,
                                              const CUDA_KERNEL_NODE_PARAMS_v1* parameters);
CUresult graph_exec_update_v1(CUgraphExec exec, CUgraph graph, CUgraphNode* error_node,
                              CUgraphExecUpdateResult* result);
CUresult graph_get_edges_v1(CUgraph graph, CUgraphNode* from, CUgraphNode* to, size_t* count);
CUresult graph_instantiate_v1(CUgraphExec* exec, CUgraph graph, CUgraphNode* error_node, char* log,
                              size_t log_size);
CUresult graph_node_get_dependencies_v1(CUgraphNode node, CUgraphNode* nodes, size_t* count);
CUresult graph_node_get_dependent_nodes_v1(CUgraphNode node, CUgraphNode* nodes, size_t* count);
CUresult mem_advise_v1(CUdeviceptr address, size_t size, CUmem_advise advice, CUdevice device);
CUresult mem_prefetch_async_v1(CUdeviceptr address, size_t size, CUdevice device, CUstream stream);
CUresult memcpy_batch_async_v1(CUdeviceptr* destinations, CUdeviceptr* sources, size_t* sizes,
                               size_t count, CUmemcpyAttributes* attributes, size_t* first_copies,
                               size_t attribute_count, size_t* failed_index, CUstream stream);
CUresult memcpy_3d_batch_async_v1(size_t count, CUDA_MEMCPY3D_BATCH_OP* list, size_t* failed_index,
                                  unsigned long long flags, CUstream stream);
CUresult stream_begin_capture_v1(CUstream stream);
CUresult stream_get_capture_info_v1(CUstream stream, CUstreamCaptureStatus* status, cuuint64_t* id);
CUresult stream_get_capture_info_v2(CUstream stream, CUstreamCaptureStatus* status, cuuint64_t* id,
                                    CUgraph* graph, const CUgraphNode** dependencies,
                                    size_t* count);
CUresult stream_update_capture_dependencies_v1(CUstream stream, CUgraphNode* dependencies,
                                               size_t count, unsigned flags);

}  // namespace gpumock::cuda::older
