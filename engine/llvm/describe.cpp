#include "engine/llvm/describe.hpp"

#include <fmt/format.h>

#include <cstring>

#include "engine/llvm/built_ins.hpp"

namespace gpumock::engine::ir {
namespace {

using device_code::ImageShape;
using device_code::Parameter;
using device_code::ParameterKind;

constexpr std::size_t max_sub_group_size = 64;
constexpr std::size_t max_initialised_bytes = std::size_t{256} << 20;

bool is_module_variable(const GlobalVariable& variable) {
  return !variable.isDeclaration() && variable.getAddressSpace() != local_address_space &&
         !variable.getName().startswith("llvm.");
}

// Of the metadata that has an entry for each parameter.
StringRef text_about(const Argument& parameter, StringRef what) {
  const MDNode* list = parameter.getParent()->getMetadata(("kernel_arg_" + what).str());
  const auto* text = list && parameter.getArgNo() < list->getNumOperands()
                         ? dyn_cast_or_null<MDString>(list->getOperand(parameter.getArgNo()))
                         : nullptr;
  return text ? text->getString() : "";
}

ImageShape shape_of(StringRef type) {
  if (type.startswith("image1d"))
    return type.contains("array")    ? ImageShape::line_array
           : type.contains("buffer") ? ImageShape::buffer
                                     : ImageShape::line;
  return type.startswith("image3d") ? ImageShape::volume
         : type.contains("array")   ? ImageShape::plane_array
                                    : ImageShape::plane;
}

ParameterKind kind_of(const Argument& parameter) {
  if (!parameter.getType()->isPointerTy() || parameter.hasByValAttr()) return ParameterKind::value;
  const StringRef type = text_about(parameter, "base_type");
  if (text_about(parameter, "type_qual").contains("pipe")) return ParameterKind::pipe;
  if (type.startswith("image") && type.endswith("_t")) return ParameterKind::image;
  if (type == "sampler_t") return ParameterKind::sampler;
  if (type == "queue_t") return ParameterKind::device_queue;
  const unsigned space = parameter.getType()->getPointerAddressSpace();
  return space == local_address_space      ? ParameterKind::local_pointer
         : space == constant_address_space ? ParameterKind::constant_pointer
                                           : ParameterKind::global_pointer;
}

Parameter describe_parameter(const Argument& parameter) {
  const StringRef qualifiers = text_about(parameter, "type_qual");
  const StringRef access = text_about(parameter, "access_qual");
  const StringRef name = text_about(parameter, "name");
  Parameter described{
      .name = (name.empty() ? parameter.getName() : name).str(),
      .type_name = text_about(parameter, "type").str(),
      .kind = kind_of(parameter),
      .size = parameter.getParent()->getParent()->getDataLayout().getTypeAllocSize(
          parameter.hasByValAttr() ? parameter.getParamByValType() : parameter.getType())};
  if (described.kind == ParameterKind::image)
    described.shape = shape_of(text_about(parameter, "base_type"));
  if (described.kind == ParameterKind::image || described.kind == ParameterKind::pipe) {
    described.access = access == "write_only"   ? device_code::Access::write_only
                       : access == "read_write" ? device_code::Access::read_write
                                                : device_code::Access::read_only;
  } else if (described.kind != ParameterKind::value && described.kind != ParameterKind::sampler) {
    described.is_const =
        qualifiers.contains("const") || described.kind == ParameterKind::constant_pointer;
    described.is_restrict = qualifiers.contains("restrict");
    described.is_volatile = qualifiers.contains("volatile");
  }
  return described;
}

// Zeros if it is not there.
device_code::Extents numbers_of(const Function& kernel, StringRef attribute,
                                std::vector<std::string>& attributes) {
  const MDNode* node = kernel.getMetadata(attribute);
  if (!node) return {};
  device_code::Extents numbers{1, 1, 1};
  const std::size_t count = std::min<std::size_t>(node->getNumOperands(), numbers.size());
  for (std::size_t index = 0; index < count; ++index) {
    if (const auto* number = mdconst::dyn_extract_or_null<ConstantInt>(node->getOperand(index)))
      numbers[index] = number->getLimitedValue();
  }
  attributes.push_back(fmt::format("{}({})", attribute.str(),
                                   fmt::join(numbers.begin(), numbers.begin() + count, ",")));
  return numbers;
}

std::string spell_type_hint(const MDNode& hint) {
  Type* type = mdconst::extract<Constant>(hint.getOperand(0))->getType();
  const unsigned bits = type->getScalarSizeInBits();
  const bool is_unsigned =
      type->isIntOrIntVectorTy() && mdconst::extract<ConstantInt>(hint.getOperand(1))->isZero();
  const char* name = type->isFPOrFPVectorTy() ? (bits == 16   ? "half"
                                                 : bits == 32 ? "float"
                                                              : "double")
                     : bits == 8              ? "char"
                     : bits == 16             ? "short"
                     : bits == 32             ? "int"
                                              : "long";
  return fmt::format("vec_type_hint({}{}{})", is_unsigned ? "u" : "", name,
                     type->isVectorTy() ? std::to_string(elements_in(type)) : "");
}

class Describer {
 public:
  explicit Describer(const llvm::Module& module) : layout_(module.getDataLayout()) {
    for (const GlobalVariable& variable : module.globals()) {
      if (!is_module_variable(variable)) continue;
      indices_[&variable] = described_.variables.size();
      device_code::Variable& added = described_.variables.emplace_back(device_code::Variable{
          .name = variable.getName().str(),
          .size = layout_.getTypeAllocSize(variable.getValueType()),
          .alignment = layout_.getPreferredAlign(&variable).value(),
          .is_constant =
              variable.isConstant() || variable.getAddressSpace() == constant_address_space});
      write(added, 0, *variable.getInitializer());
    }
    for (const Function& function : module) {
      if (!function.isDeclaration() && function.getCallingConv() == CallingConv::SPIR_KERNEL)
        described_.kernels.push_back(describe_kernel(function));
    }
    for (const GlobalValue& symbol : module.global_values()) add_symbol(symbol);
  }

