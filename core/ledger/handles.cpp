#include "core/ledger/handles.hpp"

#include <algorithm>
#include <deque>
#include <map>
#include <vector>

#include "core/config/options.hpp"
#include "core/ledger/object.hpp"
#include "core/ledger/wrapped_handles.hpp"
#include "core/support/immortal.hpp"

namespace gpumock::core {
namespace {

constexpr std::size_t first_chunk_slots = 4096;
constexpr std::size_t chunk_growth = 16;
constexpr std::size_t most_chunk_slots = std::size_t{1} << 21;

struct HandleTable {
  // Each is reserved far larger than the last and never grows, so slots do not move and a lookup
  // tries few chunks.
  std::vector<std::vector<HandleSlot>> chunks;
  std::deque<HandleSlot*> quarantine;
  // By kind, since a real driver's allocator gives a dead context's address to the next context.
  std::map<const Kind*, std::vector<HandleSlot*>> reusable;
};

[[gnu::noinline]] HandleSlot* reusable_slot(const Kind& kind) {
  auto& reusable = immortal<HandleTable>().reusable[&kind];
  if (reusable.empty()) return nullptr;
  HandleSlot* slot = reusable.back();
  reusable.pop_back();
  return slot;
}

[[gnu::noinline]] HandleSlot& new_slot() {
  auto& table = immortal<HandleTable>();
  if (table.chunks.empty() || table.chunks.back().size() == table.chunks.back().capacity()) {
    std::vector<HandleSlot> chunk;
    chunk.reserve(table.chunks.empty()
                      ? first_chunk_slots
                      : std::min(chunk_growth * table.chunks.back().size(), most_chunk_slots));
    table.chunks.push_back(std::move(chunk));
  }
  return table.chunks.back().emplace_back();
}

HandleSlot& vacant_slot(const Kind& kind) {
  if (HandleSlot* slot = options().reuse_handles ? reusable_slot(kind) : nullptr) return *slot;
  auto& table = immortal<HandleTable>();
  if (table.quarantine.size() <= handle_quarantine_size) return new_slot();
  HandleSlot& slot = *table.quarantine.front();
  table.quarantine.pop_front();
  return slot;
}

const HandleSlot* find_slot(const void* handle) {
  for (const std::vector<HandleSlot>& chunk : immortal<HandleTable>().chunks) {
    const std::uintptr_t offset =
        reinterpret_cast<std::uintptr_t>(handle) - reinterpret_cast<std::uintptr_t>(chunk.data());
    if (offset < chunk.size() * sizeof(HandleSlot) && offset % sizeof(HandleSlot) == 0) {
      return &chunk[offset / sizeof(HandleSlot)];
    }
  }
  return nullptr;
}

}  // namespace

const Identity& HandleSlot::identity() const { return object ? object->identity() : last_identity; }

HandleSlot& open_handle(Object& object, const void* dispatch) {
  HandleSlot& slot = vacant_slot(*object.identity().kind);
  // Loaders read this without the lock, also through a stale handle.
  if (slot.dispatch != dispatch) slot.dispatch = dispatch;
  slot.object = &object;
  slot.last_history.reset();
  return slot;
}

void close_handle(HandleSlot& slot, const Identity& identity, std::unique_ptr<History> history) {
  slot.object = nullptr;
  slot.last_identity = identity;
  slot.last_history = std::move(history);
  auto& table = immortal<HandleTable>();
  if (options().reuse_handles) {
    table.reusable[identity.kind].push_back(&slot);
  } else {
    table.quarantine.push_back(&slot);
  }
}

bool is_own_handle(const void* value) { return find_slot(value) != nullptr; }

const HandleSlot* find_handle(const void* handle) {
  const HandleSlot* slot = find_slot(handle);
  return slot ? slot : find_slot(unwrap_handle(handle));
}

const HandleSlot* find_handle_in(const void* address, std::size_t size) {
  const auto start = reinterpret_cast<std::uintptr_t>(address);
  for (const std::vector<HandleSlot>& chunk : immortal<HandleTable>().chunks) {
    const auto first = reinterpret_cast<std::uintptr_t>(chunk.data());
    if (start - first < chunk.size() * sizeof(HandleSlot))
      return &chunk[(start - first) / sizeof(HandleSlot)];
    if (first - start < size) return chunk.data();
  }
  return nullptr;
}

std::vector<std::span<const std::byte>> handle_storage() {
  std::vector<std::span<const std::byte>> storage;
  for (const std::vector<HandleSlot>& chunk : immortal<HandleTable>().chunks) {
    storage.push_back(std::as_bytes(std::span(chunk)));
  }
  return storage;
}

}  // namespace gpumock::core
