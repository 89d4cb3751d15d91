// What gpumock must still find through DPC++, with the suppressions in force.
#include <cmath>

#include "scenario.hpp"

namespace {

void missing_dependency(sycl::queue& queue) {
  sycl::queue other = sibling_of(queue);
  const Usm memory(queue);
  const std::vector<int> input = counting_from(1);
  upload(queue, memory, input).wait();
  scale(queue, memory, 2);
  download(other, memory);
  queue.wait();
}

void early_reuse(sycl::queue& queue) {
  const Usm memory(queue);
  std::vector<int> input = counting_from(1);
  sycl::event done = upload(queue, memory, input);
  input[0] = 7;
  done.wait();
}

void forgotten_free(sycl::queue& queue) { CHECK(sycl::malloc_device(64, queue)); }

void overrun(sycl::queue& queue) {
  const Usm memory(queue);
  queue.memset(memory.get(), 0, bytes + 1).wait();
}

void kernel_overrun(sycl::queue& queue) {
  const Usm memory(queue);
  int* values = memory.get();
  const auto shift = [=](sycl::nd_item<1> i) {
    const float value = values[i.get_global_id(0)];
    sycl::group_barrier(i.get_group());
    values[i.get_global_id(0) + 1] = std::cos(value);
    sycl::atomic_fence(sycl::memory_order::release, sycl::memory_scope::device);
  };
  queue.parallel_for(sycl::nd_range<1>(count, count), shift).wait();
}

void forgotten_event(sycl::queue& queue) {
  const Usm memory(queue);
  (new sycl::event(queue.memset(memory.get(), 0, bytes)))->wait();
  queue.memset(memory.get(), 1, bytes).wait();
}

void forgotten_context(sycl::queue& queue) { CHECK(new sycl::context(queue.get_device())); }

}  // namespace

Scenarios mistaken_scenarios() {
  return {{"missing_dependency", missing_dependency}, {"early_reuse", early_reuse},
          {"forgotten_free", forgotten_free},         {"forgotten_event", forgotten_event},
          {"forgotten_context", forgotten_context},   {"overrun", overrun},
          {"kernel_overrun", kernel_overrun}};
}
