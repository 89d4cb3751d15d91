// The checks and answers of the calls that read and edit graphs.
#pragma once

#include <span>
#include <vector>

#include "core/streams/executable.hpp"
#include "core/support/result.hpp"
#include "cuda_hip/namespace.hpp"

namespace gpumock::cuda_hip {

using Links = std::vector<Link>;

struct EdgeList {
  Links from;  // these have the edges' data
  Links to;
};

// `handles` is the application's array. Each must be a node of `graph`.
Result<Links> read_nodes(const Graph& graph, const void* handles, std::size_t count);
// With no array this gives the count. A short array gets what fits; a long one is padded.
Result<> give_nodes(std::span<const Link> links, void* handles, std::size_t* count);
Result<> give_edges(const EdgeList& edges, void* from, void* to, std::size_t* count);
Links as_links(const std::vector<Node*>& nodes);
EdgeList edges_of(const Graph& graph);

Result<> require_distinct(std::span<const Link> dependencies);
Result<> require_type(const Node& node, WorkType type);
Result<> require_not_being_captured(const Graph& graph);

// In both, the edges before one that exists already, or does not exist, have been changed.
Result<> add_edges(Graph& graph, const EdgeList& edges);
Result<> remove_edges(Graph& graph, const EdgeList& edges);
Result<> destroy_graph(Graph& graph);
Result<> destroy_node(Node& node);
// Null if there is none.
Node* find_in_clone(const Node& original, const Graph& clone);

Result<Plan::Step&> step_of(Executable& executable, const Node& node);
Result<bool&> enabled_flag(Executable& executable, const Node& node);
// As both APIs number the results of an update.
int update_result_of(const Mismatch& mismatch);

}  // namespace gpumock::cuda_hip
