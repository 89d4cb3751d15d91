#include "mock_hip/objects/thread_state.hpp"

#include "core/support/immortal.hpp"
#include "mock_hip/objects/device.hpp"

namespace gpumock::hip {
namespace {

int device_before_test = 0;
struct ContextsBeforeTest : std::vector<hipCtx_t> {};
core::CaptureMode capture_mode_before_test{};

}  // namespace

void save_thread_state() {
  device_before_test = this_thread().device;
  core::immortal<ContextsBeforeTest>() = {this_thread().contexts};
  capture_mode_before_test = cuda_hip::current_capture_mode();
}

void restore_thread_state() {
  core::abandon_open_captures();
  recover_devices();
  this_thread().device = device_before_test;
  this_thread().contexts = core::immortal<ContextsBeforeTest>();
  core::exchange_capture_mode(capture_mode_before_test);
}

}  // namespace gpumock::hip
