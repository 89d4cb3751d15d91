// The one simulated machine of a process. The first use of its lock reads the GPUMOCK_* variables,
// and ends the process with status 2 if one is wrong.
#pragma once
#include "core/os/lock.hpp"
#include "core/process/option_table.hpp"

namespace gpumock::core {

const OptionSet& option_set();
// Throws InputError.
void change_option(std::string_view name, const std::string& value);
void restore_options(const OptionSet& earlier);
// The options for a fake that builds its platforms. From then on they cannot be reshaped.
const Options& fix_machine_shape();

}  // namespace gpumock::core
