#include "mock_opencl/compiler/translation_unit.hpp"

#include <map>

#include "mock_opencl/compiler/text.hpp"

namespace gpumock::opencl::compiler {
namespace {

template <typename Visitor>
void visit_children(const Libclang& clang, CXCursor parent, Visitor visitor) {
  clang.visitChildren(
      parent,
      [](CXCursor cursor, CXCursor, CXClientData data) {
        return (*static_cast<Visitor*>(data))(cursor);
      },
      &visitor);
}

}  // namespace

TranslationUnit::TranslationUnit(const Libclang& library, std::vector<std::string> arguments,
                                 std::string_view source, std::span<const Header> headers)
    : clang{library}, arguments_{std::move(arguments)}, source_{source}, headers_{headers} {
  const std::string source_path = concat(embedded_folder, "<source>");
  std::map<std::string, std::string_view> contents{{source_path, source}};
  for (const Header& header : headers) {
    // Of several headers with one name, the first counts.
    contents.emplace(concat(header.name.starts_with('/') ? "" : embedded_folder, header.name),
                     header.source);
  }
  std::vector<CXUnsavedFile> files;
  files.reserve(contents.size());
  for (const auto& [path, text] : contents)
    files.push_back({path.c_str(), text.data(), text.size()});

  // Embedded headers come before the folders of -I, and the host's C library is out of reach.
  const std::string embedded = concat("-I", embedded_folder.substr(0, embedded_folder.size() - 1));
  std::vector<const char*> words = {embedded.c_str(), "-nostdinc", "-isystem",
                                    clang.header_folder.c_str()};
  for (const std::string& argument : arguments_) words.push_back(argument.c_str());

  const std::lock_guard lock{clang.index_mutex};
  clang.parseTranslationUnit2(
      clang.index, source_path.c_str(), words.data(), static_cast<int>(words.size()), files.data(),
      static_cast<unsigned>(files.size()), CXTranslationUnit_None, &handle_);
}

TranslationUnit::~TranslationUnit() { clang.disposeTranslationUnit(handle_); }

std::vector<CXCursor> TranslationUnit::declarations() const {
  std::vector<CXCursor> found;
  visit_children(clang, clang.getTranslationUnitCursor(handle_), [&](CXCursor cursor) {
    if (!is_from_clang_header(cursor)) found.push_back(cursor);
    return CXChildVisit_Continue;
  });
  return found;
}

std::vector<CXCursor> TranslationUnit::find_below(CXCursor parent,
                                                  std::initializer_list<CXCursorKind> kinds) const {
  std::vector<CXCursor> found;
  visit_children(clang, parent, [&](CXCursor cursor) {
    if (contains(kinds, cursor.kind)) found.push_back(cursor);
    return cursor.kind == CXCursor_UnaryExpr ? CXChildVisit_Continue : CXChildVisit_Recurse;
  });
  return found;
}

std::string TranslationUnit::name_of(CXCursor cursor) const {
  return clang.take(clang.getCursorSpelling(cursor));
}

bool TranslationUnit::is_from_clang_header(CXCursor cursor) const {
  return clang.Location_isInSystemHeader(clang.getCursorLocation(cursor)) != 0;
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
    for (const CXCursor& value : extended.find_below(found.back(), {CXCursor_EnumConstantDecl})) {
      values.push_back(clang.getEnumConstantDeclUnsignedValue(value));
    }
  }
  values.resize(expressions.size());
  return values;
}

}  // namespace gpumock::opencl::compiler
