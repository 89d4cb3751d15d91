#include "core/streams/graph.hpp"

#include <algorithm>
#include <unordered_map>

#include "core/streams/capture.hpp"

namespace gpumock::core {
namespace {

std::uint64_t last_graph_id = 0;

// The last link fills the gap.
void remove_link(std::vector<Link>& links, const Node& node) {
  *std::ranges::find(links.rbegin(), links.rend(), &node, &Link::node) = links.back();
  links.pop_back();
}

}  // namespace

Node::Node(Graph& graph, Work own_work)
    : Object(graph.kinds().node),
      work(recorded(std::move(own_work))),
      graph_(&graph),
      likely_index_(graph.nodes().size()) {
  make_driver_owned();
  set_name(work_type_name(work.type));
}

bool Node::depends_on(const Node& other) const {
  // The shorter list is searched, so that a wide fork or join stays cheap.
  return dependencies_.size() <= other.dependents_.size()
             ? std::ranges::count(dependencies_, &other, &Link::node) != 0
             : std::ranges::count(other.dependents_, this, &Link::node) != 0;
}

void Node::set_child(Graph& child) {
  if (child_) child_->destroy();
  child_ = &child;
  child.owner_ = this;
  child.make_driver_owned();
}

void Node::make_bodies(std::size_t count) {
  const GraphKinds& kinds = graph_->kinds();
  set_child(create_with_handle<Graph>(kinds.dispatch, kinds, /*is_hidden=*/true));
  for (std::size_t index = 0; index < count; ++index) {
    Graph& body = Graph::create(kinds);
    child_->add_node(make_work(WorkType::child_graph), {}).set_child(body);
    work.branching()->bodies->push_back(body.address());
  }
}

void Node::on_death() {
  if (child_) std::exchange(child_, nullptr)->destroy();
  work = {};
}

void KeptObjects::add(Object& object, std::uint64_t count) {
  by_id_.try_emplace(object.identity().id, &object, 0).first->second.second += count;
}

void KeptObjects::remove(Object& object, std::uint64_t count) {
  const auto found = by_id_.find(object.identity().id);
  if ((found->second.second -= count) == 0) by_id_.erase(found);
}

std::uint64_t KeptObjects::count_of(const Object& object) const {
  const auto found = by_id_.find(object.identity().id);
  return found == by_id_.end() ? 0 : found->second.second;
}

void KeptObjects::add_all(const KeptObjects& other) {
  for (const auto& [id, kept] : other.by_id_) add(*kept.first.get(), kept.second);
}

Graph::Graph(const GraphKinds& kinds, bool is_hidden)
    : Object(kinds.graph), kinds_(kinds), graph_id_(is_hidden ? 0 : ++last_graph_id) {}

Graph& Graph::create(const GraphKinds& kinds) {
  return create_with_handle<Graph>(kinds.dispatch, kinds);
}

std::size_t Graph::index_of(const Node& node) const {
  std::size_t& index = node.likely_index_;
  if (index < nodes_.size() && nodes_[index] == &node) return index;
  // Nodes are made in the order of their ids.
  const auto id = [](const Node* one) { return one->identity().id; };
  return index = std::ranges::lower_bound(nodes_, id(&node), {}, id) - nodes_.begin();
}

std::vector<Node*> Graph::roots() const {
  std::vector<Node*> roots;
  std::ranges::copy_if(nodes_, std::back_inserter(roots),
                       [](const Node* node) { return node->dependencies_.empty(); });
  std::ranges::sort(roots, std::greater{}, &Node::root_since_);
  return roots;
}

std::vector<Node*> Graph::leaves() const {
  std::vector<Node*> leaves;
  std::ranges::copy_if(nodes_, std::back_inserter(leaves),
                       [](const Node* node) { return node->dependents_.empty(); });
  std::ranges::sort(leaves, std::greater{}, &Node::leaf_since_);
  return leaves;
}

bool Graph::contains(const Graph& descendant) const {
  return this == &descendant || (descendant.owner_ && contains(descendant.owner_->graph()));
}

bool Graph::has_memory_nodes() const {
  return std::ranges::any_of(nodes_, [](const Node* node) {
    return node->work.memory.get() || (node->child_ && node->child_->has_memory_nodes());
  });
}

Node& Graph::add_node(Work work, std::span<const Link> dependencies) {
  Node& node = create_with_handle<Node>(kinds_.dispatch, *this, std::move(work));
  node.root_since_ = node.leaf_since_ = ++last_stamp_;
  nodes_.push_back(&node);
  for (const Link& link : dependencies) add_edge(*link.node, node, link.data);
  return node;
}

void Graph::remove_node(Node& node) {
  while (!node.dependents_.empty()) remove_edge(node, *node.dependents_.front().node);
  while (!node.dependencies_.empty()) remove_edge(*node.dependencies_.front().node, node);
  std::erase(nodes_, &node);
  node.destroy();
}

void Graph::add_edge(Node& from, Node& to, EdgeData data) {
  from.dependents_.push_back({&to, data});
  to.dependencies_.push_back({&from, data});
}

void Graph::remove_edge(Node& from, Node& to) {
  remove_link(from.dependents_, to);
  remove_link(to.dependencies_, from);
  if (to.dependencies_.empty()) to.root_since_ = ++last_stamp_;
  if (from.dependents_.empty()) from.leaf_since_ = ++last_stamp_;
}

Graph& Graph::clone_as(const GraphKinds& kinds) const {
  Graph& copy = create(kinds);
  copy.kept = kept;
  copy.last_stamp_ = last_stamp_;
  std::unordered_map<const Node*, Node*> twins;
  for (const Node* node : nodes_) {
    Node& twin = *(twins[node] = &copy.add_node(node->work, {}));
    twin.original_id_ = node->identity().id;
    twin.leaf_since_ = node->leaf_since_;
    if (node->child_) twin.set_child(node->child_->clone());
  }
  for (const Node* node : nodes_) {
    for (const Link& link : node->dependencies_) {
      copy.add_edge(*twins[link.node], *twins[node], link.data);
    }
  }
  return copy;
}

void Graph::on_death() {
  // A child graph ends with its parent, also while a stream captures into it.
  if (is_being_captured) {
    const auto graph_of = [](const Capture* capture) { return &capture->graph(); };
    (*std::ranges::find(Capture::all(), this, graph_of))->abandon();
  }
  for (Node* node : std::exchange(nodes_, {})) node->destroy();
  kept = {};
}

}  // namespace gpumock::core
