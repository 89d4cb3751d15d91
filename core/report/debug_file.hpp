// Finds the file that a library's .gnu_debuglink section names, on this machine alone.
#pragma once

#include <cstdint>
#include <string>

namespace gpumock::core {

// Empty if none of the usual places has a file of that name with that CRC-32.
std::string linked_debug_file(const std::string& library, const std::string& link,
                              std::uint32_t checksum);

}  // namespace gpumock::core
