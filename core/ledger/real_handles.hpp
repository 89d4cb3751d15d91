// The ledger's objects by the handles and addresses of a real driver. Such a driver reuses them at
// once, so each names its latest object. A dead one is remembered until then.
#pragma once

#include "core/ledger/region.hpp"

namespace gpumock::core {

// As enter_ledger(). What had the handle or the addresses before must have ended unseen, and is no
// leak.
void enter_ledger_as_real(Object& object, const void* handle);
void enter_ledger_as_real_region(Region& region, const void* address);

// Live or dead; null if there is none.
Object* find_real_handle(const void* handle);
Region* find_real_region(const void* address);

// For what the driver has since given to something that is not in the ledger.
void forget_real_handle(const void* handle);
void forget_dead_real_handles(const Kind& kind);
void forget_real_regions(const void* address, std::size_t size);

}  // namespace gpumock::core
