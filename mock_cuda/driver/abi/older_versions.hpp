// The signatures that programs built with earlier headers call. Each fills in what the newest
// version added, and calls that.
#pragma once

#include "mock_cuda/driver/abi/entry_points.hpp"

namespace gpumock::cuda::older {

inline constexpr size_t no_particular_copy = SIZE_MAX;

// The newest struct begins with the first one's members. A null pointer stays null.
class WiderKernel {
 public:
  explicit WiderKernel(const CUDA_KERNEL_NODE_PARAMS_v1* narrow) : is_given_(narrow != nullptr) {
    if (narrow) std::memcpy(&wide_, narrow, sizeof *narrow);
  }
  operator const CUDA_KERNEL_NODE_PARAMS*() const { return is_given_ ? &wide_ : nullptr; }

 private:
  bool is_given_;
  CUDA_KERNEL_NODE_PARAMS wide_{};
};

inline CUmemLocation location_of(CUdevice device) {
  return device == CU_DEVICE_CPU ? CUmemLocation{CU_MEM_LOCATION_TYPE_HOST, 0}
                                 : CUmemLocation{CU_MEM_LOCATION_TYPE_DEVICE, device};
}

inline CUresult ctx_create_v2(CUcontext* context, unsigned flags, CUdevice device) {
  return newest::ctx_create(context, nullptr, flags, device);
}

inline CUresult ctx_create_v3(CUcontext* context, CUexecAffinityParam* affinities, int count,
                              unsigned flags, CUdevice device) {
  CUctxCreateParams parameters{affinities, count};
  return newest::ctx_create(context, &parameters, flags, device);
}

inline CUresult get_proc_address_v1(const char* name, void** address, int version,
                                    cuuint64_t flags) {
  const CUresult result = newest::get_proc_address(name, address, version, flags, nullptr);
  return result == CUDA_SUCCESS && !*address ? CUDA_ERROR_NOT_FOUND : result;
}

inline CUresult graph_add_dependencies_v1(CUgraph graph, const CUgraphNode* from,
                                          const CUgraphNode* to, size_t count) {
  return newest::graph_add_dependencies(graph, from, to, nullptr, count);
}

inline CUresult graph_remove_dependencies_v1(CUgraph graph, const CUgraphNode* from,
                                             const CUgraphNode* to, size_t count) {
  return newest::graph_remove_dependencies(graph, from, to, nullptr, count);
}

inline CUresult graph_add_node_v1(CUgraphNode* node, CUgraph graph, const CUgraphNode* dependencies,
                                  size_t count, CUgraphNodeParams* parameters) {
  return newest::graph_add_node(node, graph, dependencies, nullptr, count, parameters);
}

inline CUresult graph_add_kernel_node_v1(CUgraphNode* node, CUgraph graph,
                                         const CUgraphNode* dependencies, size_t count,
                                         const CUDA_KERNEL_NODE_PARAMS_v1* parameters) {
  return newest::graph_add_kernel_node(node, graph, dependencies, count, WiderKernel(parameters));
}

inline CUresult graph_kernel_node_get_params_v1(CUgraphNode node,
                                                CUDA_KERNEL_NODE_PARAMS_v1* parameters) {
  CUDA_KERNEL_NODE_PARAMS wide{};
  const CUresult result = newest::graph_kernel_node_get_params(node, parameters ? &wide : nullptr);
  if (result == CUDA_SUCCESS && parameters) std::memcpy(parameters, &wide, sizeof *parameters);
  return result;
}

inline CUresult graph_kernel_node_set_params_v1(CUgraphNode node,
                                                const CUDA_KERNEL_NODE_PARAMS_v1* parameters) {
  return newest::graph_kernel_node_set_params(node, WiderKernel(parameters));
}

inline CUresult graph_exec_kernel_node_set_params_v1(CUgraphExec exec, CUgraphNode node,
                                                     const CUDA_KERNEL_NODE_PARAMS_v1* parameters) {
  return newest::graph_exec_kernel_node_set_params(exec, node, WiderKernel(parameters));
}

inline CUresult graph_exec_update_v1(CUgraphExec exec, CUgraph graph, CUgraphNode* error_node,
                                     CUgraphExecUpdateResult* result) {
  CUgraphExecUpdateResultInfo info{};
  const CUresult code = newest::graph_exec_update(exec, graph, &info);
  give_if_asked(error_node, info.errorNode);
  give_if_asked(result, info.result);
  return code;
}

inline CUresult graph_get_edges_v1(CUgraph graph, CUgraphNode* from, CUgraphNode* to,
                                   size_t* count) {
  return newest::graph_get_edges(graph, from, to, nullptr, count);
}

inline CUresult graph_instantiate_v1(CUgraphExec* exec, CUgraph graph, CUgraphNode* error_node,
                                     char* log, size_t log_size) {
  give_if_asked(error_node, nullptr);
  if (log && log_size > 0) *log = '\0';
  return newest::graph_instantiate(exec, graph, 0);
}

inline CUresult graph_node_get_dependencies_v1(CUgraphNode node, CUgraphNode* nodes,
                                               size_t* count) {
  return newest::graph_node_get_dependencies(node, nodes, nullptr, count);
}

inline CUresult graph_node_get_dependent_nodes_v1(CUgraphNode node, CUgraphNode* nodes,
                                                  size_t* count) {
  return newest::graph_node_get_dependent_nodes(node, nodes, nullptr, count);
}

inline CUresult mem_advise_v1(CUdeviceptr address, size_t size, CUmem_advise advice,
                              CUdevice device) {
  return newest::mem_advise(address, size, advice, location_of(device));
}

inline CUresult mem_prefetch_async_v1(CUdeviceptr address, size_t size, CUdevice device,
                                      CUstream stream) {
  return newest::mem_prefetch_async(address, size, location_of(device), 0, stream);
}

inline CUresult memcpy_batch_async_v1(CUdeviceptr* destinations, CUdeviceptr* sources,
                                      size_t* sizes, size_t count, CUmemcpyAttributes* attributes,
                                      size_t* first_copies, size_t attribute_count,
                                      size_t* failed_index, CUstream stream) {
  give_if_asked(failed_index, no_particular_copy);
  return newest::memcpy_batch_async(destinations, sources, sizes, count, attributes, first_copies,
                                    attribute_count, stream);
}

inline CUresult memcpy_3d_batch_async_v1(size_t count, CUDA_MEMCPY3D_BATCH_OP* list,
                                         size_t* failed_index, unsigned long long flags,
                                         CUstream stream) {
  give_if_asked(failed_index, no_particular_copy);
  return newest::memcpy_3d_batch_async(count, list, flags, stream);
}

inline CUresult stream_begin_capture_v1(CUstream stream) {
  return newest::stream_begin_capture(stream, CU_STREAM_CAPTURE_MODE_GLOBAL);
}

inline CUresult stream_get_capture_info_v2(CUstream stream, CUstreamCaptureStatus* status,
                                           cuuint64_t* id, CUgraph* graph,
                                           const CUgraphNode** dependencies, size_t* count) {
  return newest::stream_get_capture_info(stream, status, id, graph, dependencies, nullptr, count);
}

inline CUresult stream_get_capture_info_v1(CUstream stream, CUstreamCaptureStatus* status,
                                           cuuint64_t* id) {
  return stream_get_capture_info_v2(stream, status, id, nullptr, nullptr, nullptr);
}

inline CUresult stream_update_capture_dependencies_v1(CUstream stream, CUgraphNode* dependencies,
                                                      size_t count, unsigned flags) {
  return newest::stream_update_capture_dependencies(stream, dependencies, nullptr, count, flags);
}

}  // namespace gpumock::cuda::older
