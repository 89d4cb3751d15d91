#include "core/ledger/real_handles.hpp"

#include <map>
#include <unordered_map>

#include "core/ledger/handles.hpp"
#include "core/support/immortal.hpp"

namespace gpumock::core {
namespace {

template <typename Map>
struct RealIndex : Map {
  void drop_long_dead() {
    if (this->size() < size_to_prune_at) return;
    std::erase_if(static_cast<Map&>(*this), [](const auto& entry) {
      return !entry.second->is_live() &&
             entry.second->identity().id + handle_quarantine_size < Object::last_id();
    });
    size_to_prune_at = this->size() + 2 * handle_quarantine_size;
  }

  std::size_t size_to_prune_at = 2 * handle_quarantine_size;
};

using RealHandles = RealIndex<std::unordered_map<const void*, Ref<Object>>>;
using RealRegions = RealIndex<std::map<std::uintptr_t, Ref<Region>>>;

}  // namespace

void enter_ledger_as_real(Object& object, const void* handle) {
  auto& handles = immortal<RealHandles>();
  handles.drop_long_dead();
  enter_ledger(object, handle);
  if (const Ref<Object> earlier = std::exchange(handles[handle], &object)) earlier->allow_leak();
}

void enter_ledger_as_real_region(Region& region, const void* address) {
  auto& regions = immortal<RealRegions>();
  regions.drop_long_dead();
  enter_ledger(region, address);
  forget_real_regions(address, region.size());
  regions[region.start()] = &region;
}

Object* find_real_handle(const void* handle) {
  const auto& handles = immortal<RealHandles>();
  const auto found = handles.find(handle);
  return found == handles.end() ? nullptr : found->second.get();
}

Region* find_real_region(const void* address) {
  const auto& regions = immortal<RealRegions>();
  const auto next = regions.upper_bound(reinterpret_cast<std::uintptr_t>(address));
  if (next == regions.begin()) return nullptr;
  Region& region = *std::prev(next)->second;
  return region.offset_of(address) < region.size() ? &region : nullptr;
}

void forget_real_handle(const void* handle) { immortal<RealHandles>().erase(handle); }

void forget_dead_real_handles(const Kind& kind) {
  auto& handles = immortal<RealHandles>();
  for (auto at = handles.begin(); at != handles.end();) {
    const Object& object = *at->second;
    at = object.identity().kind == &kind && !object.is_live() ? handles.erase(at) : std::next(at);
  }
}

void forget_real_regions(const void* address, std::size_t size) {
  auto& regions = immortal<RealRegions>();
  const auto start = reinterpret_cast<std::uintptr_t>(address);
  const Region* holder = find_real_region(address);
  for (auto at = regions.lower_bound(holder ? holder->start() : start);
       at != regions.end() && at->first < start + size; at = regions.erase(at))
    at->second->allow_leak();
}

}  // namespace gpumock::core
