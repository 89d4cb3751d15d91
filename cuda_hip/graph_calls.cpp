#include "cuda_hip/graph_calls.hpp"

#include <set>

#include "cuda_hip/calls.hpp"
#include "cuda_hip/ordered_memory.hpp"

namespace gpumock::cuda_hip {

Result<Links> read_nodes(const Graph& graph, const void* handles, std::size_t count) {
  const auto* array = static_cast<const void* const*>(handles);
  TRY(given_array(array, count, "the list of nodes"));
  Links links(count);
  for (std::size_t i = 0; i < count; ++i) {
    auto& node = static_cast<Node&>(
        TRY(core::lookup(array[i], graph.kinds().node, codes::invalid_value, {"nodes", i})));
    REQUIRE_VALID(&node.graph() == &graph, "{} is in {}, not in {}", node.describe(),
                  node.graph().describe(), graph.describe());
    links[i].node = &node;
  }
  return links;
}

Result<> give_nodes(std::span<const Link> links, void* handles, std::size_t* count) {
  const std::size_t room = TRY(given(count, "the count"));
  if (!handles) return give(count, links.size());
  const auto array = TRY(given_array(static_cast<const void**>(handles), room, "the array"));
  for (std::size_t i = 0; i < room; ++i) {
    array[i] = i < links.size() ? links[i].node->address() : nullptr;
  }
  return give(count, std::min(room, links.size()));
}

Result<> give_edges(const EdgeList& edges, void* from, void* to, std::size_t* count) {
  REQUIRE_VALID((from == nullptr) == (to == nullptr), "only one of from and to is given");
  std::size_t room = TRY(given(count, "numEdges"));
  TRY(give_nodes(edges.from, from, &room));
  return give_nodes(edges.to, to, count);
}

Links as_links(const std::vector<Node*>& nodes) {
  Links links;
  links.reserve(nodes.size());
  for (Node* node : nodes) links.push_back({node});
  return links;
}

EdgeList edges_of(const Graph& graph) {
  EdgeList edges;
  for (Node* node : graph.nodes()) {
    for (const Link& link : node->dependents()) {
      edges.from.push_back({node, link.data});
      edges.to.push_back({link.node});
    }
  }
  return edges;
}

Result<> require_distinct(std::span<const Link> dependencies) {
  std::set<const Node*> seen;
  for (const Link& link : dependencies) {
    REQUIRE_VALID(seen.insert(link.node).second, "{} is a dependency twice", link.node->describe());
  }
  return {};
}

Result<> require_type(const Node& node, WorkType type) {
  REQUIRE_VALID(node.work.type == type, "{} is no {} node", node.describe(), work_type_name(type));
  return {};
}

Result<> require_not_being_captured(const Graph& graph) {
  REQUIRE(!graph.is_being_captured, codes::illegal_state, "{} is being captured into",
          graph.describe());
  return {};
}

Result<> add_edges(Graph& graph, const EdgeList& edges) {
  for (std::size_t i = 0; i < edges.to.size(); ++i) {
    REQUIRE_VALID(edges.from[i].node != edges.to[i].node, "{} cannot depend on itself",
                  edges.to[i].node->describe());
  }
  for (std::size_t i = 0; i < edges.to.size(); ++i) {
    Node& first = *edges.from[i].node;
    Node& second = *edges.to[i].node;
    REQUIRE_VALID(!second.depends_on(first), "{} depends on {} already", second.describe(),
                  first.describe());
    graph.add_edge(first, second, edges.from[i].data);
  }
  return {};
}

Result<> remove_edges(Graph& graph, const EdgeList& edges) {
  TRY(require_no_memory_nodes(graph));
  for (std::size_t i = 0; i < edges.to.size(); ++i) {
    Node& first = *edges.from[i].node;
    Node& second = *edges.to[i].node;
    REQUIRE_VALID(second.depends_on(first), "{} does not depend on {}", second.describe(),
                  first.describe());
    graph.remove_edge(first, second);
  }
  return {};
}

Result<> destroy_graph(Graph& graph) {
  TRY(require_not_being_captured(graph));
  REQUIRE_VALID(!graph.owner(), "{} belongs to {}", graph.describe(), graph.owner()->describe());
  graph.release();
  return {};
}

Result<> destroy_node(Node& node) {
  TRY(require_not_being_captured(node.graph()));
  TRY(require_no_memory_nodes(node.graph()));
  node.graph().remove_node(node);
  return {};
}

Node* find_in_clone(const Node& original, const Graph& clone) {
  const auto found = std::ranges::find(clone.nodes(), original.identity().id, &Node::original_id);
  return found == clone.nodes().end() ? nullptr : *found;
}

Result<Plan::Step&> step_of(Executable& executable, const Node& node) {
  Plan::Step* step = executable.plan().find(node);
  REQUIRE_VALID(step, "{} was not in the graph when {} was made from it", node.describe(),
                executable.describe());
  return *step;
}

Result<bool&> enabled_flag(Executable& executable, const Node& node) {
  const WorkType type = node.work.type;
  REQUIRE_VALID(type == WorkType::kernel || type == WorkType::copy || type == WorkType::fill,
                "{} cannot be disabled", node.describe());
  return TRY(step_of(executable, node)).enabled;
}

int update_result_of(const Mismatch& mismatch) {
  constexpr int topology_changed = 2;
  constexpr int node_type_changed = 3;
  if (mismatch.reason == Mismatch::Reason::parameters) return mismatch.detail;
  return mismatch.reason == Mismatch::Reason::topology ? topology_changed : node_type_changed;
}

}  // namespace gpumock::cuda_hip
