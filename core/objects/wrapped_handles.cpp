#include "core/objects/wrapped_handles.hpp"

#include <unordered_map>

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
  if (const void* handle = current_unwrapper(value)) return seen[value] = handle;
  const auto found = seen.find(value);
  return found == seen.end() ? nullptr : found->second;
}

}  // namespace gpumock::core
