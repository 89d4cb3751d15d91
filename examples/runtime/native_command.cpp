// One callable puts CUDA work on a queue, and then into a graph. A library call goes where the
// memset is.
#include <array>
#include <cstdio>
#include <stdexcept>

#include <gpumock/runtime/cuda.hpp>

namespace rt = gpumock::rt;
constexpr rt::backend cuda = rt::backend::cuda;

static void check(CUresult code) {
  if (code != CUDA_SUCCESS) throw std::runtime_error("CUDA error " + std::to_string(code));
}

int main() try {
  const rt::queue queue(rt::device::first(cuda));
  std::array<int, 2> values{};
  const rt::buffer buffer(queue.get_context(), sizeof values);

  const auto set_first = [&](const rt::interop_handle& handle) {
    CUstream stream = handle.get_native_queue<cuda>();
    CUgraph graph = handle.has_graph() ? handle.get_native_graph<cuda>() : nullptr;
    if (graph) {
      check(cuStreamBeginCaptureToGraph(stream, graph, nullptr, nullptr, 0,
                                        CU_STREAM_CAPTURE_MODE_GLOBAL));
    }
    check(cuMemsetD32Async(handle.get_native_mem<cuda>(buffer), 7, 1, stream));
    if (graph) check(cuStreamEndCapture(stream, &graph));
  };

  queue.fill(buffer, 1);
  queue.enqueue_native_command(set_first);
  queue.copy(buffer, values).wait();
  std::printf("on the queue: %d %d\n", values[0], values[1]);

  const rt::command_graph graph(queue);
  graph.add_native_command(set_first, graph.add_fill(buffer, 2));
  queue.replay(graph.finalize());
  queue.copy(buffer, values).wait();
  std::printf("in a graph: %d %d\n", values[0], values[1]);
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
