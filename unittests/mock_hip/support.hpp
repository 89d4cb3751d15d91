// What the tests of the fake HIP runtime share.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include <gpumock/gtest.hpp>

#include "mock_hip/abi/declarations.hpp"

#define NEEDS_CODE_OBJECTS()   \
  if (sizeof HIP_BUNDLE > 1) { \
  } else                       \
    GTEST_SKIP() << "needs clang with lld and the AMDGPU target"

namespace gpumock::hip_tests {

using Strings = std::vector<std::string>;
using Floats = std::vector<float>;

constexpr size_t buffer_floats = 64;
constexpr size_t buffer_bytes = buffer_floats * sizeof(float);

void ok(hipError_t code, int line = __builtin_LINE());
// The call gave this code, and the findings since the last check are exactly of this rule, or none.
void gives(hipError_t expected, const std::string& rule, hipError_t code,
           int line = __builtin_LINE());
void refused(hipError_t expected, hipError_t code, int line = __builtin_LINE());

// Null if libamdhip64.so.MAJOR lacks it.
void* symbol_of(int major, const char* name, const char* node = nullptr);
#define HIP_6(name) reinterpret_cast<decltype(&name)>(symbol_of(6, #name))

// Symbols that HIP 5.2 lacks are looked up, so that the test binary also loads with the real one.
template <typename... Arguments>
hipError_t call_newer(const char* name, Arguments... arguments) {
  return reinterpret_cast<hipError_t (*)(Arguments...)>(symbol_of(5, name))(arguments...);
}
hipError_t launch_host_function(hipStream_t stream, hipHostFn_t function, void* data);

std::string bytes_of_file(const char* path);
// An offload bundle with that one entry.
std::string bundle_of(const std::string& code, const std::string& target = "gfx90a");

// Common objects on the current device. It synchronises and destroys those that are not null.
// From then on, the test skips the kernels that have no stand-in.
struct World {
  World();
  World(const World&) = delete;
  ~World();

  hipFunction_t function(const char* name);
  // Launches the kernel of that name, with a stand-in that multiplies.
  hipError_t scale(float* values, float factor, hipStream_t on);

  hipStream_t stream = nullptr;
  hipStream_t non_blocking = nullptr;
  hipEvent_t event = nullptr;
  float* memory = nullptr;
  float* other_memory = nullptr;
  float* pinned = nullptr;
  hipModule_t module = nullptr;  // loaded on first need
};

hipError_t fill(void* memory, hipStream_t stream, float value = 1);
hipError_t copy(void* destination, const void* source, hipStream_t stream);
Floats read(const void* memory, size_t count = 1);

hipGraph_t capture(hipStream_t stream, const std::function<void()>& calls,
                   hipStreamCaptureMode mode = hipStreamCaptureModeGlobal);
hipGraphExec_t instantiate(hipGraph_t graph);
std::vector<hipGraphNode_t> nodes_of(hipGraph_t graph);
// Launches it, waits, and destroys it.
void run_once(hipGraph_t graph, hipStream_t stream);

}  // namespace gpumock::hip_tests
