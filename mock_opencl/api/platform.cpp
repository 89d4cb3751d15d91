#include "mock_opencl/api/platform.hpp"

#include "core/os/lock.hpp"
#include "mock_opencl/abi/entry_points.hpp"

namespace gpumock::opencl {
namespace {

Platform* find_platform(cl_platform_id handle) {
  const auto found = std::ranges::find(platforms(), handle, &Platform::address);
  return found == platforms().end() ? nullptr : *found;
}

}  // namespace

Result<Platform&> lookup_platform(cl_platform_id handle) {
  if (!handle) return *platforms().front();
  return lookup<Platform>(handle);
}

bool is_being_introduced(cl_platform_id handle) {
  const core::MachineLock lock;
  const Platform* platform = find_platform(handle);
  return platform && !platform->is_known_to_loader;
}

Result<> introduce_platform(cl_platform_id handle, cl_platform_info name, size_t capacity,
                            void* value, size_t* size_out) {
  Platform* platform = find_platform(handle);
  if (!platform) return Failure{CL_INVALID_PLATFORM};
  if (name == CL_PLATFORM_ICD_SUFFIX_KHR && value) platform->is_known_to_loader = true;
  if (!platform->profile().platform.has(name)) return Failure{CL_INVALID_VALUE};
  return platform->profile().platform.answer({name, capacity, value, size_out});
}

Result<> get_platform_ids(cl_uint capacity, cl_platform_id* handles, cl_uint* count) {
  REQUIRE(handles || count, CL_INVALID_VALUE, "platforms and num_platforms are both null");
  return give_items(handles_of(platforms()), capacity, handles, count);
}

Result<> get_platform_info(cl_platform_id handle, cl_platform_info name, size_t capacity,
                           void* value, size_t* size_out) {
  return TRY(lookup_platform(handle)).profile().platform.answer({name, capacity, value, size_out});
}

// Both are hints, and LLVM cannot safely be unloaded.
Result<> unload_compiler() { return {}; }

Result<> unload_platform_compiler(Platform& /*platform*/) { return {}; }

}  // namespace gpumock::opencl
