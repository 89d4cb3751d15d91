// Rectangular transfers between buffers and the host.
#include "unittests/mock_opencl/conformance/support.hpp"

namespace gpumock::conformance::buffer_rect {
namespace {

class ClBufferRect : public QueueTest {
 protected:
  cl_int read(cl_mem from, const Placement& inside, const Placement& outside,
              const Triple& region) {
    return clEnqueueReadBufferRect(queue, from, CL_TRUE, inside.origin.data(),
                                   outside.origin.data(), region.data(), inside.row_pitch,
                                   inside.slice_pitch, outside.row_pitch, outside.slice_pitch,
                                   host.data(), 0, nullptr, done.out());
  }
  cl_int write(cl_mem to, const Placement& inside, const Placement& outside, const Triple& region) {
    return clEnqueueWriteBufferRect(queue, to, CL_TRUE, inside.origin.data(), outside.origin.data(),
                                    region.data(), inside.row_pitch, inside.slice_pitch,
                                    outside.row_pitch, outside.slice_pitch, host.data(), 0, nullptr,
                                    done.out());
  }
  cl_int copy(cl_mem source, const Placement& from, cl_mem target, const Placement& to,
              const Triple& region) {
    return clEnqueueCopyBufferRect(queue, source, target, from.origin.data(), to.origin.data(),
                                   region.data(), from.row_pitch, from.slice_pitch, to.row_pitch,
                                   to.slice_pitch, 0, nullptr, done.out());
  }

  static constexpr Placement wide{{2, 1, 1}, 16, 64};
  static constexpr Placement narrow{{1, 2, 0}, 10, 60};
  static constexpr Placement unpitched{};
  static constexpr Triple box{5, 3, 2};

