// What the mutation test and the fuzzer do with each input.
#pragma once

#include <cstdint>
#include <string>

#include "device_code/cuda/images.hpp"

namespace gpumock::device_code::cuda {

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
  if (outcome.code != codes::success && outcome.reason.empty()) return "a rejection has no reason";
  for (const Variable& variable : outcome.image.variables) {
    if (variable.initial_bytes.size() > variable.size)
      return "an initial value overruns its variable";
  }
  for (const KernelSignature& kernel : outcome.image.kernels) {
    for (const Parameter& parameter : kernel.parameters) {
      if (parameter.offset + parameter.size > kernel.parameter_bytes())
        return "a parameter overruns its buffer";
    }
  }
  for (const InputType type : {InputType::cubin, InputType::ptx, InputType::fatbin,
                               InputType::object, InputType::library}) {
    Linker linker({});
    std::vector<std::byte> cubin;
    if (linker.add(type, data).code != codes::success ||
        linker.complete(cubin).code != codes::success)
      continue;
    const Outcome linked = load(cubin, {});
    if (linked.code != codes::success) return "the linker's output does not load: " + linked.reason;
  }
  return "";
}

}  // namespace gpumock::device_code::cuda
