#include "mock_opencl/compiler/function_attributes.hpp"

#include "mock_opencl/compiler/text.hpp"

namespace gpumock::opencl::compiler {
namespace {

// libclang has no cursor kinds for OpenCL's attributes, and the source may hide them in macros.
// The declaration as clang prints it shows them all, one to each __attribute__((...)).
std::string print_declaration(const Libclang& clang, CXCursor function) {
  CXPrintingPolicy policy = clang.getCursorPrintingPolicy(function);
  clang.PrintingPolicy_setProperty(policy, CXPrintingPolicy_TerseOutput, 1);
  std::string text = clang.take(clang.getCursorPrettyPrinted(function, policy));
  clang.PrintingPolicy_dispose(policy);
  return text;
}

int nesting_change(std::string_view token) {
  if (token == "(") return 1;
  return token == ")" ? -1 : 0;
}

std::string source_between(std::string_view opening, std::string_view closing) {
  std::string text{opening.data() + opening.size(), closing.data()};
  return text.erase(0, text.find_first_not_of(' '));
}

// Reads "name" or "name(argument, ...)".
Attribute read_attribute(std::span<const std::string_view> tokens) {
  Attribute attribute{std::string{tokens.front()}};
  if (tokens.size() < 2 || tokens[1] != "(") return attribute;
  std::string_view separator = tokens[1];
  int depth = 1;
  for (const std::string_view token : tokens.subspan(2)) {
    depth += nesting_change(token);
    if (depth == 0 || (depth == 1 && token == ",")) {
      attribute.arguments.push_back(source_between(separator, token));
      separator = token;
    }
    if (depth == 0) break;
  }
  return attribute;
}

}  // namespace

bool FunctionAttributes::has(std::string_view name) const {
  return std::any_of(list.begin(), list.end(),
                     [&](const Attribute& attribute) { return attribute.name == name; });
}

void collect_attributes(const TranslationUnit& unit, CXCursor function,
                        FunctionAttributes& attributes) {
  const std::string declaration = print_declaration(unit.clang, function);
  const Tokens tokens = split_tokens(declaration);
  int depth = 0;
  for (std::size_t i = 0; i < tokens.size(); ++i) {
    depth += nesting_change(tokens[i]);
    if (depth != 0) continue;  // among the parameters, or inside an attribute
    if (tokens[i] == "kernel" || tokens[i] == "__kernel") attributes.is_kernel = true;
    if (tokens[i] == "__attribute__" && i + 3 < tokens.size()) {
      Attribute attribute = read_attribute(std::span{tokens}.subspan(i + 3));
      if (!attributes.has(attribute.name)) attributes.list.push_back(std::move(attribute));
    }
  }
}

}  // namespace gpumock::opencl::compiler
