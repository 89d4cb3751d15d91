#include "core/ledger/wrapped_handles.hpp"

#include <unordered_map>

#include "core/ledger/handles.hpp"
#include "core/support/immortal.hpp"

namespace gpumock::core {
namespace {

struct SeenWrappers : std::unordered_map<const void*, const void*> {};

Unwrapper current_unwrapper = nullptr;

}  // namespace

void set_unwrapper(Unwrapper unwrapper) { current_unwrapper = unwrapper; }

const void* unwrap_handle(const void* value) {
  if (!current_unwrapper || !value) return nullptr;
  auto& seen = immortal<SeenWrappers>();
  // Freeing a wrapper may overwrite its handle, and leave the rest.
  if (const void* handle = current_unwrapper(value); is_own_handle(handle))
    return seen[value] = handle;
  const auto found = seen.find(value);
  return found == seen.end() ? nullptr : found->second;
}

}  // namespace gpumock::core
