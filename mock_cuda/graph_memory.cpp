#include "mock_cuda/graph_memory.hpp"

#include <set>

#include "mock_cuda/entry_points.hpp"
#include "mock_cuda/pool.hpp"

namespace gpumock::cuda {
namespace {

using core::WorkType;

class GraphMemory : public Memory {
 public:
  GraphMemory(size_t size, Pool& pool, std::uint64_t graph_id)
      : Memory(graph_memory, size, pool), allocating_graph(graph_id) {}

  std::uint64_t allocating_graph;
  std::set<std::uint64_t> freeing_graphs;
};

std::vector<Memory*> memory_of(const core::Plan& plan, WorkType type) {
  std::vector<Memory*> found;
  plan.for_each_work([&](const core::Work& work) {
    if (work.type == type) found.push_back(static_cast<Memory*>(work.memory.get()));
  });
  return found;
}

Result<> require_top_level(const core::Graph& graph) {
  REQUIRE(!graph.owner(), CUDA_ERROR_NOT_SUPPORTED, "a child graph cannot allocate or free memory");
  return {};
}

// The driver counts whole chunks as used, so both gauges read the same.
Result<Pool::Gauge&> graph_gauge(CUdevice device, CUgraphMem_attribute attribute) {
  Pool& pool = graph_pool(TRY(lookup_device(device)));
  TRY(require_between("attr", number(attribute), 0, CU_GRAPH_MEM_ATTR_RESERVED_MEM_HIGH));
  return pool.reserved;
}

bool is_high_water_mark(CUgraphMem_attribute attribute) {
  return attribute == CU_GRAPH_MEM_ATTR_USED_MEM_HIGH ||
         attribute == CU_GRAPH_MEM_ATTR_RESERVED_MEM_HIGH;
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
  TRY(require_top_level(graph));
  if (parameters.bytesize > profile().total_memory) return Failure{CUDA_ERROR_OUT_OF_MEMORY};

  const Ref<Memory> memory =
      new GraphMemory(parameters.bytesize, graph_pool(device), graph.graph_id());
  memory->allocate();
  parameters.dptr = memory->start();
  const auto copied =
      std::make_shared<std::vector<CUmemAccessDesc>>(accesses.begin(), accesses.end());
  core::Work work = core::make_work(WorkType::allocate, core::Command{.allocates = {memory}},
                                    AllocationDetails{{properties, copied->data(), copied->size(),
                                                       parameters.bytesize, parameters.dptr},
                                                      copied});
  work.memory = memory.get();
  memory->release();
  return work;
}

Result<core::Work> free_work(const core::Graph& graph, CUdeviceptr address) {
  const Operand operand = TRY(resolve_device(address, 1, /*for_graph=*/true, "dptr"));
  REQUIRE_VALID(operand.memory()->is(graph_memory) && operand.place.offset == 0,
                "a graph can free only the start of what a graph allocates, but dptr is in {}",
                operand.memory()->describe());
  TRY(require_top_level(graph));
  auto& memory = static_cast<GraphMemory&>(*operand.memory());
  const std::uint64_t id = graph.graph_id();
  // Either its own graph frees it, or any number of others may.
  const bool is_taken = id == memory.allocating_graph
                            ? !memory.freeing_graphs.empty()
                            : memory.freeing_graphs.contains(memory.allocating_graph);
  if (is_taken || !memory.freeing_graphs.insert(id).second) {
    return core::reject(Rule::double_release, CUDA_ERROR_INVALID_VALUE,
                        fmt::format("{} has a node that frees it already", memory.describe()),
                        {&memory});
  }
  core::Work work = core::make_work(WorkType::free, core::Command{.frees = {&memory}});
  work.memory = &memory;
  return work;
}

Result<> allocate_for_launch(const core::Plan& plan, bool frees_automatically) {
  std::vector<Memory*> allocations = memory_of(plan, WorkType::allocate);
  for (const Memory* memory : memory_of(plan, WorkType::free)) {
    if (std::ranges::count(allocations, memory) != 0) continue;
    TRY(core::require_reference(*memory, CUDA_ERROR_INVALID_VALUE, "what a node frees"));
  }
  for (const Memory* memory : allocations) {
    REQUIRE_VALID(!memory->is_usable() || frees_automatically,
                  "{} from an earlier launch has not been freed", memory->describe());
  }
  std::erase_if(allocations, [](const Memory* memory) { return memory->is_usable(); });
  for (size_t i = 0; i < allocations.size(); ++i) {
    if (const Result<> charged = allocations[i]->charge(); !charged.ok()) {
      while (i > 0) allocations[--i]->free();
      return charged;
    }
    allocations[i]->hand_over();
  }
  return {};
}

void free_after_launch(const core::Plan& plan) {
  for (Memory* memory : memory_of(plan, WorkType::free)) {
    if (memory->is_usable()) memory->free();
  }
}

Result<> device_graph_mem_trim(CUdevice device) {
  graph_pool(TRY(lookup_device(device))).trim_to(0);
  return {};
}

Result<> device_get_graph_mem_attribute(CUdevice device, CUgraphMem_attribute attribute,
                                        void* value) {
  const Pool::Gauge& gauge = TRY(graph_gauge(device, attribute));
  return give_as<cuuint64_t>(value, is_high_water_mark(attribute) ? gauge.high : gauge.current);
}

Result<> device_set_graph_mem_attribute(CUdevice device, CUgraphMem_attribute attribute,
                                        void* value) {
  Pool::Gauge& gauge = TRY(graph_gauge(device, attribute));
  if (!is_high_water_mark(attribute)) return reject_value("attr", attribute);
  return gauge.reset_high(value);
}

}  // namespace gpumock::cuda
