#include "device_code/spirv/module.hpp"

#include <algorithm>
#include <string_view>

#include "core/support/checked_math.hpp"
#include "device_code/spirv/definitions.hpp"
#include "device_code/spirv/layout.hpp"

namespace gpumock::device_code::spirv {
namespace {

// In the order of ImageShape.
constexpr const char* image_type_names[] = {"image1d_t", "image1d_array_t", "image1d_buffer_t",
                                            "image2d_t", "image2d_array_t", "image3d_t"};

// A driver's compiler defines these itself.
bool is_supplied_by_drivers(std::string_view symbol) {
  if (symbol.starts_with("_Z")) {
    symbol.remove_prefix(std::min(symbol.find_first_not_of("0123456789", 2), symbol.size()));
  }
  constexpr std::string_view prefixes[] = {"__spirv_", "__builtin_", "llvm.", "intel_sub_group_"};
  return std::ranges::any_of(prefixes, [&](auto prefix) { return symbol.starts_with(prefix); });
}

// Each item ends with a comma. Those between a template's brackets end nothing.
std::vector<std::string> comma_ended_items(std::string_view list) {
  std::vector<std::string> items(1);
  std::ptrdiff_t depth = 0;
  for (const char letter : list) {
    if (letter == '<') ++depth;
    if (letter == '>') --depth;
    if (letter == ',' && depth == 0) {
      items.emplace_back();
    } else {
      items.back() += letter;
    }
  }
  items.pop_back();
  return items;
}

std::optional<ParameterKind> pointer_kind(Word storage_class) {
  switch (storage_class) {
    case spv::StorageClassCrossWorkgroup:
    case spv::StorageClassGeneric:
    case spv::StorageClassDeviceOnlyINTEL:
    case spv::StorageClassHostOnlyINTEL:
      return ParameterKind::global_pointer;
    case spv::StorageClassUniformConstant:
      return ParameterKind::constant_pointer;
    case spv::StorageClassWorkgroup:
      return ParameterKind::local_pointer;
    default:
      return std::nullopt;
  }
}

// The kind of a parameter that is no value.
std::optional<ParameterKind> reference_kind(const Type& type) {
  switch (type.opcode) {
    case spv::OpTypePointer:
      return pointer_kind(type.storage_class);
    case spv::OpTypeImage:
      return ParameterKind::image;
    case spv::OpTypeSampler:
      return ParameterKind::sampler;
    case spv::OpTypePipe:
      return ParameterKind::pipe;
    case spv::OpTypeQueue:
      return ParameterKind::device_queue;
    default:
      return std::nullopt;
  }
}

class ModuleReader {
 public:
  ModuleReader(std::span<const Specialization> values, Problem& problem)
      : problem_(problem), layout_(annotations_, values, problem), definitions_(problem) {}

  Module describe(std::span<const Instruction> instructions) {
    for (const Instruction& instruction : instructions) {
      take(instruction);
      if (problem_.found()) return {};
    }
    if (layout_.pointer_size() == 0) problem_.note("it declares no memory model");
    definitions_.check_completeness();
    Module module;
    module.address_bits = static_cast<unsigned>(8 * layout_.pointer_size());
    module.specialization_constants = layout_.specialization_constants();
    std::set<std::string> kernel_names;
    for (const Instruction& entry_point : entry_points_) {
      if (problem_.found()) return {};
      module.kernels.push_back(to_kernel(entry_point));
      if (!kernel_names.insert(module.kernels.back().name).second) {
        entry_point.reject("repeats the kernel name \"" + module.kernels.back().name + '"');
      }
    }
    add_variables(module);
    add_symbols(module);
    return module;
  }

 private:
  void take(const Instruction& instruction) {
    annotations_.take(instruction);
    layout_.take(instruction);
    definitions_.take(instruction);
    const Word opcode = instruction.opcode();
    if (opcode == spv::OpEntryPoint) entry_points_.push_back(instruction);
    if (opcode == spv::OpString) strings_.insert(instruction.text_at(1));
    if (opcode == spv::OpExecutionMode || opcode == spv::OpExecutionModeId) {
      modes_.emplace(instruction[0], instruction);
    }
  }

  Parameter to_parameter(Definition::Input input, const std::string& kernel_name) {
    const Annotation& annotation = annotations_.of(input.id);
    const Type& type = layout_.type(input.type);
    Parameter parameter{.name = annotation.name, .shape = type.shape, .access = type.access};
    if (const auto kind = reference_kind(type); kind && !annotation.is_by_value) {
      parameter.kind = *kind;
      parameter.size = layout_.pointer_size();
      parameter.is_const = annotation.is_const || kind == ParameterKind::constant_pointer;
      parameter.is_restrict = annotation.is_restrict;
      parameter.is_volatile = annotation.is_volatile;
      return parameter;
    }
    const Type& value = type.opcode == spv::OpTypePointer ? layout_.type(type.element) : type;
    if (!value.size) {
      problem_.note("the parameter " + id_text(input.id) + " of kernel \"" + kernel_name +
                    "\" has a type with no size");
    }
    parameter.size = value.size.value_or(0);
    return parameter;
  }

  // LLVM's translator keeps what OpenCL C's source said in strings, if it is asked to.
  std::vector<std::string> recorded_list(const std::string& what,
                                         const KernelSignature& kernel) const {
    const std::string prefix = what + '.' + kernel.name + '.';
    const auto found = strings_.lower_bound(prefix);
    std::vector<std::string> items;
    if (found != strings_.end() && found->starts_with(prefix)) {
      items = comma_ended_items(std::string_view{*found}.substr(prefix.size()));
    }
    items.resize(kernel.parameters.size());
    return items;
  }

