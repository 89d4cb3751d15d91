// Memory that is known by its address: SVM and USM. All the fakes share one address space, so a
// pointer may also lead into another API's allocation, which to OpenCL is at best host memory.
#pragma once

#include <map>

#include "core/order/mapped_range.hpp"
#include "core/sim/allocation.hpp"
#include "core/sim/budget.hpp"
#include "mock_opencl/objects/context.hpp"

namespace gpumock::opencl {

inline constexpr core::Kind svm_kind{"SVM allocation", "freed"};
inline constexpr core::Kind host_usm_kind{"host USM allocation", "freed"};
inline constexpr core::Kind device_usm_kind{"device USM allocation", "freed"};
inline constexpr core::Kind shared_usm_kind{"shared USM allocation", "freed"};

class Allocation : public core::Allocation {
 public:
  Allocation(const core::Kind& kind, size_t size, Context& context, Device* device = nullptr,
             cl_bitfield flags = 0);

  bool is(const core::Kind& kind) const { return identity().kind == &kind; }
  // Null for SVM, for host USM, and for shared USM that was given none.
  Device* device() const { return device_; }
  cl_bitfield flags() const { return flags_; }

  // Returns its address.
  Result<void*> enter(size_t alignment);
  // For the calls that neither wait nor defer.
  void free_now();

  // Those of clEnqueueSVMMap, by their pointers. The range is null if the host only reads.
  std::multimap<const void*, Ref<core::MappedRange>> mappings;

 private:
  void on_death() override;

  core::Reservation reservation_;
  Device* device_;
  cl_bitfield flags_;
};

// Null unless the object is one of OpenCL's allocations.
Allocation* as_allocation(core::Object* object);
// The one, live or freed, that holds the address or whose gap does; null if there is none.
Allocation* find_own_allocation(const void* pointer);

}  // namespace gpumock::opencl
