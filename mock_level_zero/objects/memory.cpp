#include "mock_level_zero/objects/memory.hpp"

namespace gpumock::level_zero {
namespace {

constexpr size_t default_alignment = 256;

}  // namespace

Memory::Memory(const core::Kind& kind, size_t size, Context& context, Device* device)
    : Allocation(kind, size, context), context_(context), device_(device) {}

Result<Memory&> Memory::create(const core::Kind& kind, size_t size, size_t alignment,
                               Context& context, Device* device) {
  const Ref<Memory> memory = new Memory(kind, size, context, device);
  if (device) TRY(memory->device_bytes_.take(*device, size));
  memory->allocate(memory->type() == ZE_MEMORY_TYPE_DEVICE ? core::Visibility::device_only
                                                           : core::Visibility::host,
                   std::max(alignment, default_alignment));
  return *memory;
}

const void* Memory::maker() const { return &device_memory; }

void Memory::on_death() {
  device_bytes_.give_back();
  exported_file.close();
  Allocation::on_death();
}

ze_memory_type_t Memory::type() const {
  if (identity().kind == &host_memory) return ZE_MEMORY_TYPE_HOST;
  return identity().kind == &shared_memory ? ZE_MEMORY_TYPE_SHARED : ZE_MEMORY_TYPE_DEVICE;
}

bool Memory::is_reachable_from(const core::Object& context) const {
  return type() == ZE_MEMORY_TYPE_DEVICE ? belongs_to(context)
                                         : context.identity().kind == &Context::kind;
}

Memory* as_own_memory(core::Allocation* allocation) {
  const bool is_own = allocation && allocation->maker() == &device_memory;
  return is_own ? static_cast<Memory*>(allocation) : nullptr;
}

Memory* find_memory(const void* address) {
  auto* memory = as_own_memory(core::find_allocation(address));
  return memory && memory->offset_of(address) <= memory->size() ? memory : nullptr;
}

// The host's memory it always can.
void check_reachable(core::Object& owner, const core::Object& user, const Context& users_context) {
  const Memory* memory = as_own_memory(static_cast<core::Allocation*>(&owner));
  if (memory && memory->type() == ZE_MEMORY_TYPE_DEVICE) {
    check_same_context(*memory, memory->context(), user, users_context);
  }
}

}  // namespace gpumock::level_zero
