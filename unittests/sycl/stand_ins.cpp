// Stand-ins for the scenarios' kernels, as a library for `gpumock run --kernels`.
#include <algorithm>
#include <cstring>
#include <span>

#include <gpumock/control.h>

namespace {

// An argument's integers, of which the kernel writes the first `count`.
std::span<int> output_of(const gpumock_launch* launch, size_t argument, size_t count) {
  void* bytes = nullptr;
  size_t size = 0;
  if (gpumock_launch_memory(launch, argument, GPUMOCK_READ_WRITE, &bytes, &size) != GPUMOCK_OK ||
      gpumock_launch_touch(launch, bytes, count * sizeof(int), GPUMOCK_READ_WRITE) != GPUMOCK_OK) {
    return {};
  }
  return {static_cast<int*>(bytes), count};
}

int last_argument_of(const gpumock_launch* launch) {
  int value = 0;
  std::memcpy(&value, launch->arguments[launch->argument_count - 1].bytes, sizeof value);
  return value;
}

const char* scale(const gpumock_launch* launch, void* /*unused*/) {
  const std::span<int> values = output_of(launch, 0, launch->global_size[0]);
  for (int& value : values) value *= last_argument_of(launch);
  return values.empty() ? gpumock_last_error() : nullptr;
}

const char* fill(const gpumock_launch* launch, void* /*unused*/) {
  const std::span<int> values = output_of(launch, 0, launch->global_size[0]);
  std::ranges::fill(values, last_argument_of(launch));
  return values.empty() ? gpumock_last_error() : nullptr;
}

const char* set_to_one(const gpumock_launch* launch, void* /*unused*/) {
  const std::span<int> values = output_of(launch, 0, 1);
  std::ranges::fill(values, 1);
  return values.empty() ? gpumock_last_error() : nullptr;
}

// SYCL's last dimension is the driver's first.
const char* write_geometry(const gpumock_launch* launch, void* /*unused*/) {
  const std::span<int> values = output_of(launch, launch->argument_count - 1, 5);
  if (values.empty()) return gpumock_last_error();
  const size_t figures[] = {launch->global_size[1], launch->global_size[0], launch->local_size[1],
                            launch->local_size[0], launch->arguments[0].size};
  std::ranges::copy(figures, values.begin());
  return nullptr;
}

[[gnu::constructor]] void register_stand_ins() {
  gpumock_set_stand_in("Scale", scale, nullptr, nullptr);
  gpumock_set_stand_in("ScaleBuffer", scale, nullptr, nullptr);
  gpumock_set_stand_in("Specialized", set_to_one, nullptr, nullptr);
  gpumock_set_stand_in("Number", write_geometry, nullptr, nullptr);
  // On Level Zero, queue::fill is a kernel of DPC++'s own.
  gpumock_set_stand_in(
      "sycl::_V1::handler::fill<int>(void*, int const&, unsigned "
      "long)::{lambda(sycl::_V1::id<1>)#1}",
      fill, nullptr, nullptr);
}

}  // namespace
