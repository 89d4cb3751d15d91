// One program's source, parsed by libclang.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "mock_opencl/compiler/compiler.hpp"
#include "mock_opencl/compiler/libclang.hpp"

namespace gpumock::opencl::compiler {

class TranslationUnit {
 public:
  // The source and the headers must outlive the unit.
  TranslationUnit(const Libclang& library, std::vector<std::string> arguments,
                  std::string_view source, std::span<const Header> headers);
  ~TranslationUnit();
  TranslationUnit(const TranslationUnit&) = delete;
  TranslationUnit& operator=(const TranslationUnit&) = delete;

  // Null if clang could not even start. Errors in the source still give a unit.
  CXTranslationUnit handle() const { return handle_; }

  // The declarations at file scope, without those of clang's own headers.
  std::vector<CXCursor> declarations() const;
  // The cursors of the given kinds in the tree of `root`, in source order. Code that can never
  // run is left out: the operand of a sizeof, and a branch that a constant rules out.
  std::vector<CXCursor> find_in(CXCursor root, std::initializer_list<CXCursorKind> kinds) const;
  std::string name_of(CXCursor cursor) const;

  // The values of integer constant expressions, in the scope at the end of the source.
  std::vector<std::size_t> evaluate(const std::vector<std::string>& expressions) const;

  const Libclang& clang;

 private:
  std::vector<std::string> arguments_;
  std::string_view source_;
  std::span<const Header> headers_;
  CXTranslationUnit handle_ = nullptr;
};

}  // namespace gpumock::opencl::compiler
