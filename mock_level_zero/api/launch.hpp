// What launches and updates of them share.
#pragma once

#include "mock_level_zero/objects/command_list.hpp"

namespace gpumock::level_zero {

// Whether the list can launch the kernel with these settings.
Result<> check_launch(const CommandList& list, const Kernel& kernel,
                      const LaunchSettings& settings);
Result<> check_cooperative_launch(const Kernel& kernel, const LaunchSettings& settings,
                                  const ze_group_count_t& groups, ze_result_t code);
// For a list that is being closed.
Result<> commit_updates(CommandList& list);

}  // namespace gpumock::level_zero
