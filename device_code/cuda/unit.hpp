// The symbols of one PTX text or cubin: what the readers produce and the linker merges.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "device_code/cuda/images.hpp"

namespace gpumock::device_code::cuda {

inline constexpr std::size_t constant_bank_bytes = 65536;

enum class SymbolKind { kernel, function, global, constant, shared, opaque };
enum class Linkage { internal, weak, visible };

// A PTX text, and what its line directives refer to.
struct Source {
  std::string text;
  std::map<std::uint64_t, std::string> files;
  std::string_view debug_strings;  // the contents of the section .debug_str
  bool is_debug = false;
};

struct Symbol {
  std::string name;
  SymbolKind kind = SymbolKind::global;
  Linkage linkage = Linkage::internal;
  bool is_defined = true;
  Variable storage;  // of a variable; its name is left empty
  // Of a kernel or function. Its name is left empty, and its sizes leave out what it uses.
  KernelSignature code;
  std::vector<std::size_t> uses;  // indices of symbols

  // Only PTX has the rest.
  std::string_view text;  // of code, from its results to its closing brace; of a variable, its name
  const Source* source = nullptr;
  bool is_address_taken = false;
  bool calls_indirectly = false;

  bool is_code() const { return kind == SymbolKind::kernel || kind == SymbolKind::function; }
};

struct Unit {
  std::vector<Symbol> symbols;
  bool is_relocatable = true;
  unsigned ptx_target = 0;
  unsigned binary_target = 0;
  std::vector<std::shared_ptr<const Source>> sources;
};

// Whether the driver supplies this symbol to device code, as it does vprintf and malloc.
bool is_system_call(const std::string& name);

// The symbols that something in the unit uses, but that nothing defines.
std::vector<const Symbol*> unresolved(const Unit& unit);

std::size_t constant_bytes(const Unit& unit);

// Gives each kernel the shared and local memory of all that it uses, and then forgets the uses.
void lay_out(Unit& unit);

Image to_image(Unit unit);

}  // namespace gpumock::device_code::cuda
