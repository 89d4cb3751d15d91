// Shared virtual memory.
#include <atomic>
#include <thread>

#include "unittests/mock_opencl/conformance/support.hpp"

namespace gpumock::conformance::svm {
namespace {

using testing::ElementsAre;

class ClSvm : public QueueTest {
 protected:
  void SetUp() override {
    NEEDS_FEATURE(device_value<cl_device_svm_capabilities>(CL_DEVICE_SVM_CAPABILITIES) &
                      CL_DEVICE_SVM_COARSE_GRAIN_BUFFER,
                  "coarse-grained SVM");
    shared = static_cast<std::uint8_t*>(clSVMAlloc(context, CL_MEM_READ_WRITE, capacity, 0));
    ASSERT_NE(shared, nullptr);
    EXPECT_OK(copy(shared, expected.data(), capacity));
  }

  void TearDown() override {
    QueueTest::TearDown();
    if (shared) clSVMFree(context, shared);
  }

  cl_int copy(void* to, const void* from, std::size_t size) {
    return clEnqueueSVMMemcpy(queue, CL_TRUE, to, from, size, 0, nullptr, done.out());
  }
  cl_int fill(void* to, const void* pattern, std::size_t pattern_size, std::size_t size) {
    return clEnqueueSVMMemFill(queue, to, pattern, pattern_size, size, 0, nullptr, done.out());
  }
  Bytes contents() {
    Bytes bytes(capacity);
    EXPECT_OK(clEnqueueSVMMemcpy(queue, CL_TRUE, bytes.data(), shared, capacity, NO_EVENTS));
    return bytes;
  }
  // clSVMAlloc has no code to give, so a null result stands for one.
  cl_int try_allocate(cl_svm_mem_flags flags, std::size_t size, cl_uint alignment) {
    void* memory = clSVMAlloc(context, flags, size, alignment);
    if (memory) clSVMFree(context, memory);
    return memory ? CL_SUCCESS : CL_INVALID_VALUE;
  }

