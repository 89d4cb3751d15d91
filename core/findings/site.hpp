// A site is an entry point and the stack it was called from, interned as a small number.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace gpumock::core {

struct EntryPoint;
struct Frame;

using SiteId = std::uint32_t;
inline constexpr SiteId no_site = 0;

// With the `stacks` option off, the site has the entry point alone.
SiteId capture_site(const EntryPoint& entry);
SiteId intern_site(const EntryPoint& entry, std::span<void* const> return_addresses);

const EntryPoint* site_entry(SiteId site);
// Innermost first, from the application's call outwards.
std::vector<Frame> site_frames(SiteId site);

// Opens the fast unwinder. It must not be called under the machine's lock: a thread inside dlopen
// may be waiting for that lock, in a library's constructor.
void load_unwinder();

}  // namespace gpumock::core
