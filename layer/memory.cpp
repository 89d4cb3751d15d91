#include "layer/memory.hpp"

namespace gpumock::layer {
namespace {

// Each API's layer has a copy of this file.
constexpr char this_layer = 0;

}  // namespace

Memory::Memory(const Kind& kind, Location location, std::size_t size, Object& owner)
    : Region(kind, size, owner),
      maker_(&this_layer),
      location_(location),
      reservation_(location == Location::device ? size : 0) {}

Memory& Memory::create(const Kind& kind, Location location, const void* address, std::size_t size,
                       Object& owner) {
  const Ref<Memory> memory = new Memory(kind, location, size, owner);
  core::enter_ledger_as_real_region(*memory, address);
  return *memory;
}

Memory* Memory::around(const void* address) {
  auto* memory = static_cast<Memory*>(core::find_real_region(address));
  return memory && memory->maker_ == &this_layer ? memory : nullptr;
}

Result<Place> Place::in(Memory& memory, const void* address, const core::Shape& shape, Code code) {
  const std::size_t offset = memory.offset_of(address);
  TRY(core::require_within(memory, memory.size(), offset, shape.span(), code));
  const bool is_on_device = memory.location() == Location::device;
  return Place{&memory,
               &memory.bytes,
               offset,
               shape,
               is_on_device ? nullptr : static_cast<const std::byte*>(address),
               memory.location() == Location::shared || memory.was_given_to_kernel};
}

}  // namespace gpumock::layer
