#include "core/calls/entry_point.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <mutex>

#include "core/support/immortal.hpp"
#include "core/support/text.hpp"

namespace gpumock::core {
namespace {

struct ApiRegistry {
  std::mutex mutex;
  std::vector<const Api*> apis;
};

}  // namespace

Code EntryPoint::fault_code() const { return api->fault_code ? api->fault_code(*this) : 0; }

void register_api(const Api& api) {
  auto& registry = immortal<ApiRegistry>();
  const std::lock_guard guard(registry.mutex);
  registry.apis.push_back(&api);
}

std::vector<const Api*> loaded_apis() {
  auto& registry = immortal<ApiRegistry>();
  const std::lock_guard guard(registry.mutex);
  return registry.apis;
}

EntryPoint& find_entry_point(std::string_view name) {
  // A twin for the per-thread default stream shares its function's entry point.
  const bool is_twin = name.ends_with("_ptsz") || name.ends_with("_ptds");
  if (is_twin) name.remove_suffix(std::string_view("_ptsz").size());
  // A plain name is also the symbol of its function's first version, which is not what is meant.
  for (const Api* api : loaded_apis()) {
    for (EntryPoint* entry : api->entry_points) {
      if (entry->coverage == Coverage::modelled &&
          (entry->name == name || (!name.empty() && entry->symbol == name)))
        return *entry;
    }
  }
  std::vector<std::string> names;
  for (const Api* api : loaded_apis()) {
    for (EntryPoint* entry : api->entry_points) {
      if (entry->name != name) {
        names.emplace_back(entry->name);
      } else if (entry->coverage == Coverage::loader) {
        throw InputError(fmt::format("the loader answers {} itself: no driver sees it", name));
      } else {
        return *entry;
      }
    }
  }
  throw InputError(unknown_name("function", name, names));
}

}  // namespace gpumock::core
