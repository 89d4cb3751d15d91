// The parts of one memory object that are mapped now.
#pragma once

#include <map>
#include <memory>
#include <tuple>

#include "core/ledger/object.hpp"
#include "core/ledger/shape.hpp"
#include "core/order/mapped_range.hpp"

namespace gpumock::opencl {

struct Mapping {
  void* pointer = nullptr;
  std::size_t offset = 0;  // in the object
  core::Shape shape;
  bool writes = false;
  core::Ref<core::Object> entry;  // in the ledger, where it leaks unless it is unmapped
  core::Ref<core::MappedRange> written;
};

class Mappings {
 public:
  std::size_t size() const { return index_ ? index_->size() : 0; }
  void add(const Mapping& mapping);
  // Null if there is none. Of two at one address, the newer is unmapped first.
  const Mapping* find(const void* pointer) const;
  // Releases its entry.
  void remove(const Mapping& mapping);
  // For an object that dies while it is mapped, which the ranges would keep for ever.
  void close_written_ranges();
  bool has_writable_around(const Mapping& inner) const;

 private:
  // Its group, its address and its id. Writable ones are grouped by the bits of their span, so that
  // those which can hold an address lie just before it. The rest are group 0.
  using Key = std::tuple<int, std::uintptr_t, std::uint64_t>;
  using Index = std::map<Key, Mapping>;

  static Key key_of(const Mapping& mapping);
  // Visits the mappings that start at or before the address, nearest first and group by group,
  // while `visit` returns true.
  template <typename Visit>
  void visit_up_to(std::uintptr_t address, Visit visit) const;

  std::unique_ptr<Index> index_;  // most objects are never mapped
};

}  // namespace gpumock::opencl
