#include "mock_opencl/compiler/build_log.hpp"

#include "mock_opencl/compiler/embedded_files.hpp"
#include "mock_opencl/compiler/text.hpp"

namespace gpumock::opencl::compiler {
namespace {

// Generated programs are often one long line.
constexpr std::size_t excerpt_reach = 120;

bool is_utf8_continuation(char c) { return (static_cast<unsigned char>(c) & 0xC0) == 0x80; }

// The line around `offset`, and under it a caret.
std::string source_excerpt(std::string_view source, std::size_t offset) {
  constexpr std::string_view line_ends{"\n\r\0", 3};
  offset = std::min(offset, source.size());
  std::size_t begin = offset;
  while (begin > 0 && !contains(line_ends, source[begin - 1]) &&
         (offset - begin < excerpt_reach || is_utf8_continuation(source[begin]))) {
    --begin;
  }
  std::size_t end = offset;
  while (end < source.size() && !contains(line_ends, source[end]) &&
         (end - offset < excerpt_reach || is_utf8_continuation(source[end]))) {
    ++end;
  }
  std::string excerpt = concat(source.substr(begin, end - begin), "\n");
  for (const char c : source.substr(begin, offset - begin)) {
    if (!is_utf8_continuation(c)) excerpt += c == '\t' ? '\t' : ' ';
  }
  return excerpt + "^\n";
}

struct Place {
  std::string prefix;  // "file:line:column: "
  std::string excerpt;
};

// Empty for a place in no file, such as a macro of the options.
Place describe_place(const TranslationUnit& unit, CXSourceLocation location) {
  const Libclang& clang = unit.clang;
  CXFile file = nullptr;
  unsigned offset = 0;
  clang.getFileLocation(location, &file, nullptr, nullptr, &offset);
  if (file == nullptr) return {};

  // The presumed location honours #line.
  CXString presumed_name;
  unsigned line = 0;
  unsigned column = 0;
  clang.getPresumedLocation(clang.getLocationForOffset(unit.handle(), file, offset), &presumed_name,
                            &line, &column);
  std::size_t size = 0;
  const char* source = clang.getFileContents(unit.handle(), file, &size);
  return {concat(clang.take(presumed_name), ":", std::to_string(line), ":", std::to_string(column),
                 ": "),
          source != nullptr ? source_excerpt({source, size}, offset) : ""};
}

const char* severity_label(CXDiagnosticSeverity severity) {
  if (severity >= CXDiagnostic_Error) return "error: ";
  return severity == CXDiagnostic_Warning ? "warning: " : "note: ";
}

void append_diagnostics(BuildLog& log, const TranslationUnit& unit, CXDiagnosticSet set) {
  const Libclang& clang = unit.clang;
  for (unsigned i = 0; i < clang.getNumDiagnosticsInSet(set); ++i) {
    CXDiagnostic diagnostic = clang.getDiagnosticInSet(set, i);
    const CXDiagnosticSeverity severity = clang.getDiagnosticSeverity(diagnostic);
    const Place place = describe_place(unit, clang.getDiagnosticLocation(diagnostic));
    const std::string option = clang.take(clang.getDiagnosticOption(diagnostic, nullptr));
    log.has_errors |= severity >= CXDiagnostic_Error;
    log.text += concat(place.prefix, severity_label(severity),
                       clang.take(clang.getDiagnosticSpelling(diagnostic)),
                       option.empty() ? "" : concat(" [", option, "]"), "\n", place.excerpt);
    append_diagnostics(log, unit, clang.getChildDiagnostics(diagnostic));
    clang.disposeDiagnostic(diagnostic);
  }
}

// Leaves embedded headers with the names that the application gave them.
std::string without_embedded_folder(std::string_view text) {
  const std::string prefix = concat(embedded_folder, "/");
  std::string result;
  for (std::size_t at = 0; (at = text.find(prefix)) != std::string_view::npos;) {
    result += text.substr(0, at);
    text.remove_prefix(at + prefix.size());
  }
  return result.append(text);
}

}  // namespace

BuildLog read_build_log(const TranslationUnit& unit) {
  if (unit.handle() == nullptr) {
    return {"error: this libclang does not support the requested version of OpenCL C\n", true};
  }
  BuildLog log;
  append_diagnostics(log, unit, unit.clang.getDiagnosticSetFromTU(unit.handle()));
  log.text = without_embedded_folder(log.text);
  return log;
}

}  // namespace gpumock::opencl::compiler
