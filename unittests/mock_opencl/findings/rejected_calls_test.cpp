// out-of-bounds, invalid-call and unsupported-call.
#include <sys/mman.h>
#include <unistd.h>

#include "unittests/mock_opencl/findings/support.hpp"

namespace gpumock::tests::rejected_calls_test {

using RejectedCall = MachineTest;

TEST_F(RejectedCall, ATransferMayEndAtTheLastByteOfABufferButNotBeyond) {
  cl_mem other = keep(clCreateBuffer(context, 0, 2 * buffer_size, nullptr, nullptr));
  cl_mem buffer = make_buffer();
  const std::string created = traced("created at");
  char host[8]{};
  const std::function<cl_int(size_t)> transfers[] = {
      [&](size_t at) {
        return TRACE(clEnqueueReadBuffer(queue, buffer, 1, at, 8, host, UNLINKED));
      },
      [&](size_t at) {
        return TRACE(clEnqueueWriteBuffer(queue, buffer, CL_TRUE, at, 8, host, UNLINKED));
      },
      [&](size_t at) { return TRACE(clEnqueueFillBuffer(queue, buffer, "x", 1, at, 8, UNLINKED)); },
      [&](size_t at) {
        return TRACE(clEnqueueCopyBuffer(queue, buffer, other, at, 0, 8, UNLINKED));
      },
      [&](size_t at) {
        return TRACE(clEnqueueCopyBuffer(queue, other, buffer, 0, at, 8, UNLINKED));
      },
  };
  for (const auto& transfer : transfers) {
    EXPECT_EQ(transfer(buffer_size - 8), CL_SUCCESS);
    for (const size_t offset : {buffer_size - 7, SIZE_MAX - 3}) {
      EXPECT_EQ(transfer(offset), CL_INVALID_VALUE);
      const Finding finding = take_only("out-of-bounds");
      EXPECT_EQ(finding.severity, "error");
      EXPECT_EQ(finding.message, "a range of 8 bytes at offset " + std::to_string(offset) +
                                     " leaves " + name_of(buffer));
      EXPECT_EQ(story_of(finding), (Lines{traced("called at"), created}));
    }
  }
}

TEST_F(RejectedCall, ARegionLeavesItsImage) {
  cl_mem image = make_image();
  const std::string created = traced("created at");
  const float color[4]{};
  const size_t origin[] = {2, 2, 0};
  size_t region[] = {2, 2, 1};
  EXPECT_EQ(clEnqueueFillImage(queue, image, color, origin, region, UNLINKED), CL_SUCCESS);
  ++region[1];
  const cl_int code = TRACE(clEnqueueFillImage(queue, image, color, origin, region, UNLINKED));
  EXPECT_EQ(code, CL_INVALID_VALUE);
  EXPECT_EQ(story_of(take_only("out-of-bounds")), (Lines{traced("called at"), created}));
}

TEST_F(RejectedCall, ACopyLeavesItsSvmAllocation) {
  auto* svm = static_cast<char*>(make_svm());
  const std::string created = traced("created at");
  const char host[8]{};
  EXPECT_EQ(clEnqueueSVMMemcpy(queue, CL_TRUE, svm + buffer_size - 8, host, 8, UNLINKED), 0);
  for (char* target : {svm + buffer_size - 7, svm + buffer_size + 100}) {
    EXPECT_EQ(TRACE(clEnqueueSVMMemcpy(queue, 1, target, host, 8, UNLINKED)), CL_INVALID_VALUE);
    EXPECT_EQ(story_of(take_only("out-of-bounds")), (Lines{traced("called at"), created}));
  }
}

TEST_F(RejectedCall, HostMemoryMustBeThereWhenEnqueuedAndWhenRun) {
  cl_mem buffer = make_buffer();
  const auto page_size = static_cast<size_t>(sysconf(_SC_PAGESIZE));
  void* page = mmap(nullptr, page_size, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  EXPECT_EQ(TRACE(clEnqueueWriteBuffer(queue, buffer, CL_FALSE, 0, 8, page, UNLINKED)), CL_SUCCESS);
  mprotect(page, page_size, PROT_NONE);
  clFinish(queue);
  EXPECT_EQ(story_of(take_only("host-memory-changed")).at(0), traced("copy enqueued at"));

  EXPECT_EQ(TRACE(clEnqueueWriteBuffer(queue, buffer, 0, 0, 8, page, UNLINKED)), CL_INVALID_VALUE);
  EXPECT_EQ(story_of(take_only("out-of-bounds")), Lines{traced("called at")});
  munmap(page, page_size);
}

TEST_F(RejectedCall, AnInvalidCallGivesTheValueTheLimitAndTheCode) {
  cl_int error = CL_SUCCESS;
  EXPECT_EQ(TRACE(clCreateBuffer(context, 0, 0, nullptr, &error)), nullptr);
  EXPECT_EQ(error, CL_INVALID_BUFFER_SIZE);
  const Finding finding = take_only("invalid-call");
  EXPECT_EQ(finding.severity, "warning");
  EXPECT_EQ(finding.api, "opencl");
  EXPECT_EQ(finding.function, "clCreateBuffer");
  EXPECT_EQ(finding.message,
            "size is 0, but must be from 1 to 2147483648 (CL_INVALID_BUFFER_SIZE)");
  EXPECT_EQ(story_of(finding), Lines{traced("called at")});
}

TEST_F(RejectedCall, NotFoundAndNotReadyAreAnswers) {
  cl_uint count = 1;
  EXPECT_EQ(clGetDeviceIDs(all_platforms().at(0), CL_DEVICE_TYPE_CPU, 0, nullptr, &count),
            CL_DEVICE_NOT_FOUND);
  cl_event event = nullptr;
  clEnqueueMarker(make_queue(CL_QUEUE_PROFILING_ENABLE), &event);
  cl_ulong time = 0;
  EXPECT_EQ(clGetEventProfilingInfo(keep(event), CL_PROFILING_COMMAND_END, 8, &time, nullptr),
            CL_PROFILING_INFO_NOT_AVAILABLE);
  EXPECT_EQ(clGetExtensionFunctionAddressForPlatform(all_platforms()[0], "clNoSuchEXT"), nullptr);
  EXPECT_THAT(findings(), IsEmpty());
}

TEST_F(RejectedCall, WhatIsNotModelledDoesNotPretend) {
  cl_int error = CL_SUCCESS;
  EXPECT_EQ(TRACE(clCreatePipe(context, 0, 4, 4, nullptr, &error)), nullptr);
  EXPECT_EQ(error, CL_INVALID_OPERATION);
  const Finding finding = take_only("unsupported-call");
  EXPECT_EQ(finding.severity, "warning");
  EXPECT_EQ(finding.message, "gpumock does not model pipes");
  EXPECT_EQ(story_of(finding), Lines{traced("called at")});
}

}  // namespace gpumock::tests::rejected_calls_test
