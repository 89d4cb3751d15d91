// The attributes and limits that a profile gives, by their names there.
#pragma once

#include <cuda.h>

#include <string_view>

namespace gpumock::cuda {

struct NamedNumber {
  std::string_view key;
  int number;
};

#define ATTRIBUTE(name) {#name, name},
inline constexpr NamedNumber named_attributes[] = {
#include "mock_cuda/driver/device_attributes.def"
};
#undef ATTRIBUTE

inline constexpr NamedNumber named_limits[] = {
    {"CU_LIMIT_STACK_SIZE", CU_LIMIT_STACK_SIZE},
    {"CU_LIMIT_PRINTF_FIFO_SIZE", CU_LIMIT_PRINTF_FIFO_SIZE},
    {"CU_LIMIT_MALLOC_HEAP_SIZE", CU_LIMIT_MALLOC_HEAP_SIZE},
    {"CU_LIMIT_DEV_RUNTIME_SYNC_DEPTH", CU_LIMIT_DEV_RUNTIME_SYNC_DEPTH},
    {"CU_LIMIT_DEV_RUNTIME_PENDING_LAUNCH_COUNT", CU_LIMIT_DEV_RUNTIME_PENDING_LAUNCH_COUNT},
    {"CU_LIMIT_MAX_L2_FETCH_GRANULARITY", CU_LIMIT_MAX_L2_FETCH_GRANULARITY},
    {"CU_LIMIT_PERSISTING_L2_CACHE_SIZE", CU_LIMIT_PERSISTING_L2_CACHE_SIZE}};

}  // namespace gpumock::cuda
