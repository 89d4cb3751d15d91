// The record and replay extension, in whichever spelling the driver and the loader have. Most
// installed headers have neither, so the functions are declared here.
#pragma once

#include "level_zero/objects.hpp"

using ze_executable_graph_handle_t = struct _ze_executable_graph_handle_t*;

namespace gpumock::rt::detail::zero {

class record_replay {
 public:
  // Nothing if the driver and the loader have no spelling in common.
  static std::optional<record_replay> find(const platform& owner);

  bool works_on(const device& target) const;
  // Why `id_of` must not be called. Empty if it may.
  std::string id_obstacle() const;

  owned<ze_graph_handle_t> create(const context& owner) const;
  std::uint64_t id_of(ze_graph_handle_t graph) const;
  void begin(ze_command_list_handle_t list, ze_graph_handle_t graph) const;
  bool is_capturing(ze_command_list_handle_t list) const;
  // Gives the graph that the capture went into.
  ze_graph_handle_t end(ze_command_list_handle_t list) const;
  // Ends the list's capture, if it has one, and destroys what that gives, unless it is `spared`.
  void abandon(ze_command_list_handle_t list, ze_graph_handle_t spared = nullptr) const;
  owned<ze_executable_graph_handle_t> instantiate(ze_graph_handle_t graph) const;
  void append(ze_command_list_handle_t list, ze_executable_graph_handle_t graph) const;

 private:
  struct names {
    const char* stable;
    const char* experimental;
  };

  record_replay(platform owner, bool is_experimental, bool handles_are_wrapped);

  template <typename... Parameters>
  entry_point<ze_result_t(Parameters...)> function(const names& both) const;
  // The experimental spelling has the output before pNext.
  template <typename Output, typename Input>
  Output produce(const names& both, Input input) const;
  template <typename Handle>
  Handle translate(zel_handle_type_t type, Handle handle) const {
    return is_experimental_ ? unwrapped(type, handle) : handle;
  }

  platform platform_;
  bool is_experimental_;
  bool handles_are_wrapped_;
};

}  // namespace gpumock::rt::detail::zero
