// Creating buffers and sub-buffers, their flags and their queries.
#include <gpumock/objects.hpp>

#include "unittests/mock_opencl/conformance/support.hpp"

namespace gpumock::conformance::buffer {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

using ClBuffer = QueueTest;

cl_mem_flags flags_of(cl_mem memory) {
  return Info{clGetMemObjectInfo, memory}.get<cl_mem_flags>(CL_MEM_FLAGS);
}

TEST_F(ClBuffer, DescribesItself) {
  const Memory buffer = make_buffer(100, CL_MEM_READ_ONLY | CL_MEM_ALLOC_HOST_PTR);
  const Info info{clGetMemObjectInfo, buffer};
  EXPECT_EQ(info.get<cl_mem_object_type>(CL_MEM_TYPE), cl_mem_object_type{CL_MEM_OBJECT_BUFFER});
  EXPECT_EQ(flags_of(buffer), cl_mem_flags{CL_MEM_READ_ONLY | CL_MEM_ALLOC_HOST_PTR});
  EXPECT_EQ(info.get<std::size_t>(CL_MEM_SIZE), 100U);
  EXPECT_EQ(info.get<void*>(CL_MEM_HOST_PTR), nullptr);
  EXPECT_EQ(info.get<cl_uint>(CL_MEM_MAP_COUNT), 0U);
  EXPECT_EQ(info.get<cl_uint>(CL_MEM_REFERENCE_COUNT), 1U);
  EXPECT_EQ(info.get<cl_context>(CL_MEM_CONTEXT), context.get());
  EXPECT_EQ(info.get<cl_mem>(CL_MEM_ASSOCIATED_MEMOBJECT), nullptr);
  EXPECT_EQ(info.get<std::size_t>(CL_MEM_OFFSET), 0U);
  EXPECT_FALSE(info.get<cl_bool>(CL_MEM_USES_SVM_POINTER));
  EXPECT_THAT(info.bytes(CL_MEM_PROPERTIES), IsEmpty());
  info.expect_bad_queries_rejected(CL_MEM_SIZE);
}

TEST_F(ClBuffer, WithNoFlagsIsReadWrite) {
  EXPECT_EQ(flags_of(make_buffer(4)), cl_mem_flags{CL_MEM_READ_WRITE});
}

TEST_F(ClBuffer, IsCounted) {
  const Memory buffer = make_buffer(4);
  EXPECT_REFCOUNT_DELTA(buffer.get(), +1, EXPECT_OK(clRetainMemObject(buffer)));
  EXPECT_REFCOUNT_DELTA(buffer.get(), -1, EXPECT_OK(clReleaseMemObject(buffer)));
}

TEST_F(ClBuffer, CopiesTheHostsBytesWhenItIsMade) {
  for (const cl_mem_flags extra : {0, CL_MEM_ALLOC_HOST_PTR}) {
    Bytes host = counting(64);
    const Memory buffer = make_buffer(64, CL_MEM_COPY_HOST_PTR | extra, host.data());
    host.assign(64, 0);
    EXPECT_EQ(contents_of(buffer), counting(64));
    EXPECT_EQ(Info(clGetMemObjectInfo, buffer).get<void*>(CL_MEM_HOST_PTR), nullptr);
  }
}

TEST_F(ClBuffer, UsesTheHostsMemory) {
  Bytes host = counting(64);
  const Memory buffer = make_buffer(64, CL_MEM_USE_HOST_PTR, host.data());
  EXPECT_EQ(Info(clGetMemObjectInfo, buffer).get<void*>(CL_MEM_HOST_PTR), host.data());
  EXPECT_EQ(contents_of(buffer), counting(64));
}

TEST_F(ClBuffer, TakesTheHostsMemoryAsItIsAtTheFirstUse) {
  Bytes host(64);
  const Memory buffer = make_buffer(64, CL_MEM_USE_HOST_PTR, host.data());
  std::ranges::copy(counting(64), host.begin());
  EXPECT_EQ(contents_of(buffer), counting(64));
}

TEST_F(ClBuffer, ReturnsItsPropertiesAsGiven) {
  const cl_mem_properties none[] = {0};
  const Memory buffer = own(clCreateBufferWithProperties(context, none, 0, 8, nullptr, &error));
  EXPECT_THAT(Info(clGetMemObjectInfo, buffer).list<cl_mem_properties>(CL_MEM_PROPERTIES),
              ElementsAre(0U));
  const Memory plain = own(clCreateBufferWithProperties(context, nullptr, 0, 8, nullptr, &error));
  EXPECT_THAT(Info(clGetMemObjectInfo, plain).bytes(CL_MEM_PROPERTIES), IsEmpty());

  const cl_mem_properties unknown[] = {0x7FFF, 1, 0};
  EXPECT_REJECTED(CL_INVALID_PROPERTY,
                  clCreateBufferWithProperties(context, unknown, 0, 8, nullptr, &error));
}

TEST_F(ClBuffer, RejectsBadSizesAndHostPointers) {
  Bytes host(8);
  const auto largest = device_value<cl_ulong>(CL_DEVICE_MAX_MEM_ALLOC_SIZE);
  EXPECT_REJECTED(CL_INVALID_BUFFER_SIZE, clCreateBuffer(context, 0, 0, nullptr, &error));
  EXCEPT_ON(nvidia, "makes buffers beyond its limit") {
    EXPECT_REJECTED(CL_INVALID_BUFFER_SIZE,
                    clCreateBuffer(context, 0, largest + 1, nullptr, &error));
  }
  EXPECT_REJECTED(CL_INVALID_HOST_PTR, clCreateBuffer(context, 0, 8, host.data(), &error));
  for (const cl_mem_flags flags : {CL_MEM_USE_HOST_PTR, CL_MEM_COPY_HOST_PTR}) {
    EXPECT_REJECTED(CL_INVALID_HOST_PTR, clCreateBuffer(context, flags, 8, nullptr, &error));
  }
}

TEST_F(ClBuffer, RejectsFlagsThatExcludeEachOther) {
  for (const cl_mem_flags flags :
       {CL_MEM_READ_WRITE | CL_MEM_READ_ONLY, CL_MEM_READ_WRITE | CL_MEM_WRITE_ONLY,
        CL_MEM_READ_ONLY | CL_MEM_WRITE_ONLY, CL_MEM_HOST_READ_ONLY | CL_MEM_HOST_WRITE_ONLY,
        CL_MEM_HOST_READ_ONLY | CL_MEM_HOST_NO_ACCESS,
        CL_MEM_HOST_WRITE_ONLY | CL_MEM_HOST_NO_ACCESS, 1 << 20}) {
    SCOPED_TRACE(flags);
    EXPECT_BAD_VALUE(clCreateBuffer(context, flags, 8, nullptr, &error));
  }
  Bytes host(8);
  for (const cl_mem_flags flags : {CL_MEM_ALLOC_HOST_PTR, CL_MEM_COPY_HOST_PTR}) {
    EXCEPT_ON(nvidia, "accepts USE_HOST_PTR beside other host pointer flags") {
      EXPECT_BAD_VALUE(
          clCreateBuffer(context, CL_MEM_USE_HOST_PTR | flags, 8, host.data(), &error));
    }
  }
}

class ClSubBuffer : public QueueTest {
 protected:
  cl_mem create(cl_mem from, cl_buffer_region region, cl_mem_flags flags = 0) {
    return clCreateSubBuffer(from, flags, CL_BUFFER_CREATE_TYPE_REGION, &region, &error);
  }

