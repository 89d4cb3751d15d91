// The device code that nvcc's start-up code registers. A program knows a kernel by the address of
// its host stub, and a variable by that of its shadow. Each binary becomes a library on first use.
#pragma once

#include "mock_cuda/runtime/cudart.hpp"

namespace gpumock::cudart {

struct Variable {
  const char* name = "";
  void* address = nullptr;
  size_t size = 0;
};

// In the current context.
Result<Variable> lookup_variable(const void* address);

// Whether the range lies in a variable whose address the program has asked for.
bool is_in_located_variable(const void* address, size_t size);

Result<CUkernel> lookup_stub(const void* stub);
// What is no stub is taken for a handle, and left for the driver to check.
Result<CUkernel> kernel_of(const void* function);
// Each is null if there is none.
const char* name_of_stub(const void* stub);
const void* stub_of(CUkernel kernel);

// Points the host's pointers at the binary's __managed__ variables.
Result<> place_managed_variables(void** binary);

}  // namespace gpumock::cudart
