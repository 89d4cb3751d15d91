// What the tests of the fake Level Zero driver share. They call it through whichever loader the
// process has, with one driver or two, and with or without the loader's validation.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include <gpumock/calls.hpp>
#include <gpumock/findings.hpp>
#include <gpumock/fixture.hpp>
#include <gpumock/objects.hpp>

#include "mock_level_zero/newer_api.hpp"

namespace gpumock::level_zero::tests {

inline constexpr uint64_t forever = UINT64_MAX;
inline constexpr size_t count = 16;  // of the integers in a buffer
inline constexpr size_t size = count * sizeof(int);

using Integers = std::vector<int>;
using Strings = std::vector<std::string>;

void* loader_export(const char* name);
bool has_new_loader();
bool wraps_handles();
bool validates();
// The older validation layer refuses the flags that came after it.
bool takes_newer_flags();
// A loader that wraps handles reads through the first one unchecked.
bool survives_null_handles();

std::vector<ze_driver_handle_t> all_drivers();
// The last one.
ze_driver_handle_t the_driver();
std::vector<ze_device_handle_t> all_devices();
// Null if the driver does not give it.
void* function_by_name(const char* name);
// Empty if the tools to compile it are missing.
std::vector<uint8_t> spirv_from(const char* path);

Integers counting_from(int first);
Integers integers_at(const void* host_memory);
// The rules of the findings so far, which then count as expected.
Strings take_rules();

// Makes objects in a context of its own, and destroys those that a test has not disowned.
class Rig {
 public:
  explicit Rig(ze_device_handle_t chosen = nullptr);
  Rig(const Rig&) = delete;
  Rig& operator=(const Rig&) = delete;
  ~Rig();

  ze_command_queue_handle_t queue(ze_command_queue_desc_t desc = {});
  ze_command_list_handle_t list(ze_command_list_flags_t flags = 0, uint32_t ordinal = 0);
  ze_command_list_handle_t immediate(ze_command_queue_desc_t desc = {});
  ze_command_list_handle_t in_order() {
    return immediate({.flags = ZE_COMMAND_QUEUE_FLAG_IN_ORDER});
  }
  ze_fence_handle_t fence(ze_command_queue_handle_t queue, ze_fence_flags_t flags = 0);
  ze_event_pool_handle_t pool(ze_event_pool_flags_t flags = 0, const void* next = nullptr);
  ze_event_handle_t event(ze_event_pool_handle_t from = nullptr, ze_event_desc_t desc = {});
  ze_event_handle_t counter_based_event();
  int* host(size_t bytes = size);
  int* shared(size_t bytes = size);
  int* on_device(size_t bytes = size);
  ze_module_handle_t module(const char* path = ZE_KERNELS_SPIRV);
  ze_kernel_handle_t kernel(const char* name, ze_module_handle_t from = nullptr);

  // Waits for an immediate list, in a way that every loader has.
  void finish(ze_command_list_handle_t list);
  // Closes the list, executes it, and waits.
  void run(ze_command_list_handle_t list, ze_command_queue_handle_t on = nullptr);
  Integers read(const int* memory);

  void own(const void* handle, std::function<ze_result_t()> destroy);
  template <typename Handle>
  Handle disown(Handle handle) {
    own(handle, nullptr);
    return handle;
  }

  ze_device_handle_t device = nullptr;
  ze_context_handle_t context = nullptr;

 private:
  std::vector<std::pair<const void*, std::function<ze_result_t()>>> owned_;
};

struct Events {
  ze_event_handle_t signal = nullptr;
  ze_event_handle_t wait = nullptr;
};

// Each expects success.
void copy(ze_command_list_handle_t list, void* to, const void* from, Events events = {});
void fill(ze_command_list_handle_t list, void* memory, int value, Events events = {});
void barrier(ze_command_list_handle_t list, Events events = {});
void launch_scale(ze_command_list_handle_t list, ze_kernel_handle_t kernel, int* values, int factor,
                  Events events = {});
void stand_in_for_scale();

void expect_code(ze_result_t expected, ze_result_t actual, const char* call, const char* file,
                 int line);
// The call must also raise that one finding, unless the loader's validation refused it first.
void expect_refusal(const char* rule, ze_result_t expected, ze_result_t actual, const char* call,
                    const char* file, int line);

}  // namespace gpumock::level_zero::tests

#define EXPECT_CODE(code, ...) \
  expect_code(ZE_RESULT_##code, __VA_ARGS__, #__VA_ARGS__, __FILE__, __LINE__)
#define EXPECT_OK(...) EXPECT_CODE(SUCCESS, __VA_ARGS__)
#define EXPECT_RAISES(rule, code, ...) \
  expect_refusal(rule, ZE_RESULT_##code, __VA_ARGS__, #__VA_ARGS__, __FILE__, __LINE__)
#define EXPECT_REFUSED(code, ...) EXPECT_RAISES("invalid-call", ERROR_##code, __VA_ARGS__)

// A function that only a newer loader exports.
#define NEWER(function) reinterpret_cast<decltype(function)*>(loader_export(#function))
#define BY_NAME(function) reinterpret_cast<decltype(function)*>(function_by_name(#function))

#define NEEDS_NEW_LOADER() \
  if (!has_new_loader()) GTEST_SKIP() << "the loader is older than 1.33"
#define NEEDS_NEWER_FLAGS() \
  if (!takes_newer_flags()) GTEST_SKIP() << "this loader's validation refuses newer flags"
#define NEEDS_SPIRV() \
  if (spirv_from(ZE_KERNELS_SPIRV).empty()) GTEST_SKIP() << "clang-15 is not installed"
