#include "mock_level_zero/objects/driver.hpp"

#include <cstdlib>
#include <map>
#include <set>

#include "core/ledger/wrapped_handles.hpp"
#include "core/support/text.hpp"
#include "mock_level_zero/abi/loader_wrappers.hpp"
#include "mock_level_zero/profile.hpp"

namespace gpumock::level_zero {
namespace {

std::string_view variable_named(const char* name) {
  const char* value = std::getenv(name);
  return value ? value : "";
}

// The tiles of each card. The mask's order counts for nothing, nor does an entry that names
// nothing.
std::map<unsigned, std::set<unsigned>> unmasked_tiles(Hierarchy hierarchy) {
  const unsigned tiles = std::max(profile().sub_devices, 1U);
  const std::string_view mask = variable_named("ZE_AFFINITY_MASK");
  std::set<std::vector<uint64_t>> entries;
  for (const std::string& entry : core::split(mask, ',')) {
    std::vector<uint64_t> numbers;
    for (const std::string& part : core::split(entry, '.')) {
      numbers.push_back(core::parse_unsigned(core::trim(part)).value_or(UINT64_MAX));
    }
    entries.insert(std::move(numbers));
  }
  std::map<unsigned, std::set<unsigned>> unmasked;
  for (unsigned card = 0; card < profile().devices; ++card) {
    for (unsigned tile = 0; tile < tiles; ++tile) {
      const bool is_named = hierarchy == Hierarchy::composite
                                ? entries.contains({card}) || entries.contains({card, tile})
                                : entries.contains({uint64_t{card} * tiles + tile});
      if (is_named || mask.empty() || mask == "default") unmasked[card].insert(tile);
    }
  }
  return unmasked;
}

}  // namespace

Driver::Driver() : Object(kind) {
  make_permanent();
  const Hierarchy hierarchy =
      hierarchy_named(variable_named("ZE_FLAT_DEVICE_HIERARCHY")).value_or(profile().hierarchy);
  for (const auto& [index, unmasked] : unmasked_tiles(hierarchy)) {
    std::vector<unsigned> tiles;
    if (profile().sub_devices > 0) tiles.assign(unmasked.begin(), unmasked.end());
    Device& card = *cards_.emplace_back(&Device::create_root(index, tiles));
    const bool is_last_tile = tiles.size() == 1 && profile().sub_devices > 1;
    if (tiles.empty() || (hierarchy == Hierarchy::composite && !is_last_tile)) {
      devices_.push_back(&card);
      continue;
    }
    for (Device* tile : card.sub_devices()) {
      tile->stands_alone = hierarchy == Hierarchy::flat || is_last_tile;
      devices_.push_back(tile);
    }
  }
  core::set_unwrapper(unwrap_loader_handle);
}

Driver& Driver::instance() {
  static Driver& driver = create<Driver>();
  return driver;
}

}  // namespace gpumock::level_zero
