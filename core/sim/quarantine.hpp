// Holds freed addresses back, so that a stale pointer stays recognisable.
#pragma once

#include "core/os/address_space.hpp"

namespace gpumock::core {

// The range is eventually reused, after its first `touched_bytes` have been zeroed.
void quarantine_addresses(const AddressRange& range, std::size_t touched_bytes);

}  // namespace gpumock::core
