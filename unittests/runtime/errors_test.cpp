// Bad input gets a typed error that names the cause, on any driver.
#include <array>
#include <limits>
#include <utility>

#include "support.hpp"

namespace runtime_tests::errors {

using testing::HasSubstr;

class RuntimeErrors : public QueueTest {
 protected:
  rt::buffer buffer{context, 16};
};

class RuntimeBadInput : public BackendTest {};
INSTANTIATE_FOR_ALL_BACKENDS(RuntimeBadInput);

TEST_P(RuntimeBadInput, ADriverErrorNamesTheCallAndTheCode) {
  allow_rejected_calls();
  const auto error = error_of([&] { kernel("absent"); });
  ASSERT_TRUE(error);
  const std::array calls{"clCreateKernel", "zeKernelCreate", "cuModuleGetFunction",
                         "hipModuleGetFunction"};
  const std::array<std::string, 4> names{"CL_INVALID_KERNEL_NAME (-46)",
                                         "ZE_RESULT_ERROR_INVALID_KERNEL_NAME (0x78000011)",
                                         "CUDA_ERROR_NOT_FOUND (500)", "hipErrorNotFound (500)"};
  const std::array codes{-46, 0x78000011, 500, 500};
  const auto row = static_cast<std::size_t>(which);
  EXPECT_EQ(error->code(), rt::errc::kernel);
  EXPECT_EQ(error->native_call(), calls.at(row));
  EXPECT_EQ(error->native_code(), codes.at(row));
  EXPECT_EQ(error->what(),
            calls.at(row) + (" failed with " + names.at(row)) + " for kernel \"absent\"");
}

TEST_P(RuntimeBadInput, ABufferThatNoDeviceCouldHold) {
  allow_rejected_calls();
  EXPECT_RT_ERROR(memory_allocation, "", rt::buffer(context, std::size_t{1} << 60));
}

TEST_P(RuntimeBadInput, CodeThatIsNoProgram) {
  allow_rejected_calls();
  const rt::code_format format = usual_format(which);
  const std::string whole = kernels_code(format);
  for (const std::string& code : {std::string("no program"), whole.substr(0, whole.size() - 21)}) {
    try {
      const rt::program built(context, format, std::as_bytes(std::span(code)));
      ADD_FAILURE() << "it was built";
    } catch (const rt::build_error& error) {
      EXPECT_NE(error.log(), "");
    }
  }
}

TEST_P(RuntimeBadInput, AnotherBackEndsObjects) {
  const rt::backend other = which == opencl ? cuda : opencl;
  if (!is_fake(other) && rt::platform::get_platforms(other).empty()) skip("only one back end");
  const rt::queue foreign(rt::device::first(other));
  EXPECT_RT_ERROR(backend_mismatch, "belongs to", foreign.fill(buffer, 0));
  EXPECT_RT_ERROR(backend_mismatch, "belongs to", rt::queue(context, foreign.get_device()));
  EXPECT_RT_ERROR(backend_mismatch, "belongs to",
                  rt::get_native<opencl>(which == opencl ? foreign : queue));
}

TEST_F(RuntimeErrors, TheRuntimesOwnErrorNamesNoCall) {
  const auto error = error_of([&] { rt::buffer(context, 0); });
  ASSERT_TRUE(error);
  EXPECT_EQ(error->code(), rt::errc::invalid);
  EXPECT_EQ(error->native_call(), "");
  EXPECT_EQ(error->native_code(), 0);
}

TEST_F(RuntimeErrors, AFailedBuildCarriesTheLog) {
  gpumock::allow_findings("invalid-call");
  try {
    const rt::program broken(context, rt::code_format::opencl_c, "kernel void k() { misspelt; }");
    FAIL() << "the program was built";
  } catch (const rt::build_error& error) {
    EXPECT_EQ(error.code(), rt::errc::build);
    EXPECT_EQ(error.native_call(), "clBuildProgram");
    EXPECT_EQ(error.native_code(), CL_BUILD_PROGRAM_FAILURE);
    EXPECT_THAT(std::string(error.log()), HasSubstr("misspelt"));
    EXPECT_EQ(error.what(), "clBuildProgram failed with CL_BUILD_PROGRAM_FAILURE (-11)\n" +
                                std::string(error.log()));
  }
}

TEST_F(RuntimeErrors, Programs) {
  gpumock::allow_findings("invalid-call");
  EXPECT_RT_ERROR(invalid, "empty", rt::program(context, rt::code_format::opencl_c, ""));
  EXPECT_RT_ERROR(kernel, "kernel \"absent\"", build_kernels(context).get_kernel("absent"));
}

TEST_F(RuntimeErrors, DevicesAndContexts) {
  EXPECT_RT_ERROR(invalid, "99 is not a back end", rt::device::first(static_cast<rt::backend>(99)));
  EXPECT_RT_ERROR(invalid, "at least one device", rt::context(std::vector<rt::device>()));
  EXPECT_RT_ERROR(invalid, "listed twice", rt::context({device, device}));
}

TEST_F(RuntimeErrors, SubDevices) {
  if (!device.can_partition()) {
    EXPECT_RT_ERROR(feature_not_supported, "cannot be partitioned", device.create_sub_devices(1));
    return;
  }
  EXPECT_RT_ERROR(invalid, "compute units, not 0", device.create_sub_devices(0));
  EXPECT_RT_ERROR(invalid, "compute units", device.create_sub_devices(device.compute_units() + 1));
  EXPECT_RT_ERROR(invalid, "not in the context",
                  rt::queue(context, device.create_sub_devices(1).front()));
}

TEST_P(RuntimeBadInput, SlicesAndCopies) {
  std::array<char, 17> large{};
  std::array<char, 15> small{};
  EXPECT_RT_ERROR(invalid, "9 bytes at offset 8 leave a buffer of 16", buffer.slice(8, 9));
  EXPECT_RT_ERROR(invalid, "leave a buffer", buffer.slice(17, 0));
  EXPECT_RT_ERROR(invalid, "leave a buffer",
                  buffer.slice(2, std::numeric_limits<std::size_t>::max()));
  EXPECT_RT_ERROR(invalid, "17 bytes, but the destination only 16", queue.copy(large, buffer));
  EXPECT_RT_ERROR(invalid, "16 bytes, but the destination only 15", queue.copy(buffer, small));
  EXPECT_RT_ERROR(invalid, "only 4", queue.copy(buffer, rt::buffer(context, 4)));
  EXPECT_RT_ERROR(invalid, "overlaps", queue.copy(buffer.slice(7, 8), buffer));
  EXPECT_NO_THROW(queue.copy(buffer.slice(8, 8), buffer).wait());
}

TEST_P(RuntimeBadInput, Fills) {
  EXPECT_RT_ERROR(invalid, "not 3", queue.fill(buffer, std::array<char, 3>{}));
  EXPECT_RT_ERROR(invalid, "not 256", queue.fill(buffer, std::array<char, 256>{}));
  EXPECT_RT_ERROR(invalid, "does not tile", queue.fill(buffer.slice(2, 4), 0));
  EXPECT_RT_ERROR(invalid, "does not tile", queue.fill(buffer.slice(4, 6), 0));
}

TEST_P(RuntimeBadInput, Launches) {
  allow_rejected_calls();
  const rt::kernel scale = build_kernels(context).get_kernel("scale");
  const auto launch = [&](const rt::range& global, const rt::range& local) {
    queue.launch(scale, {global, local}, {buffer, 1});
  };
  EXPECT_RT_ERROR(kernel_argument, "takes 2 arguments, not 1", queue.launch(scale, 4, {buffer}));
  if (which != level_zero) {
    EXPECT_RT_ERROR(kernel_argument, "argument 1 of kernel \"scale\"",
                    queue.launch(scale, 4, {buffer, 1.0}));
  }
  EXPECT_RT_ERROR(nd_range, "local size 3 does not divide", launch(rt::range(4), rt::range(3)));
  EXPECT_RT_ERROR(nd_range, "local size 0", launch(rt::range(4), rt::range(0)));
  EXPECT_RT_ERROR(nd_range, "dimensions", launch(rt::range(4), rt::range(2, 1)));
  const rt::range too_large(2 * device.max_work_group_size());
  EXPECT_RT_ERROR(nd_range, which == opencl ? "clEnqueueNDRangeKernel" : "has at most",
                  launch(too_large, too_large));
  if (which != opencl) {
    EXPECT_RT_ERROR(nd_range, "work-groups", launch(rt::range(1UL << 40), rt::range(1)));
  }
  if (which == cuda) {
    EXPECT_RT_ERROR(nd_range, "cuLaunchKernel", launch(rt::range(1, 1 << 20), rt::range(1, 1)));
  }
}

TEST_F(RuntimeErrors, ObjectsOfAnotherContextNeverReachTheDriver) {
  const rt::context other(device);
  const rt::buffer foreign(other, 16);
  const rt::kernel scale = build_kernels(context).get_kernel("scale");
  std::array<char, 16> host{};
  EXPECT_RT_ERROR(invalid, "the source and the queue", queue.copy(foreign, buffer));
  EXPECT_RT_ERROR(invalid, "the source and the queue", queue.copy(foreign, host));
  EXPECT_RT_ERROR(invalid, "the destination and the queue", queue.copy(buffer, foreign));
  EXPECT_RT_ERROR(invalid, "the destination and the queue", queue.copy(host, foreign));
  EXPECT_RT_ERROR(invalid, "the destination and the queue", queue.fill(foreign, 0));
  EXPECT_RT_ERROR(invalid, "a buffer argument", queue.launch(scale, 4, {foreign, 1}));
  EXPECT_RT_ERROR(invalid, "the kernel", rt::queue(other, device).launch(scale, 4, {foreign, 1}));
  EXPECT_RT_ERROR(invalid, "a dependency", queue.fill(buffer, 0, Gate(other).event()));
}

TEST_F(RuntimeErrors, AFailedCommandIsAnEventErrorAfterTheOthersEnd) {
  gpumock::allow_findings("invalid-call");
  Gate gate(context);
  gate.open(CL_OUT_OF_RESOURCES);
  EXPECT_RT_ERROR(event, "failed with CL_OUT_OF_RESOURCES", gate.event().is_complete());

  std::array<int, 4> host{};
  const rt::event read = queue.copy(buffer, host, queue.fill(buffer, 3));
  EXPECT_RT_ERROR(event, "failed with", rt::event::wait({gate.event(), read}));
  EXPECT_THAT(host, testing::Each(3));
}

TEST_P(RuntimeBadInput, EmptyObjects) {
  const rt::queue taken = std::move(queue);
  EXPECT_RT_ERROR(invalid, "moved from", queue.wait());
  EXPECT_RT_ERROR(invalid, "default-constructed", rt::get_native<opencl>(rt::event()));
}

}  // namespace runtime_tests::errors
