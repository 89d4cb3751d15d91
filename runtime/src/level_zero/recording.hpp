// Graphs that the driver records from an immediate command list.
#pragma once

#include "level_zero/objects.hpp"

namespace gpumock::rt::detail::zero {

// Why the device cannot record. Empty if it can.
std::string recording_obstacle(const device& target);
std::unique_ptr<native_recording> create_graph_recording(const graph_info& where);

}  // namespace gpumock::rt::detail::zero
