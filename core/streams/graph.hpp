// A graph of work. The order of its nodes and edges is that of NVIDIA's driver, since programs
// index the lists that they get back.
#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <vector>

#include "core/streams/work.hpp"

namespace gpumock::core {

class Graph;
class Node;

struct EdgeData {
  std::uint8_t from_port = 0;
  std::uint8_t to_port = 0;
  std::uint8_t type = 0;

  bool operator==(const EdgeData&) const = default;
};

// One end of an edge.
struct Link {
  Node* node = nullptr;
  EdgeData data;
};

// What an API calls the objects, and what its loader reads from their handles.
struct GraphKinds {
  Kind graph;
  Kind node;
  const void* dispatch = nullptr;
};

class Node : public Object {
 public:
  Node(Graph& graph, Work own_work);

  Graph& graph() const { return *graph_; }
  Graph* child() const { return child_; }
  const std::vector<Link>& dependencies() const { return dependencies_; }
  const std::vector<Link>& dependents() const { return dependents_; }
  bool depends_on(const Node& other) const;
  // The id of the node that this is a clone of; 0 if it is none.
  std::uint64_t original_id() const { return original_id_; }
  // The graph becomes the node's, and ends with it.
  void set_child(Graph& child);
  // Creates the body graphs of a conditional node. Call it only once.
  void make_bodies(std::size_t count);

  Work work;

 private:
  friend class Graph;
  void on_death() override;

  Graph* graph_;
  Graph* child_ = nullptr;
  std::vector<Link> dependencies_;
  std::vector<Link> dependents_;
  mutable std::size_t likely_index_;  // wrong once an older node has been removed
  std::uint64_t root_since_ = 0;
  std::uint64_t leaf_since_ = 0;
  std::uint64_t original_id_ = 0;
};

// The user objects that a graph keeps alive, with its number of references to each.
class KeptObjects {
 public:
  void add(Object& object, std::uint64_t count);
  void remove(Object& object, std::uint64_t count);
  std::uint64_t count_of(const Object& object) const;
  void add_all(const KeptObjects& other);
  bool empty() const { return by_id_.empty(); }

 private:
  std::map<std::uint64_t, std::pair<Hold<Object>, std::uint64_t>> by_id_;
};

class Graph : public Object {
 public:
  // A hidden graph, which the application never sees, uses up no graph id.
  explicit Graph(const GraphKinds& kinds, bool is_hidden = false);
  static Graph& create(const GraphKinds& kinds);

  // Process-unique, increasing, and never reused.
  std::uint64_t graph_id() const { return graph_id_; }
  const GraphKinds& kinds() const { return kinds_; }
  // Oldest first.
  const std::vector<Node*>& nodes() const { return nodes_; }
  std::size_t index_of(const Node& node) const;
  // The node that most recently became a root, or a leaf, is first.
  std::vector<Node*> roots() const;
  std::vector<Node*> leaves() const;
  // The node whose child graph this is; null if there is none.
  Node* owner() const { return owner_; }
  Graph& outermost() { return owner_ ? owner_->graph().outermost() : *this; }
  // Whether the graph lies inside the body of a conditional node, at any depth.
  bool is_in_body() const {
    return owner_ && (owner_->work.branching() || owner_->graph().is_in_body());
  }
  bool contains(const Graph& descendant) const;
  // Includes the nodes of child graphs.
  bool has_memory_nodes() const;

  Node& add_node(Work work, std::span<const Link> dependencies);
  void remove_node(Node& node);
  void add_edge(Node& from, Node& to, EdgeData data);
  void remove_edge(Node& from, Node& to);
  Graph& clone() const { return clone_as(kinds_); }
  Graph& clone_as(const GraphKinds& kinds) const;

  KeptObjects kept;
  std::vector<Condition> conditions;  // its children's too, if it is outermost
  std::size_t executables = 0;        // live ones that were made from it
  // How many of those were instantiated while the graph had memory nodes, and so own its
  // allocations.
  std::size_t executables_with_memory = 0;
  bool is_being_captured = false;
  bool was_moved = false;  // into its parent, rather than cloned

 protected:
  void on_death() override;

 private:
  friend class Node;

  const GraphKinds& kinds_;
  std::uint64_t graph_id_;
  std::vector<Node*> nodes_;
  Node* owner_ = nullptr;
  std::uint64_t last_stamp_ = 0;
};

}  // namespace gpumock::core
