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

std::string Api::code_name(Code code) const {
  const auto found = std::ranges::find(codes, code, &NamedCode::code);
  return found == codes.end() ? std::to_string(code) : std::string(found->name);
}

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
