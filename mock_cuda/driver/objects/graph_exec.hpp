#pragma once

#include "core/streams/executable.hpp"
#include "mock_cuda/driver/objects/graph.hpp"

namespace gpumock::cuda {

class GraphExec : public core::Executable {
 public:
  KNOWN_BY(CUgraphExec, "destroyed", "hGraphExec", CUDA_ERROR_INVALID_VALUE);

  GraphExec(Graph& graph, cuuint64_t flags) : Executable(kind, graph), flags(flags) {}

  const cuuint64_t flags;
};

}  // namespace gpumock::cuda
