// Reads PTX, cubin and fatbin as the driver does. It takes none of core's locks, and never throws
// for a bad image.
#pragma once

#include <cuda.h>

#include <cstddef>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "mock_cuda/images/image.hpp"

namespace gpumock::cuda::images {

using Bytes = std::span<const std::byte>;

struct Target {
  unsigned architecture = 90;  // the device's compute capability
  unsigned newest_ptx = 90;    // the newest PTX ISA that the driver knows
};

struct Outcome {
  CUresult code = CUDA_SUCCESS;
  std::string reason;  // one line that names the cause, for a finding
  std::string log;     // for CU_JIT_ERROR_LOG_BUFFER
  Image image;
};

// The driver is given no size, so this finds it from the image's own headers. It touches only what
// `is_readable` approves, and stops where the memory does.
Bytes measure(const void* image, bool (*is_readable)(const void*, std::size_t));

// The fatbin behind the CUDA runtime's wrapper; any other image as it is.
const void* unwrap(const void* image, bool (*is_readable)(const void*, std::size_t));

Outcome load(Bytes image, const Target& target);

// cuLinkAddData and cuLinkComplete. The outcomes have no image.
class Linker {
 public:
  explicit Linker(const Target& target);
  ~Linker();

  Outcome add(CUjitInputType type, Bytes data);
  // Fills `cubin` with an ELF image that load() reads.
  Outcome complete(std::vector<std::byte>& cubin);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace gpumock::cuda::images
