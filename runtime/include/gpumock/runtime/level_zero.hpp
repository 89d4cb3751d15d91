// Level Zero's native types.
//
// get_native lends the handle, for as long as the object lives. make_* takes the handle with an
// ownership: on `transfer` the last copy of the result destroys it, and on `keep` the application
// does, afterwards. If make_* throws, nothing was transferred.
#pragma once

#include <level_zero/ze_api.h>

#include <cstdint>
#include <optional>
#include <utility>
#include <variant>

#include <gpumock/runtime.hpp>

// As in <level_zero/ze_api.h> from version 1.17 on.
using ze_graph_handle_t = struct _ze_graph_handle_t*;

namespace gpumock::rt {
namespace level_zero {

enum class ownership { keep, transfer };

// A command queue, or an immediate command list. The runtime's own queues are immediate lists.
using queue_handle = std::variant<ze_command_queue_handle_t, ze_command_list_handle_t>;

// For events, buffers and programs.
template <typename Handle>
struct input {
  Handle handle;
  ownership rule;
};

struct context_input {
  ze_context_handle_t handle;
  device target;
  ownership rule;
};

struct queue_input {
  queue_handle handle;
  ownership rule;
  // The queue group that it was created for, if that is not the device's first compute group.
  std::optional<std::uint32_t> ordinal = std::nullopt;
};

struct kernel_input {
  ze_kernel_handle_t handle;
  ownership rule;
  // Kept alive with the kernel, since a module must outlive its kernels.
  std::optional<program> source = std::nullopt;
};

// The driver's graph behind a native recording, lent. It is for the *Ext functions if the driver
// and the loader have those and there is one driver, and otherwise for *Exp, if the driver has
// them.
ze_graph_handle_t get_recorded_graph(const command_graph& graph);

}  // namespace level_zero

namespace detail {

template <>
struct interop<backend::level_zero> {
  static ze_driver_handle_t get_native(const platform& value);
  static ze_device_handle_t get_native(const device& value);
  static ze_context_handle_t get_native(const context& value);
  static level_zero::queue_handle get_native(const queue& value);
  static ze_event_handle_t get_native(const event& value);
  static void* get_native(const buffer& value);
  static ze_module_handle_t get_native(const program& value);
  static ze_kernel_handle_t get_native(const kernel& value);
  static ze_command_list_handle_t get_native(const executable_graph& value);
  static level_zero::queue_handle queue_at(const native_site& site);

  static platform make_platform(ze_driver_handle_t native);
  static device make_device(ze_device_handle_t native);
  static context make_context(const level_zero::context_input& native);
  static queue make_queue(const level_zero::queue_input& native, const context& owner);
  static event make_event(const level_zero::input<ze_event_handle_t>& native, const context& owner);
  static buffer make_buffer(const level_zero::input<void*>& native, const context& owner);
  static program make_program(const level_zero::input<ze_module_handle_t>& native,
                              const context& owner);
  static kernel make_kernel(const level_zero::kernel_input& native, const context& owner);

  // Declared only for their types.
  static ze_driver_handle_t input_for(const platform&);
  static ze_device_handle_t input_for(const device&);
  static level_zero::context_input input_for(const context&);
  static level_zero::queue_input input_for(const queue&);
  static level_zero::input<ze_event_handle_t> input_for(const event&);
  static level_zero::input<void*> input_for(const buffer&);
  static level_zero::input<ze_module_handle_t> input_for(const program&);
  static level_zero::kernel_input input_for(const kernel&);
};

}  // namespace detail

template <>
struct backend_traits<backend::level_zero> {
  template <typename Object>
  using return_type =
      decltype(detail::interop<backend::level_zero>::get_native(std::declval<Object>()));
  template <typename Object>
  using input_type =
      decltype(detail::interop<backend::level_zero>::input_for(std::declval<Object>()));
};

}  // namespace gpumock::rt
