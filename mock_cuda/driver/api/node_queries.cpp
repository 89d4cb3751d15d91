// Reading a node's parameters back, and a kernel node's attributes.
#include "mock_cuda/driver/abi/entry_points.hpp"
#include "mock_cuda/driver/api/graph_memory.hpp"
#include "mock_cuda/driver/api/launch.hpp"
#include "mock_cuda/driver/api/node_parameters.hpp"
#include "mock_cuda/driver/api/value_operations.hpp"
#include "mock_cuda/driver/objects/event.hpp"

namespace gpumock::cuda {
namespace {

template <typename Details>
Result<Details&> details_of(CUgraphNode handle, WorkType type) {
  return std::any_cast<Details&>(TRY(lookup_node(handle, type)).work.details);
}

Result<KernelDetails&> kernel_of(CUgraphNode handle) {
  return details_of<KernelDetails>(handle, WorkType::kernel);
}

Result<> give_event(CUgraphNode handle, WorkType type, CUevent* output) {
  return give(output, handle_of(static_cast<Event&>(*TRY(lookup_node(handle, type)).work.event)));
}

Result<> require_node_attribute(CUkernelNodeAttrID id) {
  return require_one_of(
      number(id),
      {CU_LAUNCH_ATTRIBUTE_ACCESS_POLICY_WINDOW, CU_LAUNCH_ATTRIBUTE_COOPERATIVE,
       CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION,
       CU_LAUNCH_ATTRIBUTE_CLUSTER_SCHEDULING_POLICY_PREFERENCE, CU_LAUNCH_ATTRIBUTE_PRIORITY,
       CU_LAUNCH_ATTRIBUTE_MEM_SYNC_DOMAIN_MAP, CU_LAUNCH_ATTRIBUTE_MEM_SYNC_DOMAIN,
       CU_LAUNCH_ATTRIBUTE_DEVICE_UPDATABLE_KERNEL_NODE,
       CU_LAUNCH_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT});
}

}  // namespace

Result<> graph_node_get_type(CUgraphNode handle, CUgraphNodeType* type) {
  return give(type, node_type_of(TRY(lookup_node(handle)).work.type));
}

Result<> graph_kernel_node_get_params(CUgraphNode handle, CUDA_KERNEL_NODE_PARAMS* parameters) {
  const KernelDetails& kernel = TRY(kernel_of(handle));
  // A library's kernel has no function that the application could launch.
  if (!kernel.function) return give(parameters, {nullptr, 1, 1, 1, 1, 1, 1});
  return give(parameters, {handle_of(*kernel.function), kernel.grid[0], kernel.grid[1],
                           kernel.grid[2], kernel.block[0], kernel.block[1], kernel.block[2],
                           kernel.shared_bytes, kernel.arguments->pointers.data(), nullptr,
                           kernel.kernel, handle_of(kernel.function->context())});
}

Result<> graph_memcpy_node_get_params(CUgraphNode handle, CUDA_MEMCPY3D* parameters) {
  return give(parameters, TRY(details_of<CUDA_MEMCPY3D>(handle, WorkType::copy)));
}

Result<> graph_memset_node_get_params(CUgraphNode handle, CUDA_MEMSET_NODE_PARAMS* parameters) {
  return give(parameters, TRY(details_of<CUDA_MEMSET_NODE_PARAMS>(handle, WorkType::fill)));
}

Result<> graph_host_node_get_params(CUgraphNode handle, CUDA_HOST_NODE_PARAMS* parameters) {
  return give(parameters, TRY(details_of<CUDA_HOST_NODE_PARAMS>(handle, WorkType::host)));
}

Result<> graph_batch_mem_op_node_get_params(CUgraphNode handle,
                                            CUDA_BATCH_MEM_OP_NODE_PARAMS* parameters) {
  const auto& operations = TRY(details_of<ValueOperations>(handle, WorkType::value_operations));
  return give(parameters, {operations.context, static_cast<unsigned>(operations.list->size()),
                           operations.list->data()});
}

Result<> graph_mem_alloc_node_get_params(CUgraphNode handle,
                                         CUDA_MEM_ALLOC_NODE_PARAMS* parameters) {
  return give(parameters,
              TRY(details_of<AllocationDetails>(handle, WorkType::allocate)).parameters);
}

Result<> graph_mem_free_node_get_params(CUgraphNode handle, CUdeviceptr* address) {
  return give(address, TRY(lookup_node(handle, WorkType::free)).work.memory.get()->start());
}

Result<> graph_child_graph_node_get_graph(CUgraphNode handle, CUgraph* graph) {
  return give(graph, handle_of(*TRY(lookup_node(handle, WorkType::child_graph)).child()));
}

Result<> graph_event_record_node_get_event(CUgraphNode handle, CUevent* event) {
  return give_event(handle, WorkType::record_event, event);
}

Result<> graph_event_wait_node_get_event(CUgraphNode handle, CUevent* event) {
  return give_event(handle, WorkType::wait_event, event);
}

Result<> graph_kernel_node_get_attribute(CUgraphNode handle, CUkernelNodeAttrID id,
                                         CUkernelNodeAttrValue* value) {
  const KernelDetails& kernel = TRY(kernel_of(handle));
  TRY(require_node_attribute(id));
  return give(value, kernel.attributes.get(id));
}

Result<> graph_kernel_node_set_attribute(CUgraphNode handle, CUkernelNodeAttrID id,
                                         const CUkernelNodeAttrValue* value) {
  LaunchAttributes attributes = TRY(kernel_of(handle)).attributes;
  // The driver takes this one, but does not give it back.
  if (number(id) != CU_LAUNCH_ATTRIBUTE_NVLINK_UTIL_CENTRIC_SCHEDULING)
    TRY(require_node_attribute(id));
  TRY(attributes.set(id, TRY(given(value, "value"))));
  return replace_attributes(TRY(lookup_node(handle, WorkType::kernel)).work, attributes);
}

Result<> graph_kernel_node_copy_attributes(CUgraphNode destination, CUgraphNode source) {
  const LaunchAttributes& attributes = TRY(kernel_of(source)).attributes;
  return replace_attributes(TRY(lookup_node(destination, WorkType::kernel)).work, attributes);
}

}  // namespace gpumock::cuda
