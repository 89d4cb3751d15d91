#include "mock_hip/abi/entry_points.hpp"
#include "mock_hip/api/work.hpp"
#include "mock_hip/objects/stream.hpp"
#include "mock_hip/objects/thread_state.hpp"

namespace gpumock::hip {

Result<core::Work> host_work(const hipHostNodeParams& parameters) {
  REQUIRE_VALID(parameters.fn, "fn is null");
  core::HostCall call{[=] {
    is_in_host_function = true;
    parameters.fn(parameters.userData);
    is_in_host_function = false;
  }};
  return core::make_work(core::WorkType::host, core::Command{std::move(call)}, parameters);
}

Result<> launch_host_func(hipStream_t handle, hipHostFn_t function, void* user_data) {
  Stream& stream = TRY(use_stream(handle, StreamUse::record));
  stream.add(TRY(host_work({function, user_data})));
  return {};
}

Result<> stream_add_callback(hipStream_t handle, hipStreamCallback_t callback, void* user_data,
                             unsigned flags) {
  REQUIRE_VALID(callback && flags == 0, "callback is null, or flags is not 0");
  Stream& stream = TRY(use_stream(handle, StreamUse::execute));
  stream.enqueue({core::HostCall{[=] { callback(handle, hipSuccess, user_data); }}});
  return {};
}

}  // namespace gpumock::hip
