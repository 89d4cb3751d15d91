// What the mutation test and the fuzzer do with each input.
#pragma once

#include <cstdint>
#include <string>

#include "device_code/cuda/images.hpp"
#include "device_code/cuda/ptx/program.hpp"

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

// As a launch of each kernel would. Their bodies may be refused.
inline void parse_kernels(const Image& image) {
  for (const KernelSignature& kernel :
       image.program ? image.kernels : std::vector<KernelSignature>()) {
    const auto definitions = image.program->definitions_for(kernel.name);
    ptx::fingerprint_of(definitions);
    for (const ptx::Definition& definition : definitions) {
      if (definition.symbol->is_code() && !definition.symbol->text.empty())
        catch_refusal([&] { return ptx::parse_function(*definition.symbol); });
    }
  }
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
    for (const auto& [offset, target] : variable.pointers) {
      if (offset + sizeof(void*) > variable.initial_bytes.size() ||
          !find_by_name(outcome.image.variables, target))
        return "a pointer overruns its variable, or leads to none";
    }
  }
  parse_kernels(outcome.image);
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
