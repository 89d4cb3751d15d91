// A region with the bytes that a fake keeps for it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>

#include "core/ledger/loan.hpp"
#include "core/ledger/region.hpp"
#include "core/os/address_space.hpp"
#include "core/sim/place.hpp"

namespace gpumock::core {

class AddressMap;

class Allocation : public Region {
 public:
  Allocation(const Kind& kind, std::size_t size, Object& context);
  ~Allocation() override;

  // Gives it an address, and enters it in the ledger. Throws std::bad_alloc.
  void allocate(Visibility visibility, std::size_t alignment);
  // The same for a range of the application's own memory, which must overlap no allocation.
  void adopt(void* address);
  // The same for addresses with no bytes, of which parts can be mapped. `alignment` is a power of
  // two. `accessor_of` gives what the rights of a kernel in that context are looked up by.
  void reserve(std::size_t alignment, const Object* (*accessor_of)(const Object& context));
  // Null unless it is reserved, and once it has retired.
  AddressMap* address_map() const { return address_map_.get(); }

  // What a fake knows its own subclass by, at less cost than a dynamic_cast.
  virtual const void* maker() const { return nullptr; }
  // By a kernel that runs in that context. Needs the machine's lock.
  virtual bool is_reachable_from(const Object& context) const { return belongs_to(context); }
  // For one whose first contents the language or the driver gives.
  void define_contents() { storage_.define_all(); }
  Place place_of(const void* pointer) { return {this, &storage_, offset_of(pointer)}; }

  // Whether it has pages of its own, which can be protected.
  bool is_fenced() const { return visibility_ == Visibility::fenced; }
  ByteRange pages() const;

  // A kernel with no stand-in was given it, so on a real device it might hold anything.
  bool has_unknown_contents = false;
  // Its bytes are those of another allocation, which has been exported.
  bool is_imported = false;

 protected:
  void on_death() override;
  void on_retire() override;

 private:
  std::span<std::byte> slack() const;
  void check_slack() const;

  Visibility visibility_{};
  std::uintptr_t range_start_ = 0;
  std::size_t range_size_ = 0;
  std::unique_ptr<AddressMap> address_map_;
  Ref<Loan> loan_;  // of memory that it has adopted
  Storage storage_;
};

// Whether this process has ever reserved any. It needs no lock.
bool has_reserved_addresses();

// For the range of a freed allocation, of whole slabs, that is about to be unmapped.
void forget_allocation_in(const AddressRange& range);

// The allocation, live or freed, that holds the address or whose gap does; null if there is none.
Allocation* find_allocation(const void* address);

// The first allocation that the range overlaps; null if there is none.
Allocation* find_overlap(const void* address, std::size_t size);

// Resolves a pointer that a transfer of `size` bytes will use, into an allocation or into the
// application's own memory. Fails with `code` for freed memory and for a range that does not fit.
Result<Place> resolve_pointer(const void* pointer, std::size_t size, Code code, const Role& role);

// The live allocation that starts at `pointer`, for a call that frees those kinds.
Result<Allocation&> lookup_for_free(const void* pointer, std::initializer_list<const Kind*> kinds,
                                    Code code, const Role& role);

}  // namespace gpumock::core
