// Device code does not run. A launch is counted and logged, and its stand-in runs if it has one.
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "core/sim/command.hpp"

namespace gpumock::core {

// Runs without the lock, and returns why it failed, or nothing. Each argument's storage is
// committed by then, so Place::bytes() needs no lock either.
using StandIn = std::function<std::string(const Launch&)>;

// Returns the one that it replaces, for the caller to drop once it has unlocked.
std::shared_ptr<const StandIn> set_stand_in(const std::string& kernel,
                                            std::shared_ptr<const StandIn> stand_in);
std::vector<std::shared_ptr<const StandIn>> remove_stand_ins();
// From now on, remove_stand_ins() goes back to those that there are now.
void keep_stand_ins();

std::shared_ptr<const StandIn> stand_in_for(const Launch& launch);

// Returns false if the stand-in failed. Releases the lock while that runs.
bool perform(const Launch& launch, SiteId origin);

// Their arguments have their bytes, but no memory.
std::vector<Launch> logged_launches();
void clear_launch_log();

}  // namespace gpumock::core
