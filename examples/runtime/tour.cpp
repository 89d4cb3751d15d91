// A copy, a launch and a copy back, and then the same launch in a graph.
#include <cstdio>
#include <vector>

#include <gpumock/runtime.hpp>

namespace rt = gpumock::rt;

int main() try {
  const char* source = "kernel void scale(global float* v, float f) { v[get_global_id(0)] *= f; }";
  const rt::queue queue{rt::device::first(rt::backend::opencl)};
  const rt::program program{queue.get_context(), rt::code_format::opencl_c, source};
  const rt::kernel scale = program.get_kernel("scale");

  std::vector<float> values(1024, 1.0F);
  const rt::buffer buffer{queue.get_context(), values.size() * sizeof(float)};
  const rt::event uploaded = queue.copy(values, buffer);
  const rt::event scaled = queue.launch(scale, values.size(), {buffer, 2.0F}, uploaded);
  queue.copy(buffer, values, scaled).wait();
  std::printf("after one launch: %g\n", values[0]);

  const rt::command_graph graph{queue};
  graph.begin_recording(queue);  // the queue's commands become nodes
  const rt::event recorded = queue.launch(scale, values.size(), {buffer, 2.0F});
  graph.end_recording();
  graph.add_copy(buffer, values, graph.get_node(recorded));  // or add nodes explicitly

  const rt::executable_graph executable = graph.finalize();
  for (int step = 0; step < 10; ++step) queue.replay(executable);
  queue.wait();
  std::printf("after ten replays: %g\n", values[0]);
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
