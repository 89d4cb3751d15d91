// The kinds of memory that CUDA and HIP know by address.
#pragma once

#include "core/ledger/identity.hpp"
#include "cuda_hip/namespace.hpp"

namespace gpumock::cuda_hip {

// A kind is known by its address, so each fake has its own set: neither may free the other's
// memory.
struct MemoryKinds {
  Kind device{"device memory", "freed"};
  Kind managed{"managed memory", "freed"};
  Kind pinned{"pinned memory", "freed"};
  Kind registered{"registered memory", "unregistered"};
  Kind pool{"stream-ordered memory", "freed"};
  Kind graph{"graph memory", "freed"};
  Kind address_range{"address range", "freed"};
  Kind mapping{"mapping", "unmapped"};
  Kind imported{"imported memory", "closed"};
  Kind variable{"module variable", "unloaded"};
};

}  // namespace gpumock::cuda_hip
