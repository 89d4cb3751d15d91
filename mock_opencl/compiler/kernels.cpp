#include "mock_opencl/compiler/kernels.hpp"

#include <cstdlib>
#include <map>

#include "mock_opencl/compiler/function_attributes.hpp"
#include "mock_opencl/compiler/parameters.hpp"
#include "mock_opencl/compiler/text.hpp"

namespace gpumock::opencl::compiler {
namespace {

struct KernelDefinition {
  CXCursor cursor;
  std::vector<Attribute> attributes;
};

std::vector<KernelDefinition> find_kernel_definitions(const TranslationUnit& unit) {
  std::vector<KernelDefinition> kernels;
  std::map<std::string, FunctionAttributes> by_symbol;
  for (const CXCursor& cursor : unit.declarations()) {
    if (cursor.kind != CXCursor_FunctionDecl) continue;
    FunctionAttributes& attributes =
        by_symbol[unit.clang.take(unit.clang.Cursor_getMangling(cursor))];
    collect_attributes(unit, cursor, attributes);
    if (attributes.is_kernel && unit.clang.isCursorDefinition(cursor) != 0) {
      kernels.push_back({cursor, attributes.list});
    }
  }
  return kernels;
}

// Older versions of clang print the value of a size, and newer ones its expression.
void evaluate_sizes(const TranslationUnit& unit, std::vector<KernelDefinition>& kernels) {
  constexpr std::string_view take_sizes[] = {"reqd_work_group_size", "work_group_size_hint",
                                             "intel_reqd_sub_group_size"};
  std::vector<std::string*> places;
  std::vector<std::string> expressions;
  for (KernelDefinition& kernel : kernels) {
    for (Attribute& attribute : kernel.attributes) {
      if (!contains(take_sizes, attribute.name)) continue;
      for (std::string& argument : attribute.arguments) {
        if (std::all_of(argument.begin(), argument.end(), is_digit)) continue;
        places.push_back(&argument);
        expressions.push_back(argument);
      }
    }
  }
  if (expressions.empty()) return;
  const std::vector<std::size_t> values = unit.evaluate(expressions);
  for (std::size_t i = 0; i < places.size(); ++i) *places[i] = std::to_string(values[i]);
}

// CL_KERNEL_ATTRIBUTES: "reqd_work_group_size(8,1,1) vec_type_hint(float4)".
std::string attribute_string(const std::vector<Attribute>& attributes) {
  std::string text;
  for (const Attribute& attribute : attributes) {
    text += concat(text.empty() ? "" : " ", attribute.name);
    const char* separator = "(";
    for (const std::string& argument : attribute.arguments) {
      text += concat(separator, argument);
      separator = ",";
    }
    if (!attribute.arguments.empty()) text += ')';
  }
  return text;
}

device_code::Extents required_group_size(const std::vector<Attribute>& attributes) {
  device_code::Extents size{};
  for (const Attribute& attribute : attributes) {
    if (attribute.name != "reqd_work_group_size" || attribute.arguments.size() != size.size())
      continue;
    for (std::size_t i = 0; i < size.size(); ++i)
      size[i] = std::strtoull(attribute.arguments[i].c_str(), nullptr, 10);
  }
  return size;
}

// The variables lie in the order of their declarations, each aligned for its type.
std::size_t local_memory_size(const TranslationUnit& unit, CXCursor kernel) {
  const Libclang& clang = unit.clang;
  std::size_t total = 0;
  for (const CXCursor& variable : unit.find_in(kernel, {CXCursor_VarDecl})) {
    const CXType type = clang.getCursorType(variable);
    if (!is_in_local_memory(clang, type)) continue;
    const long long size = clang.Type_getSizeOf(type);
    const long long alignment = clang.Type_getAlignOf(type);
    if (size <= 0 || alignment <= 0) continue;
    total = (total + alignment - 1) / alignment * alignment + size;
  }
  return total;
}

}  // namespace

std::vector<KernelSignature> read_kernels(const TranslationUnit& unit, const Options& options) {
  std::vector<KernelDefinition> definitions = find_kernel_definitions(unit);
  evaluate_sizes(unit, definitions);

  std::vector<KernelSignature> kernels;
  for (const auto& [cursor, attributes] : definitions) {
    KernelSignature kernel{
        .name = unit.name_of(cursor),
        .required_group_size = required_group_size(attributes),
        .needs_uniform_groups = options.language_version < 200 || options.uniform_work_groups,
        .shared_bytes = local_memory_size(unit, cursor),
        .attributes = attribute_string(attributes),
        .has_argument_info = options.argument_info};
    for (int i = 0; i < unit.clang.Cursor_getNumArguments(cursor); ++i) {
      kernel.parameters.push_back(read_parameter(unit, unit.clang.Cursor_getArgument(cursor, i)));
    }
    kernels.push_back(std::move(kernel));
  }
  return kernels;
}

}  // namespace gpumock::opencl::compiler
