#include "core/report/site.hpp"

#include <dlfcn.h>
#include <execinfo.h>

#include <algorithm>
#include <array>
#include <unordered_map>

#include "core/config/options.hpp"
#include "core/os/libraries.hpp"
#include "core/os/sanitizers.hpp"
#include "core/report/python_stack.hpp"
#include "core/report/stack_memo.hpp"
#include "core/report/symbols.hpp"
#include "core/support/immortal.hpp"
#include "core/support/text.hpp"

namespace gpumock::core {
namespace {

constexpr int max_stack_depth = 256;

struct Site {
  const Callee* entry = nullptr;
  std::vector<void*> return_addresses;
  // Found at capture, since a library may be unloaded before its leak is reported.
  std::vector<CodeAddress> places;
  std::uint64_t unloads = 0;   // when `places` was last known to be right
  SiteId shared_id = no_site;  // the first site that differs from it only inside the driver
};

struct SiteTable {
  std::vector<Site> sites{1};
  std::unordered_multimap<std::uint64_t, SiteId> by_hash;
  std::unordered_multimap<std::uint64_t, SiteId> by_hash_of_places;
};

int (*unwind)(void**, int) = backtrace;

std::uint64_t mixed(std::uint64_t hash, std::uint64_t value) {
  return (hash ^ value) * 0x9E3779B97F4A7C15;
}

std::uint64_t hash_of(const Callee& entry, std::span<void* const> addresses) {
  auto hash = reinterpret_cast<std::uint64_t>(&entry);
  for (void* address : addresses) hash = mixed(hash, reinterpret_cast<std::uint64_t>(address));
  return hash;
}

std::vector<CodeAddress> places_of(std::span<void* const> return_addresses) {
  std::vector<CodeAddress> places;
  for (void* address : return_addresses) {
    if (const auto place = locate_python_frame(address)) {
      places.push_back(*place);
      continue;
    }
    // One byte back is inside the call instruction, and so on the caller's line.
    const CodeAddress place = locate_code(static_cast<char*>(address) - 1);
    if (!place.library || !place.library->is_driver_side) places.push_back(place);
  }
  return places;
}

// A call may capture its stack from different depths of the driver, as when the first one also
// creates a default pool. To the application those are one place.
SiteId shared_id_of(const Site& site, SiteId own_id) {
  auto& table = immortal<SiteTable>();
  auto hash = reinterpret_cast<std::uint64_t>(site.entry);
  for (const CodeAddress& place : site.places) hash = mixed(hash, place.offset);
  for (auto [at, end] = table.by_hash_of_places.equal_range(hash); at != end; ++at) {
    const Site& known = table.sites[at->second];
    if (known.entry == site.entry && known.places == site.places) return at->second;
  }
  table.by_hash_of_places.emplace(hash, own_id);
  return own_id;
}

// What a compiler or a header puts between the program and the function that it means to call.
bool is_stub(const SharedFrame& frame) {
  return frame->function.find("__cudaLaunchKernel_helper") != std::string::npos ||
         frame->function.find("__device_stub_") != std::string::npos ||
         frame->function.starts_with("gpumock_pool_") || base_name(frame->file) == "cuda_runtime.h";
}

[[gnu::noinline]] SiteId name_alone(const Callee& entry) {
  return entry.site_without_stack = intern_site(entry, {});
}

[[gnu::noinline]] SiteId site_of_this_stack(const Callee& entry) {
  const void* frame = __builtin_frame_address(0);
  if (const SiteId known = recall_site(entry, frame); known != no_site) return known;
  std::array<void*, max_stack_depth> addresses;
  const int depth = unwind(addresses.data(), max_stack_depth);
  const auto stack = std::span(addresses).first(std::max(depth, 0));
  // An interpreter's own stack says nothing of where its program is.
  if (depth > 0 && runs_python()) return intern_site(entry, with_python_frames(stack));
  const SiteId site = intern_site(entry, stack);
  offer_site(entry, frame, stack, site);
  return site;
}

}  // namespace

void load_unwinder() {
  // Past a sanitizer's wrapper, which would be the innermost frame of every stack.
  void* libc = dlopen("libc.so.6", RTLD_NOW | RTLD_NOLOAD);
  if (void* function = libc ? dlsym(libc, "backtrace") : nullptr) {
    unwind = reinterpret_cast<decltype(unwind)>(function);
  }
  // Thirty times as fast as glibc's. If it were linked, it would replace the C++ unwinder too.
  // It takes a lock in the last round of a thread's destructors, which crashes ThreadSanitizer.
  // LeakSanitizer misreads the small block of its thread-local data on a new thread, and crashes.
  void* library = has_thread_sanitizer() || has_address_sanitizer()
                      ? nullptr
                      : dlopen("libunwind.so.8", RTLD_NOW | RTLD_LOCAL);
  if (void* function = library ? dlsym(library, "unw_backtrace") : nullptr) {
    unwind = reinterpret_cast<decltype(unwind)>(function);
  }
  // glibc's opens libgcc on first use.
  void* first_frame = nullptr;
  unwind(&first_frame, 1);
}

SiteId capture_site(const Callee& entry) {
  if (options().stacks) return site_of_this_stack(entry);
  return entry.site_without_stack != no_site ? entry.site_without_stack : name_alone(entry);
}

SiteId intern_site(const Callee& entry, std::span<void* const> return_addresses) {
  auto& table = immortal<SiteTable>();
  const std::uint64_t hash = hash_of(entry, return_addresses);
  const std::uint64_t unloads = return_addresses.empty() ? 0 : unload_count();
  for (auto [at, end] = table.by_hash.equal_range(hash); at != end; ++at) {
    Site& known = table.sites[at->second];
    if (known.entry != &entry || !std::ranges::equal(known.return_addresses, return_addresses))
      continue;
    if (known.unloads != unloads && known.places != places_of(return_addresses)) continue;
    known.unloads = unloads;
    return known.shared_id;
  }

  Site site{&entry,
            {return_addresses.begin(), return_addresses.end()},
            places_of(return_addresses),
            unloads};
  const auto id = static_cast<SiteId>(table.sites.size());
  site.shared_id = shared_id_of(site, id);
  table.sites.push_back(std::move(site));
  table.by_hash.emplace(hash, id);
  return table.sites.back().shared_id;
}

const Callee* site_entry(SiteId site) { return immortal<SiteTable>().sites[site].entry; }

Frames site_frames(SiteId site) {
  Frames frames;
  for (const CodeAddress& place : immortal<SiteTable>().sites[site].places) {
    const Frames& inlined = symbolize(place);
    frames.insert(frames.end(), inlined.begin(), inlined.end());
  }
  std::erase_if(frames, is_stub);
  return frames;
}

}  // namespace gpumock::core
