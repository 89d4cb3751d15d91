// Memory in one address space with the host's, and the pointers that commands are given.
#pragma once

#include <cstdint>
#include <functional>
#include <vector>

#include "core/sim/allocation.hpp"
#include "core/sim/budget.hpp"
#include "core/sim/command.hpp"
#include "cuda_hip/device.hpp"

namespace gpumock::cuda_hip {

class ManagedAdvice;

enum class Location : std::uint8_t { device, managed, pinned, pageable };

class Memory : public Allocation {
 public:
  Memory(const Kind& kind, Location location, std::size_t size, Device& device, Object& owner);
  Memory(const Kind& kind, std::size_t size, Pool& pool);
  ~Memory() override;

  bool is(const Kind& kind) const { return identity().kind == &kind; }
  bool is_usable() const override { return references() > 0; }
  const void* maker() const override;
  Location location() const { return location_; }
  Device& device() const { return device_; }
  Pool* pool() const { return pool_.get(); }
  void* pointer() const { return reinterpret_cast<void*>(start()); }
  using Allocation::set_name;

  // Gives it an address, and enters it in the ledger. The alignment is at least the driver's.
  void allocate(std::size_t alignment = 1);
  // Counts it against its device or its pool, until it is freed.
  Result<> charge();
  void free();

  ManagedAdvice& advice();

  unsigned flags = 0;
  bool synchronizes_memops = false;
  std::uint64_t allocating_graph = 0;  // 0 unless it is a graph's
  std::vector<std::uint64_t> freeing_graphs;

 private:
  // For device memory that is no pool's.
  virtual Result<> take_from_device();
  virtual void return_to_device();

  void on_death() override;
  void refund();

  Location location_;
  bool is_charged_ = false;
  Reservation reservation_;
  Device& device_;
  Ref<Pool> pool_;
  std::unique_ptr<ManagedAdvice> advice_;
};

// Charges it and gives it an address.
template <typename T>
Result<T&> allocate_memory(T* created, std::size_t alignment = 1) {
  const Ref<T> memory = created;
  TRY(memory->charge());
  memory->allocate(alignment);
  return *memory;
}

std::size_t host_memory_bytes();

// Live or freed, and also for the gap behind it; null if there is none.
Memory* memory_around(const Driver& driver, const void* address);
// The usable memory that holds the byte at `address`; null, with no finding, if there is none.
Memory* find_memory(const Driver& driver, const void* address);
// A graph may name graph memory that is not allocated until it runs.
bool may_use(const Memory& memory, bool for_graph);

// For a free that waits first, so that freeing what queued work uses is legal. It frees even if
// the wait fails. Releases the lock meanwhile.
Result<> free_after(const std::function<Result<>()>& wait, Memory& memory);

// Whether the application's range may become an allocation. `registered` is the kind of those.
Result<> check_registration(const void* address, std::size_t size, const Kind& registered,
                            Code already_registered);

// One side of a copy, or the target of a memset.
struct Operand {
  Place place;

  Memory* memory() const { return static_cast<Memory*>(place.owner.get()); }
  // In reserved addresses, that of what is mapped at its start.
  Location location() const;
  bool is_on_host() const { return location() >= Location::pinned; }
};

// Where an operand lies behind its base address. A pitch or a height of 0 means "packed".
struct Box {
  const char* name;
  const void* base;
  bool must_be_known = false;  // to the driver: it cannot be pageable
  std::size_t x = 0, y = 0, z = 0;
  std::size_t pitch = 0, height = 0;
  bool is_written = false;  // which a mapping may forbid
};

Result<Operand> resolve(const Driver& driver, const Box& box, const Extent& extent, bool for_graph);

Result<> check_element_size(unsigned size);
// The pattern is the first `element_size` bytes of `value`. The extent's width is in bytes.
Result<Fill> resolve_fill(const Driver& driver, Box target, const Extent& extent, unsigned value,
                          unsigned element_size, bool for_graph);

}  // namespace gpumock::cuda_hip
