// What the runtime adds to the raw CUDA calls. It is meant for a real GPU.
//
// The two sides take turns on one stream, batch by batch, so that neither a change of clock speed
// nor a difference between streams counts for one of them.
#include <dlfcn.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <cstdio>
#include <stdexcept>
#include <string>
#include <vector>

#include <gpumock/runtime/cuda.hpp>

namespace {

namespace rt = gpumock::rt;
constexpr rt::backend cuda = rt::backend::cuda;

// Few enough that the driver's queue never fills, which would time the GPU and not the call.
constexpr int batch_size = 64;
constexpr int warm_up_batches = 100;
constexpr int timed_batches = 1001;

constexpr const char* ptx = R"(
  .version 7.0
  .target sm_75
  .address_size 64
  .visible .entry idle(.param .u64 values, .param .u32 factor) { ret; })";

#define SYMBOL_TEXT(function) #function
#define DRIVER_FUNCTION(function)        \
  reinterpret_cast<decltype(&function)>( \
      dlsym(dlopen("libcuda.so.1", RTLD_NOW), SYMBOL_TEXT(function)))

void check(CUresult code) {
  if (code != CUDA_SUCCESS) throw std::runtime_error("CUDA error " + std::to_string(code));
}

// Nanoseconds for each call, batch by batch.
struct Times {
  void add_batch(auto call, auto wait) {
    using clock = std::chrono::steady_clock;
    const auto start = clock::now();
    const auto each = [&] {
      return std::chrono::duration<double, std::nano>(clock::now() - start).count() / batch_size;
    };
    for (int index = 0; index < batch_size; ++index) call();
    to_submit.push_back(each());
    wait();
    to_finish.push_back(each());
  }

  std::vector<double> to_submit;
  std::vector<double> to_finish;
};

double median(std::vector<double> times) {
  std::sort(times.begin() + warm_up_batches, times.end());
  return times[warm_up_batches + timed_batches / 2];
}

class Comparison {
 public:
  Comparison() {
    check(set_current_(native_context_));
    // Unlike get_native(queue), this does not make the queue record every event.
    queue_.enqueue_native_command(
        [&](const rt::interop_handle& handle) { stream_ = handle.get_native_queue<cuda>(); });
  }

  void run() {
    std::printf("%s; median ns per call of %d batches of %d\n", queue_.get_device().name().c_str(),
                timed_batches, batch_size);
    std::printf("%-50s %23s %23s\n", "", "to submit: raw, runtime", "to finish: raw, runtime");
    launches();
    replays(1);
    replays(10);
  }

 private:
  void launches() {
    const auto launch = DRIVER_FUNCTION(cuLaunchKernel);
    CUfunction function = rt::get_native<cuda>(idle_);
    CUdeviceptr address = rt::get_native<cuda>(buffer_);
    int factor = 2;
    const auto raw = [&] {
      std::array<void*, 2> arguments{&address, &factor};
      check(launch(function, 1, 1, 1, 32, 1, 1, 0, stream_, arguments.data(), nullptr));
    };
    const auto ours = [&] { return queue_.launch(idle_, 32, {buffer_, factor}); };
    compare("launch", raw, ours);

    const auto create = DRIVER_FUNCTION(cuEventCreate);
    const auto record = DRIVER_FUNCTION(cuEventRecord);
    const auto destroy = DRIVER_FUNCTION(cuEventDestroy);
    const auto raw_with_event = [&] {
      CUevent done = nullptr;
      check(create(&done, CU_EVENT_DISABLE_TIMING));
      raw();
      check(record(done, stream_));
      check(destroy(done));
    };
    rt::event held;
    compare("launch with an event", raw_with_event, [&] { held = ours(); });
  }

  void replays(int kernels) {
    const rt::command_graph graph(queue_);
    graph.begin_recording(queue_);
    for (int index = 0; index < kernels; ++index) queue_.launch(idle_, 32, {buffer_, index});
    graph.end_recording();
    const rt::executable_graph executable = graph.finalize();

    const auto launch = DRIVER_FUNCTION(cuGraphLaunch);
    CUgraphExec native = nullptr;
    check(DRIVER_FUNCTION(cuGraphInstantiate)(&native, rt::get_native<cuda>(executable), 0));
    compare(
        "replay of " + std::to_string(kernels), [&] { check(launch(native, stream_)); },
        [&] { queue_.replay(executable); });
    check(DRIVER_FUNCTION(cuGraphExecDestroy)(native));
  }

  // The raw calls always find their context current. The runtime may have to push and pop it.
  void compare(const std::string& name, auto raw, auto ours) {
    const auto synchronize = DRIVER_FUNCTION(cuStreamSynchronize);
    for (const bool is_current : {true, false}) {
      Times native;
      Times runtime;
      for (int batch = 0; batch < warm_up_batches + timed_batches; ++batch) {
        native.add_batch(raw, [&] { check(synchronize(stream_)); });
        if (!is_current) check(set_current_(nullptr));
        runtime.add_batch(ours, [&] { queue_.wait(); });
        check(set_current_(native_context_));
      }
      std::printf("%-50s", (name + (is_current ? "" : ", no context current")).c_str());
      for (const auto times : {&Times::to_submit, &Times::to_finish}) {
        const double before = median(native.*times);
        const double after = median(runtime.*times);
        std::printf("   %6.0f %6.0f  %.3fx", before, after, after / before);
      }
      std::printf("\n");
    }
  }

  rt::queue queue_{rt::device::first(cuda)};
  rt::context context_ = queue_.get_context();
  rt::kernel idle_ = rt::program(context_, rt::code_format::ptx, ptx).get_kernel("idle");
  rt::buffer buffer_{context_, 128};
  CUcontext native_context_ = rt::get_native<cuda>(context_);
  decltype(&cuCtxSetCurrent) set_current_ = DRIVER_FUNCTION(cuCtxSetCurrent);
  CUstream stream_ = nullptr;
};

}  // namespace

int main() try { Comparison().run(); } catch (const std::exception& error) {
  std::fprintf(stderr, "runtime_overhead: %s\n", error.what());
  return 1;
}
