// The keys of the "cuda" section that only NVML knows.
#pragma once

#include <cstddef>

#include "probe/section.hpp"

namespace gpumock::probe {

// For the device at that PCI address, of which CUDA shows `total_memory`. Without NVML it adds
// nothing, and says so.
void add_nvml_keys(Json& section, const char* pci_bus_id, std::size_t total_memory);

}  // namespace gpumock::probe
