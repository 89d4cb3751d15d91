// What only HIP has: its types, the current device, and parameter sizes from the code object.
#ifdef RUNTIME_TESTS_HIP
#include <random>

#include <gpumock/runtime/hip.hpp>

#include "natives.hpp"
#include "streams/code_image.hpp"
#include "streams/constants.hpp"

namespace runtime_tests::hip_only {

using testing::Each;
using testing::ElementsAre;
using testing::Optional;

static_assert(maps_to<hip, rt::device, hipDevice_t> && maps_to<hip, rt::context, hipDevice_t> &&
              maps_to<hip, rt::queue, hipStream_t> && maps_to<hip, rt::event, hipEvent_t> &&
              maps_to<hip, rt::buffer, hipDeviceptr_t> && maps_to<hip, rt::program, hipModule_t> &&
              maps_to<hip, rt::kernel, hipFunction_t> &&
              maps_to<hip, rt::executable_graph, hipGraph_t>);

using namespace rt::detail::streams;
static_assert(invalid_value == hipErrorInvalidValue && not_ready == hipErrorNotReady &&
              non_blocking_stream == hipStreamNonBlocking &&
              event_without_timing == hipEventDisableTiming &&
              function_max_threads == HIP_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK &&
              relaxed_capture == hipStreamCaptureModeRelaxed &&
              not_capturing == hipStreamCaptureStatusNone &&
              actively_capturing == hipStreamCaptureStatusActive &&
              replace_dependencies == hipStreamSetCaptureDependencies &&
              hip_compute_units == hipDeviceAttributeMultiprocessorCount &&
              hip_max_threads == hipDeviceAttributeMaxThreadsPerBlock);

// The runtime declares the functions itself. No hardware has checked that for HIP, so this does.
template <typename... Ours>
struct Declared {
  template <typename... Theirs>
  requires(sizeof...(Theirs) ==
           sizeof...(Ours)) static constexpr bool matches(hipError_t (*)(Theirs...)) {
    return ((sizeof(Ours) == sizeof(Theirs)) && ...);
  }
};
using handle = rt::detail::native_handle;
#define FUNCTION(member, cuda_symbol, hip_symbol, ...) \
  static_assert(Declared<__VA_ARGS__>::matches(&hip_symbol));
#include "streams/functions.def"
#undef FUNCTION

int current_device() {
  int current = -1;
  NATIVE(hip, hipGetDevice, &current);
  return current;
}

class RuntimeHip : public DeviceTest {
 protected:
  RuntimeHip() : DeviceTest(hip) {}
};

TEST_F(RuntimeHip, CallsRestoreTheCallersDevice) {
  GPUMOCK_NEEDS_OPTIONS("devices=2");
  ASSERT_EQ(rt::get_native<hip>(device), 1);
  queue.copy(input, buffer);
  queue.launch(kernel("scale"), 4, {buffer, 2});
  queue.enqueue_native_command([](const rt::interop_handle&) { EXPECT_EQ(current_device(), 1); });
  EXPECT_ANY_THROW(queue.enqueue_native_command([](const rt::interop_handle&) { throw 1; }));
  EXPECT_THAT(download(buffer), ElementsAre(2, 4, 6, 8));
  EXPECT_EQ(current_device(), 0);
  EXPECT_RT_ERROR(feature_not_supported, "a hip context has one device",
                  rt::context(device.get_platform().get_devices()));
}

TEST_F(RuntimeHip, TheApplicationsHandlesWorkAndStayItsOwn) {
  hipStream_t stream = nullptr;
  void* memory = nullptr;
  const rt::context made = rt::make_context<hip>(current_device());
  NATIVE(hip, hipStreamCreate, &stream);
  NATIVE(hip, hipMalloc, &memory, sizeof input);
  {
    const rt::queue borrowed = rt::make_queue<hip>(stream, made);
    const rt::buffer target = rt::make_buffer<hip>(memory, made);
    Values result{};
    borrowed.copy(target, result, borrowed.fill(target, 5)).wait();
    EXPECT_THAT(result, Each(5));
  }
  NATIVE(hip, hipFree, memory);
  NATIVE(hip, hipStreamDestroy, stream);
}

TEST(RuntimeHipCode, GivesParameterSizesWithoutTheHiddenOnes) {
  const std::string code = kernels_code(rt::code_format::hip_code_object);
  EXPECT_THAT(read_hip_parameter_sizes(code, "affine"), Optional(ElementsAre(8, sizeof(Affine))));
  EXPECT_THAT(read_hip_parameter_sizes(code, "group_sizes"), Optional(ElementsAre(8)));
  EXPECT_FALSE(read_hip_parameter_sizes(code, "absent"));
}

TEST(RuntimeHipCode, DamageIsRefusedOrHarmless) {
  const std::string whole = kernels_code(rt::code_format::hip_code_object);
  std::mt19937 random(1);
  int refused = 0;
  for (int round = 0; round < 1000; ++round) {
    std::string code = whole;
    for (int hit = 0; hit < 20; ++hit) code[random() % code.size()] = static_cast<char>(random());
    const auto error =
        error_of([&] { require_whole_image(rt::code_format::hip_code_object, code); });
    refused += error ? 1 : 0;
    EXPECT_NO_THROW(read_hip_parameter_sizes(code, "affine"));
  }
  EXPECT_GT(refused, 0);
}

}  // namespace runtime_tests::hip_only
#endif
