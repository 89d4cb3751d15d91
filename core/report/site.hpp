// A site is an entry point and the stack it was called from, interned as a small number.
#pragma once

#include <cstdint>
#include <span>

#include "core/report/callee.hpp"
#include "core/report/finding.hpp"

namespace gpumock::core {

// With the `stacks` option off, the site has the entry point alone.
SiteId capture_site(const Callee& entry);
SiteId intern_site(const Callee& entry, std::span<void* const> return_addresses);

const Callee* site_entry(SiteId site);
// Innermost first, from the application's call outwards.
Frames site_frames(SiteId site);

// Opens the fast unwinder. It must not be called under the machine's lock: a thread inside dlopen
// may be waiting for that lock, in a library's constructor.
void load_unwinder();

}  // namespace gpumock::core
