// The calls that begin, end and steer a capture. Its rules are in core/streams/.
#include "cuda_hip/stream_calls.hpp"
#include "mock_hip/abi/entry_points.hpp"
#include "mock_hip/objects/graph.hpp"
#include "mock_hip/objects/stream.hpp"

namespace gpumock::hip {
namespace {

// Unlike CUDA, HIP leaves the application its own graph when a capture into it fails.
Result<Graph&> end_capture_keeping_graph(Stream& stream) {
  TRY(cuda_hip::require_capturing(stream));
  const core::Capture& capture = *stream.capture();
  // The capture goes on.
  if (&capture.origin() == &stream && !capture.may_end_on_this_thread()) {
    return core::reject(
        Rule::capture_violation, hipErrorStreamCaptureWrongThread,
        "only the thread that began a capture may end it, unless its mode is relaxed");
  }
  stream.was_invalidated = &capture.origin() == &stream && capture.is_invalidated();
  Graph& graph = capture.graph();
  const core::Hold<Graph> keep(graph.is_driver_owned() ? nullptr : &graph);
  const Result<Graph&> ended = stream.end_capture();
  if (keep.get() && graph.references() == 0) graph.retain();
  return ended;
}

}  // namespace

Result<> stream_begin_capture(hipStream_t handle, hipStreamCaptureMode mode) {
  Stream& stream = TRY(use_stream(handle, StreamUse::steer));
  cuda_hip::begin_capture(stream, graph_kinds,
                          TRY(cuda_hip::check_new_capture(stream, number(mode))));
  stream.was_invalidated = false;
  return {};
}

Result<> stream_begin_capture_to_graph(hipStream_t handle, hipGraph_t target,
                                       const hipGraphNode_t* dependencies,
                                       const hipGraphEdgeData* data, size_t count,
                                       hipStreamCaptureMode mode) {
  REQUIRE(!data, hipErrorNotSupported, "HIP takes no dependencyData");
  Graph& graph = TRY(lookup_graph(target));
  REQUIRE_VALID(count > 0 || !dependencies, "dependencies is given, but numDependencies is 0");
  const cuda_hip::Links links = TRY(cuda_hip::read_nodes(graph, dependencies, count));
  Stream& stream = TRY(use_stream(handle, StreamUse::steer));
  const core::CaptureMode checked_mode = TRY(cuda_hip::check_new_capture(stream, number(mode)));
  TRY(cuda_hip::require_not_being_captured(graph));
  stream.begin_capture(graph, checked_mode, links);
  stream.was_invalidated = false;
  return {};
}

Result<> stream_end_capture(hipStream_t handle, hipGraph_t* output) {
  TRY(give(output, nullptr, "pGraph"));
  Graph& graph = TRY(end_capture_keeping_graph(TRY(use_stream(handle, StreamUse::steer))));
  cuda_hip::hand_over_captured(graph, /*is_asked_for=*/true);
  return give(output, graph_handle(graph));
}

Result<> stream_get_capture_info_v2(hipStream_t handle, hipStreamCaptureStatus* status,
                                    unsigned long long* id, hipGraph_t* graph,
                                    const hipGraphNode_t** dependencies, size_t* count) {
  Stream& stream = TRY(use_stream(handle, StreamUse::inspect));
  TRY(give_as<int>(status, stream.was_invalidated ? hipStreamCaptureStatusInvalidated
                                                  : cuda_hip::capture_status_of(stream)));
  if (*status != hipStreamCaptureStatusActive) return {};
  stream.shown_dependencies.clear();
  for (const core::Link& link : stream.frontier()) {
    stream.shown_dependencies.push_back(node_handle(link.node));
  }
  give_if_asked(id, stream.capture()->graph().graph_id());
  give_if_asked(graph, graph_handle(stream.capture()->graph()));
  give_if_asked(dependencies, stream.shown_dependencies.data());
  give_if_asked(count, stream.shown_dependencies.size());
  return {};
}

Result<> stream_get_capture_info(hipStream_t handle, hipStreamCaptureStatus* status,
                                 unsigned long long* id) {
  return stream_get_capture_info_v2(handle, status, id, nullptr, nullptr, nullptr);
}

Result<> stream_is_capturing(hipStream_t handle, hipStreamCaptureStatus* status) {
  return stream_get_capture_info(handle, status, nullptr);
}

Result<> stream_update_capture_dependencies(hipStream_t handle, hipGraphNode_t* dependencies,
                                            size_t count, unsigned flags) {
  Stream& stream = TRY(use_stream(handle, StreamUse::record));
  TRY(cuda_hip::require_capturing(stream));
  return cuda_hip::update_capture_dependencies(
      stream, TRY(cuda_hip::read_nodes(stream.capture()->graph(), dependencies, count)), flags);
}

Result<> thread_exchange_stream_capture_mode(hipStreamCaptureMode* mode) {
  const int wanted = number(TRY(given(mode, "mode")));
  TRY(require_between("mode", wanted, hipStreamCaptureModeGlobal, hipStreamCaptureModeRelaxed));
  return give_as<core::CaptureMode>(
      mode, core::exchange_capture_mode(static_cast<core::CaptureMode>(wanted)));
}

}  // namespace gpumock::hip
