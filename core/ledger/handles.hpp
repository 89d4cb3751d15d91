// Handles are addresses of slots that are never freed, so any value can be looked up safely, and a
// loader can still read the dispatch pointer of a dead one.
#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <vector>

#include "core/ledger/identity.hpp"

namespace gpumock::core {

class Object;

// How many dead handles stay recognisable before the oldest is handed out again.
inline constexpr std::size_t handle_quarantine_size = 262'144;

struct HandleSlot {
  const void* dispatch = nullptr;
  Object* object = nullptr;  // null once the handle is dead
  Identity last_identity;
  std::unique_ptr<History> last_history;

  const Identity& identity() const;
};

HandleSlot& open_handle(Object& object, const void* dispatch);
void close_handle(HandleSlot& slot, const Identity& identity, std::unique_ptr<History> history);
// Whether the value is one of gpumock's handles, rather than a loader's wrapper around one.
bool is_own_handle(const void* value);
// Null if the value was never a handle.
const HandleSlot* find_handle(const void* handle);
// The first slot that the range reaches into; null if there is none.
const HandleSlot* find_handle_in(const void* address, std::size_t size);
// The memory that the slots lie in.
std::vector<std::span<const std::byte>> handle_storage();

}  // namespace gpumock::core