  device_code::ModuleInterface take() { return std::move(described_); }

 private:
  void write_bytes(device_code::Variable& variable, std::size_t offset, const void* bytes,
                   std::size_t size) {
    initialised_bytes_ +=
        std::max(variable.initial_bytes.size(), offset + size) - variable.initial_bytes.size();
    if (initialised_bytes_ > max_initialised_bytes)
      throw Unrunnable{"the initializers exceed 256 MiB"};
    variable.initial_bytes.resize(std::max(variable.initial_bytes.size(), offset + size));
    std::memcpy(&variable.initial_bytes[offset], bytes, size);
  }

  void write(device_code::Variable& variable, std::size_t offset, const Constant& value) {
    if (value.isNullValue() || isa<UndefValue>(value)) return;
    if (const auto* sequence = dyn_cast<ConstantDataSequential>(&value))
      return write_bytes(variable, offset, sequence->getRawDataValues().data(),
                         sequence->getRawDataValues().size());
    if (isa<ConstantInt, ConstantFP>(value)) {
      const APInt bits = isa<ConstantInt>(value)
                             ? value.getUniqueInteger()
                             : cast<ConstantFP>(value).getValueAPF().bitcastToAPInt();
      return write_bytes(variable, offset, bits.getRawData(),
                         layout_.getTypeStoreSize(value.getType()));
    }
    if (isa<ConstantAggregate>(value)) {
      auto* structure = dyn_cast<StructType>(value.getType());
      for (const Use& part : value.operands()) {
        const std::size_t within =
            structure ? layout_.getStructLayout(structure)->getElementOffset(part.getOperandNo())
                      : part.getOperandNo() * layout_.getTypeAllocSize(part->getType());
        write(variable, offset + within, *cast<Constant>(part));
      }
      return;
    }
    if (layout_.getTypeStoreSize(value.getType()) != sizeof(void*)) return;
    if (const auto* cast = dyn_cast<ConstantExpr>(&value); cast && cast->isCast())
      return write(variable, offset, *cast->getOperand(0));
    if (!value.getType()->isPointerTy()) return;
    APInt addend(64, 0);
    const Value* target =
        value.stripAndAccumulateConstantOffsets(layout_, addend, /*AllowNonInbounds=*/true);
    write_bytes(variable, offset, addend.getRawData(), sizeof(void*));
    if (isa<GlobalVariable>(target)) variable.pointers.push_back({offset, target->getName().str()});
  }

