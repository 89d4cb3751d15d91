// From a call's parameters to the work that a stream runs or a graph's node holds. The parameters
// become the work's details. `for_graph` admits memory that a graph has yet to allocate.
#pragma once

#include "core/streams/work.hpp"
#include "cuda_hip/kernel_arguments.hpp"
#include "mock_hip/hip.hpp"

namespace gpumock::hip {

// Every copy is put in this form, which is also how a graph's node shows it.
hipMemcpy3DParms linear_copy(void* destination, const void* source, size_t size,
                             hipMemcpyKind kind);
Result<hipMemcpy3DParms> copy_to_symbol(const void* symbol, const void* source, size_t size,
                                        size_t offset, hipMemcpyKind kind);
Result<hipMemcpy3DParms> copy_from_symbol(void* destination, const void* symbol, size_t size,
                                          size_t offset, hipMemcpyKind kind);
Result<hipMemcpy3DParms> box_copy(const HIP_MEMCPY3D* parameters);
Result<v6::BoxCopy> in_bytes(const hipMemcpy3DParms& parameters);
Result<core::Work> copy_work(const hipMemcpy3DParms& parameters, bool for_graph);

Result<core::Work> memset_node_work(const hipMemsetParams& parameters);

Result<core::Work> host_work(const hipHostNodeParams& parameters);

struct KernelDetails {
  hipKernelNodeParams parameters;  // its kernelParams points into `arguments`
  cuda_hip::ArgumentsPointer arguments;
  // HIP keeps only the attribute that was set last, and does nothing with it.
  int attribute = 0;
  hipKernelNodeAttrValue attribute_value{};
};

Result<core::Work> kernel_node_work(const hipKernelNodeParams& parameters);

}  // namespace gpumock::hip
