// hipGraphDebugDotPrint: a cluster for the graph and for each child. Unlike HIP's, the labels have
// no parameters, whatever the flags are.
#include <fstream>

#include "core/support/escape.hpp"
#include "mock_hip/abi/entry_points.hpp"
#include "mock_hip/objects/graph.hpp"

namespace gpumock::hip {
namespace {

std::string label_of(const Node& node) {
  const core::Work& work = node.work;
  if (node.child()) return fmt::format("graph_{}", node.child()->graph_id());
  if (const auto* launch =
          work.commands.empty() ? nullptr : std::get_if<core::Launch>(&work.commands[0].action))
    return core::dot_text(launch->kernel, core::DotShape::record);
  if (const auto* copy = std::any_cast<hipMemcpy3DParms>(&work.details)) {
    constexpr const char* directions[] = {"HtoH", "HtoD", "DtoH", "DtoD"};
    const auto kind = static_cast<unsigned>(number(copy->kind));
    return fmt::format("MEMCPY\n({})", kind < std::size(directions) ? directions[kind] : "");
  }
  constexpr const char* names[] = {"KERNEL", "",           "MEMSET",       "HOST",      "",
                                   "EMPTY",  "EVENT_WAIT", "EVENT_RECORD", "MEM_ALLOC", "MEM_FREE"};
  return names[static_cast<int>(work.type)];
}

void write_cluster(std::ostream& out, const Graph& graph) {
  const auto name_of = [&](const Node& node) {
    return fmt::format("\"graph_{}_node_{}\"", graph.graph_id(), graph.index_of(node));
  };
  out << fmt::format("subgraph cluster_{0} {{\nlabel=\"graph_{0}\" graph[style=\"dashed\"];\n",
                     graph.graph_id());
  for (const Node* node : graph.nodes())
    out << fmt::format("{}[shape=\"record\" label=\"{}\n{}\"];\n", name_of(*node),
                       graph.index_of(*node), label_of(*node));
  for (const Node* node : graph.nodes()) {
    for (const core::Link& link : node->dependents())
      out << name_of(*node) << " -> " << name_of(*link.node) << '\n';
  }
  out << "}\n";
  for (const Node* node : graph.nodes()) {
    if (node->child()) write_cluster(out, *node->child());
  }
}

}  // namespace

Result<> graph_debug_dot_print(hipGraph_t handle, const char* given_path, unsigned /*flags*/) {
  const Graph& graph = TRY(lookup_graph(handle));
  const std::string path = TRY(core::host_string(given_path, hipErrorInvalidValue, "path"));
  std::ofstream out(path);
  out << "digraph dot {\n";
  write_cluster(out, graph);
  REQUIRE(out << "}\n" << std::flush, hipErrorOperatingSystem, "cannot write {}", path);
  return {};
}

}  // namespace gpumock::hip
