#include "mock_opencl/compiler/symbols.hpp"

#include <fstream>
#include <optional>
#include <set>
#include <unordered_map>

#include "mock_opencl/compiler/function_attributes.hpp"
#include "mock_opencl/compiler/text.hpp"

namespace gpumock::opencl::compiler {
namespace {

// A function, or a variable at program scope, that the program itself declares.
struct Entity {
  std::optional<CXCursor> definition;
  bool is_weak = false;
  bool is_inline = false;
  bool is_needed = false;
};

struct CursorIdentity {
  const Libclang* clang;
  std::size_t operator()(CXCursor cursor) const { return clang->hashCursor(cursor); }
  bool operator()(CXCursor a, CXCursor b) const { return clang->equalCursors(a, b) != 0; }
};

// A program may write its own prototype of a builtin. This is rare, so clang's full list of the
// builtins is read only when a symbol would otherwise be undefined.
std::set<std::string> builtin_function_names(const Libclang& clang) {
  std::set<std::string> names = {"printf"};
  std::ifstream header{clang.header_folder + "/opencl-c.h"};
  for (std::string line; std::getline(header, line);) {
    const std::size_t end = line.find('(');
    if (end == std::string::npos || line.rfind("__ovld", end) == std::string::npos) continue;
    std::size_t begin = end;
    while (begin > 0 && is_word_character(line[begin - 1])) --begin;
    names.insert(line.substr(begin, end - begin));
  }
  return names;
}

class SymbolReader {
 public:
  explicit SymbolReader(const TranslationUnit& unit)
      : unit_{unit},
        clang_{unit.clang},
        entities_{0, CursorIdentity{&clang_}, CursorIdentity{&clang_}} {}

  void read(Module& module) {
    for (const CXCursor& cursor : unit_.declarations()) declare(cursor);
    follow_uses();
    for (const auto& [cursor, entity] : entities_) {
      if (entity.definition && is_external(cursor)) {
        (entity.is_weak || entity.is_inline ? module.weak_exports : module.exports)
            .push_back(symbol_of(cursor));
      } else if (!entity.definition && entity.is_needed && !is_builtin(cursor)) {
        module.imports.push_back(symbol_of(cursor));
      }
    }
    for (auto* list : {&module.exports, &module.imports, &module.weak_exports}) {
      std::sort(list->begin(), list->end());
    }
  }

 private:
  void declare(CXCursor cursor) {
    if (cursor.kind != CXCursor_FunctionDecl && cursor.kind != CXCursor_VarDecl) return;
    if (clang_.getCursorLinkage(cursor) == CXLinkage_NoLinkage) return;
    Entity& entity = entities_[clang_.getCanonicalCursor(cursor)];
    // To libclang, a variable without an initializer is not a definition.
    const bool is_tentative = cursor.kind == CXCursor_VarDecl && !entity.definition &&
                              clang_.Cursor_getStorageClass(cursor) != CX_SC_Extern;
    if (is_tentative || clang_.isCursorDefinition(cursor) != 0) entity.definition = cursor;
    if (cursor.kind != CXCursor_FunctionDecl) return;

    FunctionAttributes attributes;
    collect_attributes(unit_, cursor, attributes);
    entity.is_weak |= attributes.has("weak");
    entity.is_inline |= clang_.Cursor_isFunctionInlined(cursor) != 0 && !attributes.is_kernel;
  }

  // A static or inline function that nothing uses is never emitted, so it needs nothing.
  void follow_uses() {
    std::vector<CXCursor> pending;
    const auto need = [&](Entity& entity) {
      if (!entity.is_needed && entity.definition) pending.push_back(*entity.definition);
      entity.is_needed = true;
    };
    for (auto& [cursor, entity] : entities_) {
      if (entity.definition && is_external(cursor) && !entity.is_inline) need(entity);
    }
    while (!pending.empty()) {
      const CXCursor definition = pending.back();
      pending.pop_back();
      for (const CXCursor& cursor : unit_.find_in(
               definition, {CXCursor_DeclRefExpr, CXCursor_FunctionDecl, CXCursor_VarDecl})) {
        if (cursor.kind != CXCursor_DeclRefExpr) {
          declare(cursor);  // a prototype or an extern variable inside a function
          continue;
        }
        const auto used =
            entities_.find(clang_.getCanonicalCursor(clang_.getCursorReferenced(cursor)));
        if (used != entities_.end()) need(used->second);
      }
    }
  }

  bool is_external(CXCursor cursor) const {
    return clang_.getCursorLinkage(cursor) == CXLinkage_External;
  }

  bool is_builtin(CXCursor cursor) {
    if (cursor.kind != CXCursor_FunctionDecl) return false;
    if (builtins_.empty()) builtins_ = builtin_function_names(clang_);
    const std::string name = unit_.name_of(cursor);
    return builtins_.contains(name) || name.starts_with("__builtin_");
  }

  // Mangling tells overloads apart. No module defines a symbol that is marked static.
  std::string symbol_of(CXCursor cursor) const {
    return is_external(cursor) ? clang_.take(clang_.Cursor_getMangling(cursor))
                               : "static " + unit_.name_of(cursor);
  }

  const TranslationUnit& unit_;
  const Libclang& clang_;
  std::unordered_map<CXCursor, Entity, CursorIdentity, CursorIdentity>
      entities_;  // by first declaration
  std::set<std::string> builtins_;
};

}  // namespace

void read_symbols(const TranslationUnit& unit, Module& module) { SymbolReader{unit}.read(module); }

}  // namespace gpumock::opencl::compiler
