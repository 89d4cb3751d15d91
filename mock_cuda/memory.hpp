// Every kind of memory that the driver knows by its address.
#pragma once

#include <memory>

#include "core/memory/allocation.hpp"
#include "core/memory/budget.hpp"
#include "mock_cuda/context.hpp"

namespace gpumock::cuda {

class Pool;
class ManagedAdvice;

enum class Location : std::uint8_t { device, managed, pinned, pageable };

inline constexpr core::Kind device_memory{"device memory", "freed"};
inline constexpr core::Kind managed_memory{"managed memory", "freed"};
inline constexpr core::Kind pinned_memory{"pinned memory", "freed"};
inline constexpr core::Kind registered_memory{"registered memory", "unregistered"};
inline constexpr core::Kind pool_memory{"stream-ordered memory", "freed"};
inline constexpr core::Kind graph_memory{"graph memory", "freed"};
inline constexpr core::Kind variable_memory{"module variable", "unloaded"};

inline constexpr size_t allocation_alignment = 512;

class Memory : public core::Allocation {
 public:
  // It dies with its context.
  Memory(const core::Kind& kind, Location location, size_t size, Context& context);
  // It outlives contexts.
  Memory(const core::Kind& kind, size_t size, Pool& pool);
  ~Memory() override;

  bool is(const core::Kind& kind) const { return identity().kind == &kind; }
  bool is_usable() const override { return references() > 0; }
  Location location() const { return location_; }
  Device& device() const { return device_; }
  Context* context() const { return context_; }
  Pool* pool() const { return pool_.get(); }
  using Allocation::set_name;

  // Gives it an address, and enters it in the ledger.
  void allocate(size_t alignment = allocation_alignment);
  // Counts it against its device or its pool, until it is freed.
  Result<> charge();
  void free();

  unsigned host_flags = 0;
  bool synchronizes_memops;
  std::unique_ptr<ManagedAdvice> advice;

 private:
  void on_death() override;
  void refund();

  Location location_;
  bool is_charged_ = false;
  Device& device_;
  Context* context_ = nullptr;
  Ref<Pool> pool_;
  core::Reservation reservation_;
};

// Charges it and gives it an address.
Result<Memory&> allocate_memory(const Ref<Memory>& memory, size_t alignment = allocation_alignment);

// The usable memory that holds the byte at `address`; null, with no finding, if there is none.
Memory* find_memory(CUdeviceptr address);

Result<Memory&> lookup_memory_for_free(CUdeviceptr address,
                                       std::initializer_list<const core::Kind*> kinds,
                                       const Role& role);

// One side of a copy, or the target of a memset.
struct Operand {
  core::Place place;

  Memory* memory() const { return static_cast<Memory*>(place.owner.get()); }
  Location location() const { return memory() ? memory()->location() : Location::pageable; }
  bool is_on_host() const { return location() >= Location::pinned; }
};

// A graph may name graph memory that is not allocated until it runs.
bool may_use(const Memory& memory, bool for_graph);
// The first takes any memory that the driver knows; the second also the application's own.
Result<Operand> resolve_device(CUdeviceptr address, size_t size, bool for_graph, const Role& role);
Result<Operand> resolve_anywhere(CUdeviceptr address, size_t size, bool for_graph,
                                 const Role& role);

}  // namespace gpumock::cuda
