// Reading, writing, copying, filling and migrating buffers.
#include "unittests/mock_opencl/conformance/support.hpp"

namespace gpumock::conformance::buffer_transfer {
namespace {

class ClBufferTransfer : public QueueTest {
 protected:
  cl_int read(cl_mem from, std::size_t offset, std::size_t size) {
    return clEnqueueReadBuffer(queue, from, CL_TRUE, offset, size, host.data(), NO_EVENTS);
  }
  cl_int write(cl_mem to, std::size_t offset, std::size_t size) {
    return clEnqueueWriteBuffer(queue, to, CL_TRUE, offset, size, host.data(), NO_EVENTS);
  }
  cl_int fill(cl_mem to, std::size_t pattern_size, std::size_t offset, std::size_t size) {
    return clEnqueueFillBuffer(queue, to, host.data(), pattern_size, offset, size, NO_EVENTS);
  }
  cl_int copy(cl_mem from, cl_mem to, std::size_t from_offset, std::size_t to_offset,
              std::size_t size) {
    return clEnqueueCopyBuffer(queue, from, to, from_offset, to_offset, size, NO_EVENTS);
  }
  cl_int migrate(cl_mem memory, cl_mem_migration_flags flags = 0) {
    return clEnqueueMigrateMemObjects(queue, 1, &memory, flags, NO_EVENTS);
  }

