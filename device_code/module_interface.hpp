// What the host knows of a module: its kernels, variables and symbols, but no code.
#pragma once

#include <algorithm>
#include <span>

#include "device_code/signature.hpp"

namespace gpumock::device_code {

// A module-scope variable in global or constant memory.
struct Variable {
  // Eight of its initial bytes, to which the address of a variable is to be added.
  struct Pointer {
    std::size_t offset = 0;
    std::string target;

    bool operator==(const Pointer&) const = default;
  };

  std::string name;
  std::size_t size = 0;
  std::size_t alignment = 1;
  std::vector<std::byte> initial_bytes;  // the rest, up to `size`, starts as zeros
  bool is_constant = false;
  bool is_managed = false;
  std::vector<Pointer> pointers;

  bool operator==(const Variable&) const = default;
};

struct ModuleInterface {
  std::vector<KernelSignature> kernels;  // in the order that a driver enumerates them
  std::vector<Variable> variables;
  std::vector<std::string> functions;     // the visible ones that are no kernels
  std::vector<std::string> exports;       // functions and variables
  std::vector<std::string> weak_exports;  // several modules may define these
  std::vector<std::string> imports;       // less the built-ins, which a driver supplies

  bool operator==(const ModuleInterface&) const = default;
};

struct Linked {
  ModuleInterface module;  // it imports what no input exports
  std::string errors;      // a line for each symbol that is defined twice
};

Linked link_statically(std::span<const ModuleInterface* const> inputs);

// The kernel or variable with this name; null if there is none.
template <typename T>
const T* find_by_name(const std::vector<T>& list, std::string_view name) {
  const auto found = std::ranges::find(list, name, &T::name);
  return found == list.end() ? nullptr : &*found;
}

}  // namespace gpumock::device_code
