// Several platforms in one process: two fakes, and the fake beside a real driver.
#include <CL/cl_ext.h>

#include <algorithm>
#include <array>
#include <vector>

#include "support.hpp"

namespace runtime_tests::platforms {

using testing::IsEmpty;

class RuntimePlatforms : public gpumock::FakeTest {};

constexpr const char* migrate_name = "clEnqueueMigrateMemObjectEXT";
constexpr const char* suggest_name = "clGetKernelSuggestedLocalWorkSizeKHR";

auto migrate_function(const auto& target) {
  return rt::opencl::get_extension_function<clEnqueueMigrateMemObjectEXT_fn>(
      target, "cl_ext_migrate_memobject", migrate_name);
}

// One object of each counted type, on one platform.
struct Objects {
  explicit Objects(const rt::platform& owner) : platform(owner) {}
  ~Objects() {
    gate.open();
    queue.wait();
  }

  // Passes each object's handle out and in again.
  void round_trip() const {
    rt::make_device<opencl>(native_of(part).get());
    rt::make_context<opencl>(native_of(context).get());
    rt::make_queue<opencl>(native_of(queue).get(), context);
    rt::make_event<opencl>(native_of(event).get(), context);
    rt::make_buffer<opencl>(native_of(buffer).get(), context);
    rt::make_program<opencl>(native_of(program).get(), context);
    rt::make_kernel<opencl>(native_of(kernel).get(), context);
  }

  auto natives() const {
    return std::tuple(native_of(part), native_of(context), native_of(queue), native_of(event),
                      native_of(buffer), native_of(program), native_of(kernel));
  }

  std::vector<long> counts() const {
    return std::apply([](auto... each) { return std::vector{gpumock::refcount(each.get())...}; },
                      natives());
  }

  std::vector<const void*> handles() const {
    const auto native_device = native_of(device);
    return std::apply(
        [&](const auto&... each) {
          return std::vector<const void*>{rt::get_native<opencl>(platform), native_device.get(),
                                          each.get()...};
        },
        natives());
  }

  bool gets_a_suggestion() const {
    return queue.suggest_local_range(kernel, rt::range(1), {buffer, 2}).has_value();
  }

  cl_int migrate_with(clEnqueueMigrateMemObjectEXT_fn migrate) const {
    const auto native = native_of(buffer);
    cl_mem memory = native.get();
    return migrate(native_of(queue).get(), 1, &memory, 0, 0, nullptr, nullptr);
  }

