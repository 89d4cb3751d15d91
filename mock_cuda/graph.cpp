// Making, copying and destroying graphs, and their edges.
#include "mock_cuda/graph.hpp"

#include "mock_cuda/entry_points.hpp"

namespace gpumock::cuda {
namespace {

using core::Link;

std::vector<Link> as_links(const std::vector<Node*>& nodes) {
  std::vector<Link> links;
  links.reserve(nodes.size());
  for (Node* node : nodes) links.push_back({node});
  return links;
}

// With no array this gives the count. A short array gets what fits; a long one is padded.
Result<> give_links(std::span<const Link> links, CUgraphNode* nodes, CUgraphEdgeData* data,
                    size_t* count) {
  const size_t room = TRY(given(count, "the count"));
  REQUIRE_VALID(nodes || !data, "edgeData is given without an array for the nodes");
  if (!nodes) return give(count, links.size());
  REQUIRE_VALID(room > 0, "an array is given, but the count is 0");
  TRY(given_array(nodes, room, "the array"));
  if (data) TRY(given_array(data, room, "edgeData"));
  TRY(require_no_lost_edge_data(links, data != nullptr));
  for (size_t i = 0; i < room; ++i) {
    nodes[i] = i < links.size() ? handle_of(*links[i].node) : nullptr;
    if (data) data[i] = to_cuda(i < links.size() ? links[i].data : core::EdgeData{});
  }
  return give(count, std::min(room, links.size()));
}

struct EdgeList {
  std::vector<Link> from;
  std::vector<Link> to;
};

Result<EdgeList> read_edges(const Graph& graph, const CUgraphNode* from, const CUgraphNode* to,
                            const CUgraphEdgeData* data, size_t count) {
  EdgeList edges;
  edges.from = TRY(read_links(graph, from, data, count));
  edges.to = TRY(read_links(graph, to, nullptr, count));
  return edges;
}

}  // namespace

Result<Graph&> lookup_graph(CUgraph handle, const Role& role) {
  return static_cast<Graph&>(
      TRY(core::lookup(handle, graph_kinds.graph, CUDA_ERROR_INVALID_VALUE, role)));
}

Result<Node&> lookup_node(CUgraphNode handle, const Role& role) {
  return static_cast<Node&>(
      TRY(core::lookup(handle, graph_kinds.node, CUDA_ERROR_INVALID_VALUE, role)));
}

Result<Node&> lookup_node(CUgraphNode handle, WorkType type) {
  Node& node = TRY(lookup_node(handle));
  REQUIRE_VALID(node.work.type == type, "{} is no {} node", node.describe(), work_type_name(type));
  return node;
}

Result<std::vector<Link>> read_links(const Graph& graph, const CUgraphNode* handles,
                                     const CUgraphEdgeData* data, size_t count) {
  TRY(given_array(handles, count, "the list of nodes"));
  if (data) TRY(given_array(data, count, "the edge data"));
  std::vector<Link> links(count);
  for (size_t i = 0; i < count; ++i) {
    Node& node = TRY(lookup_node(handles[i], {"nodes", i}));
    REQUIRE_VALID(&node.graph() == &graph, "{} is in {}, not in {}", node.describe(),
                  node.graph().describe(), graph.describe());
    links[i].node = &node;
    if (!data) continue;
    REQUIRE_VALID(is_all_zero(data[i].reserved), "the reserved bytes of edge {} are not 0", i);
    links[i].data = {data[i].from_port, data[i].to_port, data[i].type};
  }
  return links;
}

Result<> check_edge(const Link& from, WorkType to) {
  const auto [port, to_port, type] = from.data;
  if (from.data == core::EdgeData{}) return {};
  const bool is_valid =
      type == CU_GRAPH_DEPENDENCY_TYPE_PROGRAMMATIC
          ? to == WorkType::kernel && (port == CU_GRAPH_KERNEL_NODE_PORT_PROGRAMMATIC ||
                                       port == CU_GRAPH_KERNEL_NODE_PORT_LAUNCH_ORDER)
          : type == CU_GRAPH_DEPENDENCY_TYPE_DEFAULT &&
                port == CU_GRAPH_KERNEL_NODE_PORT_LAUNCH_ORDER;
  REQUIRE_VALID(is_valid && to_port == 0 && from.node->work.type == WorkType::kernel,
                "an edge from {} cannot have type {}, from port {} to port {}",
                from.node->describe(), type, port, to_port);
  return {};
}

CUgraphEdgeData to_cuda(core::EdgeData data) { return {data.from_port, data.to_port, data.type}; }

Result<> require_no_lost_edge_data(std::span<const Link> links, bool data_is_asked_for) {
  const auto is_plain = [](const Link& link) { return link.data == core::EdgeData{}; };
  REQUIRE(data_is_asked_for || std::ranges::all_of(links, is_plain), CUDA_ERROR_LOSSY_QUERY,
          "an edge has data, but no array is given for it");
  return {};
}

Result<> require_not_being_captured(const Graph& graph) {
  REQUIRE(!graph.is_being_captured, CUDA_ERROR_ILLEGAL_STATE, "{} is being captured into",
          graph.describe());
  return {};
}

Result<> require_no_memory_nodes(const Graph& graph) {
  REQUIRE(!graph.has_memory_nodes(), CUDA_ERROR_NOT_SUPPORTED,
          "{} allocates or frees memory, which rules this out", graph.describe());
  return {};
}

Result<> graph_create(CUgraph* handle, unsigned flags) {
  TRY(given(handle, "phGraph"));
  REQUIRE_VALID(flags == 0, "flags is {}, but must be 0", flags);
  return give(handle, handle_of(Graph::create(graph_kinds)));
}

Result<> graph_destroy(CUgraph handle) {
  auto& graph = static_cast<Graph&>(
      TRY(core::lookup_for_release(handle, graph_kinds.graph, CUDA_ERROR_INVALID_VALUE, "hGraph")));
  TRY(require_not_being_captured(graph));
  REQUIRE_VALID(!graph.owner(), "{} belongs to {}", graph.describe(), graph.owner()->describe());
  graph.release();
  return {};
}

Result<> graph_clone(CUgraph* clone, CUgraph handle) {
  TRY(given(clone, "phGraphClone"));
  const Graph& graph = TRY(lookup_graph(handle, "originalGraph"));
  TRY(require_no_memory_nodes(graph));
  return give(clone, handle_of(graph.clone()));
}

Result<> graph_node_find_in_clone(CUgraphNode* output, CUgraphNode original, CUgraph clone) {
  const std::uint64_t id = TRY(lookup_node(original, "hOriginalNode")).identity().id;
  const auto& nodes = TRY(lookup_graph(clone, "hClonedGraph")).nodes();
  const auto found = std::ranges::find(nodes, id, &Node::original_id);
  TRY(give(output, found == nodes.end() ? nullptr : handle_of(**found)));
  return found == nodes.end() ? Failure{CUDA_ERROR_INVALID_VALUE} : Result<>{};
}

Result<> graph_destroy_node(CUgraphNode handle) {
  auto& node = static_cast<Node&>(
      TRY(core::lookup_for_release(handle, graph_kinds.node, CUDA_ERROR_INVALID_VALUE, "hNode")));
  TRY(require_not_being_captured(node.graph()));
  TRY(require_no_memory_nodes(node.graph()));
  node.graph().remove_node(node);
  return {};
}

Result<> graph_get_nodes(CUgraph handle, CUgraphNode* nodes, size_t* count) {
  return give_links(as_links(TRY(lookup_graph(handle)).nodes()), nodes, nullptr, count);
}

Result<> graph_get_root_nodes(CUgraph handle, CUgraphNode* nodes, size_t* count) {
  return give_links(as_links(TRY(lookup_graph(handle)).roots()), nodes, nullptr, count);
}

Result<> graph_node_get_dependencies(CUgraphNode handle, CUgraphNode* nodes, CUgraphEdgeData* data,
                                     size_t* count) {
  return give_links(TRY(lookup_node(handle)).dependencies(), nodes, data, count);
}

Result<> graph_node_get_dependent_nodes(CUgraphNode handle, CUgraphNode* nodes,
                                        CUgraphEdgeData* data, size_t* count) {
  return give_links(TRY(lookup_node(handle)).dependents(), nodes, data, count);
}

Result<> graph_get_edges(CUgraph handle, CUgraphNode* from, CUgraphNode* to, CUgraphEdgeData* data,
                         size_t* count) {
  EdgeList edges;
  for (Node* node : TRY(lookup_graph(handle)).nodes()) {
    for (const Link& link : node->dependents()) {
      edges.from.push_back({node, link.data});
      edges.to.push_back({link.node});
    }
  }
  REQUIRE_VALID((from == nullptr) == (to == nullptr), "only one of from and to is given");
  size_t room = TRY(given(count, "numEdges"));
  TRY(give_links(edges.from, from, data, &room));
  return give_links(edges.to, to, nullptr, count);
}

// In both, the edges before a bad one have been changed.

Result<> graph_add_dependencies(CUgraph handle, const CUgraphNode* from, const CUgraphNode* to,
                                const CUgraphEdgeData* data, size_t count) {
  Graph& graph = TRY(lookup_graph(handle));
  const EdgeList edges = TRY(read_edges(graph, from, to, data, count));
  for (size_t i = 0; i < count; ++i) {
    REQUIRE_VALID(from[i] != to[i], "{} cannot depend on itself", edges.to[i].node->describe());
    TRY(check_edge(edges.from[i], edges.to[i].node->work.type));
  }
  for (size_t i = 0; i < count; ++i) {
    Node& first = *edges.from[i].node;
    Node& second = *edges.to[i].node;
    REQUIRE_VALID(!second.depends_on(first), "{} depends on {} already", second.describe(),
                  first.describe());
    graph.add_edge(first, second, edges.from[i].data);
  }
  return {};
}

Result<> graph_remove_dependencies(CUgraph handle, const CUgraphNode* from, const CUgraphNode* to,
                                   const CUgraphEdgeData* /*data*/, size_t count) {
  Graph& graph = TRY(lookup_graph(handle));
  const EdgeList edges = TRY(read_edges(graph, from, to, nullptr, count));
  TRY(require_no_memory_nodes(graph));
  for (size_t i = 0; i < count; ++i) {
    Node& first = *edges.from[i].node;
    Node& second = *edges.to[i].node;
    REQUIRE_VALID(second.depends_on(first), "{} does not depend on {}", second.describe(),
                  first.describe());
    graph.remove_edge(first, second);
  }
  return {};
}

}  // namespace gpumock::cuda
