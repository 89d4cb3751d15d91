#include "mock_opencl/compiler/translation_unit.hpp"

#include "mock_opencl/compiler/embedded_files.hpp"
#include "mock_opencl/compiler/text.hpp"

namespace gpumock::opencl::compiler {
namespace {

std::optional<bool> constant_condition(const Libclang& clang, CXCursor condition) {
  CXEvalResult result = clang.Cursor_Evaluate(condition);
  if (result == nullptr) return std::nullopt;
  std::optional<bool> value;
  if (clang.EvalResult_getKind(result) == CXEval_Int)
    value = clang.EvalResult_getAsLongLong(result) != 0;
  clang.EvalResult_dispose(result);
  return value;
}

std::vector<CXCursor> children_of(const Libclang& clang, CXCursor parent) {
  std::vector<CXCursor> children;
  const auto append = [](CXCursor child, CXCursor, CXClientData list) {
    static_cast<std::vector<CXCursor>*>(list)->push_back(child);
    return CXChildVisit_Continue;
  };
  clang.visitChildren(parent, append, &children);
  return children;
}

// The children for which a compiler generates code.
std::vector<CXCursor> live_children_of(const Libclang& clang, CXCursor parent) {
  if (parent.kind == CXCursor_UnaryExpr) return {};  // sizeof, vec_step
  std::vector<CXCursor> children = children_of(clang, parent);
  if (parent.kind == CXCursor_IfStmt || parent.kind == CXCursor_ConditionalOperator) {
    if (const auto condition = constant_condition(clang, children.front())) {
      const std::ptrdiff_t dead_branch = *condition ? 2 : 1;
      if (dead_branch < std::ssize(children)) children.erase(children.begin() + dead_branch);
    }
  }
  return children;
}

}  // namespace

TranslationUnit::TranslationUnit(const Libclang& library, std::vector<std::string> arguments,
                                 std::string_view source, std::span<const Header> headers)
    : clang{library}, arguments_{std::move(arguments)}, source_{source}, headers_{headers} {
  const FileContents contents = embedded_files(source, headers);
  std::vector<CXUnsavedFile> files;
  files.reserve(contents.size());
  for (const auto& [path, text] : contents)
    files.push_back({path.c_str(), text.data(), text.size()});

  // Embedded headers come before the folders of -I, and the host's C library is out of reach.
  std::vector<const char*> words = {"-I", embedded_folder, "-nostdinc", "-isystem",
                                    clang.header_folder.c_str()};
  for (const std::string& argument : arguments_) words.push_back(argument.c_str());

  const std::lock_guard lock{clang.index_mutex};
  clang.parseTranslationUnit2(
      clang.index, embedded_source_path, words.data(), static_cast<int>(words.size()), files.data(),
      static_cast<unsigned>(files.size()), CXTranslationUnit_None, &handle_);
}

TranslationUnit::~TranslationUnit() { clang.disposeTranslationUnit(handle_); }

std::vector<CXCursor> TranslationUnit::declarations() const {
  std::vector<CXCursor> found = children_of(clang, clang.getTranslationUnitCursor(handle_));
  std::erase_if(found, [&](CXCursor cursor) {
    return clang.Location_isInSystemHeader(clang.getCursorLocation(cursor)) != 0;
  });
  return found;
}

std::vector<CXCursor> TranslationUnit::find_in(CXCursor root,
                                               std::initializer_list<CXCursorKind> kinds) const {
  std::vector<CXCursor> found;
  for (std::vector<CXCursor> pending{root}; !pending.empty();) {
    const CXCursor cursor = pending.back();
    pending.pop_back();
    if (contains(kinds, cursor.kind)) found.push_back(cursor);
    const std::vector<CXCursor> children = live_children_of(clang, cursor);
    pending.insert(pending.end(), children.rbegin(), children.rend());
  }
  return found;
}

std::string TranslationUnit::name_of(CXCursor cursor) const {
  return clang.take(clang.getCursorSpelling(cursor));
}

// libclang evaluates only what it has a cursor for, so the expressions become enumerators of a
// second unit.
std::vector<std::size_t> TranslationUnit::evaluate(
    const std::vector<std::string>& expressions) const {
  std::string source = concat(source_, "\n\nenum {");
  for (std::size_t i = 0; i < expressions.size(); ++i) {
    source += concat("__gpumock_value_", std::to_string(i), " = (", expressions[i], "),");
  }
  source += "};\n";

  const TranslationUnit extended{clang, arguments_, source, headers_};
  std::vector<std::size_t> values;
  if (const auto found = extended.declarations(); !found.empty()) {
    for (const CXCursor& value : extended.find_in(found.back(), {CXCursor_EnumConstantDecl})) {
      values.push_back(clang.getEnumConstantDeclUnsignedValue(value));
    }
  }
  values.resize(expressions.size());
  return values;
}

}  // namespace gpumock::opencl::compiler
