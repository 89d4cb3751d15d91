// A scenario is a piece of ordinary SYCL that checks its own results. None knows of gpumock.
#pragma once

#include <sycl/sycl.hpp>

#include <cstddef>
#include <map>
#include <numeric>
#include <stdexcept>
#include <string>
#include <vector>

#define CHECK(...) \
  ((__VA_ARGS__) ? void() : throw std::runtime_error(#__VA_ARGS__ " is false, in " __FILE__))

using Scenarios = std::map<std::string, void (*)(sycl::queue&)>;

Scenarios memory_scenarios();
Scenarios global_scenarios();
Scenarios execution_scenarios();
Scenarios kernel_scenarios();
Scenarios interop_scenarios();
Scenarios mistaken_scenarios();

inline constexpr std::size_t count = 256;
inline constexpr std::size_t bytes = count * sizeof(int);

inline std::vector<int> counting_from(int first) {
  std::vector<int> values(count);
  std::iota(values.begin(), values.end(), first);
  return values;
}

inline std::vector<int> times(int factor, std::vector<int> values) {
  for (int& value : values) value *= factor;
  return values;
}

// `count` integers of unified shared memory.
class Usm {
 public:
  explicit Usm(const sycl::queue& queue, sycl::usm::alloc kind = sycl::usm::alloc::device)
      : context_(queue.get_context()), values_(sycl::malloc<int>(count, queue, kind)) {
    CHECK(values_);
  }
  Usm(const Usm&) = delete;
  ~Usm() { sycl::free(values_, context_); }

  int* get() const { return values_; }

 private:
  sycl::context context_;
  int* values_;
};

inline sycl::event upload(sycl::queue& queue, const Usm& memory, const std::vector<int>& values) {
  return queue.memcpy(memory.get(), values.data(), bytes);
}

inline std::vector<int> download(sycl::queue& queue, const Usm& memory,
                                 const std::vector<sycl::event>& after = {}) {
  std::vector<int> values(count);
  queue.memcpy(values.data(), memory.get(), bytes, after).wait();
  return values;
}

inline sycl::property_list properties_of(const sycl::queue& queue) {
  if (queue.is_in_order()) return {sycl::property::queue::in_order{}};
  return {};
}

inline sycl::queue sibling_of(const sycl::queue& queue) {
  return {queue.get_context(), queue.get_device(), properties_of(queue)};
}

// These multiply each value by the factor.
sycl::event scale(sycl::queue& queue, const Usm& memory, int factor,
                  const std::vector<sycl::event>& after = {});
sycl::event scale(sycl::queue& queue, sycl::buffer<int>& buffer, int factor);
sycl::kernel_id scale_id();
