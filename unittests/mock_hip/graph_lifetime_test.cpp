// User objects, and the gauges of graph memory.
#include <atomic>
#include <chrono>
#include <thread>

#include "unittests/mock_hip/support.hpp"

namespace gpumock::hip_tests {

class HipUserObject : public FakeTest {
 protected:
  static constexpr unsigned no_destructor_sync = 1, move = 1;

  hipError_t create(unsigned count, unsigned flags = no_destructor_sync) {
    const hipHostFn_t destructor = [](void* runs) { ++*static_cast<std::atomic<int>*>(runs); };
    return call_newer("hipUserObjectCreate", &object, &destroyed, destructor, count, flags);
  }
  hipError_t release(unsigned count) { return call_newer("hipUserObjectRelease", object, count); }
  // The destructor runs on a driver thread.
  void expect_destruction() {
    for (int i = 0; i < 10'000 && destroyed == 0; ++i) {
      std::this_thread::sleep_for(std::chrono::milliseconds(1));
    }
    EXPECT_EQ(destroyed, 1);
  }

  hipUserObject_t object = nullptr;
  std::atomic<int> destroyed = 0;
};

TEST_F(HipUserObject, AGraphKeepsItAlive) {
  hipGraph_t graph = nullptr;
  ok(hipGraphCreate(&graph, 0));
  ok(create(1));
  ok(call_newer("hipUserObjectRetain", object, 1U));
  ok(call_newer("hipGraphRetainUserObject", graph, object, 1U, move));
  ok(call_newer("hipGraphRetainUserObject", graph, object, 1U, 0U));
  ok(release(1));
  ok(call_newer("hipGraphReleaseUserObject", graph, object, 1U));
  EXPECT_EQ(destroyed, 0);
  ok(hipGraphDestroy(graph));
  expect_destruction();
}

TEST_F(HipUserObject, ReleasingTooMuchSucceedsButIsAFinding) {
  refused(hipErrorInvalidValue, create(0));
  refused(hipErrorInvalidValue, create(1, 0));
  ok(create(2));
  refused(hipErrorInvalidValue, release(0));
  gives(hipSuccess, "double-release", release(3));
  EXPECT_EQ(destroyed, 0);
  ok(release(2));
  expect_destruction();
  gives(hipSuccess, "double-release", release(1));
}

class HipGraphMemory : public FakeTest, protected World {
 protected:
  enum Attribute { used_now, used_high, reserved_now, reserved_high };

  static size_t gauge(Attribute attribute) {
    size_t value = SIZE_MAX;
    ok(call_newer("hipDeviceGetGraphMemAttribute", 0, attribute, &value));
    return value;
  }
};

TEST_F(HipGraphMemory, StaysReservedUntilItIsTrimmed) {
  size_t zero = 0;
  ok(call_newer("hipDeviceGraphMemTrim", 0));
  ok(call_newer("hipDeviceSetGraphMemAttribute", 0, used_high, &zero));
  void* allocated = nullptr;
  run_once(capture(stream, [&] { ok(hipMallocAsync(&allocated, 4096, stream)); }), stream);
  EXPECT_EQ(gauge(used_now), 4096U);
  ok(hipFree(allocated));
  ok(hipDeviceSynchronize());
  EXPECT_EQ(gauge(used_now), 0U);
  EXPECT_EQ(gauge(used_high), 4096U);
  EXPECT_EQ(gauge(reserved_now), 4096U);
  ok(call_newer("hipDeviceGraphMemTrim", 0));
  EXPECT_EQ(gauge(reserved_now), 0U);

  refused(hipErrorInvalidValue, call_newer("hipDeviceSetGraphMemAttribute", 0, used_now, &zero));
  refused(hipErrorInvalidValue, call_newer("hipDeviceGetGraphMemAttribute", 0, 4, &zero));
  refused(hipErrorInvalidDevice, call_newer("hipDeviceGraphMemTrim", 99));
}

}  // namespace gpumock::hip_tests
