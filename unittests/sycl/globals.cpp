// Device globals. They have a file of their own and internal linkage, since DPC++ sets them up for
// every kernel that could see them.
#include "scenario.hpp"

namespace experimental = sycl::ext::oneapi::experimental;

namespace {

experimental::device_global<int[count],
                            decltype(experimental::properties(experimental::device_image_scope))>
    in_image;
experimental::device_global<int[count]> in_memory;

template <auto& Global>
void round_trip(sycl::queue& queue) {
  const std::vector<int> input = counting_from(3);
  std::vector<int> output(count);
  queue.copy(input.data(), Global).wait();
  queue.single_task([] { Global[0] = Global[count - 1] + Global[1]; }).wait();
  queue.copy(Global, output.data()).wait();
  std::vector<int> expected = input;
  expected[0] = input.back() + input[1];
  CHECK(output == expected);
}

void image_globals(sycl::queue& queue) { round_trip<in_image>(queue); }
void device_globals(sycl::queue& queue) { round_trip<in_memory>(queue); }

}  // namespace

Scenarios global_scenarios() {
  return {{"image_globals", image_globals}, {"device_globals", device_globals}};
}
