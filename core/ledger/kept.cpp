#include "core/ledger/kept.hpp"

#include <algorithm>
#include <map>
#include <unordered_set>
#include <utility>

#include "core/ledger/object.hpp"
#include "core/ledger/pointer_search.hpp"
#include "core/ledger/pools.hpp"
#include "core/ledger/region.hpp"
#include "core/os/python_exit.hpp"
#include "core/support/immortal.hpp"

namespace gpumock::core {
namespace {

// Each takes a search of its own.
constexpr std::size_t max_pools_searched_apart = 16;

struct PointedToObjects {
  std::unordered_set<std::uint64_t> ids;
  std::uint64_t last_sought_id = 0;
};

std::string calling_function(SiteId site) {
  const Frames frames = site_frames(site);
  return frames.empty() ? "" : frames.front()->function;
}

// Such a release gives back a copy's reference, and is not meant for the one that is left.
bool ends_a_copy(SiteId release, const Object& object) {
  const Frames frames = site_frames(release);
  const bool is_by_wrapper = std::ranges::any_of(frames, [](const SharedFrame& frame) {
    return frame->function.find('~') != std::string::npos ||
           frame->function.find("operator=(") != std::string::npos;
  });
  if (is_by_wrapper) return true;
  const std::string function = calling_function(release);
  return !function.empty() && function != calling_function(object.identity().created) &&
         std::ranges::any_of(object.history()->retain_sites(),
                             [&](SiteId retain) { return calling_function(retain) == function; });
}

// In Python, wrappers make all the releases.
bool has_tried_to_release(const Object& object) {
  return object.history() && !is_python_process() &&
         !std::ranges::all_of(object.history()->release_sites(),
                              [&](SiteId release) { return ends_a_copy(release, object); });
}

// A program knows its mappings by the start of the range that it reserved, and their sizes.
bool is_pointed_to(const Object& object) {
  if (immortal<PointedToObjects>().ids.contains(object.identity().id)) return true;
  if (!dynamic_cast<const Region*>(&object) || dynamic_cast<const PoolBlock*>(&object))
    return false;
  const Object* parent = object.parents().front();
  return dynamic_cast<const Region*>(parent) != nullptr && is_pointed_to(*parent);
}

}  // namespace

void look_for_kept_objects(const CallerState& caller) {
  auto& pointed_to = immortal<PointedToObjects>();
  const std::uint64_t last_sought_id = std::exchange(pointed_to.last_sought_id, Object::last_id());
  if (last_sought_id == Object::last_id()) return;
  // Blocks go by their pool, whose own pointers to them do not count.
  std::map<const MarkedPool*, std::vector<const Object*>> held;
  for (const Object* object : Object::all_live()) {
    if (object->identity().id <= last_sought_id || object->leaked_references() == 0) continue;
    const auto* block = dynamic_cast<const PoolBlock*>(object);
    const MarkedPool* pool = block ? block->pool.get() : nullptr;
    const bool goes_apart =
        pool && pool->books().size() != 0 &&
        (held.contains(pool) || held.size() - held.count(nullptr) < max_pools_searched_apart);
    held[goes_apart ? pool : nullptr].push_back(object);
  }
  for (const auto& [pool, objects] : held) {
    for (const Object* object :
         still_pointed_to(objects, caller, pool ? pool->books() : MemorySpan{}))
      pointed_to.ids.insert(object->identity().id);
  }
}

bool is_kept(const Object& object) {
  return is_pointed_to(object) && !has_tried_to_release(object);
}

}  // namespace gpumock::core