  void apply_mode(const Instruction& mode, KernelSignature& kernel) const {
    const auto number = [&](std::size_t index) -> std::size_t {
      if (mode.opcode() == spv::OpExecutionMode) return mode[index];
      const auto value = layout_.scalar(mode[index]);
      if (!value) mode.reject("names " + id_text(mode[index]) + ", which is no plain constant");
      return value.value_or(0);
    };
    switch (mode[1]) {
      case spv::ExecutionModeLocalSize:
      case spv::ExecutionModeLocalSizeId:
        kernel.required_group_size = {number(2), number(3), number(4)};
        if (std::ranges::count(kernel.required_group_size, 0U) != 0) {
          mode.reject("requires an empty work-group");
        }
        break;
      case spv::ExecutionModeLocalSizeHint:
      case spv::ExecutionModeLocalSizeHintId:
        kernel.group_size_hint = {number(2), number(3), number(4)};
        break;
      case spv::ExecutionModeSubgroupSize:
        kernel.required_sub_group_size = number(2);
        break;
      default:
        break;
    }
  }

  KernelSignature to_kernel(const Instruction& entry_point) {
    KernelSignature kernel{.name = entry_point.text_at(2)};
    if (entry_point[0] != spv::ExecutionModelKernel) entry_point.reject("declares a shader");
    const Id id = entry_point[1];
    const auto function = definitions_.all().find(id);
    if (function == definitions_.all().end() || !function->second.has_body) {
      entry_point.reject("declares the kernel \"" + kernel.name + "\", which has no body");
      return kernel;
    }
    for (const Definition::Input input : function->second.parameters) {
      kernel.parameters.push_back(to_parameter(input, kernel.name));
    }
    const auto type_names = recorded_list("kernel_arg_type", kernel);
    const auto qualifiers = recorded_list("kernel_arg_type_qual", kernel);
    kernel.has_argument_info = true;
    for (std::size_t i = 0; i < kernel.parameters.size(); ++i) {
      Parameter& parameter = kernel.parameters[i];
      parameter.type_name = parameter.kind == ParameterKind::image
                                ? image_type_names[static_cast<std::size_t>(parameter.shape)]
                                : type_names[i];
      parameter.is_const |= qualifiers[i].find("const") != std::string::npos;
      if (parameter.type_name.empty()) kernel.has_argument_info = false;
    }
    for (auto [mode, end] = modes_.equal_range(id); mode != end; ++mode) {
      apply_mode(mode->second, kernel);
    }
    for (const Id used : definitions_.reached_from(id)) {
      const Type& pointer = layout_.type(definitions_.all().at(used).type);
      if (pointer.storage_class != spv::StorageClassWorkgroup) continue;
      kernel.shared_bytes =
          core::saturating_add(kernel.shared_bytes, layout_.type(pointer.element).size.value_or(0));
    }
    return kernel;
  }

  void add_variables(Module& module) {
    for (const auto& [id, definition] : definitions_.all()) {
      const Annotation& annotation = annotations_.of(id);
      const Type& pointer = layout_.type(definition.type);
      const auto kind = reference_kind(pointer);
      if (kind != ParameterKind::global_pointer && kind != ParameterKind::constant_pointer)
        continue;
      const Type& type = layout_.type(pointer.element);
      // Opaque ones, such as constant samplers, are in no memory that the host could reach.
      if (annotation.is_built_in || annotation.linkage == spv::LinkageTypeImport || !type.size) {
        continue;
      }
      const std::string& symbol = annotation.linkage ? annotation.link_name : annotation.name;
      module.variables.push_back(
          {.name = annotation.host_name.empty() ? symbol : annotation.host_name,
           .size = *type.size,
           .alignment = type.alignment,
           .initial_bytes = layout_.bytes_of(definition.initializer, pointer.element),
           .is_constant = annotation.is_const || kind == ParameterKind::constant_pointer});
    }
  }

  void add_symbols(Module& module) const {
    std::set<Id> used;
    for (const auto& entry : definitions_.all()) {
      used.insert(entry.second.uses.begin(), entry.second.uses.end());
    }
    for (const auto& [id, definition] : definitions_.all()) {
      const Annotation& annotation = annotations_.of(id);
      const std::string& name = annotation.link_name;
      if (!annotation.linkage || annotation.is_built_in) continue;
      if (annotation.linkage == spv::LinkageTypeImport) {
        if (used.contains(id) && !is_supplied_by_drivers(name)) module.imports.push_back(name);
        continue;
      }
      const bool is_weak = annotation.linkage != spv::LinkageTypeExport;
      (is_weak ? module.weak_exports : module.exports).push_back(name);
      if (definition.has_body) module.functions.push_back(name);
    }
  }

  Problem& problem_;
  Annotations annotations_;
  Layout layout_;
  Definitions definitions_;
  std::vector<Instruction> entry_points_;
  std::multimap<Id, Instruction> modes_;
  std::set<std::string> strings_;
};

}  // namespace

Reading read(std::span<const std::byte> bytes, std::span<const Specialization> values) {
  Problem problem;
  const std::vector<Word> words = to_words(bytes, problem);
  const std::vector<Instruction> instructions = to_instructions(words, problem);
  Module module = ModuleReader{values, problem}.describe(instructions);
  if (problem.found()) return {.log = "error: invalid SPIR-V: " + problem.message() + '\n'};
  module.major_version = words[1] >> 16;
  module.minor_version = words[1] >> 8 & 0xff;
  return {.module = std::move(module)};
}

std::optional<Header> read_header(std::span<const std::byte> bytes) { return read(bytes).module; }

}  // namespace gpumock::device_code::spirv