  static constexpr std::size_t capacity = 512;
  Bytes expected = counting(capacity);
  std::uint8_t* shared = nullptr;
  Event done;
};

TEST_F(ClSvm, IsAlignedForTheLargestType) {
  EXPECT_EQ(reinterpret_cast<std::uintptr_t>(shared) % sizeof(cl_long16), 0U);
  EXPECT_OK(try_allocate(CL_MEM_READ_ONLY, 1, 64));
  EXPECT_OK(try_allocate(0, 1, 0));
  clSVMFree(context, nullptr);
}

TEST_F(ClSvm, AllocationRejectsBadArguments) {
  EXPECT_BAD_VALUE(try_allocate(CL_MEM_READ_WRITE, 0, 0));
  EXPECT_BAD_VALUE(
      try_allocate(CL_MEM_READ_WRITE, device_value<cl_ulong>(CL_DEVICE_MAX_MEM_ALLOC_SIZE) + 1, 0));
  EXPECT_BAD_VALUE(try_allocate(CL_MEM_READ_WRITE, 8, 3));
  EXPECT_BAD_VALUE(try_allocate(CL_MEM_READ_ONLY | CL_MEM_WRITE_ONLY, 8, 0));
  EXPECT_BAD_VALUE(try_allocate(CL_MEM_READ_WRITE | CL_MEM_SVM_ATOMICS, 8, 0));
  EXCEPT_ON(pocl, "ignores flags that only buffers have") {
    EXPECT_BAD_VALUE(try_allocate(CL_MEM_READ_WRITE | CL_MEM_USE_HOST_PTR, 8, 0));
  }
}

TEST_F(ClSvm, CopiesWithinAnAllocationUnlessTheRangesOverlap) {
  EXPECT_OK(copy(shared + 100, shared + 3, 20));
  EXPECT_EQ(type_of(done), cl_command_type{CL_COMMAND_SVM_MEMCPY});
  std::memcpy(&expected[100], &expected[3], 20);
  EXPECT_REJECTED(CL_MEM_COPY_OVERLAP, copy(shared + 19, shared, 20));
  EXPECT_BAD_VALUE(copy(nullptr, shared, 4));
  EXPECT_BAD_VALUE(copy(shared, nullptr, 4));
  EXPECT_EQ(contents(), expected);
}

TEST_F(ClSvm, CopiesBetweenHostPointers) {
  Bytes target(capacity);
  EXPECT_OK(copy(target.data(), expected.data(), capacity));
  EXPECT_EQ(target, expected);
}

TEST_F(ClSvm, FillsARange) {
  EXPECT_OK(fill(shared + 16, "abc", 4, 8));
  EXPECT_EQ(type_of(done), cl_command_type{CL_COMMAND_SVM_MEMFILL});
  std::memcpy(&expected[16], "abc\0abc", 8);
  EXPECT_EQ(contents(), expected);
}

TEST_F(ClSvm, FillRejectsBadPatterns) {
  const void* pattern = expected.data();
  EXPECT_BAD_VALUE(fill(nullptr, pattern, 4, 4));
  EXCEPT_ON(pocl, "crashes on a null pattern") { EXPECT_BAD_VALUE(fill(shared, nullptr, 4, 4)); }
  EXPECT_BAD_VALUE(fill(shared + 2, pattern, 4, 4));
  EXPECT_BAD_VALUE(fill(shared, pattern, 0, 4));
  EXPECT_BAD_VALUE(fill(shared, pattern, 3, 6));
  EXPECT_BAD_VALUE(fill(shared, pattern, 256, 256));
  EXPECT_BAD_VALUE(fill(shared, pattern, 4, 6));
}

TEST_F(ClSvm, IsTheHostsWhileItIsMapped) {
  EXPECT_OK(clEnqueueSVMMap(queue, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, shared, capacity, 0,
                            nullptr, done.out()));
  EXPECT_EQ(type_of(done), cl_command_type{CL_COMMAND_SVM_MAP});
  EXPECT_EQ(bytes_at(shared, capacity), expected);
  shared[9] = expected[9] = 0;
  EXPECT_OK(clEnqueueSVMUnmap(queue, shared, 0, nullptr, done.out()));
  EXPECT_EQ(type_of(done), cl_command_type{CL_COMMAND_SVM_UNMAP});
  EXPECT_EQ(contents(), expected);
}

TEST_F(ClSvm, MapRejectsBadArguments) {
  EXPECT_BAD_VALUE(clEnqueueSVMMap(queue, CL_TRUE, CL_MAP_READ, nullptr, 4, NO_EVENTS));
  EXPECT_BAD_VALUE(clEnqueueSVMMap(queue, CL_TRUE, CL_MAP_READ, shared, 0, NO_EVENTS));
  EXCEPT_ON(pocl, "ignores unknown map flags") {
    EXPECT_BAD_VALUE(clEnqueueSVMMap(queue, CL_TRUE, 1 << 20, shared, 4, NO_EVENTS));
  }
  EXPECT_BAD_VALUE(clEnqueueSVMUnmap(queue, nullptr, NO_EVENTS));
}

TEST_F(ClSvm, MigrationKeepsTheContents) {
  const void* pointers[] = {shared};
  EXPECT_OK(clEnqueueSVMMigrateMem(queue, 1, pointers, nullptr, 0, 0, nullptr, done.out()));
  EXPECT_EQ(type_of(done), cl_command_type{CL_COMMAND_SVM_MIGRATE_MEM});
  EXPECT_EQ(contents(), expected);

  const std::size_t too_many = capacity + 1;
  EXPECT_BAD_VALUE(clEnqueueSVMMigrateMem(queue, 0, pointers, nullptr, 0, NO_EVENTS));
  EXPECT_BAD_VALUE(clEnqueueSVMMigrateMem(queue, 1, nullptr, nullptr, 0, NO_EVENTS));
  EXCEPT_ON(nvidia, "ignores unknown migration flags") {
    EXPECT_BAD_VALUE(clEnqueueSVMMigrateMem(queue, 1, pointers, nullptr, 1 << 20, NO_EVENTS));
  }
  EXCEPT_ON(pocl | nvidia, "does not check the sizes") {
    EXPECT_OUT_OF_BOUNDS(clEnqueueSVMMigrateMem(queue, 1, pointers, &too_many, 0, NO_EVENTS));
  }
}

TEST_F(ClSvm, IsFreedInQueueOrder) {
  Bytes target(capacity);
  void* pointers[] = {std::exchange(shared, nullptr)};
  EXPECT_BAD_VALUE(clEnqueueSVMFree(queue, 1, nullptr, nullptr, nullptr, NO_EVENTS));
  EXPECT_BAD_VALUE(clEnqueueSVMFree(queue, 0, pointers, nullptr, nullptr, NO_EVENTS));
  EXPECT_OK(clEnqueueSVMMemcpy(queue, CL_FALSE, target.data(), pointers[0], capacity, NO_EVENTS));
  EXPECT_OK(clEnqueueSVMFree(queue, 1, pointers, nullptr, nullptr, 0, nullptr, done.out()));
  EXPECT_OK(clFinish(queue));
  EXPECT_EQ(type_of(done), cl_command_type{CL_COMMAND_SVM_FREE});
  EXPECT_EQ(target, expected);
}

TEST_F(ClSvm, LeavesFreeingToTheCallbackIfThereIsOne) {
  CallbackLog log;
  void* pointers[] = {shared};
  const auto note = [](cl_command_queue, cl_uint count, void** given, void* data) {
    for (cl_uint i = 0; i < count; ++i)
      static_cast<CallbackLog*>(data)->record(reinterpret_cast<std::intptr_t>(given[i]));
  };
  EXPECT_OK(clEnqueueSVMFree(queue, 1, pointers, note, &log, NO_EVENTS));
  EXPECT_OK(clFinish(queue));
  EXPECT_THAT(log.await(1), ElementsAre(reinterpret_cast<std::intptr_t>(shared)));
  EXPECT_EQ(contents(), expected);
}

TEST_F(ClSvm, BacksABuffer) {
  const Memory buffer = make_buffer(capacity, CL_MEM_USE_HOST_PTR, shared);
  EXPECT_TRUE(Info(clGetMemObjectInfo, buffer).get<cl_bool>(CL_MEM_USES_SVM_POINTER));
  EXPECT_OK(clEnqueueWriteBuffer(queue, buffer, CL_TRUE, 8, 4, "abc", NO_EVENTS));
  std::memcpy(&expected[8], "abc", 4);
  EXPECT_EQ(contents(), expected);
  const auto create_larger = [&](cl_mem_flags flags) {
    return clCreateBuffer(context, flags, capacity + 1, shared, &error);
  };
  EXPECT_REJECTED_AS("out-of-bounds", CL_INVALID_BUFFER_SIZE, create_larger(CL_MEM_USE_HOST_PTR));
  EXCEPT_ON(pocl, "copies from beyond the allocation") {
    EXPECT_REJECTED_AS("out-of-bounds", CL_INVALID_BUFFER_SIZE,
                       create_larger(CL_MEM_COPY_HOST_PTR));
  }
}

TEST_F(ClSvm, ReachesAKernelFromInsideAnAllocation) {
  const Kernel kernel = make_kernel(
      build("kernel void clear(global uchar* bytes) { bytes[get_global_id(0)] = 0; }"), "clear");
  const std::size_t count = 8;
  EXPECT_REJECTED(CL_INVALID_ARG_INDEX, clSetKernelArgSVMPointer(kernel, 1, shared));
  EXPECT_OK(clSetKernelArgSVMPointer(kernel, 0, shared + 32));
  EXPECT_OK(clEnqueueNDRangeKernel(queue, kernel, 1, nullptr, &count, nullptr, NO_EVENTS));
  std::memset(&expected[32], 0, count);
  EXPECT_EQ(contents(), expected);
}

TEST_F(ClSvm, IsDeclaredToAKernel) {
  const Kernel kernel = make_kernel(build("kernel void nothing() {}"), "nothing");
  const cl_bool no = CL_FALSE, yes = CL_TRUE;
  EXPECT_OK(clSetKernelExecInfo(kernel, CL_KERNEL_EXEC_INFO_SVM_PTRS, sizeof shared, &shared));
  EXPECT_OK(clSetKernelExecInfo(kernel, CL_KERNEL_EXEC_INFO_SVM_FINE_GRAIN_SYSTEM, sizeof no, &no));
  EXCEPT_ON(pocl, "checks no execution information") {
    EXPECT_BAD_VALUE(clSetKernelExecInfo(kernel, 0x7FFF, sizeof no, &no));
    EXPECT_BAD_VALUE(
        clSetKernelExecInfo(kernel, CL_KERNEL_EXEC_INFO_SVM_PTRS, sizeof shared, nullptr));
    EXPECT_BAD_VALUE(clSetKernelExecInfo(kernel, CL_KERNEL_EXEC_INFO_SVM_PTRS, 3, &shared));
  }
  if (!(device_value<cl_device_svm_capabilities>(CL_DEVICE_SVM_CAPABILITIES) &
        CL_DEVICE_SVM_FINE_GRAIN_SYSTEM)) {
    EXCEPT_ON(pocl, "checks no execution information") {
      EXPECT_REJECTED(
          CL_INVALID_OPERATION,
          clSetKernelExecInfo(kernel, CL_KERNEL_EXEC_INFO_SVM_FINE_GRAIN_SYSTEM, sizeof yes, &yes));
    }
  }
}

TEST_F(ClSvm, TheHostAndAKernelTakeTurnsInFineGrainedMemory) {
  NEEDS_FEATURE(device_value<cl_bitfield>(CL_DEVICE_ATOMIC_MEMORY_CAPABILITIES) &
                    CL_DEVICE_ATOMIC_SCOPE_ALL_DEVICES,
                "atomics that the host shares");
  SKIP_ON(pocl, "advertises the scope of all devices, but its compiler lacks it");
  const Program program = build(R"(
    kernel void reply(global atomic_int* turn, global int* value) {
      while (atomic_load_explicit(turn, memory_order_acquire, memory_scope_all_svm_devices) != 1) {}
      *value *= 2;
      atomic_store_explicit(turn, 2, memory_order_release, memory_scope_all_svm_devices);
    })",
                                "-cl-std=CL3.0");
  const Kernel kernel = make_kernel(program, "reply");
  auto* words = static_cast<int*>(
      clSVMAlloc(context, CL_MEM_SVM_FINE_GRAIN_BUFFER | CL_MEM_SVM_ATOMICS, 2 * sizeof(int), 0));
  ASSERT_NE(words, nullptr);
  const std::atomic_ref turn(words[0]);
  turn = 0;
  for (const cl_uint index : {0U, 1U})
    EXPECT_OK(clSetKernelArgSVMPointer(kernel, index, words + index));
  EXPECT_OK(clEnqueueTask(queue, kernel, NO_EVENTS));
  EXPECT_OK(clFlush(queue));
  words[1] = 21;
  turn = 1;
  while (turn != 2) std::this_thread::yield();
  EXPECT_EQ(words[1], 42);
  EXPECT_OK(clFinish(queue));
  clSVMFree(context, words);
}

}  // namespace
}  // namespace gpumock::conformance::svm
