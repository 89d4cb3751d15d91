// Mapping buffers.
#include "unittests/mock_opencl/conformance/support.hpp"

namespace gpumock::conformance::buffer_map {
namespace {

class ClBufferMap : public QueueTest {
 protected:
  void* try_map(cl_mem memory, cl_map_flags flags, std::size_t offset, std::size_t size) {
    return clEnqueueMapBuffer(queue, memory, CL_TRUE, flags, offset, size, NO_EVENTS, &error);
  }
  void* map(cl_mem memory, cl_map_flags flags, std::size_t offset, std::size_t size) {
    void* mapped = try_map(memory, flags, offset, size);
    require_created(mapped);
    return mapped;
  }
  void unmap(cl_mem memory, void* mapped) {
    EXPECT_OK(clEnqueueUnmapMemObject(queue, memory, mapped, NO_EVENTS));
    EXPECT_OK(clFinish(queue));
  }
  cl_uint map_count() const {
    return Info{clGetMemObjectInfo, buffer}.get<cl_uint>(CL_MEM_MAP_COUNT);
  }

  Bytes expected = counting(2048);
  Memory buffer = buffer_of(expected);
};

TEST_F(ClBufferMap, ShowsWhatEarlierCommandsWrote) {
  Event mapping, unmapping;
  EXPECT_OK(clEnqueueWriteBuffer(queue, buffer, CL_FALSE, 12, 4, "abc", NO_EVENTS));
  void* mapped = clEnqueueMapBuffer(queue, buffer, CL_FALSE, CL_MAP_READ, 8, 16, 0, nullptr,
                                    mapping.out(), &error);
  require_created(mapped);
  EXPECT_OK(clWaitForEvents(1, mapping.address()));
  std::memcpy(&expected[12], "abc", 4);
  EXPECT_EQ(bytes_at(mapped, 16), slice(expected, 8, 16));
  EXPECT_OK(clEnqueueUnmapMemObject(queue, buffer, mapped, 0, nullptr, unmapping.out()));
  EXPECT_EQ(type_of(mapping), cl_command_type{CL_COMMAND_MAP_BUFFER});
  EXPECT_EQ(type_of(unmapping), cl_command_type{CL_COMMAND_UNMAP_MEM_OBJECT});
}

TEST_F(ClBufferMap, ForWritingKeepsTheBytesThatTheHostLeavesAlone) {
  void* mapped = map(buffer, CL_MAP_WRITE, 32, 64);
  std::memcpy(mapped, "abc", 4);
  unmap(buffer, mapped);
  std::memcpy(&expected[32], "abc", 4);
  EXPECT_EQ(contents_of(buffer), expected);
}

TEST_F(ClBufferMap, InvalidatingReplacesOnlyTheRegion) {
  void* mapped = map(buffer, CL_MAP_WRITE_INVALIDATE_REGION, 32, 64);
  std::memset(mapped, 9, 64);
  unmap(buffer, mapped);
  std::memset(&expected[32], 9, 64);
  EXPECT_EQ(contents_of(buffer), expected);
}

TEST_F(ClBufferMap, OfASubBufferStartsAtItsOrigin) {
  const std::size_t origin = sub_buffer_alignment();
  const Memory part = make_sub_buffer(buffer, {origin, 64});
  void* mapped = map(part, CL_MAP_READ | CL_MAP_WRITE, 8, 4);
  EXPECT_EQ(bytes_at(mapped, 4), slice(expected, origin + 8, 4));
  std::memcpy(mapped, "abc", 4);
  unmap(part, mapped);
  std::memcpy(&expected[origin + 8], "abc", 4);
  EXPECT_EQ(contents_of(buffer), expected);
}

TEST_F(ClBufferMap, OfHostMemoryUpdatesAndReturnsThatMemory) {
  Bytes host(64);
  const Memory on_host = make_buffer(64, CL_MEM_USE_HOST_PTR, host.data());
  EXPECT_OK(clEnqueueCopyBuffer(queue, buffer, on_host, 0, 0, 64, NO_EVENTS));
  void* mapped = map(on_host, CL_MAP_READ | CL_MAP_WRITE, 16, 32);
  EXPECT_EQ(mapped, &host[16]);
  EXPECT_EQ(slice(host, 16, 32), slice(expected, 16, 32));
  host[16] = expected[16] = 0;
  unmap(on_host, mapped);
  EXPECT_EQ(contents_of(on_host), slice(expected, 0, 64));
}

TEST_F(ClBufferMap, CountsOverlappingReadMappings) {
  void* first = map(buffer, CL_MAP_READ, 0, 64);
  void* second = map(buffer, CL_MAP_READ, 0, 64);
  EXPECT_EQ(map_count(), 2U);
  unmap(buffer, first);
  EXPECT_EQ(map_count(), 1U);
  EXPECT_EQ(bytes_at(second, 64), slice(expected, 0, 64));
  unmap(buffer, second);
  EXPECT_EQ(map_count(), 0U);
}

TEST_F(ClBufferMap, AllowsDisjointWriteMappings) {
  void* low = map(buffer, CL_MAP_WRITE, 0, 4);
  void* high = map(buffer, CL_MAP_WRITE, 4, 4);
  std::memcpy(low, "abc", 4);
  std::memcpy(high, "def", 4);
  unmap(buffer, high);
  unmap(buffer, low);
  EXPECT_EQ(slice(contents_of(buffer), 0, 8), bytes_at("abc\0def", 8));
}

TEST_F(ClBufferMap, RejectsBadArguments) {
  EXPECT_OUT_OF_BOUNDS(try_map(buffer, CL_MAP_READ, 1, expected.size()));
  EXCEPT_ON(nvidia, "maps no bytes without an error") {
    EXPECT_BAD_VALUE(try_map(buffer, CL_MAP_READ, 0, 0));
  }
  EXCEPT_ON(pocl, "ignores unknown map flags") { EXPECT_BAD_VALUE(try_map(buffer, 1 << 20, 0, 4)); }
  EXCEPT_ON(pocl | nvidia, "accepts map flags that exclude each other") {
    EXPECT_BAD_VALUE(try_map(buffer, CL_MAP_READ | CL_MAP_WRITE_INVALIDATE_REGION, 0, 4));
  }
  EXPECT_REJECTED(CL_INVALID_MEM_OBJECT, try_map(nullptr, CL_MAP_READ, 0, 4));
  EXCEPT_ON(nvidia, "calls a bad wait list a bad value") {
    EXPECT_REJECTED(
        CL_INVALID_EVENT_WAIT_LIST,
        clEnqueueMapBuffer(queue, buffer, CL_TRUE, CL_MAP_READ, 0, 4, 1, nullptr, nullptr, &error));
  }
  EXPECT_EQ(map_count(), 0U);

  const Context other = make_context();
  const Memory foreign = own(clCreateBuffer(other, 0, 16, nullptr, &error));
  EXPECT_WRONG_CONTEXT(try_map(foreign, CL_MAP_READ, 0, 4));
}

TEST_F(ClBufferMap, FollowsTheHostAccessFlags) {
  const Memory readable = make_buffer(16, CL_MEM_HOST_READ_ONLY);
  const Memory writable = make_buffer(16, CL_MEM_HOST_WRITE_ONLY);
  const Memory closed = make_buffer(16, CL_MEM_HOST_NO_ACCESS);
  unmap(readable, map(readable, CL_MAP_READ, 0, 16));
  unmap(writable, map(writable, CL_MAP_WRITE, 0, 16));
  EXPECT_REJECTED(CL_INVALID_OPERATION, try_map(writable, CL_MAP_READ, 0, 16));
  EXPECT_REJECTED(CL_INVALID_OPERATION, try_map(closed, CL_MAP_READ, 0, 16));
  for (const cl_map_flags flags : {CL_MAP_WRITE, CL_MAP_WRITE_INVALIDATE_REGION}) {
    EXCEPT_ON(nvidia, "ignores host access flags when it invalidates") {
      EXPECT_REJECTED(CL_INVALID_OPERATION, try_map(readable, flags, 0, 16));
      EXPECT_REJECTED(CL_INVALID_OPERATION, try_map(closed, flags, 0, 16));
    }
  }
}

TEST_F(ClBufferMap, UnmapTakesOnlyALiveMappingOfThatBuffer) {
  const Memory other = make_buffer(16);
  auto* mapped = static_cast<char*>(map(buffer, CL_MAP_READ, 0, 16));
  EXPECT_BAD_VALUE(clEnqueueUnmapMemObject(queue, buffer, nullptr, NO_EVENTS));
  EXPECT_BAD_VALUE(clEnqueueUnmapMemObject(queue, buffer, mapped + 1, NO_EVENTS));
  EXPECT_BAD_VALUE(clEnqueueUnmapMemObject(queue, other, mapped, NO_EVENTS));
  EXPECT_REJECTED(CL_INVALID_EVENT_WAIT_LIST,
                  clEnqueueUnmapMemObject(queue, buffer, mapped, 1, nullptr, nullptr));
  unmap(buffer, mapped);
  EXPECT_BAD_VALUE(clEnqueueUnmapMemObject(queue, buffer, mapped, NO_EVENTS));
}

}  // namespace
}  // namespace gpumock::conformance::buffer_map
