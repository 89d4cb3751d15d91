#pragma once

#include "core/streams/executable.hpp"
#include "mock_cuda/driver/objects/graph.hpp"

namespace gpumock::cuda {

class GraphExec : public core::Executable {
 public:
  using Handle = CUgraphExec;
  static constexpr core::Kind kind{"CUgraphExec", "destroyed"};
  static constexpr const char* role = "hGraphExec";
  static constexpr CUresult invalid = CUDA_ERROR_INVALID_VALUE;

  GraphExec(Graph& graph, cuuint64_t flags) : Executable(kind, graph), flags_(flags) {}

  cuuint64_t flags() const { return flags_; }

 private:
  cuuint64_t flags_;
};

}  // namespace gpumock::cuda
