// Executable graphs. The driver is asked what a graph holds, so it does not matter how that was
// built.
#include <algorithm>

#include "core/report/current_call.hpp"
#include "layer/cuda/allocations.hpp"
#include "layer/cuda/kernels.hpp"
#include "layer/host_sides.hpp"

namespace gpumock::layer::cuda {
namespace {

// What a launch depends on and does, as far as the checks need it.
struct Contents {
  struct Use {
    CUgraphNode node;
    std::size_t index;
    const char* action;
    core::Name kernel;
    core::SiteId origin;
    Ref<Memory> memory;
    const void* address;
    bool is_guess;  // a word in a struct, which may be padding
  };

  std::vector<Use> uses;
  std::vector<Ref<Event>> awaited, recorded;
  bool is_opaque = false;  // it runs host code, talks to the host, or has nodes that are not known
};

class Executable : public Plain {
 public:
  explicit Executable(Contents&& read)
      : Plain(executable_type, nullptr), contents(std::move(read)) {}

  Contents contents;
  Ref<Task> last_launch;

 private:
  void on_death() override {
    contents = {};
    last_launch = nullptr;
  }
};

class GraphReader {
 public:
  // Releases the lock meanwhile.
  Contents read(CUgraph graph) && {
    known_ = find_live<Graph>(graph, graph_type);
    read_nodes(graph);
    return std::move(contents_);
  }

 private:
  void read_nodes(CUgraph graph) {
    std::size_t count = 0;
    ASK(cuGraphGetNodes, graph, nullptr, &count);
    std::vector<CUgraphNode> nodes(count);
    if (count != 0) ASK(cuGraphGetNodes, graph, nodes.data(), &count);
    for (std::size_t index = 0; index < count; ++index) {
      use_ = {nodes[index], index};
      if (known_ && known_->origins.contains(use_.node)) use_.origin = known_->origins[use_.node];
      if (!read_node(nodes[index])) contents_.is_opaque = true;
    }
  }

  bool read_node(CUgraphNode node) {
    CUgraphNodeType type{};
    if (ASK(cuGraphNodeGetType, node, &type) != CUDA_SUCCESS) return false;
    switch (type) {
      case CU_GRAPH_NODE_TYPE_KERNEL:
        return read_kernel(node);
      case CU_GRAPH_NODE_TYPE_MEMCPY:
        return read_copy(node);
      case CU_GRAPH_NODE_TYPE_MEMSET: {
        CUDA_MEMSET_NODE_PARAMS fill{};
        ASK(cuGraphMemsetNodeGetParams, node, &fill);
        use_.action = "memset";
        return add_use(as_pointer(fill.dst), false);
      }
      case CU_GRAPH_NODE_TYPE_GRAPH: {
        CUgraph child = nullptr;
        if (ASK(cuGraphChildGraphNodeGetGraph, node, &child) != CUDA_SUCCESS) return false;
        read_nodes(child);
        return true;
      }
      case CU_GRAPH_NODE_TYPE_WAIT_EVENT:
        return add_event(contents_.awaited, DRIVERS(cuGraphEventWaitNodeGetEvent), node);
      case CU_GRAPH_NODE_TYPE_EVENT_RECORD:
        return add_event(contents_.recorded, DRIVERS(cuGraphEventRecordNodeGetEvent), node);
      default:
        return type == CU_GRAPH_NODE_TYPE_EMPTY || type == CU_GRAPH_NODE_TYPE_MEM_ALLOC ||
               type == CU_GRAPH_NODE_TYPE_MEM_FREE;
    }
  }

  bool read_kernel(CUgraphNode node) {
    CUDA_KERNEL_NODE_PARAMS launch{};
    if (ASK(cuGraphKernelNodeGetParams, node, &launch) != CUDA_SUCCESS) return false;
    const auto kernel =
        layout_of(launch.func ? launch.func : reinterpret_cast<CUfunction>(launch.kern));
    use_.action = "kernel";
    use_.kernel = kernel->name;
    bool is_plain = kernel->is_known;
    for_each_word(*kernel, launch.kernelParams, launch.extra, [&](const ArgumentWord& word) {
      const Memory* memory = Memory::around(word.value);
      if (memory && memory->is_live()) is_plain = add_use(word.value, !word.is_whole) && is_plain;
    });
    return is_plain;
  }

