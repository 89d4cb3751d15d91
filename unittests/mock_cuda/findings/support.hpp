// What the tests of the fake CUDA driver share.
#pragma once

#include <cuda.h>

#include <functional>
#include <string>
#include <vector>

#include <gpumock/gtest.hpp>

namespace gpumock::cuda_tests {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

constexpr size_t buffer_bytes = 256;
constexpr auto global = CU_STREAM_CAPTURE_MODE_GLOBAL;

// Has `scale(pointer, float)`, `apply(struct {pointer; size_t})`, `twice<int>(int*)` and `counter`.
extern const char* const kernels_ptx;

// Fails the test unless the call succeeded.
void ok(CUresult result, const char* file = __builtin_FILE(), int line = __builtin_LINE());

CUstream new_stream(unsigned flags = CU_STREAM_DEFAULT);
CUevent new_event();
CUdeviceptr new_memory(size_t size = buffer_bytes);
CUgraphExec instantiate(CUgraph graph);
inline CUdeviceptr at(const void* pointer) { return reinterpret_cast<CUdeviceptr>(pointer); }
CUresult fill(CUdeviceptr address, CUstream stream, unsigned value = 1);
// Waits for the whole context first.
unsigned word_at(CUdeviceptr address);
void follow(CUstream waiter, CUstream source);
// A graph of what `body` does to the stream.
CUgraph capture(CUstream stream, const std::function<void()>& body);
void launch_once(CUgraph graph, CUstream stream);
void on_thread(const std::function<void()>& body);

// A context of its own, current, with some objects. All that it contains ends with it.
// From then on, the test skips the kernels that have no stand-in.
struct World {
  explicit World(CUdevice device = 0);
  World(const World&) = delete;
  World& operator=(const World&) = delete;
  ~World();

  CUfunction function(const char* name) const;
  CUresult scale(CUdeviceptr values, CUstream stream) const;

  CUcontext context = nullptr;
  CUstream s = nullptr, t = nullptr, non_blocking = nullptr;
  CUevent event = nullptr;
  CUdeviceptr memory = 0, other_memory = 0;
  unsigned* pinned = nullptr;
  CUmodule module = nullptr;
};

// No idle time-out runs commands behind a test's back.
class CudaTest : public FakeTest, public World {
 protected:
  CudaTest();
};

}  // namespace gpumock::cuda_tests
