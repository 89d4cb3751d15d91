#include "core/ledger/region_index.hpp"

#include <algorithm>
#include <bit>

namespace gpumock::core {

RegionIndex::Block* RegionIndex::find_block(std::uintptr_t address) {
  if (last_found_ && last_found_->holds(address)) return last_found_;
  const auto next = blocks_.upper_bound(address);
  if (next == blocks_.begin() || !std::prev(next)->second.holds(address)) return nullptr;
  return last_found_ = &std::prev(next)->second;
}

void RegionIndex::add(const AddressRange& range, Region& region) {
  const std::uintptr_t start = range.start / slab_bytes * slab_bytes;
  const std::size_t size = std::max(range.size, slab_bytes);
  const int exponent = std::countr_zero(range.size);
  Block* block = find_block(range.start);
  if (!block || block->range_exponent != exponent) {
    // The application may have unmapped memory that it had registered, which is now the driver's.
    blocks_.erase(blocks_.lower_bound(start), blocks_.lower_bound(start + size));
    block = last_found_ = &(blocks_[start] = {start, size, exponent});
  }
  const std::size_t index = block->index_of(range.start);
  if (index >= block->regions.size()) block->regions.resize(index + 1);
  block->regions[index] = &region;
}

void RegionIndex::remove(const AddressRange& range) {
  last_found_ = nullptr;
  blocks_.erase(range.start);
}

void RegionIndex::add_foreign(const AddressRange& range, Region& region) {
  blocks_[range.start] = {.start = range.start, .size = range.size, .regions = {&region}};
}

void RegionIndex::remove_foreign(const AddressRange& range) {
  last_found_ = nullptr;
  const auto found = blocks_.find(range.start);
  if (found != blocks_.end() && found->second.range_exponent == Block().range_exponent) {
    blocks_.erase(found);
  }
}

Region* RegionIndex::find(std::uintptr_t address) {
  const Block* block = find_block(address);
  if (!block) return nullptr;
  const std::size_t index = block->index_of(address);
  return index < block->regions.size() ? block->regions[index].get() : nullptr;
}

Region* RegionIndex::find_first_in(std::uintptr_t start, std::size_t size) {
  if (Region* holder = find(start)) return holder;
  // The rest of a slab is the driver's as well.
  if (const Block* slab = find_block(start)) return slab->regions.back().get();
  const auto next = blocks_.upper_bound(start);
  if (next == blocks_.end() || next->first - start >= size) return nullptr;
  return next->second.regions.front().get();
}

}  // namespace gpumock::core
