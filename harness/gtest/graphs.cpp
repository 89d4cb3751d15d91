#include <ostream>
#include <span>

#include <gpumock/control.h>
#include <gpumock/fixture.hpp>
#include <gpumock/graphs.hpp>

namespace gpumock {

std::ostream& operator<<(std::ostream& out, const Edge& edge) {
  return out << edge.from << " -> " << edge.to;
}

Graph graph_of(const void* handle) {
  detail::skip_unless_fake("looking into a graph");
  Graph graph;
  const auto copy = [](const gpumock_graph* view, void* data) {
    auto& into = *static_cast<Graph*>(data);
    into.id = view->id;
    for (const gpumock_node& node : std::span(view->nodes, view->node_count)) {
      into.nodes.emplace_back(node.type);
      if (into.nodes.back() == "kernel") into.kernels.emplace_back(node.kernel);
    }
    for (const gpumock_edge& edge : std::span(view->edges, view->edge_count)) {
      into.edges.push_back({edge.from, edge.to});
    }
  };
  detail::throw_if_failed(gpumock_visit_graph(handle, copy, &graph));
  return graph;
}

}  // namespace gpumock
