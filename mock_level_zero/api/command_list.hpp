// What the calls that add a command to a list share.
#pragma once

#include "mock_level_zero/objects/command_list.hpp"

namespace gpumock::level_zero {

// The three parameters that end most commands.
struct EventHandles {
  ze_event_handle_t signal = nullptr;
  uint32_t wait_count = 0;
  ze_event_handle_t* waits = nullptr;
};

// A list that can take another command.
Result<CommandList&> lookup_open_list(ze_command_list_handle_t handle);
Result<CommandList&> lookup_immediate_list(ze_command_list_handle_t handle);
// Closed regular lists that the engine can run.
Result<std::vector<CommandList*>> lookup_lists_to_execute(const Engine& engine, uint32_t count,
                                                          ze_command_list_handle_t* handles);

// For a command that has a place for extensions.
Result<> require_no_extension(const void* next);

// The graph functions take no extension.
Result<> require_null_next(const void* next);

Result<ze_command_queue_desc_t> check_queue_desc(const ze_command_queue_desc_t* desc);

Result<Event&> lookup_event_to_signal(const CommandList& list, ze_event_handle_t handle);
Result<std::vector<Ref<Event>>> lookup_events_to_await(const CommandList& list, uint32_t count,
                                                       ze_event_handle_t* handles);
// Checks the events of a command. The list joins the capture that signals one of them, if any,
// so this is a command's last check.
Result<EventUse> admit(CommandList& list, EventHandles handles);
// Admits one command, adds it and ends the call.
Result<> append(CommandList& list, core::Work&& work, EventHandles handles,
                core::Ordering ordering = {});
// The same for work that is several barriers, which `add_all` adds or runs.
Result<> append_several(CommandList& list, EventHandles handles,
                        const std::function<void()>& add_all);

}  // namespace gpumock::level_zero
