// The calls for virtual memory, as far as CUDA and HIP agree on them.
#pragma once

#include "core/sim/virtual_memory.hpp"
#include "cuda_hip/memory.hpp"
#include "cuda_hip/memory_kinds.hpp"

namespace gpumock::cuda_hip {

// A fake derives its class from this, for the handle and the properties. Its device is the one that
// it lies on, or any for the host's memory.
class PhysicalMemory : public core::PhysicalMemory {
 public:
  Device& device() const { return device_; }
  // Counts it against its device, until it dies. What is imported is counted by its exporter.
  Result<> charge();

 protected:
  PhysicalMemory(const Kind& kind, std::size_t size, Device& device, bool is_on_host)
      : core::PhysicalMemory(kind, size, is_on_host), device_(device) {}
  PhysicalMemory(const Kind& kind, std::shared_ptr<SharedPages> pages, Device& device,
                 bool is_on_host)
      : core::PhysicalMemory(kind, std::move(pages), is_on_host), device_(device) {}

 private:
  void on_death() override;

  Device& device_;
  bool is_charged_ = false;
  Reservation reservation_;
};

// Charges it and gives it a handle.
template <typename T>
Result<T&> create_physical(T* created) {
  const Ref<T> physical = created;
  TRY(physical->charge());
  enter_ledger_with_handle(*physical, nullptr);
  return *physical;
}

// Each fake has one. A reserved range is a Memory of the kind `kinds.address_range`, on which the
// fake has called reserve(), and whose accessors are devices.
struct VirtualMemory {
  const Driver& driver;
  const MemoryKinds& kinds;
  std::size_t granularity;

  struct Span {
    Memory& range() const { return *memory; }
    AddressMap& map() const { return *memory->address_map(); }

    Memory* memory = nullptr;
    ByteRange bytes;
  };

  struct Grant {
    const Object* accessor;  // a device, or null for the host
    Rights rights;
  };

  // Null, with no finding, unless something is mapped at the address.
  Mapping* mapping_around(const void* address) const;

  // Each of the rest fails with "invalid value".
  Result<> require_granular(const char* name, std::size_t value) const;
  // Of a range or of physical memory. One that no machine has is "out of memory".
  Result<> require_size(std::size_t size) const;
  Result<> reserve(Memory& range, std::size_t alignment, AddressMap::AccessorOf device_of) const;
  // Bytes of one live range, of which there must be some.
  Result<Span> find_span(const void* address, std::size_t size) const;
  // The same, from the start of a mapping to the end of one.
  Result<Span> find_whole_mappings(const void* address, std::size_t size) const;

  Result<> map(const void* address, std::size_t size, PhysicalMemory& physical,
               std::size_t offset) const;
  // For whole mappings. Releases the lock meanwhile.
  Result<> set_access(const void* address, std::size_t size, std::span<const Grant> grants) const;
  // It must have no part of a mapping, but may have gaps. Releases the lock meanwhile.
  Result<> unmap(const void* address, std::size_t size) const;
  // It must be a whole range, with nothing mapped.
  Result<> free_addresses(const void* address, std::size_t size) const;
};

// Both APIs number their access flags 0, 1 and 3.
Result<Rights> rights_from_flags(int flags);
int flags_of(Rights rights);

}  // namespace gpumock::cuda_hip
