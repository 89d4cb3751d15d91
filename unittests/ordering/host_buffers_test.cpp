#include <sys/mman.h>

#include "unittests/mock_opencl/findings/support.hpp"
#include "unittests/support/bug_kinds.hpp"

namespace gpumock::tests {
namespace {

class HostBuffer : public MachineTest {
 protected:
  void SetUp() override {
    MachineTest::SetUp();
    buffer = make_buffer();
  }

  void upload(cl_command_queue on, const void* source, cl_event after = nullptr) const {
    clEnqueueWriteBuffer(on, buffer, CL_FALSE, 0, buffer_size, source, after ? 1 : 0,
                         after ? &after : nullptr, nullptr);
  }

  cl_mem buffer = nullptr;
};

TEST_F(HostBuffer, AChangeIsReportedWithTheCopyAndTheWait) {
  char bytes[buffer_size]{};
  TRACE(clEnqueueWriteBuffer(queue, buffer, CL_FALSE, 0, sizeof bytes, bytes, UNLINKED));
  const std::string copy = traced("copy enqueued at");
  bytes[63] = 1;
  TRACE(clFinish(queue));
  const Finding finding = take_only("host-memory-changed");
  EXPECT_THAT(finding.message, HasSubstr("was changed before the host had waited"));
  EXPECT_THAT(story_of(finding), ElementsAre(copy, traced("noticed at")));
}

TEST_F(HostBuffer, IsTheHostsUntilTheUserEventBeforeItIsSet) {
  check_bug_kind({"host-memory-changed"}, [&](bool buggy) {
    char bytes[buffer_size]{};
    cl_event gate = clCreateUserEvent(context, nullptr);
    clEnqueueMarkerWithWaitList(queue, 1, &gate, nullptr);
    upload(queue, bytes);
    bytes[0] = 1;
    clSetUserEventStatus(gate, CL_COMPLETE);
    if (buggy) bytes[1] = 1;
    clFinish(queue);
    clReleaseEvent(gate);
  });
}

TEST_F(HostBuffer, MayBeWrittenByOrderedCommandsBeforeAndAfter) {
  cl_mem origin = make_buffer();
  check_bug_kind({"host-memory-changed"}, [&](bool buggy) {
    char bytes[buffer_size]{};
    for (const char* pattern : {"a", "b", "c"}) {
      clEnqueueFillBuffer(queue, origin, pattern, 1, 0, buffer_size, UNLINKED);
      clEnqueueReadBuffer(queue, origin, CL_FALSE, 0, 32, bytes + 8, UNLINKED);
      upload(queue, bytes);
    }
    if (buggy) bytes[0] = 1;
    clFinish(queue);
  });
}

TEST_F(HostBuffer, StaysTheDriversUntilEveryQueueIsDoneWithIt) {
  cl_command_queue other = make_queue();
  cl_mem second = make_buffer();
  check_bug_kind({"host-memory-changed"}, [&](bool buggy) {
    char bytes[buffer_size]{};
    upload(queue, bytes);
    clEnqueueWriteBuffer(other, second, CL_FALSE, 0, buffer_size, bytes, UNLINKED);
    clFinish(other);
    if (!buggy) clFinish(queue);
    bytes[0] = 1;
    clFinish(queue);
  });
}

TEST_F(HostBuffer, StaysTheDriversUntilEveryUnorderedCopyIsDoneWithIt) {
  cl_command_queue unordered = make_queue(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
  cl_mem second = make_buffer();
  check_bug_kind({"host-memory-changed"}, [&](bool buggy) {
    char bytes[buffer_size]{};
    upload(unordered, bytes);
    clEnqueueWriteBuffer(unordered, second, CL_TRUE, 0, buffer_size, bytes, UNLINKED);
    if (!buggy) clFinish(unordered);
    bytes[0] = 1;
    clFinish(unordered);
  });
}

TEST_F(HostBuffer, IsCheckedWhenItsQueueIsReleasedWithNoWait) {
  check_bug_kind({"host-memory-changed"}, [&](bool buggy) {
    cl_command_queue own = clCreateCommandQueueWithProperties(context, device, nullptr, nullptr);
    char bytes[buffer_size]{};
    upload(own, bytes);
    if (buggy) bytes[0] = 1;
    clReleaseCommandQueue(own);
  });
}

TEST_F(HostBuffer, MayBeCleanedUpAfterAFailedWaitOrALostDevice) {
  for (const char* option : {"fail", "lose-device"}) {
    check_legal([&] {
      char bytes[buffer_size]{};
      void* memory = clSVMAlloc(context, 0, sizeof bytes, 0);
      clEnqueueSVMMemcpy(queue, CL_FALSE, memory, bytes, sizeof bytes, UNLINKED);
      set_option(option, "clFinish@1");
      EXPECT_NE(clFinish(queue), CL_SUCCESS);
      bytes[0] = 1;
      clSVMFree(context, memory);
      clFinish(queue);
    });
  }
}

TEST_F(HostBuffer, IsFreeAgainAfterACopyThatNeverRan) {
  check_legal([&] {
    char bytes[buffer_size]{};
    cl_event gate = clCreateUserEvent(context, nullptr);
    upload(queue, bytes, gate);
    clSetUserEventStatus(gate, -1);
    clFinish(queue);
    bytes[0] = 1;
    upload(queue, bytes);
    clFinish(queue);
    clReleaseEvent(gate);
  });
}

TEST_F(HostBuffer, TheGapsBetweenRowsAreTheHosts) {
  check_bug_kind({"host-memory-changed"}, [&](bool buggy) {
    char bytes[buffer_size]{};
    const std::size_t origin[3]{};
    const std::size_t region[] = {8, 4, 1};
    clEnqueueWriteBufferRect(queue, buffer, CL_FALSE, origin, origin, region, 8, 0, 16, 0, bytes,
                             UNLINKED);
    bytes[buggy ? 55 : 47] = 1;
    clFinish(queue);
  });
}

TEST_F(HostBuffer, EveryByteOfALargeOneCountsAndAnUnmappedOneDoesNotFault) {
  constexpr std::size_t size = 8 << 20;
  cl_mem big = keep(clCreateBuffer(context, 0, size, nullptr, nullptr));
  for (const bool unmaps : {false, true}) {
    check_bug_kind({"host-memory-changed"}, [&](bool buggy) {
      auto* bytes = static_cast<char*>(
          mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
      clEnqueueWriteBuffer(queue, big, CL_FALSE, 0, size, bytes, UNLINKED);
      if (!buggy) clFinish(queue);
      bytes[size / 3] = 1;
      if (unmaps) mprotect(bytes, size, PROT_NONE);
      clFinish(queue);
      munmap(bytes, size);
    });
  }
}

}  // namespace
}  // namespace gpumock::tests
