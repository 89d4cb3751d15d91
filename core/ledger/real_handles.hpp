// Finds the ledger's objects by a real driver's handles and addresses. Such a driver reuses those
// at once, so each maps to its latest object. A dead object is remembered until its handle is
// reused, or it is very old.
#pragma once

#include "core/ledger/region.hpp"

namespace gpumock::core {

// Like enter_ledger(). Any object that had this handle or these addresses must have been destroyed
// without the layer seeing it, so it is not reported as a leak.
void enter_ledger_as_real(Object& object, const void* handle);
void enter_ledger_as_real_region(Region& region, const void* address);

// Live or dead; null if there is none.
Object* find_real_handle(const void* handle);
Region* find_real_region(const void* address);

// For handles and addresses that the driver has reused for something that is not in the ledger.
void forget_real_handle(const void* handle);
void forget_dead_real_handles(const Kind& kind);
void forget_real_regions(const void* address, std::size_t size);

}  // namespace gpumock::core