  bool read_copy(CUgraphNode node) {
    CUDA_MEMCPY3D copy{};
    if (ASK(cuGraphMemcpyNodeGetParams, node, &copy) != CUDA_SUCCESS) return false;
    use_.action = "memcpy";
    const auto add_side = [&](CUmemorytype type, const void* host, CUdeviceptr device) {
      if (type == CU_MEMORYTYPE_ARRAY) return true;
      const void* address = type == CU_MEMORYTYPE_HOST ? host : as_pointer(device);
      return add_use(address, false) &&
             (Memory::around(address) || location_of(address) == Location::device);
    };
    add_side(copy.srcMemoryType, copy.srcHost, copy.srcDevice);
    return add_side(copy.dstMemoryType, copy.dstHost, copy.dstDevice);
  }

  // Returns false if the host can see the memory.
  bool add_use(const void* address, bool is_guess) {
    Contents::Use use = use_;
    use.memory = memory_at(address);
    if (!use.memory) return true;
    use.address = address;
    use.is_guess = is_guess;
    contents_.uses.push_back(use);
    return use.memory->location() == Location::device;
  }

  static bool add_event(std::vector<Ref<Event>>& events, CUresult (*get)(CUgraphNode, CUevent*),
                        CUgraphNode node) {
    CUevent handle = nullptr;
    ask_at(get, node, &handle);
    auto* event = find_live<Event>(handle, event_type);
    if (event) events.emplace_back(event);
    return event != nullptr;
  }

