#include "mock_cuda/driver/api/graph_memory.hpp"

#include "cuda_hip/ordered_memory.hpp"
#include "mock_cuda/driver/abi/entry_points.hpp"
#include "mock_cuda/driver/objects/pool.hpp"

namespace gpumock::cuda {
namespace {

// The driver counts whole chunks as used, so both gauges read the same.
cuda_hip::GraphGauges graph_gauges(Device& device) {
  return {graph_pool(device).reserved, graph_pool(device).reserved};
}

}  // namespace

Result<core::Work> allocation_work(const core::Graph& graph,
                                   CUDA_MEM_ALLOC_NODE_PARAMS_v2& parameters) {
  const CUmemPoolProps& properties = parameters.poolProps;
  REQUIRE_VALID(parameters.bytesize > 0, "bytesize is 0");
  REQUIRE_VALID(number(properties.allocType) == CU_MEM_ALLOCATION_TYPE_PINNED, "allocType is {}",
                number(properties.allocType));
  REQUIRE(number(properties.location.type) == CU_MEM_LOCATION_TYPE_DEVICE &&
              number(properties.handleTypes) == 0,
          CUDA_ERROR_NOT_SUPPORTED, "graph memory is on a device, and cannot be exported");
  Device& device = TRY(lookup_device(properties.location.id, CUDA_ERROR_INVALID_VALUE));
  const auto accesses =
      TRY(given_array(parameters.accessDescs, parameters.accessDescCount, "accessDescs"));
  const Ref<Memory> memory =
      new Memory(memory_kinds.graph, parameters.bytesize, graph_pool(device));
  core::Work work = TRY(cuda_hip::allocation_work(graph, memory));
  parameters.dptr = memory->start();
  const auto copied =
      std::make_shared<std::vector<CUmemAccessDesc>>(accesses.begin(), accesses.end());
  work.details = AllocationDetails{
      {properties, copied->data(), copied->size(), parameters.bytesize, parameters.dptr}, copied};
  return work;
}

Result<core::Work> free_work(const core::Graph& graph, CUdeviceptr address) {
  return cuda_hip::free_work(driver, graph, as_host(address));
}

Result<> device_graph_mem_trim(CUdevice device) {
  graph_pool(TRY(lookup_device(device))).trim_to(0);
  return {};
}

Result<> device_get_graph_mem_attribute(CUdevice device, CUgraphMem_attribute attribute,
                                        void* value) {
  return graph_gauges(TRY(lookup_device(device))).get_attribute(number(attribute), value);
}

Result<> device_set_graph_mem_attribute(CUdevice device, CUgraphMem_attribute attribute,
                                        void* value) {
  return graph_gauges(TRY(lookup_device(device))).set_attribute(number(attribute), value);
}

}  // namespace gpumock::cuda
