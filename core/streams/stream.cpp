#include "core/streams/stream.hpp"

#include <algorithm>

#include "core/ledger/reject.hpp"
#include "core/sim/executor.hpp"

namespace gpumock::core {

void Tails::add(const Ref<Tail>& tail) {
  if (std::exchange(tail->is_listed, true)) return;
  if (tails_.size() == tails_.capacity()) {
    drop_known();
    tails_.reserve(2 * tails_.size());
  }
  tails_.push_back(tail);
}

void Tails::drop_known() {
  std::erase_if(tails_,
                [](const Ref<Tail>& tail) { return !(tail->is_listed = !tail->task->is_known()); });
}

void Tails::append_unknown_to(Tasks& tasks) {
  if (tails_.empty()) return;
  drop_known();
  for (const Ref<Tail>& tail : tails_) tasks.push_back(tail->task);
}

void Tails::clear() {
  for (const Ref<Tail>& tail : tails_) tail->is_listed = false;
  tails_.clear();
}

Tasks StreamFamily::unfinished() const {
  Tasks tasks;
  other_tails.append_unknown_to(tasks);
  blocking_tails.append_unknown_to(tasks);
  return tasks;
}

Result<> StreamFamily::require_no_capture() const {
  Result<> result;
  for (Capture* capture : Capture::all()) {
    const auto is_own = [&](const Stream* stream) { return &stream->family() == this; };
    if (std::ranges::none_of(capture->streams(), is_own)) continue;
    result = capture->invalidate(
        codes.unsupported, "this call concerns every stream of the context, the capturing one too");
  }
  return result;
}

void StreamEvent::set_task(Ref<Task> task) {
  task_ = std::move(task);
  capture_ = nullptr;
  frontier_.clear();
  if (shared_ && task_) shared_->record(*task_);
}

void StreamEvent::share(std::shared_ptr<SharedPages> pages, Queue& queue) {
  shared_ = std::make_unique<SharedRecords>(std::move(pages), queue);
  if (task_) shared_->record(*task_);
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
  if (role == Role::legacy) family.legacy = this;
}

void Stream::on_death() {
  if (capture_) capture_->remove_stream(*this);
}

void Stream::on_retire() {
  if (family_.legacy == this) family_.legacy = nullptr;
}

void Stream::leave_capture() {
  capture_ = nullptr;
  frontier_.clear();
}

// The legacy stream waits for every blocking stream, which would draw it into their captures.
Result<> Stream::check_implicit_capture(bool invalidates) {
  Result<> result;
  if (role_ != Role::legacy) return result;
  const auto is_blocking = [&](const Stream* other) {
    return &other->family_ == &family_ && other->role_ == Role::blocking;
  };
  for (Capture* capture : Capture::all()) {
    if (std::ranges::none_of(capture->streams(), is_blocking)) continue;
    result = Failure{family_.codes.implicit};
    if (!invalidates) continue;
    capture->invalidate(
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
  if (tail_->task && !tail_->task->is_known()) tasks.push_back(tail_->task);
}

Tasks Stream::unfinished() const {
  Tasks tasks;
  add_tail_to(tasks);
  if (role_ == Role::legacy) family_.blocking_tails.append_unknown_to(tasks);
  return tasks;
}

Ref<Task> Stream::enqueue(Command&& command, std::span<const Ref<Task>> waits_for) {
  Tasks needs;
  if (role_ == Role::legacy) family_.blocking_tails.append_unknown_to(needs);
  if (role_ == Role::blocking && family_.legacy) family_.legacy->add_tail_to(needs);
  if (!needs.empty()) {
    needs.insert(needs.end(), waits_for.begin(), waits_for.end());
    waits_for = needs;
  }
  tail_->task =
      executor().submit(*this, std::move(command), waits_for, {.inherits_failure = false});
  if (role_ == Role::legacy) family_.blocking_tails.clear();
  (role_ == Role::blocking ? family_.blocking_tails : family_.other_tails).add(tail_);
  executor().flush(*this);
  return tail_->task;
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
    if (!event.task()) return {};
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
