// Streams and events as CUDA and HIP have them: in order, always flushed, ordered implicitly by the
// legacy stream, and able to capture.
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "core/order/queue.hpp"
#include "core/sim/ipc_events.hpp"
#include "core/streams/capture.hpp"

namespace gpumock::core {

// The last task of each of several streams, live or destroyed, until the host knows that it has
// finished. A wait for all streams then takes time only for the streams with such a task.
class Tails {
 public:
  struct Tail : RefCounted {
    Ref<Task> task;
    bool is_listed = false;
  };

  void add(const Ref<Tail>& tail);
  void append_unknown_to(Tasks& tasks);
  void clear();

 private:
  void drop_known();

  std::vector<Ref<Tail>> tails_;
};

// The streams of one context.
struct StreamFamily {
  const StreamCodes& codes;
  Stream* legacy = nullptr;
  mutable Tails blocking_tails;  // that the legacy stream has not waited for
  mutable Tails other_tails;
  bool has_failed_task = false;

  // The tasks that the host must wait for to know that all the streams are idle.
  Tasks unfinished() const;
  // For a call that concerns every stream at once, and so can be part of no capture.
  Result<> require_no_capture() const;
};

class StreamEvent : public Object {
 public:
  // Null if it was never recorded, or was last recorded in a capture, or by another process whose
  // work has ended.
  const Ref<Task>& task() const {
    if (shared_) shared_->catch_up(task_);
    return task_;
  }
  void set_task(Ref<Task> task);
  // Fails if the event was last recorded in a capture. With `invalidates`, that also breaks the
  // capture.
  Result<> require_not_captured(const StreamCodes& codes, bool invalidates) const;
  // Shares the event with the other processes that have these pages. Waits for those processes are
  // submitted to `queue`, where they block nothing else. `queue` must outlive the event.
  void share(std::shared_ptr<SharedPages> pages, Queue& queue);
  SharedPages* shared_pages() const { return shared_ ? &shared_->pages() : nullptr; }
  PeerWait look_at_peer() const { return shared_ ? shared_->look_at_peer() : PeerWait::over; }

 protected:
  using Object::Object;

 private:
  friend class Stream;
  Result<> require_capture_is_active(const StreamCodes& codes) const;

  mutable Ref<Task> task_;
  std::unique_ptr<SharedRecords> shared_;
  Ref<Capture> capture_;
  std::vector<Link> frontier_;
};

// What a call on a stream has to do with captures.
enum class StreamUse : std::uint8_t {
  inspect,      // asks about the capture, and breaks none
  steer,        // begins or ends a capture
  record,       // can be captured
  allocate,     // can be captured; on a stream that is not capturing, it is an unsafe call
  execute,      // cannot be captured
  synchronize,  // cannot be captured; on a stream that is not capturing, it is an unsafe call
};

class Stream : public Queue {
 public:
  enum class Role : std::uint8_t { legacy, blocking, non_blocking };

  bool is_non_blocking() const { return role_ == Role::non_blocking; }
  StreamFamily& family() const { return family_; }
  Capture* capture() const { return capture_.get(); }
  // What the next captured node will depend on.
  const std::vector<Link>& frontier() const { return frontier_; }

  // Every call on a stream begins with this, and the functions below rely on it.
  Result<> admit(StreamUse use);
  // Invalidates any capture on this stream because of `failure`, which has been reported already.
  Failure spoil_capture(Failure failure);

  // Captures the work, or enqueues its commands. `from_kernels` goes on captured edges.
  void add(Work work, EdgeData from_kernels = {});
  Ref<Task> enqueue(Command&& command, std::span<const Ref<Task>> waits_for = {});
  // The tasks that the host must wait for to know that the stream is idle.
  Tasks unfinished() const;

  void record(StreamEvent& event);
  // An event that was recorded in a capture makes this stream a part of it.
  Result<> wait_for(const StreamEvent& event);
  // Captures an external record or wait, as a node that refers to the event itself.
  Result<> add_external(WorkType type, StreamEvent& event);

  void begin_capture(Graph& graph, CaptureMode mode, std::span<const Link> dependencies);
  Result<Graph&> end_capture();
  void extend_frontier(std::span<const Link> links);
  void replace_frontier(std::span<const Link> links);

 protected:
  Stream(const Kind& kind, StreamFamily& family, Role role);

  void on_death() override;
  void on_retire() override;
  void on_failed_task() override { family_.has_failed_task = true; }

 private:
  friend class Capture;
  void leave_capture();
  Result<> check_implicit_capture(bool invalidates);
  void add_tail_to(Tasks& tasks) const;

  StreamFamily& family_;
  Role role_;
  Ref<Tails::Tail> tail_ = new Tails::Tail;
  Ref<Capture> capture_;
  std::vector<Link> frontier_;
};

}  // namespace gpumock::core
