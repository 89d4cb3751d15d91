// One capture into a graph: the list that began it, and those that forked from it by waiting for
// its events. Unlike a stream's, it belongs to no thread, and a refused call does not spoil it.
#pragma once

#include <map>

#include "mock_level_zero/objects/graph.hpp"

namespace gpumock::level_zero {

class Capture {
 public:
  static void begin(CommandList& list, Graph& graph);
  // The capture in which a command signals the event; null if there is none.
  static Capture* signalling(const Event& event);
  // Checks a command's events against every capture, and makes the list a fork if they say so.
  static Result<> admit(CommandList& list, const EventUse& use);

  Graph& graph() const { return graph_; }
  bool began_on(const CommandList& list) const { return branches_.front().list == &list; }
  Failure refuse_wait_for(const core::Object& subject) const;

  // A wait for an event that the capture signals becomes an edge.
  core::Node& record(CommandList& list, core::Work work, core::Ordering ordering);
  // Raises capture-violation and returns false if a fork has not joined its parent.
  bool check_joins() const;

  // These may destroy it.
  void remove(CommandList& list);
  void end();

 private:
  struct Branch {
    CommandList* list;  // null once it is destroyed
    size_t parent;
    Frontier<core::Node*> frontier;
    // Its first node or its last real work, unless its parent waits for that or a later one.
    const core::Node* loose_end = nullptr;
  };

  struct Signal {
    core::Node* node;
    size_t branch;
  };

  explicit Capture(Graph& graph);
  void add_branch(CommandList& list, size_t parent);
  size_t branch_of(const CommandList& list) const;
  Failure violation(core::Code code, std::string message) const;

  Graph& graph_;
  core::SiteId began_;
  std::vector<Branch> branches_;
  std::map<const Event*, Signal> signals_;  // the nodes keep the events in memory
};

}  // namespace gpumock::level_zero
