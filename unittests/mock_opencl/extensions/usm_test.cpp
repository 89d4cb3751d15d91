#include <dlfcn.h>

#include "unittests/mock_opencl/extensions/support.hpp"

namespace gpumock::conformance::usm {
namespace {

using Properties = std::vector<cl_mem_properties_intel>;
constexpr std::size_t size = 64;
constexpr cl_uint usm_types[] = {CL_MEM_TYPE_HOST_INTEL, CL_MEM_TYPE_DEVICE_INTEL,
                                 CL_MEM_TYPE_SHARED_INTEL};

class ClUsm : public ExtensionTest {
 protected:
  void SetUp() override { NEEDS_FEATURE(has_extension("cl_intel_unified_shared_memory"), "USM"); }
  void TearDown() override {
    ExtensionTest::TearDown();
    for (void* pointer : kept_) EXPECT_OK(FETCHED(clMemFreeINTEL)(context, pointer));
  }

  void* allocate(cl_uint type, std::size_t bytes = size, cl_uint alignment = 0,
                 const Properties& given = {}) {
    const auto* list = given.empty() ? nullptr : given.data();
    if (type == CL_MEM_TYPE_HOST_INTEL) {
      return FETCHED(clHostMemAllocINTEL)(context, list, bytes, alignment, &error);
    }
    return (type == CL_MEM_TYPE_DEVICE_INTEL
                ? FETCHED(clDeviceMemAllocINTEL)
                : FETCHED(clSharedMemAllocINTEL))(context, device, list, bytes, alignment, &error);
  }
  std::uint8_t* keep(void* pointer) {
    require_created(pointer);
    return static_cast<std::uint8_t*>(kept_.emplace_back(pointer));
  }
  cl_int copy(void* to, const void* from, std::size_t bytes = size) {
    return FETCHED(clEnqueueMemcpyINTEL)(queue, CL_TRUE, to, from, bytes, NO_EVENTS);
  }
  cl_int fill(void* to, const void* pattern, std::size_t pattern_size, std::size_t bytes) {
    return FETCHED(clEnqueueMemFillINTEL)(queue, to, pattern, pattern_size, bytes, NO_EVENTS);
  }
  Bytes read(const void* pointer) {
    Bytes bytes(size);
    EXPECT_OK(copy(bytes.data(), pointer));
    return bytes;
  }
  Info info_on(const void* pointer) {
    return Info{FETCHED(clGetMemAllocInfoINTEL), context, pointer};
  }
  cl_int launch(cl_kernel kernel) {
    const std::size_t items = 4;
    return clEnqueueNDRangeKernel(queue, kernel, 1, nullptr, &items, nullptr, NO_EVENTS);
  }

