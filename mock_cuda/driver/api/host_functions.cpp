#include "mock_cuda/driver/api/host_functions.hpp"

#include "mock_cuda/driver/abi/entry_points.hpp"
#include "mock_cuda/driver/objects/stream.hpp"
#include "mock_cuda/driver/objects/thread_state.hpp"

namespace gpumock::cuda {
namespace {

// It may be the runtime's kind of callback, which has another name for the type of its status.
#ifdef __clang__
__attribute__((no_sanitize("function")))
#endif
void call_back(CUstreamCallback callback, CUstream stream, void* user_data) {
  callback(stream, CUDA_SUCCESS, user_data);
}

}  // namespace

Result<core::Work> host_work(const CUDA_HOST_NODE_PARAMS& parameters) {
  REQUIRE_VALID(parameters.fn, "fn is null");
  return core::make_work(core::WorkType::host,
                         callback_command([=] { parameters.fn(parameters.userData); }), parameters);
}

Result<> launch_host_func(CUstream handle, CUhostFn function, void* user_data) {
  Stream& stream = TRY(use_stream(handle, StreamUse::record));
  stream.add(TRY(host_work({function, user_data})));
  return {};
}

Result<> stream_add_callback(CUstream handle, CUstreamCallback callback, void* user_data,
                             unsigned flags) {
  REQUIRE_VALID(callback, "callback is null");
  REQUIRE_VALID(flags == 0, "flags is {}, but must be 0", flags);
  Stream& stream = TRY(use_stream(handle, StreamUse::execute));
  stream.enqueue(callback_command([=] { call_back(callback, handle, user_data); }));
  return {};
}

}  // namespace gpumock::cuda
