#include "core/os/free_watch.hpp"

#include <dlfcn.h>
#include <malloc.h>
#include <sys/mman.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cerrno>
#include <cstdlib>
#include <vector>

#include "core/os/import_hooks.hpp"
#include "core/os/lock.hpp"
#include "core/os/sanitizers.hpp"
#include "core/support/immortal.hpp"

namespace gpumock::core {
namespace {

// Every free in the process looks here, without a lock, for whether it may be of interest.
constexpr std::size_t watch_slots = 16'384;
constexpr std::size_t bytes_per_watch_slot = 1024;
// The thread that frees may hold a lock that the driver is waiting for.
constexpr std::chrono::milliseconds patience_of_a_free{200};

struct WatchSlot {
  std::atomic<std::uintptr_t> count;
  std::atomic<std::uintptr_t> sum;  // of the addresses
};
constinit std::array<WatchSlot, watch_slots> watched_addresses{};
constinit std::atomic<std::uintptr_t> live_free_watches = 0;
void (*free_listener)(const void*, std::size_t) = nullptr;

void add_under_lock(std::atomic<std::uintptr_t>& value, std::uintptr_t amount) {
  value.store(value.load(std::memory_order_relaxed) + amount, std::memory_order_relaxed);
}

void count_watch(std::uintptr_t address, std::uintptr_t change) {
  WatchSlot& slot = watched_addresses[address / bytes_per_watch_slot % watch_slots];
  add_under_lock(slot.count, change);
  add_under_lock(slot.sum, change * address);
  add_under_lock(live_free_watches, change);
}

__attribute__((no_sanitize("thread"))) bool listens_to_this_thread() {
  return live_free_watches.load(std::memory_order_relaxed) != 0 && !holds_machine_lock();
}

bool may_be_watched(const void* block, std::size_t size) {
  const auto start = reinterpret_cast<std::uintptr_t>(block);
  const std::size_t first = start / bytes_per_watch_slot;
  for (std::size_t i = 0; i < std::min(size / bytes_per_watch_slot + 2, watch_slots); ++i) {
    const WatchSlot& slot = watched_addresses[(first + i) % watch_slots];
    const std::uintptr_t count = slot.count.load(std::memory_order_relaxed);
    if (count > 1 || (count == 1 && slot.sum.load(std::memory_order_relaxed) - start < size))
      return true;
  }
  return false;
}

void tell_listener_and_unlock(const void* block, std::size_t size) {
  const int error = errno;
  free_listener(block, size);
  unlock_machine();
  errno = error;
}

void announce_free(const void* block, std::size_t size) {
  if (may_be_watched(block, size) && try_lock_machine_for(patience_of_a_free))
    tell_listener_and_unlock(block, size);
}

void watched_free(void* block) noexcept {
  if (listens_to_this_thread()) announce_free(block, malloc_usable_size(block));
  std::free(block);
}

void* watched_realloc(void* block, std::size_t size) noexcept {
  const std::size_t old_size = listens_to_this_thread() ? malloc_usable_size(block) : 0;
  if (old_size == 0 || !may_be_watched(block, old_size) ||
      !try_lock_machine_for(patience_of_a_free))
    return std::realloc(block, size);
  const volatile auto old_address = reinterpret_cast<std::uintptr_t>(block);
  void* resized = std::realloc(block, size);
  if (resized ? reinterpret_cast<std::uintptr_t>(resized) != old_address : size == 0) {
    tell_listener_and_unlock(reinterpret_cast<const void*>(old_address), old_size);
  } else {
    unlock_machine();
  }
  return resized;
}

int watched_munmap(void* first, std::size_t size) noexcept {
  if (listens_to_this_thread()) announce_free(first, size);
  return munmap(first, size);
}

__attribute__((no_sanitize("thread"))) void on_sanitizers_free(const void* block) {
  if (listens_to_this_thread()) announce_free(block, sanitizers_size_of(block));
}

// glibc's would misread the blocks of an allocator that brings none of its own.
bool can_ask_for_block_sizes() {
  Dl_info of_free{};
  Dl_info of_size{};
  return dladdr(dlsym(RTLD_DEFAULT, "free"), &of_free) != 0 &&
         dladdr(dlsym(RTLD_DEFAULT, "malloc_usable_size"), &of_size) != 0 &&
         of_free.dli_fbase == of_size.dli_fbase;
}

// Asked as core loads: under the machine's lock, dladdr could wait for a thread inside dlopen.
const bool knows_block_sizes = can_ask_for_block_sizes();

struct FreeHooks {
  static std::vector<ImportHook> choose() {
    std::vector<ImportHook> chosen{ImportHook::of("munmap", watched_munmap, munmap)};
    if (has_sanitizers_heap()) {
      call_on_sanitizers_free(on_sanitizers_free);
    } else if (knows_block_sizes) {
      chosen.push_back(ImportHook::of("free", watched_free, std::free));
      chosen.push_back(ImportHook::of("realloc", watched_realloc, std::realloc));
    }
    return chosen;
  }

  const std::vector<ImportHook> table = choose();
  ImportHooks hooks{table};
  std::uint32_t last_caller = UINT32_MAX;
};

}  // namespace

FreeWatch::FreeWatch(const void* address, std::uint32_t caller)
    : address_(reinterpret_cast<std::uintptr_t>(address)) {
  if (auto& installed = immortal<FreeHooks>(); installed.last_caller != caller) {
    installed.last_caller = caller;
    installed.hooks.refresh();
  }
  count_watch(address_, 1);
}

FreeWatch::~FreeWatch() { count_watch(address_, UINTPTR_MAX); }

void listen_to_frees(void (*listener)(const void*, std::size_t)) { free_listener = listener; }

}  // namespace gpumock::core
