// The PTX of a loaded module, from which one kernel at a time is taken to be compiled.
#pragma once

#include "device_code/cuda/ptx/syntax.hpp"

namespace gpumock::device_code::cuda::ptx {

// In PTX, the functions of cuda_device_runtime_api.h have this in place of "cuda".
inline constexpr std::string_view device_runtime_prefix = "__cudaCDP2";

class Program {
 public:
  // The unit must still have its uses.
  explicit Program(Unit unit);

  // Those in global and constant memory. Their names differ, and their pointers lead to each other.
  std::vector<Variable> take_variables() { return std::move(variables_); }

  // The kernel and then all that it may use, not yet parsed. Empty if there is no such kernel.
  std::vector<Definition> definitions_for(const std::string& kernel) const;
  // The name of the kernel that has this address in device code. Null if there is none.
  const std::string* kernel_at(std::uint64_t address) const;

 private:
  void name_variables();
  void resolve_pointers(const Symbol& symbol, Variable& variable) const;

  Unit unit_;
  std::vector<Variable> variables_;
  std::unordered_map<std::size_t, std::string> variable_names_;  // by symbol
  std::unordered_map<std::string_view, std::size_t> kernels_;
  std::vector<std::size_t> pointed_to_functions_;
};

// All that the compiled kernel depends on.
std::string fingerprint_of(const std::vector<Definition>& definitions);

}  // namespace gpumock::device_code::cuda::ptx