  const Bytes initial = counting(256);
  Bytes host = counting(256, 100);
  Memory buffer = buffer_of(initial);
  Memory other = buffer_of(host);
  Event done;
};

TEST_F(ClBufferRect, ReadsABox) {
  const Bytes expected = with_box(host, narrow, initial, wide, box);
  EXPECT_OK(read(buffer, wide, narrow, box));
  EXPECT_EQ(host, expected);
  EXPECT_EQ(type_of(done), cl_command_type{CL_COMMAND_READ_BUFFER_RECT});
}

TEST_F(ClBufferRect, WritesABox) {
  EXPECT_OK(write(buffer, wide, narrow, box));
  EXPECT_EQ(contents_of(buffer), with_box(initial, wide, host, narrow, box));
  EXPECT_EQ(type_of(done), cl_command_type{CL_COMMAND_WRITE_BUFFER_RECT});
}

TEST_F(ClBufferRect, CopiesABox) {
  EXPECT_OK(copy(other, narrow, buffer, wide, box));
  EXPECT_EQ(contents_of(buffer), with_box(initial, wide, host, narrow, box));
  EXPECT_EQ(type_of(done), cl_command_type{CL_COMMAND_COPY_BUFFER_RECT});
}

TEST_F(ClBufferRect, PitchesOfZeroAreTight) {
  EXPECT_OK(write(buffer, {{1, 1, 1}, 0, 0}, {{0, 0, 1}, 8, 0}, box));
  EXPECT_EQ(contents_of(buffer),
            with_box(initial, {{1, 1, 1}, 5, 15}, host, {{0, 0, 1}, 8, 24}, box));
}

TEST_F(ClBufferRect, MayEndAtTheLastByteButNoFurther) {
  const Placement last{{11, 1, 2}, 16, 64};
  const Placement beyond{{12, 1, 2}, 16, 64};
  EXPECT_OUT_OF_BOUNDS(read(buffer, beyond, unpitched, box));
  EXPECT_OUT_OF_BOUNDS(write(buffer, beyond, unpitched, box));
  EXPECT_OUT_OF_BOUNDS(copy(buffer, beyond, other, unpitched, box));
  EXPECT_OUT_OF_BOUNDS(copy(other, unpitched, buffer, beyond, box));
  EXPECT_OK(write(buffer, last, narrow, box));
  EXPECT_EQ(contents_of(buffer), with_box(initial, last, host, narrow, box));
}

TEST_F(ClBufferRect, CopiesBetweenInterleavedBoxesUnlessTheyOverlap) {
  const Placement beside{{7, 1, 1}, 16, 64};
  EXCEPT_ON(nvidia, "checks neither overlap nor pitches within one buffer") {
    EXPECT_REJECTED(CL_MEM_COPY_OVERLAP,
                    copy(buffer, wide, buffer, {{6, 2, 2}, 16, 64}, {5, 2, 2}));
    EXPECT_BAD_VALUE(copy(buffer, {{}, 8, 24}, buffer, {{128, 0, 0}, 16, 48}, box));
  }
  EXPECT_OK(copy(buffer, wide, buffer, beside, box));
  EXPECT_EQ(contents_of(buffer), with_box(initial, beside, initial, wide, box));
}

TEST_F(ClBufferRect, RejectsPitchesThatDoNotFitTheRegion) {
  for (const Placement& bad : {Placement{{}, 4, 0}, Placement{{}, 8, 16}, Placement{{}, 8, 25}}) {
    SCOPED_TRACE(testing::Message() << bad.row_pitch << " and " << bad.slice_pitch);
    if (bad.slice_pitch % bad.row_pitch != 0 &&
        departs(nvidia, "accepts a slice pitch that is no multiple of the row pitch")) {
      continue;
    }
    EXPECT_BAD_VALUE(read(buffer, bad, unpitched, box));
    EXPECT_BAD_VALUE(read(buffer, unpitched, bad, box));
    EXPECT_BAD_VALUE(write(buffer, bad, unpitched, box));
    EXPECT_BAD_VALUE(write(buffer, unpitched, bad, box));
    EXPECT_BAD_VALUE(copy(buffer, bad, other, unpitched, box));
    EXPECT_BAD_VALUE(copy(buffer, unpitched, other, bad, box));
  }
}

TEST_F(ClBufferRect, RejectsAnEmptyRegion) {
  SKIP_ON(nvidia, "accepts an empty region");
  for (const Triple& empty : {Triple{0, 1, 1}, Triple{1, 0, 1}, Triple{1, 1, 0}}) {
    EXPECT_BAD_VALUE(read(buffer, wide, narrow, empty));
    EXPECT_BAD_VALUE(write(buffer, wide, narrow, empty));
    EXCEPT_ON(pocl, "copies an empty region") {
      EXPECT_BAD_VALUE(copy(buffer, wide, other, narrow, empty));
    }
  }
}

TEST_F(ClBufferRect, RejectsNullPointers) {
  const std::size_t* origin = unpitched.origin.data();
  const auto read_at = [&](const std::size_t* inside, const std::size_t* outside,
                           const std::size_t* region, void* target) {
    return clEnqueueReadBufferRect(queue, buffer, CL_TRUE, inside, outside, region, 0, 0, 0, 0,
                                   target, NO_EVENTS);
  };
  EXPECT_BAD_VALUE(read_at(origin, origin, box.data(), nullptr));
  EXPECT_BAD_VALUE(read_at(origin, origin, nullptr, host.data()));
  EXPECT_BAD_VALUE(read_at(origin, nullptr, box.data(), host.data()));
  EXPECT_BAD_VALUE(read_at(nullptr, origin, box.data(), host.data()));
}

TEST_F(ClBufferRect, RejectsBuffersThatItMayNotUse) {
  const Memory closed = make_buffer(256, CL_MEM_HOST_NO_ACCESS);
  EXPECT_REJECTED(CL_INVALID_OPERATION, read(closed, wide, narrow, box));
  EXPECT_REJECTED(CL_INVALID_OPERATION, write(closed, wide, narrow, box));
  EXPECT_REJECTED(CL_INVALID_MEM_OBJECT, read(nullptr, wide, narrow, box));

  const Context elsewhere = make_context();
  const Memory foreign = own(clCreateBuffer(elsewhere, 0, 256, nullptr, &error));
  EXPECT_WRONG_CONTEXT(read(foreign, wide, narrow, box));
  EXPECT_WRONG_CONTEXT(write(foreign, wide, narrow, box));
  EXPECT_WRONG_CONTEXT(copy(buffer, wide, foreign, narrow, box));
}

}  // namespace
}  // namespace gpumock::conformance::buffer_rect
