#pragma once

#include "mock_cuda/driver/objects/context.hpp"
#include "mock_cuda/driver/objects/launch_attributes.hpp"

namespace gpumock::cuda {

using core::StreamUse;

class Stream : public core::Stream {
 public:
  KNOWN_BY(CUstream, "destroyed", "hStream", CUDA_ERROR_INVALID_HANDLE);

  Stream(Context& context, Role stream_role);

  Context& context() const { return context_; }
  // Releases the lock meanwhile.
  Result<> await_work() { return context_.await(unfinished()); }
  // Before it is given work, which must follow the last cuCtxWaitEvent.
  void catch_up();

  LaunchAttributes attributes;
  // The arrays that cuStreamGetCaptureInfo last pointed the application at.
  std::vector<CUgraphNode> shown_dependencies;
  std::vector<CUgraphEdgeData> shown_edge_data;

 private:
  Context& context_;
  Ref<core::Task> last_barrier_;
};

bool is_default_stream(CUstream handle);
bool is_legacy_stream(CUstream handle);
// What a default stream's handle means in that context.
Stream& default_stream(Context& context, CUstream handle);
// Resolves the default streams too, and checks the call against any capture.
Result<Stream&> use_stream(CUstream handle, StreamUse use);
Result<Stream&> use_stream_even_if_failed(CUstream handle, StreamUse use);

Result<> require_same_context(const core::Object& object, const Context& its_context,
                              const Stream& stream, CUresult code);

// A wait that the application asked for, after which pools shrink.
Result<> synchronize(Context& context, const core::Tasks& tasks);

}  // namespace gpumock::cuda