 private:
  std::vector<void*> kept_;
};

TEST_F(ClUsm, BytesMoveThroughEachType) {
  for (const cl_uint type : usm_types) {
    std::uint8_t* first = keep(allocate(type));
    std::uint8_t* second = keep(allocate(CL_MEM_TYPE_DEVICE_INTEL));
    Bytes expected = counting(size);
    EXPECT_OK(copy(first, expected.data()));
    EXPECT_OK(fill(first + 8, "\x05\x06", 2, 4));
    EXPECT_OK(FETCHED(clEnqueueMemsetINTEL)(queue, first + 1, 0x1ff, 2, NO_EVENTS));
    EXPECT_OK(copy(second, first));
    std::memcpy(&expected[8], "\x05\x06\x05\x06", 4);
    expected[1] = expected[2] = 0xff;
    EXPECT_EQ(read(second), expected);
    if (type == CL_MEM_TYPE_DEVICE_INTEL) continue;
    EXPECT_EQ(bytes_at(first, size), expected);
  }
}

TEST_F(ClUsm, DescribesAnyPointer) {
  for (const cl_uint type : usm_types) {
    const Properties flags{CL_MEM_ALLOC_FLAGS_INTEL, CL_MEM_ALLOC_WRITE_COMBINED_INTEL, 0};
    std::uint8_t* base = keep(allocate(type, size, 0, flags));
    EXPECT_EQ(reinterpret_cast<std::uintptr_t>(base) % sizeof(cl_long16), 0U);
    const Info info = info_on(base + size - 1);
    EXPECT_EQ(info.get<cl_uint>(CL_MEM_ALLOC_TYPE_INTEL), type);
    EXPECT_EQ(info.get<void*>(CL_MEM_ALLOC_BASE_PTR_INTEL), base);
    EXPECT_EQ(info.get<std::size_t>(CL_MEM_ALLOC_SIZE_INTEL), size);
    EXPECT_EQ(info.get<cl_bitfield>(CL_MEM_ALLOC_FLAGS_INTEL), flags[1]);
    EXPECT_EQ(info.get<cl_device_id>(CL_MEM_ALLOC_DEVICE_INTEL),
              type == CL_MEM_TYPE_HOST_INTEL ? nullptr : device);
    info.expect_bad_queries_rejected(CL_MEM_ALLOC_SIZE_INTEL);
  }
  void* homeless = keep(FETCHED(clSharedMemAllocINTEL)(context, nullptr, nullptr, 1, 0, &error));
  EXPECT_EQ(info_on(homeless).get<cl_device_id>(CL_MEM_ALLOC_DEVICE_INTEL), nullptr);

  void* freed = allocate(CL_MEM_TYPE_HOST_INTEL);
  EXPECT_OK(FETCHED(clMemFreeINTEL)(context, freed));
  for (const void* unknown : {freed, static_cast<void*>(&error), static_cast<void*>(nullptr)}) {
    EXPECT_EQ(info_on(unknown).get<cl_uint>(CL_MEM_ALLOC_TYPE_INTEL), CL_MEM_TYPE_UNKNOWN_INTEL);
    EXPECT_EQ(info_on(unknown).get<void*>(CL_MEM_ALLOC_BASE_PTR_INTEL), nullptr);
    EXPECT_EQ(info_on(unknown).get<std::size_t>(CL_MEM_ALLOC_SIZE_INTEL), 0U);
  }
}

TEST_F(ClUsm, AllocationErrors) {
  constexpr cl_properties flags = CL_MEM_ALLOC_FLAGS_INTEL;
  constexpr cl_properties on_host = CL_MEM_ALLOC_INITIAL_PLACEMENT_HOST_INTEL;
  constexpr cl_properties on_device = CL_MEM_ALLOC_INITIAL_PLACEMENT_DEVICE_INTEL;
  for (const cl_uint type : usm_types) {
    EXPECT_REJECTED(CL_INVALID_BUFFER_SIZE, allocate(type, 0));
    EXPECT_REJECTED(CL_INVALID_BUFFER_SIZE,
                    allocate(type, device_value<cl_ulong>(CL_DEVICE_MAX_MEM_ALLOC_SIZE) + 1));
    EXPECT_BAD_VALUE(allocate(type, size, 3));
    EXPECT_BAD_VALUE(allocate(type, size, 256));
    for (const Properties& bad : {Properties{0x7fff, 0, 0},
                                  Properties{flags, 0, flags, 0, 0},
                                  {flags, 1 << 20, 0},
                                  {flags, on_host | on_device, 0}}) {
      EXPECT_REJECTED(CL_INVALID_PROPERTY, allocate(type, size, 0, bad));
    }
    if (type == CL_MEM_TYPE_SHARED_INTEL) {
      keep(allocate(type, size, 128, {flags, on_host, 0}));
    } else {
      EXPECT_REJECTED(CL_INVALID_PROPERTY, allocate(type, size, 0, {flags, on_host, 0}));
    }
  }
  EXPECT_REJECTED(CL_INVALID_DEVICE,
                  FETCHED(clDeviceMemAllocINTEL)(context, nullptr, nullptr, 1, 0, &error));
  EXPECT_REJECTED(CL_INVALID_CONTEXT, FETCHED(clHostMemAllocINTEL)(nullptr, nullptr, 1, 0, &error));
}

TEST_F(ClUsm, FreeingErrors) {
  GPUMOCK_NEEDS_FAKE();
  for (auto* free : {FETCHED(clMemFreeINTEL), FETCHED(clMemBlockingFreeINTEL)}) {
    auto* pointer = static_cast<char*>(allocate(CL_MEM_TYPE_DEVICE_INTEL));
    void* svm = clSVMAlloc(context, 0, size, 0);
    EXPECT_OK(free(context, nullptr));
    EXPECT_REJECTED(CL_INVALID_CONTEXT, free(nullptr, pointer));
    EXPECT_REJECTED_AS("wrong-context", CL_INVALID_VALUE, free(make_context(), pointer));
    EXPECT_REJECTED_AS("invalid-handle", CL_INVALID_VALUE, free(context, pointer + 1));
    EXPECT_REJECTED_AS("invalid-handle", CL_INVALID_VALUE, free(context, svm));
    EXPECT_FINDING("invalid-handle", clSVMFree(context, pointer));
    EXPECT_OK(free(context, pointer));
    EXPECT_REJECTED_AS("double-release", CL_INVALID_VALUE, free(context, pointer));
    EXPECT_REJECTED_AS("use-after-release", CL_INVALID_VALUE, fill(pointer, "x", 1, 1));
    clSVMFree(context, svm);
  }
}

TEST_F(ClUsm, ABlockingFreeWaitsForItsUsers) {
  void* source = allocate(CL_MEM_TYPE_DEVICE_INTEL);
  Bytes result(size);
  EXPECT_OK(fill(source, "\x09", 1, size));
  EXPECT_OK(FETCHED(clEnqueueMemcpyINTEL)(queue, CL_FALSE, result.data(), source, size, NO_EVENTS));
  EXPECT_OK(FETCHED(clMemBlockingFreeINTEL)(context, source));
  EXPECT_EQ(result, Bytes(size, 9));
}

TEST_F(ClUsm, CommandErrors) {
  std::uint8_t* pointer = keep(allocate(CL_MEM_TYPE_SHARED_INTEL));
  const Bytes pattern(256);
  EXPECT_BAD_VALUE(fill(nullptr, pattern.data(), 1, 1));
  EXPECT_BAD_VALUE(fill(pointer + 1, pattern.data(), 2, 2));
  EXPECT_BAD_VALUE(fill(pointer, nullptr, 1, 1));
  EXPECT_BAD_VALUE(fill(pointer, pattern.data(), 3, 3));
  EXPECT_BAD_VALUE(fill(pointer, pattern.data(), 256, 0));
  EXPECT_BAD_VALUE(fill(pointer, pattern.data(), 2, 3));
  EXPECT_BAD_VALUE(copy(nullptr, pointer));
  EXPECT_BAD_VALUE(copy(pointer, nullptr));
  EXPECT_REJECTED(CL_MEM_COPY_OVERLAP, copy(pointer, pointer + 1, 2));
  EXPECT_BAD_VALUE(FETCHED(clEnqueueMigrateMemINTEL)(queue, pointer, size, 1 << 9, NO_EVENTS));
  EXPECT_BAD_VALUE(FETCHED(clEnqueueMemAdviseINTEL)(queue, pointer, size, 77, NO_EVENTS));

  const auto memcpy = FETCHED(clEnqueueMemcpyINTEL);
  const void* from = pattern.data();
  const Event failed = make_user_event();
  EXPECT_OK(clSetUserEventStatus(failed, -1));
  EXPECT_REJECTED(CL_INVALID_COMMAND_QUEUE, memcpy(nullptr, CL_TRUE, pointer, from, 1, NO_EVENTS));
  EXPECT_REJECTED(CL_INVALID_EVENT_WAIT_LIST,
                  memcpy(queue, CL_TRUE, pointer, from, 1, 1, nullptr, nullptr));
  EXPECT_CODE(CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST,
              memcpy(queue, CL_TRUE, pointer, from, 1, 1, failed.address(), nullptr));

  GPUMOCK_NEEDS_FAKE();
  EXPECT_OUT_OF_BOUNDS(copy(pointer + 1, from));
  EXPECT_REJECTED_AS("wrong-context", CL_INVALID_VALUE,
                     memcpy(make_queue(make_context()), CL_TRUE, pointer, from, 1, NO_EVENTS));
}

TEST_F(ClUsm, CommandsHaveTheirOwnTypes) {
  void* pointer = keep(allocate(CL_MEM_TYPE_SHARED_INTEL));
  Event event;
  EXPECT_OK(FETCHED(clEnqueueMemFillINTEL)(queue, pointer, "x", 1, 1, 0, nullptr, event.out()));
  EXPECT_EQ(type_of(event), CL_COMMAND_MEMFILL_INTEL);
  EXPECT_OK(
      FETCHED(clEnqueueMemcpyINTEL)(queue, CL_TRUE, pointer, "x", 1, 0, nullptr, event.out()));
  EXPECT_EQ(type_of(event), CL_COMMAND_MEMCPY_INTEL);
  EXPECT_OK(FETCHED(clEnqueueMigrateMemINTEL)(queue, pointer, size, 0, 0, nullptr, event.out()));
  EXPECT_EQ(type_of(event), CL_COMMAND_MIGRATEMEM_INTEL);
  EXPECT_OK(FETCHED(clEnqueueMemAdviseINTEL)(queue, pointer, size, 0, 0, nullptr, event.out()));
  EXPECT_EQ(type_of(event), CL_COMMAND_MEMADVISE_INTEL);
}

TEST_F(ClUsm, KernelsTakePointers) {
  const Kernel kernel = make_add_one();
  const auto set_pointer = FETCHED(clSetKernelArgMemPointerINTEL);
  std::uint8_t* pointer = keep(allocate(CL_MEM_TYPE_DEVICE_INTEL));
  const cl_bool yes = CL_TRUE;
  for (const cl_uint name : {CL_KERNEL_EXEC_INFO_INDIRECT_HOST_ACCESS_INTEL,
                             CL_KERNEL_EXEC_INFO_INDIRECT_DEVICE_ACCESS_INTEL,
                             CL_KERNEL_EXEC_INFO_INDIRECT_SHARED_ACCESS_INTEL}) {
    EXPECT_OK(clSetKernelExecInfo(kernel, name, sizeof yes, &yes));
    EXPECT_BAD_VALUE(clSetKernelExecInfo(kernel, name, 1, &yes));
  }
  EXPECT_OK(
      clSetKernelExecInfo(kernel, CL_KERNEL_EXEC_INFO_USM_PTRS_INTEL, sizeof pointer, &pointer));
  EXPECT_OK(set_pointer(kernel, 0, nullptr));
  EXPECT_OK(set_pointer(kernel, 0, &error));
  EXPECT_OK(set_pointer(kernel, 0, pointer + size));
  EXPECT_OK(set_pointer(kernel, 0, pointer + 2));
  EXPECT_OK(fill(pointer, "\x01", 1, size));
  EXPECT_OK(launch(kernel));
  EXPECT_EQ(slice(read(pointer), 0, 7), (Bytes{1, 1, 2, 2, 2, 2, 1}));

  EXPECT_REJECTED(CL_INVALID_KERNEL, set_pointer(nullptr, 0, pointer));
  EXPECT_REJECTED(CL_INVALID_ARG_INDEX, set_pointer(kernel, 1, pointer));
  EXPECT_REJECTED(CL_INVALID_ARG_VALUE,
                  set_pointer(make_kernel(build("kernel void k(long a) {}"), "k"), 0, pointer));

  GPUMOCK_NEEDS_FAKE();
  void* freed = allocate(CL_MEM_TYPE_DEVICE_INTEL);
  EXPECT_OK(FETCHED(clMemFreeINTEL)(context, freed));
  EXPECT_OK(set_pointer(kernel, 0, freed));
  EXPECT_REJECTED_AS("use-after-release", CL_INVALID_KERNEL_ARGS, launch(kernel));
}

TEST_F(ClUsm, ABufferSharesTheBytesThatItUses) {
  void* pointer = keep(allocate(CL_MEM_TYPE_DEVICE_INTEL));
  const Memory buffer = make_buffer(size, CL_MEM_USE_HOST_PTR, pointer);
  EXPECT_OK(copy(pointer, counting(size).data()));
  EXPECT_EQ(contents_of(buffer), counting(size));
}

TEST_F(ClUsm, OnlyCopiesReachAnotherDevicesMemory) {
  GPUMOCK_NEEDS_OPTIONS("devices=2");
  cl_device_id devices[2] = {};
  EXPECT_OK(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 2, devices, nullptr));
  const auto device_alloc = FETCHED(clDeviceMemAllocINTEL);
  EXPECT_REJECTED_AS("wrong-context", CL_INVALID_DEVICE,
                     device_alloc(context, devices[1], nullptr, size, 0, &error));
  context = own(clCreateContext(nullptr, 2, devices, nullptr, nullptr, &error));
  queue = make_queue(context);
  void* remote = keep(device_alloc(context, devices[1], nullptr, size, 0, &error));
  EXPECT_OK(copy(remote, counting(size).data()));
  EXPECT_REJECTED_AS("wrong-context", CL_INVALID_VALUE, fill(remote, "x", 1, 1));
  const Kernel kernel = make_add_one();
  EXPECT_OK(FETCHED(clSetKernelArgMemPointerINTEL)(kernel, 0, remote));
  EXPECT_REJECTED_AS("wrong-context", CL_INVALID_KERNEL_ARGS, launch(kernel));
  queue = own(clCreateCommandQueue(context, devices[1], 0, &error));
  EXPECT_OK(launch(kernel));
}

TEST_F(ClUsm, TheProfileChoosesCapabilitiesAndRevision) {
  GPUMOCK_NEEDS_OPTIONS(PROFILE_OPTION("limited.json"));
  EXPECT_REJECTED(CL_INVALID_OPERATION, allocate(CL_MEM_TYPE_HOST_INTEL));
  EXPECT_REJECTED(CL_INVALID_OPERATION, allocate(CL_MEM_TYPE_SHARED_INTEL));
  void* pointer = keep(allocate(CL_MEM_TYPE_DEVICE_INTEL));
  const Kernel kernel = make_kernel(build("kernel void k(global int* a) {}"), "k");
  const cl_bool yes = CL_TRUE;
  EXPECT_REJECTED(CL_INVALID_OPERATION,
                  clSetKernelExecInfo(kernel, CL_KERNEL_EXEC_INFO_INDIRECT_HOST_ACCESS_INTEL,
                                      sizeof yes, &yes));
  EXPECT_REJECTED(CL_INVALID_ARG_VALUE, FETCHED(clSetKernelArgMemPointerINTEL)(kernel, 0, &error));
  EXPECT_BAD_VALUE(FETCHED(clEnqueueMigrateMemINTEL)(queue, pointer, size, 0, NO_EVENTS));
}

template <typename... Arguments>
void call_cuda(void* library, const char* name, Arguments... arguments) {
  EXPECT_EQ(reinterpret_cast<int (*)(Arguments...)>(dlsym(library, name))(arguments...), 0) << name;
}

TEST_F(ClUsm, AnotherApisMemoryIsAtBestHostMemory) {
  GPUMOCK_NEEDS_FAKE();
  void* cuda = gpumock::on_fake("cuda") ? dlopen("libcuda.so.1", RTLD_NOW | RTLD_NOLOAD) : nullptr;
  NEEDS_FEATURE(cuda, "the fake CUDA driver");
  void* cuda_context = nullptr;
  void* pinned = nullptr;
  void* on_device = nullptr;
  call_cuda(cuda, "cuInit", 0U);
  call_cuda(cuda, "cuCtxCreate_v2", &cuda_context, 0U, 0);
  call_cuda(cuda, "cuMemAllocHost_v2", &pinned, size);
  call_cuda(cuda, "cuMemAlloc_v2", &on_device, size);

  void* own_memory = keep(allocate(CL_MEM_TYPE_DEVICE_INTEL));
  std::memset(pinned, 3, size);
  EXPECT_OK(copy(own_memory, pinned));
  EXPECT_EQ(read(own_memory), Bytes(size, 3));
  EXPECT_OK(clEnqueueSVMMemcpy(queue, CL_TRUE, pinned, counting(size).data(), size, NO_EVENTS));
  EXPECT_EQ(info_on(pinned).get<cl_uint>(CL_MEM_ALLOC_TYPE_INTEL), CL_MEM_TYPE_UNKNOWN_INTEL);
  {
    const Memory buffer = make_buffer(size, CL_MEM_USE_HOST_PTR, pinned);
    EXPECT_FALSE(Info(clGetMemObjectInfo, buffer).get<cl_bool>(CL_MEM_USES_SVM_POINTER));
    EXPECT_EQ(contents_of(buffer), counting(size));
    EXPECT_REJECTED_AS("device-pointer-on-host", CL_INVALID_VALUE,
                       clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, 1, on_device, NO_EVENTS));
  }
  EXPECT_REJECTED_AS("device-pointer-on-host", CL_INVALID_VALUE, copy(own_memory, on_device));
  EXPECT_BAD_VALUE(clEnqueueSVMMap(queue, CL_TRUE, CL_MAP_READ, pinned, size, NO_EVENTS));
  EXPECT_REJECTED_AS("invalid-handle", CL_INVALID_VALUE,
                     FETCHED(clMemFreeINTEL)(context, on_device));
  call_cuda(cuda, "cuCtxDestroy_v2", cuda_context);
}

}  // namespace
}  // namespace gpumock::conformance::usm
