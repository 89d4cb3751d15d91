// Allocations, and the commands that move their bytes.
#include <cstring>

#include "unittests/mock_level_zero/support.hpp"

namespace gpumock::level_zero::tests {
namespace {

class LevelZeroMemory : public FakeTest {};

TEST_F(LevelZeroMemory, TellsWhatAPointerIs) {
  Rig rig;
  int on_stack = 0;
  const std::pair<int*, ze_memory_type_t> rows[] = {{rig.host(), ZE_MEMORY_TYPE_HOST},
                                                    {rig.on_device(), ZE_MEMORY_TYPE_DEVICE},
                                                    {rig.shared(), ZE_MEMORY_TYPE_SHARED}};
  ze_memory_allocation_properties_t properties{ZE_STRUCTURE_TYPE_MEMORY_ALLOCATION_PROPERTIES};
  ze_device_handle_t device = nullptr;
  void* base = nullptr;
  size_t length = 0;
  for (const auto& [memory, type] : rows) {
    EXPECT_OK(zeMemGetAllocProperties(rig.context, memory + 3, &properties, &device));
    EXPECT_EQ(properties.type, type);
    EXPECT_EQ(device, type == ZE_MEMORY_TYPE_HOST ? nullptr : rig.device);
    EXPECT_OK(zeMemGetAddressRange(rig.context, memory + 3, &base, &length));
    EXPECT_TRUE(base == memory && length == size);
    EXPECT_OK(zeContextMakeMemoryResident(rig.context, rig.device, memory, size));
    EXPECT_OK(zeContextEvictMemory(rig.context, rig.device, memory, size));
    EXPECT_OK(zeMemFree(rig.context, rig.disown(memory)));
  }
  for (const int* unknown : {&on_stack, rows[0].first}) {
    EXPECT_OK(zeMemGetAllocProperties(rig.context, unknown, &properties, nullptr));
    EXPECT_EQ(properties.type, ZE_MEMORY_TYPE_UNKNOWN);
    EXPECT_CODE(ERROR_ADDRESS_NOT_FOUND,
                zeMemGetAddressRange(rig.context, unknown, &base, nullptr));
  }
  EXPECT_REFUSED(INVALID_NULL_POINTER,
                 zeMemGetAllocProperties(rig.context, nullptr, &properties, nullptr));
  EXPECT_REFUSED(INVALID_NULL_POINTER,
                 zeMemGetAllocProperties(rig.context, &on_stack, nullptr, nullptr));
  EXPECT_REFUSED(INVALID_NULL_POINTER, zeMemGetAddressRange(rig.context, nullptr, &base, &length));
  EXPECT_REFUSED(INVALID_NULL_POINTER, zeContextEvictMemory(rig.context, rig.device, nullptr, 4));
  EXPECT_REFUSED(INVALID_ARGUMENT,
                 zeContextMakeMemoryResident(rig.context, rig.device, &on_stack, 4));
}

TEST_F(LevelZeroMemory, AllocationsKeepToTheDevicesLimits) {
  Rig rig;
  ze_device_mem_alloc_desc_t desc{ZE_STRUCTURE_TYPE_DEVICE_MEM_ALLOC_DESC};
  ze_host_mem_alloc_desc_t host{ZE_STRUCTURE_TYPE_HOST_MEM_ALLOC_DESC};
  void* memory = nullptr;
  const auto allocate = [&](size_t bytes, size_t alignment) {
    return zeMemAllocDevice(rig.context, &desc, bytes, alignment, rig.device, &memory);
  };
  EXPECT_OK(allocate(8, 65536));
  EXPECT_EQ(reinterpret_cast<uintptr_t>(memory) % 65536, 0U);
  EXPECT_OK(zeMemFree(rig.context, memory));
  EXPECT_REFUSED(UNSUPPORTED_SIZE, allocate(0, 0));
  EXPECT_REFUSED(UNSUPPORTED_SIZE, allocate(size_t{5} << 30, 0));
  EXPECT_REFUSED(UNSUPPORTED_ALIGNMENT, allocate(8, size_t{1} << 31));
  if (!validates()) {
    EXPECT_RAISES("invalid-call", SUCCESS, allocate(8, 24));
    EXPECT_OK(zeMemFree(rig.context, memory));
  }
  constexpr size_t wide = size_t{8} << 20;
  EXPECT_OK(zeMemAllocHost(rig.context, &host, 8, wide, &memory));
  EXPECT_EQ(reinterpret_cast<uintptr_t>(memory) % wide, 0U);
  *static_cast<char*>(memory) = 1;
  EXPECT_OK(zeMemFree(rig.context, memory));
  EXPECT_REFUSED(UNSUPPORTED_SIZE, zeMemAllocHost(rig.context, &host, 0, 0, &memory));
  EXPECT_REFUSED(INVALID_NULL_POINTER, zeMemAllocHost(rig.context, nullptr, 8, 0, &memory));
  EXPECT_REFUSED(INVALID_NULL_POINTER, zeMemAllocHost(rig.context, &host, 8, 0, nullptr));
  EXPECT_REFUSED(INVALID_NULL_POINTER,
                 zeMemAllocShared(rig.context, &desc, nullptr, 8, 0, nullptr, &memory));
  EXPECT_REFUSED(UNSUPPORTED_ALIGNMENT,
                 zeMemAllocShared(rig.context, &desc, &host, 8, size_t{1} << 31, nullptr, &memory));

  const ze_relaxed_allocation_limits_exp_desc_t relaxed{
      ZE_STRUCTURE_TYPE_RELAXED_ALLOCATION_LIMITS_EXP_DESC, nullptr,
      ZE_RELAXED_ALLOCATION_LIMITS_EXP_FLAG_MAX_SIZE};
  desc.pNext = &relaxed;
  EXPECT_OK(allocate(size_t{100} << 30, 0));
  void* first = memory;
  EXPECT_CODE(ERROR_OUT_OF_DEVICE_MEMORY, allocate(size_t{100} << 30, 0));
  EXPECT_OK(zeMemFree(rig.context, first));
  set_option("memory-limit", "1000");
  EXPECT_CODE(ERROR_OUT_OF_DEVICE_MEMORY, allocate(1001, 0));
  desc.flags = 8;
  EXPECT_REFUSED(INVALID_ENUMERATION, allocate(8, 0));
}

TEST_F(LevelZeroMemory, FreesOnlyWhatItAllocated) {
  Rig rig;
  int* memory = rig.disown(rig.on_device());
  int on_stack = 0;
  ze_memory_free_ext_desc_t policy{ZE_STRUCTURE_TYPE_MEMORY_FREE_EXT_DESC, nullptr, 4};
  EXPECT_REFUSED(INVALID_ENUMERATION, zeMemFreeExt(rig.context, &policy, memory));
  EXPECT_REFUSED(INVALID_NULL_POINTER, zeMemFreeExt(rig.context, nullptr, memory));
  EXPECT_REFUSED(INVALID_NULL_POINTER, zeMemFree(rig.context, nullptr));
  EXPECT_RAISES("invalid-handle", ERROR_INVALID_ARGUMENT, zeMemFree(rig.context, memory + 1));
  EXPECT_RAISES("invalid-handle", ERROR_INVALID_ARGUMENT, zeMemFree(rig.context, &on_stack));
  EXPECT_OK(zeMemFree(rig.context, memory));
  EXPECT_RAISES("double-release", ERROR_INVALID_ARGUMENT, zeMemFree(rig.context, memory));
}

TEST_F(LevelZeroMemory, BytesMoveThroughEveryKindOfListAndMemory) {
  for (const char* schedule : {"eager", "lazy", "random"}) {
    set_option("schedule", schedule);
    for (const int kind : {0, 1, 2, 3}) {
      const bool is_immediate = kind % 2 == 0;
      const bool is_in_order = kind >= 2;
      if (is_in_order && !takes_newer_flags()) continue;
      Rig rig;
      ze_command_list_handle_t list =
          is_immediate ? (is_in_order ? rig.in_order() : rig.immediate())
                       : rig.list(is_in_order ? ZE_COMMAND_LIST_FLAG_IN_ORDER : 0);
      Integers source = counting_from(kind);
      Integers result(count);
      int* from = source.data();
      for (int* to : {rig.on_device(), rig.shared(), rig.host(), result.data()}) {
        copy(list, to, std::exchange(from, to));
        if (!is_in_order) barrier(list);
      }
      is_immediate ? rig.finish(list) : rig.run(list);
      EXPECT_EQ(result, source) << schedule << kind;
    }
  }
}

TEST_F(LevelZeroMemory, CopiesAndFillsCheckTheirArguments) {
  Rig rig;
  ze_command_list_handle_t list = rig.list();
  int* memory = rig.on_device();
  int* host = rig.host(4 * size);
  const auto copy_bytes = [&](void* to, const void* from, size_t bytes) {
    return zeCommandListAppendMemoryCopy(list, to, from, bytes, nullptr, 0, nullptr);
  };
  const auto fill_bytes = [&](const void* pattern, size_t pattern_size, size_t bytes) {
    return zeCommandListAppendMemoryFill(list, memory, pattern, pattern_size, bytes, nullptr, 0,
                                         nullptr);
  };
  EXPECT_OK(copy_bytes(memory, host, 0));
  EXPECT_REFUSED(INVALID_NULL_POINTER, copy_bytes(nullptr, host, 4));
  EXPECT_REFUSED(INVALID_NULL_POINTER, copy_bytes(memory, nullptr, 4));
  EXPECT_RAISES("out-of-bounds", ERROR_INVALID_ARGUMENT, copy_bytes(memory + 1, host, size));
  EXPECT_REFUSED(INVALID_NULL_POINTER, fill_bytes(nullptr, 4, size));
  EXPECT_RAISES("invalid-call", SUCCESS, fill_bytes(host, 3, 12));
  // A newer loader's validation refuses a part of a pattern.
  if (!validates()) {
    EXPECT_RAISES("invalid-call", SUCCESS, fill_bytes(host, 8, 12));
  }
  EXPECT_RAISES("out-of-bounds", ERROR_INVALID_ARGUMENT, fill_bytes(host, 4, size + 4));
  if (survives_null_handles()) {
    EXPECT_REFUSED(INVALID_SIZE,
                   zeCommandListAppendMemoryCopy(list, memory, host, 4, nullptr, 1, nullptr));
  }

  const auto advise = [&](const void* pointer, int advice) {
    return zeCommandListAppendMemAdvise(list, rig.device, pointer, size,
                                        ze_memory_advice_t(advice));
  };
  EXPECT_OK(zeCommandListAppendMemoryPrefetch(list, rig.shared(), size));
  EXPECT_OK(advise(rig.shared(), ZE_MEMORY_ADVICE_SET_READ_MOSTLY));
  EXPECT_REFUSED(INVALID_NULL_POINTER, zeCommandListAppendMemoryPrefetch(list, nullptr, size));
  if (!validates()) EXPECT_RAISES("invalid-call", SUCCESS, advise(host, 99));
  list = rig.list(0, 1);
  EXPECT_REFUSED(INVALID_SIZE, fill_bytes(host, 8, size));
}

TEST_F(LevelZeroMemory, CopiesRegions) {
  Rig rig;
  ze_command_list_handle_t list = rig.immediate({.mode = ZE_COMMAND_QUEUE_MODE_SYNCHRONOUS});
  const Integers source = counting_from(0);
  const auto copy_region = [&](int* to, ze_copy_region_t into, const int* from,
                               ze_copy_region_t out_of, uint32_t pitch) {
    return zeCommandListAppendMemoryCopyRegion(list, to, &into, pitch, 32, from, &out_of, 16, 32,
                                               nullptr, 0, nullptr);
  };
  int* plane = rig.on_device();
  EXPECT_OK(copy_region(plane, {0, 1, 0, 8, 2, 0}, source.data(), {8, 2, 0, 8, 2, 0}, 8));
  EXPECT_EQ(rig.read(plane), (Integers{0, 0, 10, 11, 14, 15, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0}));
  int* box = rig.on_device();
  EXPECT_OK(copy_region(box, {0, 0, 0, 4, 1, 2}, source.data(), {4, 1, 0, 4, 1, 2}, 16));
  EXPECT_EQ(rig.read(box), (Integers{5, 0, 0, 0, 0, 0, 0, 0, 13, 0, 0, 0, 0, 0, 0, 0}));

  EXPECT_OK(copy_region(box, {0, 0, 0, 8, 2, 0}, box, {8, 0, 0, 8, 2, 0}, 16));
  EXPECT_REFUSED(OVERLAPPING_REGIONS,
                 copy_region(box, {0, 0, 0, 8, 2, 0}, box, {4, 0, 0, 8, 2, 0}, 16));
  EXPECT_REFUSED(INVALID_ARGUMENT,
                 copy_region(box, {0, 0, 0, 8, 2, 0}, plane, {0, 0, 0, 8, 1, 0}, 16));
  EXPECT_REFUSED(INVALID_ARGUMENT,
                 copy_region(box, {0, 0, 0, 8, 2, 0}, plane, {0, 0, 0, 8, 2, 0}, 4));
  EXPECT_RAISES("out-of-bounds", ERROR_INVALID_ARGUMENT,
                copy_region(box, {0, 3, 0, 8, 2, 0}, plane, {0, 0, 0, 8, 2, 0}, 16));
  EXPECT_REFUSED(INVALID_NULL_POINTER,
                 zeCommandListAppendMemoryCopyRegion(list, box, nullptr, 0, 0, plane, nullptr, 0, 0,
                                                     nullptr, 0, nullptr));
}

TEST_F(LevelZeroMemory, AnotherContextsDeviceMemoryTakesACopyOfItsOwn) {
  Rig rig;
  Rig other;
  int* theirs = other.on_device();
  fill(other.immediate({.mode = ZE_COMMAND_QUEUE_MODE_SYNCHRONOUS}), theirs, 7);
  ze_command_list_handle_t list = rig.immediate({.mode = ZE_COMMAND_QUEUE_MODE_SYNCHRONOUS});
  int* ours = rig.host();
  EXPECT_OK(zeCommandListAppendMemoryCopyFromContext(list, ours, other.context, theirs, size,
                                                     nullptr, 0, nullptr));
  EXPECT_EQ(integers_at(ours), Integers(count, 7));
  copy(list, other.host(), ours);
  EXPECT_FINDING("wrong-context", copy(list, ours, theirs));
}

TEST_F(LevelZeroMemory, TheVariantsWithParametersDoTheSame) {
  NEEDS_NEW_LOADER();
  Rig rig;
  ze_command_list_handle_t list = rig.in_order();
  int* memory = rig.on_device();
  int* result = rig.host();
  const int value = 3;
  EXPECT_OK(NEWER(zeCommandListAppendMemoryFillWithParameters)(list, memory, &value, sizeof value,
                                                               size, nullptr, nullptr, 0, nullptr));
  const auto copy_with = NEWER(zeCommandListAppendMemoryCopyWithParameters);
  EXPECT_OK(copy_with(list, result, memory, size, nullptr, nullptr, 0, nullptr));
  EXPECT_OK(NEWER(zeDeviceSynchronize)(rig.device));
  EXPECT_EQ(integers_at(result), Integers(count, 3));
  const OneValue unknown{};
  EXPECT_RAISES("unsupported-call", ERROR_UNSUPPORTED_FEATURE,
                copy_with(list, result, memory, size, &unknown, nullptr, 0, nullptr));
}

}  // namespace
}  // namespace gpumock::level_zero::tests
