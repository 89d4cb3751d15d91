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

void register_api(const Api& api) {
  auto& registry = immortal<ApiRegistry>();
  const std::lock_guard guard(registry.mutex);
  // A layer has no profile. Its functions come before those of a fake that was loaded in vain.
  registry.apis.insert(api.check_profile ? registry.apis.end() : registry.apis.begin(), &api);
}

std::vector<const Api*> loaded_apis() {
  auto& registry = immortal<ApiRegistry>();
  const std::lock_guard guard(registry.mutex);
  return registry.apis;
}

EntryPoint& find_entry_point(std::string_view name) {
  for (const Api* api : loaded_apis()) {
    // A plain name may also be the symbol of an old version that is not modelled. That row is
    // later.
    const auto entry = std::ranges::find(api->entry_points, name, &EntryPoint::name);
    if (entry != api->entry_points.end()) {
      if ((*entry)->coverage != Coverage::loader) return **entry;
      throw InputError(fmt::format("the loader answers {} itself: no driver sees it", name));
    }
    const auto symbol = std::ranges::find(api->symbols, name, &SymbolName::name);
    if (symbol != api->symbols.end()) return *symbol->entry;
  }
  std::vector<std::string> names;
  for (const Api* api : loaded_apis()) {
    for (const EntryPoint* entry : api->entry_points) names.emplace_back(entry->name);
  }
  throw InputError(unknown_name("function", name, names));
}

}  // namespace gpumock::core
