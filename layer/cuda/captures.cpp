#include "layer/cuda/captures.hpp"

#include <algorithm>

#include "core/os/thread_serial.hpp"
#include "core/report/current_call.hpp"
#include "core/report/findings.hpp"
#include "core/support/immortal.hpp"

namespace gpumock::layer::cuda {
namespace {

class Capture : public Plain {
 public:
  Capture(CUstream its_handle, Stream* stream)
      : Plain(capture_kind, stream ? &stream->context() : nullptr),
        handle(its_handle),
        origin(stream) {}

  // The handle of a per-thread stream means another on every thread.
  bool is_on(CUstream stream) const {
    return handle == stream && (handle != CU_STREAM_PER_THREAD || thread == core::thread_serial());
  }

  CUstream handle;
  Ref<Stream> origin;
  std::uint64_t thread = core::thread_serial();
  cuuint64_t id = 0;
  std::map<CUgraphNode, core::SiteId> origins;
  bool is_broken = false;
};

struct OpenCaptures : std::vector<Ref<Capture>> {};

OpenCaptures& open_captures() {
  auto& captures = core::immortal<OpenCaptures>();
  // A context's end takes its captures along.
  std::erase_if(captures, [](const Ref<Capture>& capture) { return !capture->is_live(); });
  return captures;
}

Ref<Capture> capture_on(CUstream stream) {
  const auto found =
      std::ranges::find_if(open_captures(), [&](const auto& each) { return each->is_on(stream); });
  return found == core::immortal<OpenCaptures>().end() ? nullptr : *found;
}

CUstreamCaptureStatus status_of(CUstream stream) {
  CUstreamCaptureStatus status = CU_STREAM_CAPTURE_STATUS_NONE;
  ASK(cuStreamIsCapturing, stream, &status);
  return status;
}

const char* cause_of(Code code) {
  switch (code) {
    case CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED:
      return "this call may synchronise, or cannot be captured";
    case CUDA_ERROR_STREAM_CAPTURE_INVALIDATED:
      return "an earlier call has broken it";
    case CUDA_ERROR_STREAM_CAPTURE_MERGE:
      return "this call would merge it with another capture";
    case CUDA_ERROR_STREAM_CAPTURE_UNMATCHED:
      return "it must end on the stream that began it";
    case CUDA_ERROR_STREAM_CAPTURE_UNJOINED:
      return "it ends with a fork that never joined it";
    case CUDA_ERROR_STREAM_CAPTURE_ISOLATION:
      return "this call waits for work outside the capture";
    case CUDA_ERROR_STREAM_CAPTURE_IMPLICIT:
      return "this call uses the legacy default stream, which synchronises with the capturing one";
    case CUDA_ERROR_CAPTURED_EVENT:
      return "the event was recorded in a capture, so it stands for no real work";
    case CUDA_ERROR_STREAM_CAPTURE_WRONG_THREAD:
      return "only the thread that began it may end it, unless its mode is relaxed";
    default:
      return nullptr;
  }
}

// Later failures only follow from the first.
void report_broken(Capture& capture, Code code) {
  if (std::exchange(capture.is_broken, true)) return;
  const char* cause = cause_of(code);
  core::raise(
      Rule::capture_violation,
      fmt::format("the capture on {} is invalidated: {}",
                  capture.origin ? capture.origin->describe() : "a stream",
                  cause ? cause : "this call failed while it was being captured"),
      {{"called at", core::current_site()}, {"capture began at", capture.identity().created}});
}

Result<> begin_capture(Call& call, CUstream stream) {
  TRY(call.forward());
  const Ref<Capture> capture = new Capture(call.plain_handle(stream), call.stream(stream).get());
  core::enter_ledger(call.made(*capture), capture.get());
  open_captures().push_back(capture);
  CUstreamCaptureStatus status{};
  ASK(cuStreamGetCaptureInfo, capture->handle, &status, &capture->id, nullptr, nullptr, nullptr,
      nullptr);
  return {};
}

Result<> end_capture(Call& call, CUstream stream, CUgraph* output) {
  const Ref<Capture> capture = capture_on(call.plain_handle(stream));
  const Result<> ended = call.forward();
  if (ended.ok() && output && *output) {
    auto* graph = find_live<Graph>(*output, graph_type);
    if (!graph) graph = &call.made(create<Graph>(*output));
    if (Context* context = current_context()) context->add_dependent(*graph);
    if (capture) graph->origins.merge(capture->origins);
  }
  if (!capture || status_of(capture->handle) != CU_STREAM_CAPTURE_STATUS_NONE) return ended;
  if (!ended.ok()) report_broken(*capture, ended.failure().code);
  capture->destroy();
  return ended;
}

// The driver destroys the graph if the capture fails.
Result<> begin_capture_to_graph(Call& call, CUstream stream, CUgraph graph) {
  TRY(begin_capture(call, stream));
  if (Object* known = find_live(graph, graph_type)) known->allow_leak();
  return {};
}

[[gnu::constructor]] void observe_captures() {
  OBSERVE(cuStreamBeginCapture, begin_capture);
  OBSERVE(older::stream_begin_capture_v1, begin_capture);
  OBSERVE(cuStreamBeginCaptureToGraph, begin_capture_to_graph);
  OBSERVE(cuStreamEndCapture, end_capture);
}

}  // namespace

bool is_capturing(CUstream stream) {
  return !open_captures().empty() && status_of(stream) != CU_STREAM_CAPTURE_STATUS_NONE;
}

void note_captured_node(CUstream stream) {
  CUstreamCaptureStatus status{};
  cuuint64_t id = 0;
  const CUgraphNode* nodes = nullptr;
  const CUgraphEdgeData* edges = nullptr;
  std::size_t count = 0;
  ASK(cuStreamGetCaptureInfo, stream, &status, &id, nullptr, &nodes, &edges, &count);
  for (const Ref<Capture>& capture : open_captures()) {
    if (capture->id == id && count == 1) capture->origins[nodes[0]] = core::current_site();
  }
}

bool report_broken_captures(Code code) {
  if (code == CUDA_ERROR_NOT_READY) return false;
  for (const Ref<Capture>& capture : std::vector<Ref<Capture>>(open_captures())) {
    if (!capture->is_broken && capture->is_on(capture->handle) &&
        status_of(capture->handle) == CU_STREAM_CAPTURE_STATUS_INVALIDATED)
      report_broken(*capture, code);
  }
  return cause_of(code) != nullptr;
}

void end_captures_on(CUstream stream) {
  if (const Ref<Capture> capture = capture_on(stream)) capture->destroy();
}

}  // namespace gpumock::layer::cuda
