// cuGraphDebugDotPrint: a cluster for the graph, then one for each child.
#include <deque>
#include <fstream>
#include <unordered_map>

#include "mock_cuda/driver/abi/entry_points.hpp"
#include "mock_cuda/driver/api/dot_nodes.hpp"

namespace gpumock::cuda {
namespace {

using Numbers = std::unordered_map<const Node*, size_t>;

// Breadth first from the leaves: the order in which an update pairs nodes.
Numbers topological_ids(const Graph& graph) {
  Numbers ids;
  std::deque<const Node*> found;
  const auto visit = [&](const Node* node) {
    if (ids.try_emplace(node, ids.size()).second) found.push_back(node);
  };
  for (const Node* leaf : graph.leaves()) visit(leaf);
  for (; !found.empty(); found.pop_front()) {
    for (const core::Link& link : found.front()->dependencies()) visit(link.node);
  }
  return ids;
}

void write_cluster(std::ostream& out, const Graph& graph, unsigned flags) {
  const bool shows_order =
      (flags & (CU_GRAPH_DEBUG_DOT_FLAGS_VERBOSE | CU_GRAPH_DEBUG_DOT_FLAGS_EXTRA_TOPO_INFO)) != 0;
  Numbers order = topological_ids(graph);
  Numbers index;
  const auto name_of = [&](const Node* node) {
    return fmt::format("\"graph_{}_node_{}\"", graph.graph_id(), index[node]);
  };
  out << fmt::format("subgraph cluster_{0} {{\nlabel=\"graph_{0}\" graph[style=\"dashed\"];\n",
                     graph.graph_id());
  for (const Node* node : graph.nodes()) {
    const size_t number = index.try_emplace(node, index.size()).first->second;
    const std::string id =
        shows_order ? fmt::format("{} (topoId: {})", number, order[node]) : std::to_string(number);
    out << name_of(node) << '[' << dot_attributes(*node, id, flags) << "];\n\n";
  }
  for (const Node* node : graph.nodes()) {
    for (const core::Link& link : node->dependents()) {
      out << name_of(node) << " -> " << name_of(link.node);
      if (shows_order) {
        const auto& siblings = link.node->dependencies();
        out << " [headlabel="
            << std::ranges::find(siblings, node, &core::Link::node) - siblings.begin() << ']';
      }
      out << ";\n";
    }
  }
  out << "}\n";
  for (const Node* node : graph.nodes()) {
    if (node->work.branching()) {
      for (const Node* body : node->child()->nodes()) write_cluster(out, *body->child(), flags);
    } else if (node->child()) {
      write_cluster(out, *node->child(), flags);
    }
  }
}

}  // namespace

Result<> graph_debug_dot_print(CUgraph handle, const char* given_path, unsigned flags) {
  const Graph& graph = TRY(lookup_graph(handle));
  const std::string path = TRY(core::host_string(given_path, CUDA_ERROR_INVALID_VALUE, "path"));
  std::ofstream out(path);
  out.imbue(std::locale::classic());
  out << "digraph dot {\n";
  write_cluster(out, graph, flags);
  REQUIRE(out << "}\n" << std::flush, CUDA_ERROR_OPERATING_SYSTEM, "cannot write {}", path);
  return {};
}

}  // namespace gpumock::cuda
