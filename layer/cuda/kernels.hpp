// What a launch is given. Machine code does not mark pointers, so any word may be one.
#pragma once

#include <cstring>
#include <memory>

#include "layer/cuda/call.hpp"

namespace gpumock::layer::cuda {

struct KernelLayout {
  struct Parameter {
    std::size_t offset, size;
  };

  core::Name name;
  std::vector<Parameter> parameters;
  bool is_known = false;  // drivers from before CUDA 12.4 do not tell
};

// Of a function, or of a library's kernel. Releases the lock the first time.
std::shared_ptr<const KernelLayout> layout_of(CUfunction function);
// The driver may reuse their handles.
void forget_kernel(const void* handle);
void forget_kernel_layouts();

struct ArgumentWord {
  const void* value;
  std::size_t index;
  bool is_whole;  // else it lies in a struct, and may be padding
};

// Takes the arguments in either of a launch's forms.
template <typename Visit>
void for_each_word(const KernelLayout& kernel, void** list, void** extra, Visit visit) {
  constexpr std::size_t word = sizeof(void*);
  const char* packed = nullptr;
  for (; !list && extra && extra[0] != CU_LAUNCH_PARAM_END; extra += 2) {
    if (extra[0] == CU_LAUNCH_PARAM_BUFFER_POINTER) packed = static_cast<const char*>(extra[1]);
  }
  for (std::size_t index = 0; (list || packed) && index < kernel.parameters.size(); ++index) {
    const auto [offset, size] = kernel.parameters[index];
    const char* bytes = list ? static_cast<const char*>(list[index]) : packed + offset;
    for (std::size_t at = -offset % word; bytes && at + word <= size; at += word) {
      const void* value = nullptr;
      std::memcpy(&value, bytes + at, word);
      if (value) visit(ArgumentWord{value, index, size == word});
    }
  }
}

// For memory that a kernel is given. Returns whether the host can see what it does there.
bool give_to_kernel(Memory& memory);

}  // namespace gpumock::layer::cuda
