// Finds the region at an address, in a time that hardly grows with their number.
#pragma once

#include <cstdint>
#include <map>
#include <vector>

#include "core/ledger/region.hpp"
#include "core/os/address_space.hpp"

namespace gpumock::core {

class RegionIndex {
 public:
  // For a range from take_addresses(). The region replaces whichever one had that range before.
  void add(const AddressRange& range, Region& region);
  // `range` must have been added, and must consist of whole slabs.
  void remove(const AddressRange& range);
  // For a range of the application's own memory.
  void add_foreign(const AddressRange& range, Region& region);
  void remove_foreign(const AddressRange& range);

  // Each gives null if there is none.
  Region* find(std::uintptr_t address);
  Region* find_first_in(std::uintptr_t start, std::size_t size);

 private:
  // A slab of equal ranges, or one range of any size.
  struct Block {
    std::uintptr_t start = 0;
    std::size_t size = 0;
    int range_exponent = 63;
    std::vector<Ref<Region>> regions;  // one for each range, from the start of the slab

    bool holds(std::uintptr_t address) const { return address - start < size; }
    std::size_t index_of(std::uintptr_t address) const {
      return (address - start) >> range_exponent;
    }
  };

  Block* find_block(std::uintptr_t address);

  std::map<std::uintptr_t, Block> blocks_;
  Block* last_found_ = nullptr;
};

}  // namespace gpumock::core
