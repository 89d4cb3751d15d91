// Stream capture: the state of one capture, and which calls break which captures.
#pragma once

#include <cstdint>
#include <set>
#include <string_view>
#include <vector>

#include "core/streams/graph.hpp"
#include "core/support/result.hpp"

namespace gpumock::core {

class Stream;

// An API's codes for what can go wrong with streams.
struct StreamCodes {
  Code invalid_value;
  Code illegal_state;
  Code unsupported;
  Code invalidated;
  Code merge;
  Code unmatched;
  Code unjoined;
  Code isolation;
  Code implicit;
  Code captured_event;
  Code wrong_thread;
};

enum class CaptureMode : int { global, thread_only, relaxed };

class Capture : public RefCounted {
 public:
  Capture(Stream& origin, Graph& graph, CaptureMode mode);

  Graph& graph() const { return *graph_; }
  Stream& origin() const { return *streams_.front(); }
  const std::vector<Stream*>& streams() const { return streams_; }
  SiteId began() const { return began_; }
  bool is_of_this_thread() const;
  bool may_end_on_this_thread() const {
    return mode_ == CaptureMode::relaxed || is_of_this_thread();
  }
  bool is_invalidated() const { return invalidated_; }
  bool is_active() const { return !invalidated_ && graph_; }

  // Raises capture-violation if this is the first call to break it. Later failures only follow
  // from that one, and raise nothing.
  Failure invalidate(Code code, std::string_view why);

  Node& add_node(Work work, std::span<const Link> dependencies);
  // These nodes need no longer be joined, since they have a dependent or the application has
  // removed them from a stream's dependencies.
  void drop(std::span<const Link> links);
  void add_stream(Stream& stream) { streams_.push_back(&stream); }
  void remove_stream(Stream& stream);

  // Ends the capture, even on failure, which destroys the graph.
  Result<Graph&> finish(const StreamCodes& codes);
  void abandon();

  // Every capture that has begun and not ended.
  static const std::vector<Capture*>& all();
  // Whether a call that is unsafe during captures breaks this one, if this thread makes it.
  bool forbids_unsafe_calls() const;

 private:
  const Node* find_unjoined_node() const;
  Graph& end();

  Graph* graph_;  // null once it has ended
  CaptureMode mode_;
  std::uint64_t thread_;
  SiteId began_;
  bool invalidated_ = false;
  std::vector<Stream*> streams_;
  std::set<std::pair<std::uint64_t, const Node*>> loose_ends_;  // by id
};

// Raises capture-violation, for the capture that began on `origin`.
void report_unjoined_fork(const Object& origin, const Node& loose_end, SiteId began);

// Sets this thread's capture mode, to any value that the application passes. Returns the old mode.
CaptureMode exchange_capture_mode(CaptureMode mode);

// For a call that may synchronise implicitly, such as an allocation. Invalidates each capture whose
// mode forbids that.
Result<> check_unsafe_call(const StreamCodes& codes);

// Raises `leak` for each capture that is still open, and abandons it.
void abandon_open_captures();

}  // namespace gpumock::core
