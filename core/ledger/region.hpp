// Memory that the application knows by its address, not by a handle. A region is only a range of
// addresses with an owner: a fake keeps the bytes in a subclass, and a real driver keeps its own.
#pragma once

#include <initializer_list>

#include "core/ledger/lookup.hpp"

namespace gpumock::core {

class Region : public Object {
 public:
  Region(const Kind& kind, std::size_t size, Object& context);

  std::uintptr_t start() const { return reinterpret_cast<std::uintptr_t>(address()); }
  std::size_t size() const { return identity().bytes; }
  bool belongs_to(const Object& context) const { return context_id_ == context.identity().id; }
  std::size_t offset_of(const void* pointer) const {
    return reinterpret_cast<std::uintptr_t>(pointer) - start();
  }

 private:
  std::uint64_t context_id_;
};

// Raises out-of-bounds, and fails with `code`, unless `object` has room for the bytes.
Result<> require_within(const Object& object, std::size_t object_size, std::size_t offset,
                        std::size_t size, Code code);

// For a call that frees those kinds. `region` is the one at `pointer`, or null if there is none.
Result<> require_freeable(const Region* region, const void* pointer,
                          std::initializer_list<const Kind*> kinds, Code code, const Role& role);

}  // namespace gpumock::core
