// The symbol table in the file of a loaded object.
#pragma once

#include <link.h>

#include <span>

#include "mock_cuda/preload/loaded_object.hpp"

namespace gpumock::preload {

class SymbolFile {
 public:
  // It has no symbols if the file is unreadable, damaged, or no longer the one that was loaded.
  explicit SymbolFile(const LoadedObject& object);
  SymbolFile(const SymbolFile&) = delete;
  SymbolFile& operator=(const SymbolFile&) = delete;
  ~SymbolFile() { unmap(); }

  // Those of .symtab, or of .dynsym in a stripped file.
  std::span<const ElfW(Sym)> symbols() const { return symbols_; }
  const char* name_of(const ElfW(Sym) & symbol) const {
    return symbol.st_name < names_.size() ? &names_[symbol.st_name] : "";
  }

 private:
  bool map_if_it_holds(const char* path, const LoadedObject& object);
  void unmap();
  void find_table();
  template <typename T>
  std::span<const T> array_at(size_t offset, size_t count) const;

  std::span<const char> bytes_;
  std::span<const ElfW(Sym)> symbols_;
  std::span<const char> names_;
};

}  // namespace gpumock::preload
