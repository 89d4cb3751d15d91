// The signatures that only CUDA 12 has. Each fills in what CUDA 13 added, and calls that.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>

#include "mock_cuda/runtime/cuda_12/newest.hpp"

namespace gpumock::cudart::cuda_12 {

inline cudaMemLocation location_of(int device) {
  return device == cudaCpuDeviceId ? cudaMemLocation{cudaMemLocationTypeHost, 0}
                                   : cudaMemLocation{cudaMemLocationTypeDevice, device};
}

// The struct ends before the reserved words.
inline cudaError_t pointer_get_attributes(void* attributes, const void* address) {
  cudaPointerAttributes answer{};
  const cudaError_t result =
      newest().cudaPointerGetAttributes(attributes ? &answer : nullptr, address);
  if (result == cudaSuccess && attributes)
    std::memcpy(attributes, &answer, offsetof(cudaPointerAttributes, reserved));
  return result;
}

inline cudaError_t mem_advise(const void* address, size_t size, cudaMemoryAdvise advice,
                              int device) {
  const cudaError_t result = newest().cudaMemAdvise(address, size, advice, location_of(device));
  const bool is_known = device >= cudaCpuDeviceId && device < newest().device_count();
  if (result != cudaErrorInvalidValue || is_known) return result;
  newest().set_last_error(cudaErrorInvalidDevice);
  return cudaErrorInvalidDevice;
}

inline cudaError_t mem_prefetch_async(const void* address, size_t size, int device,
                                      cudaStream_t stream) {
  return newest().cudaMemPrefetchAsync(address, size, location_of(device), 0, stream);
}

inline void blame_no_particular_copy(size_t* failed_index) {
  if (failed_index) *failed_index = SIZE_MAX;
}

inline cudaError_t memcpy_batch_async(void** destinations, void** sources, size_t* sizes,
                                      size_t count, cudaMemcpyAttributes* attributes,
                                      size_t* first_copies, size_t attribute_count,
                                      size_t* failed_index, cudaStream_t stream) {
  blame_no_particular_copy(failed_index);
  return newest().cudaMemcpyBatchAsync(destinations, sources, sizes, count, attributes,
                                       first_copies, attribute_count, stream);
}

inline cudaError_t memcpy_3d_batch_async(size_t count, cudaMemcpy3DBatchOp* list,
                                         size_t* failed_index, unsigned long long flags,
                                         cudaStream_t stream) {
  blame_no_particular_copy(failed_index);
  return newest().cudaMemcpy3DBatchAsync(count, list, flags, stream);
}

inline cudaError_t stream_get_capture_info_v2(cudaStream_t stream, cudaStreamCaptureStatus* status,
                                              unsigned long long* id, cudaGraph_t* graph,
                                              const cudaGraphNode_t** dependencies, size_t* count) {
  return newest().cudaStreamGetCaptureInfo(stream, status, id, graph, dependencies, nullptr, count);
}

inline cudaError_t stream_get_capture_info_v1(cudaStream_t stream, cudaStreamCaptureStatus* status,
                                              unsigned long long* id) {
  return stream_get_capture_info_v2(stream, status, id, nullptr, nullptr, nullptr);
}

inline cudaError_t stream_update_capture_dependencies(cudaStream_t stream,
                                                      cudaGraphNode_t* dependencies, size_t count,
                                                      unsigned flags) {
  return newest().cudaStreamUpdateCaptureDependencies(stream, dependencies, nullptr, count, flags);
}

inline cudaError_t graph_get_edges(cudaGraph_t graph, cudaGraphNode_t* from, cudaGraphNode_t* to,
                                   size_t* count) {
  return newest().cudaGraphGetEdges(graph, from, to, nullptr, count);
}

inline cudaError_t graph_node_get_dependencies(cudaGraphNode_t node, cudaGraphNode_t* nodes,
                                               size_t* count) {
  return newest().cudaGraphNodeGetDependencies(node, nodes, nullptr, count);
}

inline cudaError_t graph_node_get_dependent_nodes(cudaGraphNode_t node, cudaGraphNode_t* nodes,
                                                  size_t* count) {
  return newest().cudaGraphNodeGetDependentNodes(node, nodes, nullptr, count);
}

inline cudaError_t graph_add_dependencies(cudaGraph_t graph, const cudaGraphNode_t* from,
                                          const cudaGraphNode_t* to, size_t count) {
  return newest().cudaGraphAddDependencies(graph, from, to, nullptr, count);
}

inline cudaError_t graph_remove_dependencies(cudaGraph_t graph, const cudaGraphNode_t* from,
                                             const cudaGraphNode_t* to, size_t count) {
  return newest().cudaGraphRemoveDependencies(graph, from, to, nullptr, count);
}

inline cudaError_t graph_add_node(cudaGraphNode_t* node, cudaGraph_t graph,
                                  const cudaGraphNode_t* dependencies, size_t count,
                                  cudaGraphNodeParams* parameters) {
  return newest().cudaGraphAddNode(node, graph, dependencies, nullptr, count, parameters);
}

// As __cudaGetKernel gives it, the handle is the kernel's stub.
inline cudaError_t launch_by_handle(cudaKernel_t kernel, dim3 grid, dim3 block, void** arguments,
                                    size_t shared_bytes, cudaStream_t stream) {
  return newest().cudaLaunchKernel(kernel, grid, block, arguments, shared_bytes, stream);
}

// It converted for devices without doubles.
inline cudaError_t leave_double_alone(double* /*value*/) { return cudaSuccess; }

}  // namespace gpumock::cudart::cuda_12
