#include "unittests/mock_opencl/findings/support.hpp"
#include "unittests/support/bug_kinds.hpp"

namespace gpumock::tests {
namespace {

class Race : public MachineTest {
 protected:
  void SetUp() override {
    MachineTest::SetUp();
    other = make_queue();
    buffer = make_buffer();
  }

  void fill(cl_command_queue on, std::size_t offset, std::size_t size) const {
    clEnqueueFillBuffer(on, buffer, "x", 1, offset, size, UNLINKED);
  }
  void finish_both() const {
    clFinish(queue);
    clFinish(other);
  }
  // `scale` on `queue`, over that many of the buffer's 16 floats.
  void scale(std::size_t work_items) {
    if (!kernel_) kernel_ = make_kernel("scale");
    const float factor = 2;
    clSetKernelArg(kernel_, 0, sizeof buffer, &buffer);
    clSetKernelArg(kernel_, 1, sizeof factor, &factor);
    launch(kernel_, work_items);
  }
  void prepare_kernel() { kernel_ = make_kernel("scale"); }

  cl_command_queue other = nullptr;
  cl_mem buffer = nullptr;

 private:
  cl_kernel kernel_ = nullptr;
};

TEST_F(Race, NamesBothCommandsTheBytesAndTheMissingEdgeUnderEverySchedule) {
  label(buffer, "weights");
  label(other, "reader");
  for (const char* schedule : {"eager", "lazy"}) {
    set_option("schedule", schedule);
    char bytes[32];
    TRACE(clEnqueueFillBuffer(queue, buffer, "x", 1, 8, 16, UNLINKED));
    const std::string first = traced("earlier fill enqueued at");
    TRACE(clEnqueueReadBuffer(other, buffer, CL_TRUE, 16, 32, bytes, UNLINKED));
    clFinish(queue);
    const Finding race = take_only("race");
    EXPECT_EQ(race.function, "clEnqueueReadBuffer");
    EXPECT_EQ(race.message, "the copy on " + name_of(other) + " reads bytes 16 to 23 of " +
                                name_of(buffer) + ", which the fill on " + name_of(queue) +
                                " writes; " + name_of(other) + " waits for no event of " +
                                name_of(queue) + ", and the host did not wait in between");
    EXPECT_THAT(race.message, HasSubstr("\"weights\""));
    EXPECT_EQ(story_of(race)[0], traced("copy enqueued at"));
    EXPECT_EQ(story_of(race)[1], first);
  }
}

TEST_F(Race, InterleavedRowsAreDisjoint) {
  check_bug_kind({"race"}, [&](bool buggy) {
    const char source[64]{};
    const std::size_t region[] = {8, 4, 1};
    const std::size_t left[] = {0, 0, 0};
    const std::size_t right[] = {buggy ? 7U : 8U, 0, 0};
    clEnqueueWriteBufferRect(queue, buffer, CL_FALSE, left, left, region, 16, 0, 8, 0, source,
                             UNLINKED);
    clEnqueueWriteBufferRect(other, buffer, CL_FALSE, right, left, region, 16, 0, 8, 0, source,
                             UNLINKED);
    finish_both();
  });
}

TEST_F(Race, SubBuffersRaceThroughTheirParent) {
  const cl_buffer_region half{0, 32};
  cl_mem part = keep(clCreateSubBuffer(buffer, 0, CL_BUFFER_CREATE_TYPE_REGION, &half, nullptr));
  check_bug_kind({"race"}, [&](bool buggy) {
    clEnqueueFillBuffer(queue, part, "x", 1, 0, 32, UNLINKED);
    fill(other, buggy ? 31 : 32, 8);
    finish_both();
  });
}

TEST_F(Race, TwoDownloadsIntoOneArrayRace) {
  check_bug_kind({"race"}, [&](bool buggy) {
    char bytes[64];
    clEnqueueReadBuffer(queue, buffer, CL_FALSE, 0, 32, bytes, UNLINKED);
    clEnqueueReadBuffer(other, buffer, CL_FALSE, 0, 32, bytes + (buggy ? 31 : 32), UNLINKED);
    finish_both();
  });
}

TEST_F(Race, IsFoundInWorkThatNobodyWaitsFor) {
  check_bug_kind({"race"}, [&](bool buggy) {
    fill(queue, 0, 8);
    fill(other, buggy ? 0 : 8, 8);
  });
}

TEST_F(Race, AKernelWithNoStandInTouchesNothing) {
  prepare_kernel();
  check_legal([&] {
    scale(16);
    fill(other, 0, 64);
    finish_both();
  });
}

TEST_F(Race, AStandInWritesTheElementsThatItChanges) {
  prepare_kernel();
  check_bug_kind({"race"}, [&](bool buggy) {
    stand_in("scale", [=](const Launch&, std::span<float> values, float) {
      for (float& value : values.first(buggy ? 9 : 8)) value = value == 1 ? 2 : 1;
    });
    scale(16);
    fill(other, 32, 32);
    finish_both();
  });
}

TEST_F(Race, AStandInThatUsesSomePartRacesWithWhatCoversAll) {
  prepare_kernel();
  stand_in("scale", [](const Launch&, std::span<float>, float) {});
  check_bug_kind({"race"}, [&](bool buggy) {
    scale(4);
    fill(other, 0, buggy ? 64 : 60);
    finish_both();
  });
}

TEST_F(Race, AStandInCanNameItsBytes) {
  prepare_kernel();
  stand_in("scale", [](const Launch&, std::span<float> values, float) {
    reads(values.first(8));
    writes(values.first(4));
  });
  check_bug_kind({"race"}, [&](bool buggy) {
    char bytes[16];
    scale(16);
    fill(other, 32, 32);
    clEnqueueReadBuffer(other, buffer, CL_FALSE, buggy ? 15 : 16, 16, bytes, UNLINKED);
    finish_both();
  });
}

TEST_F(Race, AStandInCannotNameOtherBytes) {
  stand_in("scale",
           [](const Launch&, std::span<float>, float factor) { reads(std::span(&factor, 1)); });
  scale(16);
  clFinish(queue);
  EXPECT_THAT(take_only("invalid-call").message,
              HasSubstr("not all in one of its memory arguments"));
  EXPECT_THROW(reads(std::span<float>()), std::logic_error);
}

TEST_F(Race, LongChainsAndWideForksStayExact) {
  set_option("stacks", "off");
  cl_command_queue unordered = make_queue(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
  cl_mem big = keep(clCreateBuffer(context, 0, 4000, nullptr, nullptr));
  for (const bool buggy : {false, true}) {
    for (int round = 0; round < 3; ++round) {
      for (std::size_t byte = 0; byte < 4000; ++byte) {
        clEnqueueFillBuffer(unordered, big, "x", 1, byte, 1, UNLINKED);
      }
      if (!buggy || round != 1) clEnqueueBarrierWithWaitList(unordered, UNLINKED);
    }
    clFinish(unordered);
    const std::vector<Finding> raised = take_findings();
    ASSERT_EQ(raised.size(), buggy ? 1U : 0U);
    EXPECT_EQ(buggy ? raised[0].count : 4000, 4000U);
  }
}

}  // namespace
}  // namespace gpumock::tests
