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

// Null if the kernel has none.
std::shared_ptr<KernelRunner> stand_in_for(const Launch& launch);
// Its stand-in, or else its own code if that is to run; null if nothing runs for this kernel.
std::shared_ptr<KernelRunner> runner_for(const Launch& launch);
// Then all that it touches is checked, and nothing need be guessed from its arguments.
bool runs_own_code(const Launch& launch);

// The application has a kernel with this symbol, which a stand-in may be meant for. It needs no
// lock.
void note_kernel(std::string_view symbol);
// Of those that remove_stand_ins() would remove, or at exit of all.
void report_unmatched_stand_ins(bool is_at_exit);

// For a launch that is starting. Raises kernel-not-run where that applies.
void record_launch(const Launch& launch, SiteId origin, bool has_runner);
// They keep their arguments' values but not their memory, so the log keeps no buffer alive.
std::vector<Launch> logged_launches();
void clear_launch_log();

}  // namespace gpumock::core