  const std::size_t step = sub_buffer_alignment();
  Bytes initial = counting(4 * step);
  Memory parent = buffer_of(initial);
};

TEST_F(ClSubBuffer, DescribesItself) {
  const Memory on_host = make_buffer(initial.size(), CL_MEM_USE_HOST_PTR, initial.data());
  const Memory part = make_sub_buffer(on_host, {step, 24});
  const Info info{clGetMemObjectInfo, part};
  EXPECT_EQ(info.get<cl_mem_object_type>(CL_MEM_TYPE), cl_mem_object_type{CL_MEM_OBJECT_BUFFER});
  EXPECT_EQ(info.get<cl_mem>(CL_MEM_ASSOCIATED_MEMOBJECT), on_host.get());
  EXPECT_EQ(info.get<std::size_t>(CL_MEM_OFFSET), step);
  EXPECT_EQ(info.get<std::size_t>(CL_MEM_SIZE), 24U);
  EXPECT_EQ(info.get<void*>(CL_MEM_HOST_PTR), &initial[step]);
  EXPECT_EQ(info.get<cl_context>(CL_MEM_CONTEXT), context.get());
}

TEST_F(ClSubBuffer, SharesItsParentsBytes) {
  const Memory part = make_sub_buffer(parent, {step, 16});
  EXPECT_EQ(contents_of(part), slice(initial, step, 16));
  EXPECT_OK(clEnqueueWriteBuffer(queue, part, CL_TRUE, 4, 4, "abc", NO_EVENTS));
  std::memcpy(&initial[step + 4], "abc", 4);
  EXPECT_EQ(contents_of(parent), initial);
}

TEST_F(ClSubBuffer, KeepsItsParentAlive) {
  const Memory part = make_sub_buffer(parent, {step, 16});
  parent.reset();
  EXPECT_EQ(contents_of(part), slice(initial, step, 16));
}

TEST_F(ClSubBuffer, InheritsTheFlagsThatItDoesNotNarrow) {
  const Memory limited = buffer_of(initial, CL_MEM_READ_ONLY | CL_MEM_HOST_READ_ONLY);
  EXPECT_EQ(flags_of(make_sub_buffer(limited, {0, 8})), flags_of(limited));
  EXPECT_EQ(flags_of(make_sub_buffer(limited, {0, 8}, CL_MEM_HOST_NO_ACCESS)),
            cl_mem_flags{CL_MEM_READ_ONLY | CL_MEM_HOST_NO_ACCESS | CL_MEM_COPY_HOST_PTR});
  EXPECT_REJECTED(CL_INVALID_OPERATION,
                  clEnqueueWriteBuffer(queue, make_sub_buffer(limited, {0, 8}), CL_TRUE, 0, 4,
                                       "abc", NO_EVENTS));
}

TEST_F(ClSubBuffer, CannotWidenItsParentsAccess) {
  const std::pair<cl_mem_flags, cl_mem_flags> conflicts[] = {
      {CL_MEM_WRITE_ONLY, CL_MEM_READ_WRITE},
      {CL_MEM_WRITE_ONLY, CL_MEM_READ_ONLY},
      {CL_MEM_READ_ONLY, CL_MEM_READ_WRITE},
      {CL_MEM_READ_ONLY, CL_MEM_WRITE_ONLY},
      {CL_MEM_HOST_WRITE_ONLY, CL_MEM_HOST_READ_ONLY},
      {CL_MEM_HOST_READ_ONLY, CL_MEM_HOST_WRITE_ONLY},
      {CL_MEM_HOST_NO_ACCESS, CL_MEM_HOST_READ_ONLY},
      {CL_MEM_HOST_NO_ACCESS, CL_MEM_HOST_WRITE_ONLY},
      {0, CL_MEM_USE_HOST_PTR},
      {0, CL_MEM_ALLOC_HOST_PTR},
      {0, CL_MEM_COPY_HOST_PTR},
  };
  for (const auto& [outer, inner] : conflicts) {
    SCOPED_TRACE(testing::Message() << outer << " and " << inner);
    EXPECT_BAD_VALUE(create(make_buffer(8, outer), {0, 8}, inner));
  }
}

TEST_F(ClSubBuffer, RejectsBadRegions) {
  const cl_buffer_region region{0, 8};
  EXPECT_BAD_VALUE(clCreateSubBuffer(parent, 0, 0x7FFF, &region, &error));
  EXPECT_BAD_VALUE(clCreateSubBuffer(parent, 0, CL_BUFFER_CREATE_TYPE_REGION, nullptr, &error));
  EXPECT_REJECTED(CL_INVALID_BUFFER_SIZE, create(parent, {0, 0}));
  EXCEPT_ON(nvidia, "checks no sub-buffer's parent, alignment or bounds") {
    EXPECT_REJECTED(CL_INVALID_MEM_OBJECT, create(make_sub_buffer(parent, region), region));
    EXPECT_REJECTED(CL_MISALIGNED_SUB_BUFFER_OFFSET, create(parent, {1, 8}));
    EXPECT_BAD_VALUE(create(parent, {step, 3 * step + 1}));
  }
}

TEST_F(ClSubBuffer, BoundsTransfersThatWouldStayInsideTheParent) {
  const Memory part = make_sub_buffer(parent, {step, 16});
  EXPECT_OUT_OF_BOUNDS(clEnqueueWriteBuffer(queue, part, CL_TRUE, 13, 4, "abc", NO_EVENTS));
  EXPECT_EQ(contents_of(parent), initial);
}

TEST_F(ClSubBuffer, CopiesToASiblingUnlessTheyOverlap) {
  const Memory low = make_sub_buffer(parent, {0, 2 * step});
  const Memory high = make_sub_buffer(parent, {step, 2 * step});
  const Memory last = make_sub_buffer(parent, {3 * step, step});
  EXPECT_OK(clEnqueueCopyBuffer(queue, low, last, 0, 0, step, NO_EVENTS));
  EXPECT_EQ(contents_of(last), slice(initial, 0, step));
  EXCEPT_ON(nvidia, "misses overlap between sub-buffers") {
    EXPECT_REJECTED(CL_MEM_COPY_OVERLAP,
                    clEnqueueCopyBuffer(queue, low, high, step, 4, 8, NO_EVENTS));
  }
}

}  // namespace
}  // namespace gpumock::conformance::buffer
