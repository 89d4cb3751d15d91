#include "core/streams/stream.hpp"

#include <algorithm>

#include "core/ledger/reject.hpp"
#include "core/sim/executor.hpp"

namespace gpumock::core {

namespace {

// Or each later wait would pay for every stream that there ever was.
void drop_known(Tasks& remains) {
  if (remains.empty()) return;
  std::erase_if(remains, [](const Ref<Task>& task) { return Executor::is_known(*task); });
}

}  // namespace

Tasks StreamFamily::unfinished() const {
  drop_known(blocking_remains);
  drop_known(non_blocking_remains);
  Tasks tasks = blocking_remains;
  tasks.insert(tasks.end(), non_blocking_remains.begin(), non_blocking_remains.end());
  for (const Stream* stream : streams) stream->add_tail_to(tasks);
  return tasks;
}

Result<> StreamFamily::require_no_capture() const {
  Result<> result;
  for (const Stream* stream : streams) {
    if (!stream->capture()) continue;
    result = stream->capture()->invalidate(
        codes.unsupported, "this call concerns every stream of the context, the capturing one too");
  }
  return result;
}

void StreamEvent::set_task(Ref<Task> task) {
  task_ = std::move(task);
  capture_ = nullptr;
  frontier_.clear();
}

Result<> StreamEvent::require_capture_is_active(const StreamCodes& codes) const {
  REQUIRE(!capture_ || capture_->is_active(), codes.invalid_value,
          "{} was last recorded in a capture that has ended or is invalid", describe());
  return {};
}

Result<> StreamEvent::require_not_captured(const StreamCodes& codes, bool invalidates) const {
  if (!capture_) return {};
  TRY(require_capture_is_active(codes));
  const std::string why = describe() + " was recorded in a capture, so it stands for no real work";
  if (invalidates) return capture_->invalidate(codes.captured_event, why);
  return reject(Rule::invalid_call, codes.captured_event, why);
}

Stream::Stream(const Kind& kind, StreamFamily& family, Role role)
    : Queue(kind, /*in_order=*/true), family_(family), role_(role) {
  family.streams.push_back(this);
  if (role == Role::legacy) family.legacy = this;
}

void Stream::on_death() {
  if (capture_) capture_->remove_stream(*this);
}

void Stream::on_retire() {
  std::erase(family_.streams, this);
  Tasks& remains = is_non_blocking() ? family_.non_blocking_remains : family_.blocking_remains;
  if (remains.size() == remains.capacity()) drop_known(remains);
  add_tail_to(remains);
  if (family_.legacy == this) family_.legacy = nullptr;
}

void Stream::leave_capture() {
  capture_ = nullptr;
  frontier_.clear();
}

// The legacy stream waits for every blocking stream, which would draw it into their captures.
Result<> Stream::check_implicit_capture(bool invalidates) {
  Result<> result;
  if (role_ != Role::legacy || Capture::all().empty()) return result;
  for (const Stream* other : family_.streams) {
    if (other->role_ != Role::blocking || !other->capture_) continue;
    result = Failure{family_.codes.implicit};
    if (!invalidates) continue;
    other->capture_->invalidate(
        family_.codes.implicit,
        "this call uses the legacy default stream, which synchronises with the capturing one");
  }
  return result;
}

Result<> Stream::admit(StreamUse use) {
  TRY(check_implicit_capture(use != StreamUse::inspect));
  if (use == StreamUse::inspect || use == StreamUse::steer) return {};
  if (!capture_) {
    const bool is_unsafe = use == StreamUse::allocate || use == StreamUse::synchronize;
    return is_unsafe ? check_unsafe_call(family_.codes) : Result<>{};
  }
  if (use == StreamUse::execute || use == StreamUse::synchronize) {
    return capture_->invalidate(family_.codes.unsupported,
                                "this call is not allowed on a stream that is capturing");
  }
  if (capture_->is_invalidated()) return Failure{family_.codes.invalidated};
  return {};
}

Failure Stream::spoil_capture(Failure failure) {
  return capture_
             ? capture_->invalidate(failure.code, "this call failed while it was being captured")
             : failure;
}

void Stream::add_tail_to(Tasks& tasks) const {
  if (tail_ && !Executor::is_known(*tail_)) tasks.push_back(tail_);
}

Tasks Stream::unfinished() const {
  Tasks tasks;
  add_tail_to(tasks);
  if (role_ != Role::legacy) return tasks;
  drop_known(family_.blocking_remains);
  tasks.insert(tasks.end(), family_.blocking_remains.begin(), family_.blocking_remains.end());
  for (const Stream* other : family_.streams) {
    if (other->role_ == Role::blocking) other->add_tail_to(tasks);
  }
  return tasks;
}

Ref<Task> Stream::enqueue(Command&& command, std::span<const Ref<Task>> waits_for) {
  Tasks needs = role_ == Role::legacy ? unfinished() : Tasks{};
  if (role_ == Role::blocking && family_.legacy) family_.legacy->add_tail_to(needs);
  if (!needs.empty()) {
    needs.insert(needs.end(), waits_for.begin(), waits_for.end());
    waits_for = needs;
  }
  tail_ = executor().submit(*this, std::move(command), waits_for, {.inherits_failure = false});
  if (role_ == Role::legacy) family_.blocking_remains.clear();
  executor().flush(*this);
  return tail_;
}

void Stream::add(Work work, EdgeData from_kernels) {
  if (!capture_) {
    for (Command& command : work.commands) enqueue(std::move(command));
    return;
  }
  for (Link& link : frontier_) {
    if (from_kernels != EdgeData{} && link.node->work.type == WorkType::kernel)
      link.data = from_kernels;
  }
  frontier_ = {{&capture_->add_node(std::move(work), frontier_)}};
}

void Stream::record(StreamEvent& event) {
  event.set_task(capture_ ? nullptr : enqueue({}));
  event.capture_ = capture_;
  event.frontier_ = frontier_;
}

Result<> Stream::wait_for(const StreamEvent& event) {
  const StreamCodes& codes = family_.codes;
  if (const Result<> active = event.require_capture_is_active(codes); !active.ok()) {
    return spoil_capture(active.failure());
  }
  if (!event.capture_) {
    if (!event.task_) return {};
    if (capture_) {
      return capture_->invalidate(codes.isolation,
                                  event.describe() + " was recorded outside the capture");
    }
    enqueue({}, {&event.task_, 1});
    return {};
  }
  if (role_ == Role::legacy) {
    return event.capture_->invalidate(codes.implicit, "the legacy default stream cannot join it");
  }
  if (capture_ && capture_.get() != event.capture_.get()) {
    event.capture_->invalidate(codes.merge, "a stream of another capture waits for its event");
    return capture_->invalidate(codes.merge, event.describe() + " was recorded in another capture");
  }
  if (!capture_) event.capture_->add_stream(*this);
  capture_ = event.capture_;
  extend_frontier(event.frontier_);
  return {};
}

Result<> Stream::add_external(WorkType type, StreamEvent& event) {
  REQUIRE(capture_, family_.codes.illegal_state,
          "the external flag is only for a capturing stream");
  if (type == WorkType::wait_event) {
    const Result<> active = event.require_capture_is_active(family_.codes);
    if (!active.ok()) return spoil_capture(active.failure());
  }
  Work work = make_work(type);
  work.event = &event;
  add(std::move(work));
  return {};
}

void Stream::begin_capture(Graph& graph, CaptureMode mode, std::span<const Link> dependencies) {
  capture_ = new Capture(*this, graph, mode);
  extend_frontier(dependencies);
}

Result<Graph&> Stream::end_capture() {
  REQUIRE(capture_, family_.codes.illegal_state, "{} is not capturing", describe());
  const Ref<Capture> capture = capture_;
  if (&capture->origin() == this) return capture->finish(family_.codes);
  return capture->invalidate(family_.codes.unmatched,
                             "it must end on the stream that began it, not on " + describe());
}

void Stream::extend_frontier(std::span<const Link> links) {
  for (const Link& link : links) {
    if (std::ranges::count(frontier_, link.node, &Link::node) == 0) frontier_.push_back(link);
  }
}

void Stream::replace_frontier(std::span<const Link> links) {
  capture_->drop(std::exchange(frontier_, {}));
  extend_frontier(links);
}

}  // namespace gpumock::core
