#include "harness/gtest/real_object.hpp"

#include <dlfcn.h>
#include <sys/uio.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>

namespace gpumock::detail {

// Spelled out, so that a user of the harness needs no OpenCL to build or to link.
struct RealObject::Functions {
  std::string_view kind;
  const char* retain;
  const char* release;
  const char* get_info;
  unsigned count_query;
};

namespace {

void* loader_function(const char* name) {
  static void* const loader = dlopen("libOpenCL.so.1", RTLD_NOW | RTLD_LOCAL);
  return loader ? dlsym(loader, name) : nullptr;
}

// The kernel reads it, because freed memory may be unmapped, or watched by a sanitizer.
const void* first_word_of(const void* handle) {
  const void* word = nullptr;
  const iovec to{static_cast<void*>(&word), sizeof word};
  const iovec from{const_cast<void*>(handle), sizeof word};
  const bool is_refused = process_vm_readv(getpid(), &to, 1, &from, 1, 0) < 0 && errno != EFAULT;
  return is_refused ? *static_cast<const void* const*>(handle) : word;
}

// A live object begins with the address of its driver's functions, as its platform does. Freeing it
// often overwrites that, and the loader would then jump to garbage.
const void* platform_of(const void* handle) {
  using GetPlatformIds = int (*)(unsigned, const void**, unsigned*);
  std::array<const void*, 32> platforms{};
  if (const auto get_ids = reinterpret_cast<GetPlatformIds>(loader_function("clGetPlatformIDs"))) {
    get_ids(platforms.size(), platforms.data(), nullptr);
  }
  const void* functions = first_word_of(handle);
  for (const void* platform : platforms) {
    if (platform && *static_cast<const void* const*>(platform) == functions) return platform;
  }
  return nullptr;
}

// Returns whether the object was live, and the call succeeded.
template <typename... Arguments>
bool call_on(const void* handle, const char* name, Arguments... arguments) {
  using Find = void* (*)(const void*, const char*);
  const void* platform = platform_of(handle);
  if (!platform) return false;
  const auto find =
      reinterpret_cast<Find>(loader_function("clGetExtensionFunctionAddressForPlatform"));
  void* function =
      std::string_view(name).ends_with("KHR") ? find(platform, name) : loader_function(name);
  return function &&
         reinterpret_cast<int (*)(const void*, Arguments...)>(function)(handle, arguments...) == 0;
}

}  // namespace

std::optional<RealObject> RealObject::of(const void* handle, std::string_view kind) {
  static constexpr Functions kinds[] = {
      {"cl_device_id", "clRetainDevice", "clReleaseDevice", "clGetDeviceInfo", 0x1047},
      {"cl_context", "clRetainContext", "clReleaseContext", "clGetContextInfo", 0x1080},
      {"cl_command_queue", "clRetainCommandQueue", "clReleaseCommandQueue", "clGetCommandQueueInfo",
       0x1092},
      {"cl_mem", "clRetainMemObject", "clReleaseMemObject", "clGetMemObjectInfo", 0x1105},
      {"cl_sampler", "clRetainSampler", "clReleaseSampler", "clGetSamplerInfo", 0x1150},
      {"cl_program", "clRetainProgram", "clReleaseProgram", "clGetProgramInfo", 0x1160},
      {"cl_kernel", "clRetainKernel", "clReleaseKernel", "clGetKernelInfo", 0x1192},
      {"cl_event", "clRetainEvent", "clReleaseEvent", "clGetEventInfo", 0x11D2},
      {"cl_command_buffer_khr", "clRetainCommandBufferKHR", "clReleaseCommandBufferKHR",
       "clGetCommandBufferInfoKHR", 0x1296},
  };
  const auto* found = std::ranges::find(kinds, kind, &Functions::kind);
  if (found == std::end(kinds)) return std::nullopt;
  return RealObject(handle, *found);
}

long RealObject::count() const {
  unsigned count = 0;
  std::size_t size = 0;
  const bool is_live = call_on(handle_, functions_->get_info, functions_->count_query, sizeof count,
                               static_cast<void*>(&count), &size);
  return is_live ? count : 0;
}

void RealObject::retain() const { call_on(handle_, functions_->retain); }

void RealObject::release() const { call_on(handle_, functions_->release); }

}  // namespace gpumock::detail
