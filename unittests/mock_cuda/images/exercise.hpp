// What the mutation test and the fuzzer do with each input.
#pragma once

#include <cstdint>
#include <string>

#include "mock_cuda/images/images.hpp"

namespace gpumock::cuda::images {

inline Bytes readable_memory;

inline bool is_in_readable_memory(const void* start, std::size_t size) {
  const std::uintptr_t offset = reinterpret_cast<std::uintptr_t>(start) -
                                reinterpret_cast<std::uintptr_t>(readable_memory.data());
  return offset <= readable_memory.size() && size <= readable_memory.size() - offset;
}

inline Bytes measure_within(Bytes memory) {
  readable_memory = memory;
  return measure(memory.data(), is_in_readable_memory);
}

// Returns the promise that the readers broke, or "" if they kept them all.
inline std::string exercise(Bytes data) {
  const Bytes image = measure_within(data);
  if (image.size() > data.size()) return "measure() went past the readable memory";
  const Outcome outcome = load(image, {});
  if (outcome.code != CUDA_SUCCESS && outcome.reason.empty()) return "a rejection has no reason";
  for (const Variable& variable : outcome.image.variables) {
    if (variable.initial.size() > variable.size) return "an initial value overruns its variable";
  }
  for (const Kernel& kernel : outcome.image.kernels) {
    for (const auto [offset, size, is_no_pointer] : kernel.parameters) {
      if (offset + size > kernel.parameter_bytes()) return "a parameter overruns its buffer";
    }
  }
  for (const CUjitInputType type : {CU_JIT_INPUT_CUBIN, CU_JIT_INPUT_PTX, CU_JIT_INPUT_FATBINARY,
                                    CU_JIT_INPUT_OBJECT, CU_JIT_INPUT_LIBRARY}) {
    Linker linker({});
    std::vector<std::byte> cubin;
    if (linker.add(type, data).code != CUDA_SUCCESS || linker.complete(cubin).code != CUDA_SUCCESS)
      continue;
    const Outcome linked = load(cubin, {});
    if (linked.code != CUDA_SUCCESS) return "the linker's output does not load: " + linked.reason;
  }
  return "";
}

}  // namespace gpumock::cuda::images
