// The Level Zero loader, opened on first use. The back end needs version 1.4 of the API.
#pragma once

#include <level_zero/loader/ze_loader.h>
#include <level_zero/ze_api.h>

#include <cstdint>
#include <string>
#include <vector>

#include <gpumock/runtime/error.hpp>

#include "cleanup.hpp"

namespace gpumock::rt::detail::zero {

template <typename Handle>
using owned = unique_handle<Handle, ze_result_t>;

// `subject` says what the call was about, where its name is not enough.
exception call_failure(const char* call, ze_result_t code, const std::string& subject = {});

// A native function that knows its name. Every way to call it but `unchecked` throws on failure.
template <typename Function>
struct entry_point {
  const char* name = nullptr;
  Function* unchecked = nullptr;

  void operator()(auto... arguments) const {
    const ze_result_t code = unchecked(arguments...);
    if (code != ZE_RESULT_SUCCESS) throw call_failure(name, code);
  }

  // For a function whose last parameter receives a new object.
  template <typename Handle>
  owned<Handle> create(const entry_point<ze_result_t(Handle)>& destroy, auto... leading) const {
    Handle made = nullptr;
    (*this)(leading..., &made);
    return {made, destroy.unchecked};
  }

  // For one whose last two are a count and an array. Each element starts as `blank`.
  template <typename T>
  std::vector<T> list(const T& blank, auto... leading) const {
    std::uint32_t count = 0;
    (*this)(leading..., &count, nullptr);
    std::vector<T> items(count, blank);
    if (count != 0) (*this)(leading..., &count, items.data());
    items.resize(count);
    return items;
  }

  // For one whose last two are a size and characters.
  std::string text(auto... leading) const {
    std::size_t size = 0;
    (*this)(leading..., &size, nullptr);
    std::vector<char> characters(size + 1);
    if (size != 0) (*this)(leading..., &size, characters.data());
    return characters.data();
  }

  // For one that answers whether something has happened.
  bool poll(auto handle) const {
    const ze_result_t code = unchecked(handle);
    if (code != ZE_RESULT_SUCCESS && code != ZE_RESULT_NOT_READY) throw call_failure(name, code);
    return code == ZE_RESULT_SUCCESS;
  }
};

#define GPUMOCK_RT_LEVEL_ZERO_FUNCTIONS(X)  \
  X(zeInit)                                 \
  X(zeDriverGet)                            \
  X(zeDriverGetProperties)                  \
  X(zeDriverGetExtensionProperties)         \
  X(zeDriverGetExtensionFunctionAddress)    \
  X(zeDeviceGet)                            \
  X(zeDeviceGetSubDevices)                  \
  X(zeDeviceGetProperties)                  \
  X(zeDeviceGetComputeProperties)           \
  X(zeDeviceGetMemoryProperties)            \
  X(zeDeviceGetCommandQueueGroupProperties) \
  X(zeContextCreate)                        \
  X(zeContextDestroy)                       \
  X(zeCommandQueueCreate)                   \
  X(zeCommandQueueDestroy)                  \
  X(zeCommandQueueExecuteCommandLists)      \
  X(zeCommandQueueSynchronize)              \
  X(zeFenceCreate)                          \
  X(zeFenceDestroy)                         \
  X(zeFenceHostSynchronize)                 \
  X(zeCommandListCreate)                    \
  X(zeCommandListCreateImmediate)           \
  X(zeCommandListDestroy)                   \
  X(zeCommandListClose)                     \
  X(zeCommandListReset)                     \
  X(zeCommandListAppendBarrier)             \
  X(zeCommandListAppendMemoryCopy)          \
  X(zeCommandListAppendMemoryFill)          \
  X(zeCommandListAppendLaunchKernel)        \
  X(zeEventPoolCreate)                      \
  X(zeEventPoolDestroy)                     \
  X(zeEventCreate)                          \
  X(zeEventDestroy)                         \
  X(zeEventHostSynchronize)                 \
  X(zeEventQueryStatus)                     \
  X(zeMemAllocDevice)                       \
  X(zeMemFree)                              \
  X(zeMemGetAddressRange)                   \
  X(zeModuleCreate)                         \
  X(zeModuleDestroy)                        \
  X(zeModuleBuildLogGetString)              \
  X(zeModuleBuildLogDestroy)                \
  X(zeKernelCreate)                         \
  X(zeKernelDestroy)                        \
  X(zeKernelGetName)                        \
  X(zeKernelGetProperties)                  \
  X(zeKernelSetArgumentValue)               \
  X(zeKernelSetGroupSize)                   \
  X(zeKernelSuggestGroupSize)

struct functions {
#define GPUMOCK_RT_DECLARE(function) entry_point<decltype(::function)> function;
  GPUMOCK_RT_LEVEL_ZERO_FUNCTIONS(GPUMOCK_RT_DECLARE)
#undef GPUMOCK_RT_DECLARE
};

// Throws errc::platform if the loader cannot be used.
const functions& api();
// A function that only newer loaders export, or null.
void* find_in_loader(const char* name);

// With several drivers, the loader wraps their handles. A function that was fetched by name
// bypasses the loader, and needs the driver's own.
template <typename Handle>
Handle unwrapped(zel_handle_type_t type, Handle handle) {
  const entry_point<decltype(zelLoaderTranslateHandle)> translate{
      "zelLoaderTranslateHandle", reinterpret_cast<decltype(&zelLoaderTranslateHandle)>(
                                      find_in_loader("zelLoaderTranslateHandle"))};
  void* result = handle;
  if (translate.unchecked) translate(type, handle, &result);
  return static_cast<Handle>(result);
}

}  // namespace gpumock::rt::detail::zero
