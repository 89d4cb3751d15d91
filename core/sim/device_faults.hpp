// Injected faults of the device, rather than of one call: a failing command, and a lost device.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "core/config/options.hpp"
#include "core/report/callee.hpp"

namespace gpumock::core {

struct Activity;
struct Command;

// Reads copy|fill|kernel[@N], where N counts from the next such command. Throws InputError.
CommandFault parse_command_fault(std::string_view text);
// Counts a command that is being submitted, and says whether it is to fail when it would run.
bool is_chosen_to_fail(const Command& command);

void lose_devices(const ApiNames& names);
bool has_lost_devices(const Callee* entry);
// Whether the API of the current call has lost its devices.
bool device_is_lost();
bool is_on_lost_device(const Activity& activity);
void recover_lost_devices();

}  // namespace gpumock::core
