// Graphs and context stacks.
#include "core/calls/entry_point.hpp"
#include "core/ledger/handles.hpp"
#include "core/os/lock.hpp"
#include "core/streams/executable.hpp"
#include "core/support/text.hpp"
#include "harness/control/control.hpp"

namespace gpumock::control {
namespace {

// It owns its strings, since it is read without the lock.
struct GraphSnapshot {
  std::uint64_t id = 0;
  std::vector<const char*> types;
  std::vector<std::string> kernels;
  std::vector<gpumock_edge> edges;

  void add_node(const core::Work& work) {
    types.push_back(core::work_type_name(work.type));
    const auto* launch =
        work.commands.empty() ? nullptr : std::get_if<core::Launch>(&work.commands[0].action);
    kernels.push_back(launch ? launch->readable_name() : "");
  }
};

GraphSnapshot snapshot_of(const void* handle) {
  const core::HandleSlot* slot = core::find_handle(handle);
  core::Object* object = slot ? slot->object : nullptr;
  GraphSnapshot snapshot;
  if (const auto* graph = dynamic_cast<const core::Graph*>(object)) {
    snapshot.id = graph->graph_id();
    for (const core::Node* node : graph->nodes()) {
      for (const core::Link& link : node->dependencies()) {
        snapshot.edges.push_back({graph->index_of(*link.node), snapshot.types.size()});
      }
      snapshot.add_node(node->work);
    }
  } else if (auto* executable = dynamic_cast<core::Executable*>(object)) {
    snapshot.id = executable->graph_id();
    for (const core::Plan::Step& step : executable->plan().steps()) {
      for (const size_t from : step.dependencies)
        snapshot.edges.push_back({from, snapshot.types.size()});
      snapshot.add_node(step.work);
    }
  } else {
    throw core::InputError("the handle is no live graph of a fake driver");
  }
  return snapshot;
}

std::vector<const void*> context_stacks() {
  std::vector<const void*> contexts;
  for (const core::Api* api : core::loaded_apis()) {
    if (!api->context_stack) continue;
    for (const void* context : api->context_stack()) contexts.push_back(context);
  }
  return contexts;
}

}  // namespace
}  // namespace gpumock::control

using namespace gpumock;

gpumock_status gpumock_visit_graph(const void* handle, void (*visit)(const gpumock_graph*, void*),
                                   void* user_data) {
  return control::status_of([&] {
    const auto snapshot = core::with_lock([&] { return control::snapshot_of(handle); });
    std::vector<gpumock_node> nodes(snapshot.types.size());
    for (size_t i = 0; i < nodes.size(); ++i)
      nodes[i] = {snapshot.types[i], snapshot.kernels[i].c_str()};
    const gpumock_graph view{snapshot.id, nodes.data(), nodes.size(), snapshot.edges.data(),
                             snapshot.edges.size()};
    if (visit) visit(&view, user_data);
  });
}

void gpumock_visit_context_stack(void (*visit)(const gpumock_context*, void*), void* user_data) {
  if (!visit) return;
  for (const void* handle : core::with_lock(control::context_stacks)) {
    const gpumock_context view{handle};
    visit(&view, user_data);
  }
}
