// Every kind of memory that the driver knows by its address.
#pragma once

#include <memory>

#include "cuda_hip/memory.hpp"
#include "cuda_hip/memory_kinds.hpp"
#include "mock_cuda/driver/objects/context.hpp"

namespace gpumock::cuda {

class Pool;

using cuda_hip::allocate_memory;
using cuda_hip::Location;

inline constexpr cuda_hip::MemoryKinds memory_kinds;

class Memory : public cuda_hip::Memory {
 public:
  // It dies with its context.
  Memory(const core::Kind& kind, Location location, size_t size, Context& context);
  // It outlives contexts.
  Memory(const core::Kind& kind, size_t size, Pool& pool);
  // Reserved addresses, which outlive contexts too.
  explicit Memory(size_t size);

  Device& device() const { return static_cast<Device&>(cuda_hip::Memory::device()); }
  Context* context() const { return context_; }
  Pool* pool() const;
  bool is_reachable_from(const core::Object& context) const override;

 private:
  Result<> take_from_device() override;
  void return_to_device() override;
  PageHeap& pages() const;

  Context* context_ = nullptr;
  size_t place_in_pages_ = 0;
};

// The usable memory that holds the byte at `address`; null, with no finding, if there is none.
Memory* find_memory(CUdeviceptr address);

Result<Memory&> lookup_memory_for_free(CUdeviceptr address,
                                       std::initializer_list<const core::Kind*> kinds,
                                       const Role& role);

struct Operand : cuda_hip::Operand {
  Memory* memory() const { return static_cast<Memory*>(cuda_hip::Operand::memory()); }
};

// Takes any memory that the driver knows.
Result<Operand> resolve_device(CUdeviceptr address, size_t size, bool for_graph, const char* role);

}  // namespace gpumock::cuda
