#include "mock_cuda/driver/api/conditional_nodes.hpp"

#include "mock_cuda/driver/abi/entry_points.hpp"
#include "mock_cuda/driver/objects/context.hpp"

namespace gpumock::cuda {
namespace {

using core::Branching;
using core::Condition;

constexpr unsigned most_bodies = 1 << 16;

std::uint64_t last_condition_handle = 0;

const Node* node_steered_by(const Graph& graph, const Condition& condition) {
  return find_node(graph, [&](const Node& node) {
    return node.work.branching() && node.work.branching()->condition.handle == condition.handle;
  });
}

// A body runs with no help from the host.
CUgraphInstantiateResult objection_to(const Node& node) {
  const core::Work& work = node.work;
  if (const auto* copy = std::any_cast<CUDA_MEMCPY3D>(&work.details)) {
    if (copy->srcMemoryType == CU_MEMORYTYPE_ARRAY || copy->dstMemoryType == CU_MEMORYTYPE_ARRAY)
      return CUDA_GRAPH_INSTANTIATE_NODE_OPERATION_NOT_SUPPORTED;
    bool is_pageable = false;
    for (const core::Command& command : work.commands)
      command.for_each_place([&](const core::Place& place) { is_pageable |= !place.owner; });
    if (is_pageable) return CUDA_GRAPH_INSTANTIATE_MULTIPLE_CTXS_NOT_SUPPORTED;
  }
  constexpr WorkType allowed[] = {WorkType::kernel,      WorkType::copy,  WorkType::fill,
                                  WorkType::child_graph, WorkType::empty, WorkType::conditional};
  return std::ranges::count(allowed, work.type) != 0
             ? CUDA_GRAPH_INSTANTIATE_SUCCESS
             : CUDA_GRAPH_INSTANTIATE_NODE_OPERATION_NOT_SUPPORTED;
}

}  // namespace

Result<> graph_conditional_handle_create(CUgraphConditionalHandle* output, CUgraph handle,
                                         CUcontext context, unsigned first_value, unsigned flags) {
  TRY(given(output, "pHandle_out"));
  Graph& graph = TRY(lookup_graph(handle));
  REQUIRE_VALID(flags <= CU_GRAPH_COND_ASSIGN_DEFAULT, "flags is {:#x}", flags);
  const Context& owner = TRY(lookup_context(context));
  graph.outermost().conditions.push_back(
      {++last_condition_handle, &owner, flags != 0 ? std::optional(first_value) : std::nullopt});
  return give(output, last_condition_handle);
}

Result<core::Work> conditional_work(Graph& graph, const CUDA_CONDITIONAL_NODE_PARAMS& p) {
  const Context& context = TRY(lookup_context(p.ctx));
  TRY(require_between("type", number(p.type), CU_GRAPH_COND_TYPE_IF, CU_GRAPH_COND_TYPE_SWITCH));
  const auto kind = static_cast<Branching::Kind>(p.type);
  const unsigned most = kind == Branching::Kind::if_else ? 2
                        : kind == Branching::Kind::loop  ? 1
                                                         : most_bodies;
  REQUIRE_VALID(p.size > 0 && p.size <= most, "size is {}, but must be from 1 to {}", p.size, most);
  const Graph& outermost = graph.outermost();
  const auto condition = std::ranges::find(outermost.conditions, p.handle, &Condition::handle);
  REQUIRE_VALID(condition != outermost.conditions.end(), "handle {} was not created for {}",
                p.handle, outermost.describe());
  REQUIRE_VALID(condition->context == &context, "handle {} was created for another context",
                p.handle);
  const Node* other = node_steered_by(outermost, *condition);
  REQUIRE_VALID(!other, "handle {} belongs to {} already", p.handle, other->describe());
  return core::make_work(WorkType::conditional, core::Commands{},
                         Branching{kind, *condition, std::make_shared<std::vector<const void*>>()});
}

Result<> require_no_conditions(Graph& graph) {
  REQUIRE(graph.outermost().conditions.empty(), CUDA_ERROR_NOT_SUPPORTED,
          "{} has conditional handles, which rules this out", graph.describe());
  return {};
}

Result<> check_conditional_nodes(const Graph& graph, CUDA_GRAPH_INSTANTIATE_PARAMS& parameters) {
  if (graph.conditions.empty()) return {};
  REQUIRE(graph.executables == 0, CUDA_ERROR_NOT_SUPPORTED,
          "{} has conditional nodes, and so may have only one executable at a time",
          graph.describe());
  for (const Condition& condition : graph.conditions) {
    if (node_steered_by(graph, condition)) continue;
    parameters.result_out = CUDA_GRAPH_INSTANTIATE_CONDITIONAL_HANDLE_UNUSED;
    return core::reject(Rule::invalid_call, CUDA_ERROR_INVALID_VALUE,
                        fmt::format("conditional handle {} belongs to no node", condition.handle));
  }
  const Node* node = find_node(graph, [](const Node& one) {
    return objection_to(one) != CUDA_GRAPH_INSTANTIATE_SUCCESS && one.graph().is_in_body();
  });
  if (!node) return {};
  parameters.hErrNode_out = handle_of(*node);
  parameters.result_out = objection_to(*node);
  return core::reject(
      Rule::invalid_call, CUDA_ERROR_INVALID_VALUE,
      fmt::format("{} needs the host, and so cannot be in a conditional node", node->describe()),
      {node});
}

}  // namespace gpumock::cuda
