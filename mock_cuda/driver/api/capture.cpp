// The calls that begin, end and steer a capture. Its rules are in core/streams/.
#include "cuda_hip/stream_calls.hpp"
#include "mock_cuda/driver/abi/entry_points.hpp"
#include "mock_cuda/driver/api/driver.hpp"
#include "mock_cuda/driver/objects/graph.hpp"
#include "mock_cuda/driver/objects/stream.hpp"

namespace gpumock::cuda {
namespace {

CUstreamCaptureStatus status_of_capture(const Stream& stream) {
  return static_cast<CUstreamCaptureStatus>(cuda_hip::capture_status_of(stream));
}

}  // namespace

Result<> stream_begin_capture(CUstream handle, CUstreamCaptureMode mode) {
  Stream& stream = TRY(use_stream(handle, StreamUse::steer));
  cuda_hip::begin_capture(stream, graph_kinds,
                          TRY(cuda_hip::check_new_capture(stream, number(mode))));
  return {};
}

Result<> stream_begin_capture_to_graph(CUstream handle, CUgraph graph_handle,
                                       const CUgraphNode* dependencies, const CUgraphEdgeData* data,
                                       size_t count, CUstreamCaptureMode mode) {
  Stream& stream = TRY(use_stream(handle, StreamUse::steer));
  const core::CaptureMode checked_mode = TRY(cuda_hip::check_new_capture(stream, number(mode)));
  Graph& graph = TRY(lookup_graph(graph_handle));
  const auto links = TRY(read_links(graph, dependencies, data, count));
  TRY(require_not_being_captured(graph));
  stream.begin_capture(graph, checked_mode, links);
  return {};
}

Result<> stream_end_capture(CUstream handle, CUgraph* output) {
  give_if_asked(output, nullptr);
  TRY(pass(Gate::initialised));
  Graph& graph = TRY(TRY(use_stream(handle, StreamUse::steer)).end_capture());
  give_if_asked(output, handle_of(graph));
  cuda_hip::hand_over_captured(graph, /*is_asked_for=*/output != nullptr);
  return {};
}

Result<> stream_is_capturing(CUstream handle, CUstreamCaptureStatus* status) {
  return give(status, status_of_capture(TRY(use_stream(handle, StreamUse::inspect))));
}

Result<> stream_get_capture_info(CUstream handle, CUstreamCaptureStatus* status, cuuint64_t* id,
                                 CUgraph* graph, const CUgraphNode** dependencies,
                                 const CUgraphEdgeData** data, size_t* count) {
  Stream& stream = TRY(use_stream(handle, StreamUse::inspect));
  TRY(give(status, status_of_capture(stream)));
  REQUIRE_VALID(dependencies || !data, "edgeData_out is given without dependencies_out");
  if (*status != CU_STREAM_CAPTURE_STATUS_ACTIVE) return {};
  give_if_asked(id, stream.capture()->graph().graph_id());
  give_if_asked(graph, handle_of(stream.capture()->graph()));
  give_if_asked(count, stream.frontier().size());
  if (!dependencies) return {};
  TRY(require_no_lost_edge_data(stream.frontier(), data != nullptr));
  stream.shown_dependencies.clear();
  stream.shown_edge_data.clear();
  for (const core::Link& link : stream.frontier()) {
    stream.shown_dependencies.push_back(handle_of(*link.node));
    stream.shown_edge_data.push_back(to_cuda(link.data));
  }
  *dependencies = stream.shown_dependencies.data();
  give_if_asked(data, stream.shown_edge_data.data());
  return {};
}

Result<> stream_update_capture_dependencies(CUstream handle, CUgraphNode* dependencies,
                                            const CUgraphEdgeData* data, size_t count,
                                            unsigned flags) {
  Stream& stream = TRY(use_stream(handle, StreamUse::record));
  TRY(cuda_hip::require_capturing(stream));
  return cuda_hip::update_capture_dependencies(
      stream, TRY(read_links(stream.capture()->graph(), dependencies, data, count)), flags);
}

Result<> thread_exchange_stream_capture_mode(CUstreamCaptureMode* mode) {
  const int wanted = number(TRY(given(mode, "mode")));
  return give_as<core::CaptureMode>(
      mode, core::exchange_capture_mode(static_cast<core::CaptureMode>(wanted)));
}

}  // namespace gpumock::cuda
