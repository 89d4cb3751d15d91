// Injected faults of the device, rather than of one call: a failing command, and a lost device.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "core/support/result.hpp"

namespace gpumock::core {

struct Activity;
struct Command;
struct EntryPoint;

struct CommandFault {
  std::size_t kind = 0;
  std::uint64_t number = 0;  // 0 for every one
};

// Reads copy|fill|kernel[@N], where N counts from the next such command. Throws InputError.
CommandFault parse_command_fault(std::string_view text);
// Counts a command that is being submitted, and says whether it is to fail when it would run.
bool is_chosen_to_fail(const Command& command);

// For a call that has been counted: what it answers because the device is lost, or is lost now.
std::optional<Code> device_loss_code(const EntryPoint& entry);
// For a call that is made to fail. A program whose wait fails, or whose device is lost, has done
// all it can, and may clean up. So its work ends now, and is checked against nothing that follows.
void write_off_work_if_unawaitable(const EntryPoint& failed);
// Whether the API of the current call has lost its devices.
bool device_is_lost();
bool is_on_lost_device(const Activity& activity);
void recover_lost_devices();

}  // namespace gpumock::core
