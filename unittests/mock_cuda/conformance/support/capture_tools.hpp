// Short steps and questions that the capture cases share.
#pragma once
#include "support/graph_tools.hpp"

namespace conformance {

inline CUresult fill(CUstream stream) { return cuMemsetD32Async(d, 1, 1, stream); }

inline void begin_with_fill(CUstream stream, CUstreamCaptureMode mode = GLOBAL) {
  cuStreamBeginCapture(stream, mode);
  fill(stream);
}

inline CUresult info(CUstream stream) {
  return cuStreamGetCaptureInfo(stream, out, made, nullptr, nullptr, nullptr, out2);
}

inline CUgraph graph_in(CUstream stream) {
  CUstreamCaptureStatus state;
  CUgraph graph = nullptr;
  cuStreamGetCaptureInfo(stream, &state, nullptr, &graph, nullptr, nullptr, nullptr);
  return graph;
}

inline cuuint64_t id_of(CUstream stream) {
  CUstreamCaptureStatus state;
  cuuint64_t id = 0;
  cuStreamGetCaptureInfo(stream, &state, &id, nullptr, nullptr, nullptr, nullptr);
  return id;
}

}  // namespace conformance
