#pragma once

#include <optional>

#include "core/sim/allocation.hpp"
#include "mock_level_zero/objects/context.hpp"
#include "mock_level_zero/objects/exported_file.hpp"

namespace gpumock::level_zero {

inline constexpr core::Kind host_memory{"Level Zero host memory", "freed"};
inline constexpr core::Kind device_memory{"Level Zero device memory", "freed"};
inline constexpr core::Kind shared_memory{"Level Zero shared memory", "freed"};
inline constexpr core::Kind address_range{"Level Zero address range", "freed"};
inline constexpr core::Kind mapping_kind{"Level Zero mapping", "unmapped"};
inline constexpr core::Kind module_variable{"Level Zero module variable", "destroyed"};

class Memory : public core::Allocation {
 public:
  Memory(const core::Kind& kind, size_t size, Context& context, Device* device);
  static Result<Memory&> create(const core::Kind& kind, size_t size, size_t alignment,
                                Context& context, Device* device);

  const void* maker() const override;
  Context& context() const { return context_; }
  Device* device() const { return device_; }  // null for memory that is no one device's
  ze_memory_type_t type() const;
  bool is_reachable_from(const core::Object& context) const override;

  std::optional<uint32_t> atomic_access;           // a hint, once it has been given
  ze_memory_access_attribute_t unmapped_access{};  // of reserved addresses, as it was last set
  ExportedFile exported_file;

 private:
  void on_death() override;

  Context& context_;
  Device* device_;
  DeviceBytes device_bytes_;
};

// Null unless the allocation is Level Zero's.
Memory* as_own_memory(core::Allocation* allocation);
// The memory, live or freed, that holds the address or ends at it; null if there is none.
Memory* find_memory(const void* address);

// Raises wrong-context if a command of `user` cannot reach the owner of a place.
void check_reachable(core::Object& owner, const core::Object& user, const Context& users_context);

}  // namespace gpumock::level_zero
