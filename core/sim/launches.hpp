// Which runner a launch gets, and the log of launches.
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "core/sim/kernel_runner.hpp"

namespace gpumock::core {

// Null if there is none.
std::shared_ptr<KernelRunner> find_stand_in(const std::string& kernel);
// Returns the one that it replaces, for the caller to drop once it has unlocked.
std::shared_ptr<KernelRunner> set_stand_in(const std::string& kernel,
                                           std::shared_ptr<KernelRunner> stand_in);
std::vector<std::shared_ptr<KernelRunner>> remove_stand_ins();
// From now on, remove_stand_ins() goes back to those that there are now.
void keep_stand_ins();

bool has_runners();
// Null if nothing runs for this kernel.
std::shared_ptr<KernelRunner> runner_for(const Launch& launch);

// For a launch that is starting.
void record_launch(const Launch& launch, bool has_runner);
// They keep their arguments' values but not their memory, so the log keeps no buffer alive.
std::vector<Launch> logged_launches();
void clear_launch_log();

}  // namespace gpumock::core
