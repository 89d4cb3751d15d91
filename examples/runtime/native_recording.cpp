// Lets the driver record a queue, on each device that can, and prints the graph's id.
#include <array>
#include <iostream>

#include <gpumock/runtime.hpp>

namespace rt = gpumock::rt;

static void record_on(const rt::device& device) {
  const rt::queue queue(device);
  std::array<int, 2> values{};
  const rt::buffer buffer(queue.get_context(), sizeof values);

  const rt::command_graph graph(queue, {.native_recording = true});
  graph.begin_recording(queue);
  queue.fill(buffer, 5);  // work on get_native(queue) would be recorded too
  graph.end_recording();

  queue.replay(graph.finalize());
  queue.copy(buffer, values).wait();
  std::cout << device.get_backend() << " wrote " << values[1];
  try {
    const auto id = graph.id();
    std::cout << " with graph " << id << '\n';
  } catch (const rt::exception& error) {  // an older Level Zero driver
    std::cout << "; " << error.what() << '\n';
  }
}

int main() try {
  for (const rt::platform& platform : rt::platform::get_platforms()) {
    for (const rt::device& device : platform.get_devices()) {
      if (device.supports_native_recording()) record_on(device);
    }
  }
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
