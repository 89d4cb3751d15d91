// Passes a struct that the host knows only as bytes, as a language binding would.
#include <array>
#include <cstdio>
#include <vector>

#include <gpumock/runtime.hpp>

namespace rt = gpumock::rt;

constexpr const char* source = R"(
  typedef struct { int factor; int offset; } Line;
  kernel void apply(global int* value, Line line) { *value = *value * line.factor + line.offset; }
  kernel void add(global int* value, int amount) { *value += amount; })";

int main() try {
  const rt::queue queue(rt::device::first(rt::backend::opencl));
  const rt::program program(queue.get_context(), rt::code_format::opencl_c, source);
  std::array<int, 1> value{};
  const rt::buffer buffer(queue.get_context(), sizeof value);

  std::vector<int> fields{4, 2};
  const rt::raw_kernel_arg line(fields.data(), fields.size() * sizeof(int));
  fields.clear();  // the argument has its own copy

  queue.fill(buffer, 10);
  queue.launch(program.get_kernel("apply"), 1, {buffer, line});
  queue.copy(buffer, value).wait();
  std::printf("result: %d\n", value[0]);  // 42

  try {
    queue.launch(program.get_kernel("add"), 1, {buffer, line});
  } catch (const rt::exception& error) {
    std::printf("eight bytes for an int: %s\n", error.what());
  }
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