  rt::platform platform;
  rt::device device = platform.get_devices().at(0);
  rt::device part = device.create_sub_devices(1).at(0);
  rt::queue queue{device};
  rt::context context = queue.get_context();
  rt::buffer buffer{context, sizeof(int)};
  rt::program program = build_kernels(context);
  rt::kernel kernel = program.get_kernel("scale");
  // Keeps the command pending, so that a real driver's counts stay still.
  Gate gate{context};
  rt::event event = queue.fill(buffer, 21, gate.event());
};

rt::platform nth_platform(std::size_t index) {
  return rt::platform::get_platforms(opencl).at(index);
}

rt::platform find_platform(bool fake) {
  for (const rt::platform& platform : rt::platform::get_platforms(opencl)) {
    if (platform.name().starts_with("gpumock") == fake) return platform;
  }
  throw std::runtime_error(fake ? "the fake is not loaded" : "no real driver is loaded");
}

// The first argument of each call that the action sends to a fake platform.
std::vector<const void*> handles_reaching_the_fake(const std::function<void()>& action) {
  const std::size_t earlier = gpumock::calls().size();
  action();
  const std::vector<gpumock::Call> calls = gpumock::calls();
  std::vector<const void*> handles;
  for (const gpumock::Call& call : std::span(calls).subspan(earlier))
    handles.push_back(call.handle);
  return handles;
}

void expect_retains_to_stay_with(const Objects& owner, const Objects& other) {
  std::vector<long> owner_expected = owner.counts();
  for (long& count : owner_expected) ++count;
  const std::vector<long> other_expected = other.counts();

  const auto retained = owner.natives();
  EXPECT_EQ(owner.counts(), owner_expected);
  EXPECT_EQ(other.counts(), other_expected);

  const std::vector<const void*> foreign = other.handles();
  EXPECT_THAT(handles_reaching_the_fake([&] { owner.round_trip(); }),
              testing::Each(testing::Not(testing::AnyOfArray(foreign))));
  EXPECT_EQ(owner.counts(), owner_expected);
}

void* driver_address(const rt::platform& platform, const char* name) {
  return clGetExtensionFunctionAddressForPlatform(rt::get_native<opencl>(platform), name);
}

TEST_F(RuntimePlatforms, AnExtensionThatIsNotAdvertisedIsNotAskedFor) {
  const rt::device device = rt::device::first(opencl);
  const auto look_up = [](const auto& target) {
    EXPECT_EQ(rt::opencl::get_extension_function<void*>(target, "cl_ext_absent", migrate_name),
              nullptr);
  };
  EXPECT_NE(migrate_function(device), nullptr);
  EXPECT_THAT(handles_reaching_the_fake([&] { look_up(device); }), IsEmpty());
  EXPECT_THAT(handles_reaching_the_fake([&] { look_up(device.get_platform()); }), IsEmpty());
}

TEST_F(RuntimePlatforms, AnAdvertisedFunctionThatIsMissingIsAnError) {
  EXPECT_RT_ERROR(runtime, "found no clAbsentEXT",
                  rt::opencl::get_extension_function<void*>(
                      rt::device::first(opencl), "cl_ext_migrate_memobject", "clAbsentEXT"));
}

TEST_F(RuntimePlatforms, TwoFakesEachGiveTheirOwnFunctions) {
  GPUMOCK_NEEDS_OPTIONS("platforms=2");
  const std::array both{Objects(nth_platform(0)), Objects(nth_platform(1))};
  EXPECT_NE(migrate_function(both[0].device), migrate_function(both[1].device));
  for (const Objects& objects : both) {
    const auto migrate = migrate_function(objects.queue.get_device());
    EXPECT_EQ(reinterpret_cast<void*>(migrate), driver_address(objects.platform, migrate_name));
    EXPECT_EQ(migrate_function(objects.platform), migrate);
    EXPECT_EQ(objects.migrate_with(migrate), CL_SUCCESS);
  }
  EXPECT_FINDING("wrong-platform", both[1].migrate_with(migrate_function(both[0].device)));
}

TEST_F(RuntimePlatforms, TwoFakesEachServeTheRuntimesOwnExtensionCalls) {
  GPUMOCK_NEEDS_OPTIONS("platforms=2");
  const Objects first(nth_platform(0));
  const Objects second(nth_platform(1));
  EXPECT_TRUE(first.gets_a_suggestion());
  EXPECT_TRUE(second.gets_a_suggestion());
  EXPECT_EQ(gpumock::call_count(suggest_name), 2U);
}

TEST_F(RuntimePlatforms, ARecycledHandleDoesNotBringAnotherPlatformsFunctions) {
  GPUMOCK_NEEDS_OPTIONS("platforms=2", "handles=reuse");
  for (const std::size_t index : {0, 1, 0, 1}) {
    EXPECT_TRUE(Objects(nth_platform(index)).gets_a_suggestion());
  }
}

TEST_F(RuntimePlatforms, TwoFakesEachGetOnlyTheirOwnRetains) {
  GPUMOCK_NEEDS_OPTIONS("platforms=2");
  const Objects first(nth_platform(0));
  const Objects second(nth_platform(1));
  expect_retains_to_stay_with(first, second);
  expect_retains_to_stay_with(second, first);
  EXPECT_RT_ERROR(invalid, "cannot span", rt::context({first.device, second.device}));
}

TEST_F(RuntimePlatforms, TheFakeAndPoclEachGiveTheirOwnFunctions) {
  GPUMOCK_NEEDS_REAL_ICD("libpocl.so.2");
  const Objects fake(find_platform(true));
  const Objects real(find_platform(false));
  EXPECT_TRUE(fake.gets_a_suggestion());
  EXPECT_THAT(handles_reaching_the_fake([&] { real.gets_a_suggestion(); }), IsEmpty());

  const char* name = "clSetContentSizeBufferPoCL";
  const auto look_up = [&](const rt::device& device) {
    return rt::opencl::get_extension_function<void*>(device, "cl_pocl_content_size", name);
  };
  EXPECT_NE(look_up(real.device), nullptr);
  EXPECT_EQ(look_up(real.device), driver_address(real.platform, name));
  EXPECT_EQ(look_up(fake.device), nullptr);

  // Both advertise cl_khr_icd, so here one name has two addresses.
  const char* shared_name = "clIcdGetPlatformIDsKHR";
  for (const rt::platform& platform : {fake.platform, real.platform}) {
    EXPECT_EQ(rt::opencl::get_extension_function<void*>(platform, "cl_khr_icd", shared_name),
              driver_address(platform, shared_name));
  }
}

TEST_F(RuntimePlatforms, TheFakeAndPoclEachGetOnlyTheirOwnRetains) {
  GPUMOCK_NEEDS_REAL_ICD("libpocl.so.2");
  const Objects fake(find_platform(true));
  const Objects real(find_platform(false));
  expect_retains_to_stay_with(fake, real);
  expect_retains_to_stay_with(real, fake);
  EXPECT_THAT(handles_reaching_the_fake([&] { real.round_trip(); }), IsEmpty());
}

TEST_F(RuntimePlatforms, AContextSpansTheDevicesOfOnePlatform) {
  GPUMOCK_NEEDS_OPTIONS("devices=2");
  const std::vector<rt::device> devices = nth_platform(0).get_devices();
  ASSERT_EQ(devices.size(), 2U);
  const rt::context context(devices);
  const rt::buffer buffer(context, sizeof(int));
  const rt::queue first(context, devices[0]);
  const rt::queue second(context, devices[1]);
  std::array<int, 1> value{};
  second.launch(build_kernels(context).get_kernel("scale"), 1, {buffer, 2}, first.fill(buffer, 21));
  second.copy(buffer, value).wait();
  EXPECT_EQ(value[0], 42);
  EXPECT_TRUE(rt::queue(devices[0]).get_context() != rt::queue(devices[1]).get_context());
}

}  // namespace runtime_tests::platforms
