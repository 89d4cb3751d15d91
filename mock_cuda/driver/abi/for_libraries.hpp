// What the fakes of NVIDIA's libraries need of the driver, beyond for_runtime.hpp. All of it needs
// the machine's lock.
#pragma once

#include <array>
#include <functional>
#include <string>
#include <vector>

#include "core/sim/allocation.hpp"
#include "core/sim/kernel_runner.hpp"
#include "mock_cuda/driver/abi/for_runtime.hpp"
#include "mock_cuda/driver/profile.hpp"

namespace gpumock::cuda {

// Whether the context that a kernel runs in may touch the memory.
using Reach = std::function<bool(const core::Allocation&)>;

// A kernel whose work the library does itself.
struct LibraryKernel {
  struct Pointer {
    const char* name;
    const void* address;
  };

  std::string name;
  std::vector<Pointer> pointers;
  // As KernelRunner::run.
  std::function<core::RunResult(const core::Launch&, const Reach&)> run;
  // If it is for a handle that is tied to a device.
  const core::Object* handle = nullptr;
  CUdevice device = 0;
};

// A device as the machine has it, whether or not CUDA shows it to this process.
struct Gpu {
  CUuuid uuid{};
  std::array<unsigned, 3> pci_address{};  // its domain, bus and device
  std::size_t free_memory = 0;
  bool has_context = false;
};

struct LibraryInterface {
  core::Result<> (*launch)(LibraryKernel kernel, CUstream stream);
  // For a call that allocates, and so spoils a capture.
  core::Result<> (*check_unsafe_call)();
  // Neither needs cuInit, nor stands for it.
  const Profile& (*profile)();
  Gpu (*gpu)(unsigned index);
};

}  // namespace gpumock::cuda

// Weak, as gpumock_cuda_driver is.
extern "C"
    [[gnu::weak,
      gnu::visibility("default")]] const gpumock::cuda::LibraryInterface gpumock_cuda_for_libraries;