  static constexpr std::size_t capacity = 512;
  Bytes expected = counting(capacity);
  Bytes host = counting(capacity, 100);
  Memory buffer = buffer_of(expected);
};

TEST_F(ClBufferTransfer, WritesAndReadsOnlyTheGivenRange) {
  EXPECT_OK(write(buffer, 10, 20));
  std::memcpy(&expected[10], host.data(), 20);
  EXPECT_EQ(contents_of(buffer), expected);

  host.assign(capacity, 0);
  EXPECT_OK(read(buffer, capacity - 7, 7));
  EXPECT_EQ(slice(host, 0, 7), slice(expected, capacity - 7, 7));
  EXPECT_EQ(host[7], 0);
}

TEST_F(ClBufferTransfer, BlockingWriteLetsGoOfItsSource) {
  EXPECT_OK(write(buffer, 0, capacity));
  host.assign(capacity, 0);
  EXPECT_EQ(contents_of(buffer), counting(capacity, 100));
}

TEST_F(ClBufferTransfer, NonBlockingWriteTakesWhatAnEarlierReadBrought) {
  SKIP_ON(nvidia, "takes a small write's bytes before earlier commands have run");
  const Memory other = make_buffer(capacity);
  Event fetched, sent;
  EXPECT_OK(clEnqueueReadBuffer(queue, buffer, CL_FALSE, 0, capacity, host.data(), 0, nullptr,
                                fetched.out()));
  EXPECT_OK(clEnqueueWriteBuffer(queue, other, CL_FALSE, 0, capacity, host.data(), 0, nullptr,
                                 sent.out()));
  EXPECT_EQ(contents_of(other), expected);
  EXPECT_EQ(type_of(fetched), cl_command_type{CL_COMMAND_READ_BUFFER});
  EXPECT_EQ(type_of(sent), cl_command_type{CL_COMMAND_WRITE_BUFFER});
}

TEST_F(ClBufferTransfer, ReadAndWriteRejectBadRanges) {
  for (const auto& [offset, size] :
       {std::pair<std::size_t, std::size_t>{1, capacity}, {capacity, 1}, {SIZE_MAX - 1, 4}}) {
    SCOPED_TRACE(offset);
    if (offset > capacity && departs(nvidia, "crashes on a range that wraps around")) continue;
    EXPECT_OUT_OF_BOUNDS(read(buffer, offset, size));
    EXPECT_OUT_OF_BOUNDS(write(buffer, offset, size));
  }
  EXPECT_BAD_VALUE(clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, 4, nullptr, NO_EVENTS));
  EXPECT_BAD_VALUE(clEnqueueWriteBuffer(queue, buffer, CL_TRUE, 0, 4, nullptr, NO_EVENTS));
  EXPECT_EQ(contents_of(buffer), expected);
}

TEST_F(ClBufferTransfer, OfNoBytesChangesNothing) {
  EXPECT_OK(read(buffer, 0, 0));
  EXPECT_OK(write(buffer, 0, 0));
  EXPECT_OK(fill(buffer, 4, 0, 0));
  EXCEPT_ON(pocl, "rejects a copy of no bytes") { EXPECT_OK(copy(buffer, buffer, 0, 8, 0)); }
  EXPECT_EQ(contents_of(buffer), expected);
}

TEST_F(ClBufferTransfer, HostAccessFlagsLimitOnlyTheHost) {
  const Memory readable = buffer_of(expected, CL_MEM_HOST_READ_ONLY);
  const Memory writable = make_buffer(capacity, CL_MEM_HOST_WRITE_ONLY);
  const Memory closed = make_buffer(capacity, CL_MEM_HOST_NO_ACCESS);
  EXPECT_REJECTED(CL_INVALID_OPERATION, write(readable, 0, 4));
  EXPECT_REJECTED(CL_INVALID_OPERATION, write(closed, 0, 4));
  EXPECT_REJECTED(CL_INVALID_OPERATION, read(writable, 0, 4));
  EXPECT_REJECTED(CL_INVALID_OPERATION, read(closed, 0, 4));

  EXPECT_OK(write(writable, 0, capacity));
  EXPECT_OK(fill(closed, 4, 0, capacity));
  EXPECT_OK(copy(writable, closed, 0, 0, capacity));
  EXPECT_OK(copy(closed, readable, 0, 0, capacity));
  EXPECT_EQ(contents_of(readable), host);
}

TEST_F(ClBufferTransfer, KernelAccessFlagsDoNotLimitTheHost) {
  for (const cl_mem_flags flags : {CL_MEM_READ_ONLY, CL_MEM_WRITE_ONLY}) {
    const Memory limited = make_buffer(capacity, flags);
    EXPECT_OK(write(limited, 0, capacity));
    EXPECT_EQ(contents_of(limited), host);
  }
}

TEST_F(ClBufferTransfer, CopiesFromASourceThatIsReleasedMeanwhile) {
  Memory source = buffer_of(host);
  Event done;
  EXPECT_OK(clEnqueueCopyBuffer(queue, source, buffer, 3, 40, 17, 0, nullptr, done.out()));
  source.reset();
  std::memcpy(&expected[40], &host[3], 17);
  EXPECT_EQ(contents_of(buffer), expected);
  EXPECT_EQ(type_of(done), cl_command_type{CL_COMMAND_COPY_BUFFER});
}

TEST_F(ClBufferTransfer, CopiesWithinABufferUnlessTheRangesOverlap) {
  EXPECT_REJECTED(CL_MEM_COPY_OVERLAP, copy(buffer, buffer, 0, 15, 16));
  EXPECT_REJECTED(CL_MEM_COPY_OVERLAP, copy(buffer, buffer, 15, 0, 16));
  EXCEPT_ON(nvidia, "accepts a copy of a range onto itself") {
    EXPECT_REJECTED(CL_MEM_COPY_OVERLAP, copy(buffer, buffer, 8, 8, 1));
  }
  EXPECT_OK(copy(buffer, buffer, 0, 16, 16));
  std::memcpy(&expected[16], expected.data(), 16);
  EXPECT_EQ(contents_of(buffer), expected);
}

TEST_F(ClBufferTransfer, CopyStaysInsideBothBuffers) {
  const Memory small = make_buffer(16);
  EXPECT_OUT_OF_BOUNDS(copy(buffer, small, 0, 1, 16));
  EXPECT_OUT_OF_BOUNDS(copy(small, buffer, 1, 0, 16));
}

TEST_F(ClBufferTransfer, FillsWithPatternsOfEverySize) {
  for (std::size_t pattern_size = 1; pattern_size <= 128; pattern_size *= 2) {
    EXPECT_OK(fill(buffer, pattern_size, pattern_size, 2 * pattern_size));
    std::memcpy(&expected[pattern_size], host.data(), pattern_size);
    std::memcpy(&expected[2 * pattern_size], host.data(), pattern_size);
    EXPECT_EQ(contents_of(buffer), expected) << pattern_size;
  }
}

TEST_F(ClBufferTransfer, FillCopiesItsPatternAtOnce) {
  const Event gate = make_user_event();
  std::uint8_t pattern = 7;
  Event done;
  EXPECT_OK(
      clEnqueueFillBuffer(queue, buffer, &pattern, 1, 0, capacity, 1, gate.address(), done.out()));
  pattern = 8;
  EXPECT_OK(clSetUserEventStatus(gate, CL_COMPLETE));
  EXPECT_EQ(contents_of(buffer), Bytes(capacity, 7));
  EXPECT_EQ(type_of(done), cl_command_type{CL_COMMAND_FILL_BUFFER});
}

TEST_F(ClBufferTransfer, FillRejectsBadPatternsAndRanges) {
  EXCEPT_ON(nvidia, "crashes on a null pattern") {
    EXPECT_BAD_VALUE(clEnqueueFillBuffer(queue, buffer, nullptr, 4, 0, 4, NO_EVENTS));
  }
  EXPECT_BAD_VALUE(fill(buffer, 0, 0, 4));
  EXPECT_BAD_VALUE(fill(buffer, 3, 0, 6));
  EXPECT_BAD_VALUE(fill(buffer, 256, 0, 256));
  EXCEPT_ON(nvidia, "accepts a range that is no multiple of the pattern") {
    EXPECT_BAD_VALUE(fill(buffer, 4, 2, 4));
    EXPECT_BAD_VALUE(fill(buffer, 4, 0, 6));
  }
  EXPECT_OUT_OF_BOUNDS(fill(buffer, 4, 4, capacity));
  EXPECT_EQ(contents_of(buffer), expected);
}

TEST_F(ClBufferTransfer, MigrationKeepsTheContents) {
  Event done;
  EXPECT_OK(clEnqueueMigrateMemObjects(queue, 1, buffer.address(), 0, 0, nullptr, done.out()));
  EXPECT_OK(migrate(buffer, CL_MIGRATE_MEM_OBJECT_HOST));
  EXPECT_EQ(contents_of(buffer), expected);
  EXPECT_EQ(type_of(done), cl_command_type{CL_COMMAND_MIGRATE_MEM_OBJECTS});
  EXPECT_OK(migrate(buffer, CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED));
}

TEST_F(ClBufferTransfer, MigrationRejectsBadArguments) {
  EXPECT_BAD_VALUE(clEnqueueMigrateMemObjects(queue, 0, buffer.address(), 0, NO_EVENTS));
  EXPECT_BAD_VALUE(clEnqueueMigrateMemObjects(queue, 1, nullptr, 0, NO_EVENTS));
  EXPECT_BAD_VALUE(migrate(buffer, 1 << 20));
}

TEST_F(ClBufferTransfer, RejectsANullBuffer) {
  EXPECT_REJECTED(CL_INVALID_MEM_OBJECT, read(nullptr, 0, 4));
  EXPECT_REJECTED(CL_INVALID_MEM_OBJECT, write(nullptr, 0, 4));
  EXPECT_REJECTED(CL_INVALID_MEM_OBJECT, fill(nullptr, 4, 0, 4));
  EXPECT_REJECTED(CL_INVALID_MEM_OBJECT, copy(nullptr, buffer, 0, 0, 4));
  EXPECT_REJECTED(CL_INVALID_MEM_OBJECT, copy(buffer, nullptr, 0, 0, 4));
  EXPECT_REJECTED(CL_INVALID_MEM_OBJECT, migrate(nullptr));
}

TEST_F(ClBufferTransfer, RejectsAnotherContextsBuffer) {
  const Context other = make_context();
  const Memory foreign = own(clCreateBuffer(other, 0, 16, nullptr, &error));
  EXPECT_WRONG_CONTEXT(read(foreign, 0, 4));
  EXPECT_WRONG_CONTEXT(write(foreign, 0, 4));
  EXPECT_WRONG_CONTEXT(fill(foreign, 4, 0, 4));
  EXPECT_WRONG_CONTEXT(copy(foreign, buffer, 0, 0, 4));
  EXPECT_WRONG_CONTEXT(copy(buffer, foreign, 0, 0, 4));
  EXPECT_WRONG_CONTEXT(migrate(foreign));
}

}  // namespace
}  // namespace gpumock::conformance::buffer_transfer
