#include "core/streams/capture.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/os/thread_serial.hpp"
#include "core/report/current_call.hpp"
#include "core/report/findings.hpp"
#include "core/streams/stream.hpp"
#include "core/support/immortal.hpp"

namespace gpumock::core {
namespace {

struct OpenCaptures : std::vector<Capture*> {};

thread_local CaptureMode thread_capture_mode = CaptureMode::global;

}  // namespace

Capture::Capture(Stream& origin, Graph& graph, CaptureMode mode)
    : graph_(&graph),
      mode_(mode),
      thread_(thread_serial()),
      began_(current_site()),
      streams_{&origin} {
  graph.is_being_captured = true;
  immortal<OpenCaptures>().push_back(this);
}

const std::vector<Capture*>& Capture::all() { return immortal<OpenCaptures>(); }

Failure Capture::invalidate(Code code, std::string_view why) {
  if (!std::exchange(invalidated_, true)) {
    raise(Rule::capture_violation,
          fmt::format("the capture on {} is invalidated: {}", origin().describe(), why),
          {{"called at", current_site()}, {"capture began at", began_}});
  }
  return {code};
}

bool Capture::is_of_this_thread() const { return thread_ == thread_serial(); }

bool Capture::forbids_unsafe_calls() const {
  if (mode_ == CaptureMode::relaxed || thread_capture_mode == CaptureMode::relaxed) return false;
  return is_of_this_thread() ||
         (mode_ == CaptureMode::global && thread_capture_mode == CaptureMode::global);
}

Node& Capture::add_node(Work work, std::span<const Link> dependencies) {
  Node& node = graph_->add_node(std::move(work), dependencies);
  drop(dependencies);
  loose_ends_.emplace(node.identity().id, &node);
  return node;
}

void Capture::drop(std::span<const Link> links) {
  for (const Link& link : links) loose_ends_.erase({link.node->identity().id, link.node});
}

void Capture::remove_stream(Stream& stream) {
  if (&stream == &origin()) return abandon();
  std::erase(streams_, &stream);
  stream.leave_capture();
}

const Node* Capture::find_unjoined_node() const {
  for (const auto& [id, node] : loose_ends_) {
    const bool is_joined = !node->dependents().empty() ||
                           std::ranges::count(origin().frontier(), node, &Link::node) != 0;
    if (!is_joined) return node;
  }
  return nullptr;
}

Graph& Capture::end() {
  const Ref<Capture> keep = this;
  std::erase(immortal<OpenCaptures>(), this);
  for (Stream* stream : std::exchange(streams_, {})) stream->leave_capture();
  graph_->is_being_captured = false;
  return *std::exchange(graph_, nullptr);
}

void Capture::abandon() {
  Graph& graph = end();
  if (graph.is_driver_owned() && !graph.owner()) graph.destroy();
}

Result<Graph&> Capture::finish(const StreamCodes& codes) {
  Failure failure{codes.invalidated};
  if (const Node* node = invalidated_ ? nullptr : find_unjoined_node()) {
    failure = {codes.unjoined};
    report_unjoined_fork(origin(), *node, began_);
  } else if (!may_end_on_this_thread() && !invalidated_) {
    failure = invalidate(codes.wrong_thread,
                         "only the thread that began it may end it, unless its mode is relaxed");
  } else if (!invalidated_) {
    return end();
  }
  Graph& graph = end();
  // The driver destroys the application's own graph too.
  if (!graph.owner()) graph.destroy();
  return failure;
}

void report_unjoined_fork(const Object& origin, const Node& loose_end, SiteId began) {
  raise(Rule::capture_violation,
        fmt::format("the capture on {} ends with a fork that never joined it: nothing waits for {}",
                    origin.describe(), loose_end.describe()),
        {{"called at", current_site()},
         {"recorded at", loose_end.work.origin},
         {"capture began at", began}});
}

CaptureMode exchange_capture_mode(CaptureMode mode) {
  return std::exchange(thread_capture_mode, mode);
}

Result<> check_unsafe_call(const StreamCodes& codes) {
  std::vector<Capture*> broken;
  for (Capture* capture : Capture::all()) {
    // Each fake has its own codes, and knows nothing of another's captures.
    if (&capture->origin().family().codes == &codes && capture->forbids_unsafe_calls())
      broken.push_back(capture);
  }
  const char* why =
      std::ranges::any_of(broken, &Capture::is_of_this_thread)
          ? "this call may synchronise, so a thread that has begun a capture may make it only in "
            "the relaxed capture mode"
          : "this call may synchronise, and another thread has begun that capture in the global "
            "mode; the thread-local or the relaxed capture mode would allow it";
  Result<> result;
  for (Capture* capture : broken) result = capture->invalidate(codes.unsupported, why);
  return result;
}

void abandon_open_captures() {
  while (!Capture::all().empty()) {
    Capture& capture = *Capture::all().back();
    raise(Rule::leak, fmt::format("the capture on {} was never ended", capture.origin().describe()),
          {{"capture began at", capture.began()}});
    capture.abandon();
  }
}

}  // namespace gpumock::core