  // Through the functions that it calls.
  static SetVector<const Constant*> reached_from(const Function& kernel) {
    SetVector<const Constant*> reached;
    reached.insert(&kernel);
    const auto add_operands = [&](const User& user) {
      for (const Value* operand : user.operands()) {
        if (isa<Constant>(operand) && !isa<ConstantData>(operand))
          reached.insert(cast<Constant>(operand));
      }
    };
    // NOLINTNEXTLINE(modernize-loop-convert): it grows on the way
    for (std::size_t next = 0; next < reached.size(); ++next) {
      if (const auto* function = dyn_cast<Function>(reached[next])) {
        for (const Instruction& instruction : instructions(*function)) add_operands(instruction);
      } else if (!isa<GlobalVariable>(reached[next])) {
        add_operands(*reached[next]);
      }
    }
    return reached;
  }

  void add_memory(device_code::KernelSignature& signature, const Function& kernel) const {
    for (const Constant* reached : reached_from(kernel)) {
      if (const auto index = indices_.find(reached); index != indices_.end()) {
        signature.variables.push_back(index->second);
      } else if (const auto* variable = dyn_cast<GlobalVariable>(reached);
                 variable && variable->getAddressSpace() == local_address_space) {
        signature.shared_bytes = core::saturating_add(
            core::round_up(signature.shared_bytes, variable->getAlign().valueOrOne().value()),
            layout_.getTypeAllocSize(variable->getValueType()));
      }
    }
  }

  device_code::KernelSignature describe_kernel(const Function& kernel) const {
    device_code::KernelSignature signature{
        .name = kernel.getName().str(),
        .needs_uniform_groups =
            kernel.getFnAttribute("uniform-work-group-size").getValueAsString() == "true",
        .has_argument_info = kernel.hasMetadata("kernel_arg_name")};
    for (const Argument& parameter : kernel.args())
      signature.parameters.push_back(describe_parameter(parameter));
    std::vector<std::string> attributes;
    if (const MDNode* hint = kernel.getMetadata("vec_type_hint"))
      attributes.push_back(spell_type_hint(*hint));
    signature.group_size_hint = numbers_of(kernel, "work_group_size_hint", attributes);
    signature.required_group_size = numbers_of(kernel, "reqd_work_group_size", attributes);
    signature.required_sub_group_size =
        numbers_of(kernel, "intel_reqd_sub_group_size", attributes)[0];
    signature.attributes = join(attributes, " ");
    if (kernel.hasMetadata("reqd_work_group_size") &&
        device_code::volume_of(signature.required_group_size) == 0)
      throw Unrunnable{fmt::format("kernel \"{}\" requires an empty work-group", signature.name)};
    if (signature.required_sub_group_size > max_sub_group_size)
      throw Unrunnable{fmt::format("kernel \"{}\" requires sub-groups of {}", signature.name,
                                   signature.required_sub_group_size)};
    add_memory(signature, kernel);
    return signature;
  }

  void add_symbol(const GlobalValue& symbol) {
    const std::string name = symbol.getName().str();
    if (symbol.isDeclaration()) {
      if (symbol.isConstantUsed() && !is_built_in(name)) described_.imports.push_back(name);
    } else if (!symbol.hasLocalLinkage() && !symbol.hasAppendingLinkage()) {
      (symbol.hasExternalLinkage() ? described_.exports : described_.weak_exports).push_back(name);
      if (const auto* function = dyn_cast<Function>(&symbol);
          function && function->getCallingConv() != CallingConv::SPIR_KERNEL)
        described_.functions.push_back(name);
    }
  }

  const DataLayout& layout_;
  std::size_t initialised_bytes_ = 0;
  device_code::ModuleInterface described_;
  DenseMap<const Constant*, std::size_t> indices_;
};

}  // namespace

device_code::ModuleInterface describe_module(const llvm::Module& module) {
  return Describer(module).take();
}

}  // namespace gpumock::engine::ir