  Contents contents_;
  Ref<Graph> known_;
  Contents::Use use_{};
};

Result<> instantiate(Call& call, CUgraphExec* output, CUgraph graph) {
  TRY(call.forward());
  Contents contents = GraphReader().read(graph);
  auto& executable = call.made(create<Executable>(*output, std::move(contents)));
  if (Context* context = current_context()) context->add_dependent(executable);
  return {};
}

Result<> update(Call& call, CUgraphExec handle, CUgraph graph) {
  call.explains_failure = true;
  TRY(call.forward());
  Contents contents = GraphReader().read(graph);
  if (auto* executable = find_live<Executable>(handle, executable_type))
    executable->contents = std::move(contents);
  return {};
}

// What the node does from now on cannot be asked.
template <bool is_opaque>
Result<> change_node(Call& call, CUgraphExec handle, CUgraphNode node) {
  TRY(call.forward());
  auto* executable = find_live<Executable>(handle, executable_type);
  if (!executable) return {};
  std::erase_if(executable->contents.uses,
                [&](const Contents::Use& use) { return is_opaque || use.node == node; });
  if (is_opaque || has_host_visible_memory()) executable->contents.is_opaque = true;
  return {};
}

Result<> change_event(Call& call, CUgraphExec handle, CUgraphNode node, CUevent event) {
  if (auto* known = find_live<Event>(event, event_type)) known->is_foreign = true;
  return change_node<true>(call, handle, node);
}

Result<> add_node(Call& call, CUgraphNode* output, CUgraph handle) {
  TRY(call.forward());
  if (auto* graph = find_live<Graph>(handle, graph_type))
    graph->origins[*output] = core::current_site();
  return {};
}

// It may hand out bodies, take over a child, or allocate.
Result<> add_any_node(Call& call, CUgraphNode* output, CUgraph handle, const CUgraphNode* /*needs*/,
                      const CUgraphEdgeData* /*edges*/, size_t /*count*/, CUgraphNodeParams* node) {
  TRY(add_node(call, output, handle));
  if (node->type == CU_GRAPH_NODE_TYPE_CONDITIONAL) core::forget_dead_real_handles(graph_type);
  if (node->type == CU_GRAPH_NODE_TYPE_MEM_ALLOC)
    core::forget_real_regions(as_pointer(node->alloc.dptr), node->alloc.bytesize);
  if (node->type != CU_GRAPH_NODE_TYPE_GRAPH ||
      node->graph.ownership != CU_GRAPH_CHILD_GRAPH_OWNERSHIP_MOVE)
    return {};
  if (Object* child = find_live(node->graph.graph, graph_type)) child->make_driver_owned();
  return {};
}

Result<> add_any_node_v1(Call& call, CUgraphNode* output, CUgraph handle, const CUgraphNode* needs,
                         size_t count, CUgraphNodeParams* node) {
  return add_any_node(call, output, handle, needs, nullptr, count, node);
}

Result<> add_allocation(Call& call, CUgraphNode* /*output*/, CUgraph /*graph*/,
                        const CUgraphNode* /*needs*/, size_t /*count*/,
                        CUDA_MEM_ALLOC_NODE_PARAMS* node) {
  TRY(call.forward());
  core::forget_real_regions(as_pointer(node->dptr), node->bytesize);
  return {};
}

// Returns whether the driver might crash on it.
bool report_stale(const Executable& executable, const Contents::Use& use) {
  const std::string what =
      use.kernel.empty() ? use.action : fmt::format("kernel \"{}\"", use.kernel.text());
  core::report_stale_use(
      *use.memory,
      fmt::format("node {} ({}) of {} {}", use.index, what, executable.describe(),
                  use.is_guess ? "has a struct that seems to point into" : "uses"),
      use.is_guess ? core::Severity::warning : core::Severity::error, use.origin);
  return !use.is_guess && !is_valid_address(use.address);
}

Result<> launch_graph(Call& call, CUgraphExec handle, CUstream stream) {
  Submission submission(call, stream);
  const Ref<Executable> executable = find_live<Executable>(handle, executable_type);
  if (!executable) return submission.forward_opaque();
  const Contents& contents = executable->contents;
  const auto is_stale = [](const Contents::Use& use) { return !use.memory->is_live(); };
  std::vector<Contents::Use> stale;
  std::ranges::copy_if(contents.uses, std::back_inserter(stale), is_stale);
  bool is_unsafe = false;
  for (const Contents::Use& use : stale) is_unsafe = report_stale(*executable, use) || is_unsafe;
  // As on the fake, the launch succeeds and does nothing.
  if (is_unsafe) return {};
  Tasks needs;
  if (executable->last_launch) needs.push_back(executable->last_launch);
  for (const Ref<Event>& event : contents.awaited) {
    if (event->task) needs.push_back(event->task);
    if (event->is_foreign) assume_all_finished();
  }
  if (contents.is_opaque) distrust_all_host_memory();
  executable->last_launch =
      TRY(submission.forward({.action = "graph", .may_tell_host = contents.is_opaque}, needs));
  if (contents.is_opaque) assume_all_finished();
  for (const Ref<Event>& event : contents.recorded) event->task = executable->last_launch;
  return {};
}

[[gnu::constructor]] void observe_graphs() {
  OBSERVE(cuGraphInstantiate, instantiate);
  OBSERVE(cuGraphInstantiateWithParams, instantiate);
  OBSERVE(cuGraphExecUpdate, update);
  OBSERVE(cuGraphLaunch, launch_graph);
  OBSERVE(cuGraphNodeSetEnabled, change_node<false>);
  OBSERVE(cuGraphExecKernelNodeSetParams, change_node<false>);
  OBSERVE(cuGraphExecMemsetNodeSetParams, change_node<false>);
  OBSERVE(cuGraphExecMemcpyNodeSetParams, change_node<false>);
  OBSERVE(cuGraphExecNodeSetParams, change_node<true>);
  OBSERVE(cuGraphExecChildGraphNodeSetParams, change_node<true>);
  OBSERVE(cuGraphExecEventRecordNodeSetEvent, change_event);
  OBSERVE(cuGraphExecEventWaitNodeSetEvent, change_event);
  OBSERVE(cuGraphAddKernelNode, add_node);
  OBSERVE(cuGraphAddMemcpyNode, add_node);
  OBSERVE(cuGraphAddMemsetNode, add_node);
  OBSERVE(cuGraphAddNode, add_any_node);
  OBSERVE(cuGraphAddMemAllocNode, add_allocation);
  OBSERVE(older::graph_instantiate_v1, instantiate);
  OBSERVE(older::graph_exec_update_v1, update);
  OBSERVE(older::graph_exec_kernel_node_set_params_v1, change_node<false>);
  OBSERVE(older::graph_add_kernel_node_v1, add_node);
  OBSERVE(older::graph_add_node_v1, add_any_node_v1);
}

}  // namespace
}  // namespace gpumock::layer::cuda
