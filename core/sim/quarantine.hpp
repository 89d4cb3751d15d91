// Holds freed addresses back, so that a stale pointer stays recognisable.
#pragma once

#include "core/os/address_space.hpp"

namespace gpumock::core {

// The range is handed out again in the end, with its bytes zeroed if they were touched.
void quarantine_addresses(const AddressRange& range, bool was_touched);

}  // namespace gpumock::core
