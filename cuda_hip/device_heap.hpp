// What malloc() and free() in kernels do. Each block is an allocation of its own, so that it has
// all the checks.
#pragma once

#include "cuda_hip/memory.hpp"

namespace gpumock::cuda_hip {

class HeapBlocks {
 public:
  static constexpr Kind kind{"device heap memory", "freed"};

  // `block` is new, and of that kind. Returns its address, or 0 if the heap would exceed the limit.
  std::uint64_t allocate(Memory* block, std::size_t limit);
  // False if no live block starts there.
  bool release(std::uint64_t address);

 private:
  std::size_t used_ = 0;
};

}  // namespace gpumock::cuda_hip
