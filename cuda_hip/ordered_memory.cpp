#include "cuda_hip/ordered_memory.hpp"

#include "cuda_hip/calls.hpp"

namespace gpumock::cuda_hip {
namespace {

// As both APIs number them.
enum GraphMemoryAttribute { used_now, used_high, reserved_now, reserved_high };

std::vector<Memory*> memory_of(const Plan& plan, WorkType type) {
  std::vector<Memory*> found;
  plan.for_each_step([&](const Plan::Step& step) {
    if (step.work.type == type) found.push_back(static_cast<Memory*>(step.work.memory.get()));
  });
  return found;
}

Result<> require_top_level(const Graph& graph) {
  // The body of a conditional node is refused only when it is instantiated.
  REQUIRE(!graph.owner() || graph.is_in_body(), codes::not_supported,
          "a child graph cannot allocate or free memory");
  return {};
}

Result<> allocate_for_launch(const Plan& plan, bool frees_automatically) {
  std::vector<Memory*> allocations = memory_of(plan, WorkType::allocate);
  for (const Memory* memory : memory_of(plan, WorkType::free)) {
    if (std::ranges::count(allocations, memory) != 0) continue;
    TRY(require_reference(*memory, codes::invalid_value, "what a node frees"));
  }
  for (const Memory* memory : allocations) {
    REQUIRE_VALID(!memory->is_usable() || frees_automatically,
                  "{} from an earlier launch has not been freed", memory->describe());
  }
  std::erase_if(allocations, [](const Memory* memory) { return memory->is_usable(); });
  for (std::size_t i = 0; i < allocations.size(); ++i) {
    if (const Result<> charged = allocations[i]->charge(); !charged.ok()) {
      while (i > 0) allocations[--i]->free();
      return charged;
    }
    allocations[i]->hand_over();
  }
  return {};
}

}  // namespace

Result<> allocate_in_order(Stream& stream, const Ref<Memory>& memory) {
  TRY(allocate_memory(memory.get()));
  stream.enqueue({.allocates = {memory}});
  return {};
}

void free_in_order(Stream& stream, Memory& memory) {
  stream.enqueue({.frees = {&memory}});
  memory.free();
}

Result<Work> allocation_work(const Graph& graph, const Ref<Memory>& memory) {
  TRY(require_top_level(graph));
  if (memory->size() > memory->device().total_memory()) return Failure{codes::out_of_memory};
  memory->allocating_graph = graph.graph_id();
  memory->allocate();
  Work work = make_work(WorkType::allocate, Command{.allocates = {memory}});
  work.memory = memory.get();
  memory->release();
  return work;
}

Result<Work> free_work(const Driver& driver, const Graph& graph, const void* address) {
  const Operand operand = TRY(resolve(driver, {"dptr", address, true}, {1}, /*for_graph=*/true));
  Memory& memory = *operand.memory();
  REQUIRE_VALID(memory.allocating_graph != 0 && operand.place.offset == 0,
                "a graph can free only the start of what a graph allocates, but dptr is in {}",
                memory.describe());
  TRY(require_top_level(graph));
  const std::uint64_t id = graph.graph_id();
  // Either its own graph frees it, or any number of others may.
  const auto rules_it_out = [&](std::uint64_t other) {
    return other == id || other == memory.allocating_graph || id == memory.allocating_graph;
  };
  if (std::ranges::any_of(memory.freeing_graphs, rules_it_out)) {
    return reject(Rule::double_release, codes::invalid_value,
                  fmt::format("{} has a node that frees it already", memory.describe()), {&memory});
  }
  memory.freeing_graphs.push_back(id);
  Work work = make_work(WorkType::free, Command{.frees = {&memory}});
  work.memory = &memory;
  return work;
}

Result<> GraphGauges::get_attribute(int attribute, void* value) const {
  TRY(require_between("attr", attribute, used_now, reserved_high));
  const std::size_t values[] = {used.current, used.high, reserved.current, reserved.high};
  return give_as<std::uint64_t>(value, values[attribute]);
}

Result<> GraphGauges::set_attribute(int attribute, const void* value) const {
  if (attribute == used_high) return used.reset_high(value);
  return attribute == reserved_high ? reserved.reset_high(value) : reject_value("attr", attribute);
}

Result<> require_no_memory_nodes(const Graph& graph) {
  REQUIRE(!graph.has_memory_nodes(), codes::not_supported,
          "{} allocates or frees memory, which rules this out", graph.describe());
  return {};
}

Result<> launch_graph(Executable& executable, Stream& stream, bool frees_automatically) {
  TRY(allocate_for_launch(executable.plan(), frees_automatically));
  executable.launch(stream);
  for (Memory* memory : memory_of(executable.plan(), WorkType::free)) {
    if (memory->is_usable()) memory->free();
  }
  return {};
}

}  // namespace gpumock::cuda_hip
