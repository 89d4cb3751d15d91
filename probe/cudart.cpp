#include <fmt/core.h>

#include "probe/answers.hpp"
#include "probe/apis.hpp"
#include "probe/library.hpp"

namespace gpumock::probe {
namespace cudart {

// Declared for their types, since the runtime's header needs much of a toolkit.
int cudaRuntimeGetVersion(int* version);
int cudaGetDeviceCount(int* count);
const char* cudaGetErrorName(int code);
int cudaMalloc(void** memory, std::size_t size);
int cudaMemcpy(void* to, const void* from, std::size_t size, int kind);
constexpr int inferred_direction = 4;

}  // namespace cudart

void probe_cudart(Task task) {
  using namespace cudart;
  const Library runtime{"libcudart.so.13", "libcudart.so.12", "libcudart.so.11.0"};
  if (int version = 0; FUNCTION(runtime, cudaRuntimeGetVersion)(&version) == 0) {
    say("version", fmt::format("CUDA {}.{}", version / 1000, version % 1000 / 10));
  }
  int count = 0;
  if (const int code = FUNCTION(runtime, cudaGetDeviceCount)(&count); code != 0) {
    throw Absent(
        fmt::format("cudaGetDeviceCount returned {}", FUNCTION(runtime, cudaGetErrorName)(code)));
  }
  say("device", fmt::format("{} device{}", count, count == 1 ? "" : "s"));
  if (task != Task::exercise) return;
  RoundTrip bytes;
  void* memory = nullptr;
  CALL(runtime, cudaMalloc, &memory, RoundTrip::size);
  CALL(runtime, cudaMemcpy, memory, &bytes.sent, RoundTrip::size, inferred_direction);
  CALL(runtime, cudaMemcpy, &bytes.received, memory, RoundTrip::size, inferred_direction);
  bytes.verify();
}

}  // namespace gpumock::probe
