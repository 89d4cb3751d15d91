#include "mock_opencl/compiler/linker.hpp"

#include <cxxabi.h>

#include <cstdlib>
#include <memory>
#include <set>

#include "mock_opencl/compiler/text.hpp"

namespace gpumock::opencl::compiler {
namespace {

// Only overloadable functions are mangled; the demangler would read a plain "f" as "float".
std::string readable_symbol(const std::string& symbol) {
  if (!symbol.starts_with("_Z")) return symbol;
  const std::unique_ptr<char, void (*)(void*)> demangled{
      abi::__cxa_demangle(symbol.c_str(), nullptr, nullptr, nullptr), std::free};
  return demangled ? demangled.get() : symbol;
}

}  // namespace

Outcome link_modules(std::span<const Module> inputs, ModuleKind kind) {
  std::string log;
  std::set<std::string> defined;
  std::set<std::string> weak;
  std::set<std::string> needed;
  std::set<std::string> kernel_names;
  Module linked{.kind = kind};
  for (const Module& input : inputs) {
    for (const std::string& symbol : input.defined_symbols) {
      if (defined.insert(symbol).second) continue;
      log += concat("error: '", readable_symbol(symbol), "' is defined more than once\n");
    }
    weak.insert(input.weak_symbols.begin(), input.weak_symbols.end());
    needed.insert(input.undefined_symbols.begin(), input.undefined_symbols.end());
    linked.variables.insert(linked.variables.end(), input.variables.begin(), input.variables.end());
    for (const KernelSignature& kernel : input.kernels) {
      if (kernel_names.insert(kernel.name).second) linked.kernels.push_back(kernel);
    }
  }
  for (const std::string& symbol : needed) {
    if (defined.contains(symbol) || weak.contains(symbol)) continue;
    linked.undefined_symbols.push_back(symbol);
    if (kind == ModuleKind::executable) {
      log += concat("error: '", readable_symbol(symbol), "' is used but never defined\n");
    }
  }
  if (!log.empty()) return {Verdict::failure, log};
  linked.defined_symbols.assign(defined.begin(), defined.end());
  linked.weak_symbols.assign(weak.begin(), weak.end());
  return {Verdict::success, {}, std::move(linked)};
}

}  // namespace gpumock::opencl::compiler
