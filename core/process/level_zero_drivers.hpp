// Tells Level Zero's loader which drivers to load, in this process and its children.
#pragma once

namespace gpumock::core {

// The fake alone. If ZE_ENABLE_ALT_DRIVERS names it several times, it is that many drivers.
void select_fake_level_zero();
// Takes the fake out of that variable, where a parent process may have put it.
void deselect_fake_level_zero();

}  // namespace gpumock::core
