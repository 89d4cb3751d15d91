#include "engine/llvm/amdgpu/translate.hpp"

#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/Bitcode/BitcodeWriter.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/Verifier.h>
#include <llvm/Linker/Linker.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

#include "core/support/text.hpp"
#include "engine/llvm/amdgpu/lowering.hpp"
#include "engine/llvm/amdgpu/newer_bitcode.hpp"
#include "engine/llvm/context.hpp"
#include "engine/llvm/describe.hpp"

namespace gpumock::engine::ir::amdgpu {
namespace {

// Pointers of every address space have 64 bits in it.
constexpr const char* flat_layout = "e-i64:64";

std::string first_line_of(const std::string& text) { return text.substr(0, text.find('\n')); }

std::unique_ptr<llvm::Module> read_part(std::string_view bitcode, Context& context) {
  const std::string readable = readable_bitcode(bitcode);
  auto part = parseBitcodeFile(MemoryBufferRef(readable, ""), context);
  if (!part)
    throw Unrunnable{"gpumock's LLVM " GPUMOCK_LLVM_MAJOR " cannot read its bitcode: " +
                     first_line_of(toString(part.takeError()))};
  return std::move(*part);
}

std::unique_ptr<llvm::Module> link_parts(std::span<const std::string_view> bitcodes,
                                         Context& context) {
  std::unique_ptr<llvm::Module> whole = read_part(bitcodes.front(), context);
  for (const std::string_view bitcode : bitcodes.subspan(1)) {
    if (Linker::linkModules(*whole, read_part(bitcode, context)))
      throw Unrunnable{"its bitcode cannot be linked: " + context.errors};
  }
  return whole;
}

void verify(const llvm::Module& module, const char* complaint) {
  std::string problems;
  raw_string_ostream stream(problems);
  bool has_broken_debug_information = false;
  if (verifyModule(module, &stream, &has_broken_debug_information))
    throw Unrunnable{complaint + first_line_of(problems)};
}

// threadIdx and its like have no bytes, and only lend their addresses to member functions.
bool is_built_in_variable(const GlobalVariable& variable) {
  const auto* type = dyn_cast<StructType>(variable.getValueType());
  const StringRef name = type && type->hasName() ? type->getName() : "";
  return name.startswith("struct.__HIP_Coordinates") || name.startswith("struct.__hip_builtin_");
}

// As gather_kernel() expects it: "hip.tile" for what is mangled from "kernel(int)::tile".
std::string shared_name_of(const GlobalVariable& variable) {
  const std::string readable = core::demangled(variable.getName().str().c_str());
  return "hip." + readable.substr(readable.rfind(':') + 1);
}

void lower_variables(llvm::Module& module) {
  GlobalVariable* dynamic_shared = nullptr;
  for (GlobalVariable& variable : make_early_inc_range(module.globals())) {
    Constant* substitute = nullptr;
    if (is_built_in_variable(variable) || variable.getName().startswith("llvm.")) {
      substitute = Constant::getNullValue(variable.getType());
    } else if (variable.getAddressSpace() == local_address_space) {
      variable.setName(shared_name_of(variable));
      // All that have no size are the block's dynamic shared memory.
      if (variable.isDeclaration() && dynamic_shared) substitute = dynamic_shared;
      if (variable.isDeclaration() && !dynamic_shared) dynamic_shared = &variable;
    } else if (variable.isExternallyInitialized()) {
      variable.setConstant(false);
    }
    if (!variable.hasName()) variable.setName("unnamed");
    if (!substitute) continue;
    variable.replaceAllUsesWith(substitute);
    variable.eraseFromParent();
  }
  for (GlobalAlias& alias : make_early_inc_range(module.aliases())) {
    alias.replaceAllUsesWith(alias.getAliasee());
    alias.eraseFromParent();
  }
}

// Release builds of clang drop the names of values, but -g has them.
void name_from_debug_information(Function& function) {
  for (DbgVariableIntrinsic* note : all_of_type<DbgVariableIntrinsic>(function)) {
    const DILocalVariable* variable = note->getVariable();
    if (variable->isParameter() && variable->getArg() <= function.arg_size()) {
      function.getArg(variable->getArg() - 1)->setName(variable->getName());
    } else if (const auto* declaration = dyn_cast<DbgDeclareInst>(note);
               declaration && isa_and_nonnull<AllocaInst>(declaration->getAddress())) {
      declaration->getAddress()->setName(variable->getName());
    }
    note->eraseFromParent();
  }
}

// They get the address space of generic pointers, so that they can become registers.
void flatten_private_variables(Function& function) {
  for (AllocaInst* variable : all_of_type<AllocaInst>(function)) {
    if (variable->getType()->getAddressSpace() == 0) continue;
    auto* flat = new AllocaInst(variable->getAllocatedType(), 0, variable->getArraySize(),
                                variable->getAlign(), "", variable);
    flat->takeName(variable);
    for (User* user : SmallVector<User*>(variable->users())) {
      if (auto* instruction = cast<Instruction>(user); instruction->isLifetimeStartOrEnd()) {
        instruction->eraseFromParent();
      } else if (isa<AddrSpaceCastInst>(user) && user->getType() == flat->getType()) {
        replace(instruction, flat);
      } else if (auto* load = dyn_cast<LoadInst>(user)) {
        load->setOperand(0, flat);
      }
    }
    if (!variable->use_empty())
      variable->replaceAllUsesWith(new AddrSpaceCastInst(flat, variable->getType(), "", variable));
    variable->eraseFromParent();
  }
}

// A kernel's structs come as the engine expects them. Any other function makes its own copies.
void lower_parameters(Function& function, bool is_kernel) {
  const DataLayout& layout = function.getParent()->getDataLayout();
  for (Argument& parameter : function.args()) {
    if (Type* type = parameter.getParamByRefType(); type && is_kernel) {
      parameter.removeAttr(Attribute::ByRef);
      parameter.addAttr(Attribute::getWithByValType(function.getContext(), type));
    } else if (parameter.hasByValAttr() && !is_kernel) {
      Builder b(&function.getEntryBlock().front());
      AllocaInst* copy = b.CreateAlloca(parameter.getParamByValType());
      copy->setAlignment(std::max(copy->getAlign(), parameter.getParamAlign().valueOrOne()));
      parameter.replaceAllUsesWith(
          b.CreatePointerBitCastOrAddrSpaceCast(copy, parameter.getType()));
      b.CreateMemCpy(copy, Align(1), &parameter, Align(1),
                     layout.getTypeAllocSize(copy->getAllocatedType()));
      parameter.removeAttr(Attribute::ByVal);
    }
  }
}

// Such assembly only keeps the compiler from moving accesses, or waits for them.
bool does_nothing(const CallInst& call) {
  const StringRef text = StringRef(cast<InlineAsm>(call.getCalledOperand())->getAsmString()).trim();
  return call.use_empty() &&
         (text.empty() || (text.startswith("s_waitcnt") && !text.contains('\n')));
}

// As AMD's compiler does, where the program allows it.
void fuse_product(BinaryOperator& sum) {
  const bool subtracts = sum.getOpcode() == Instruction::FSub;
  if ((!subtracts && sum.getOpcode() != Instruction::FAdd) || !sum.hasAllowContract()) return;
  for (const unsigned side : {0, 1}) {
    auto* product = dyn_cast<BinaryOperator>(sum.getOperand(side));
    if (!product || product->getOpcode() != Instruction::FMul || !product->hasAllowContract() ||
        !product->hasOneUse())
      continue;
    Builder b(&sum);
    Value* operands[] = {product->getOperand(0), product->getOperand(1), sum.getOperand(1 - side)};
    if (Value*& negated = operands[side == 0 ? 2 : 0]; subtracts) negated = b.CreateFNeg(negated);
    return replace(&sum, b.CreateIntrinsic(Intrinsic::fma, sum.getType(), operands));
  }
}

// The hardware moves a vector from wherever its elements may lie.
template <typename Access>
void relax_alignment(Access& access) {
  if (Type* type = getLoadStoreType(&access);
      type->isVectorTy() && type->getScalarSizeInBits() >= 8)
    access.setAlignment(commonAlignment(access.getAlign(), type->getScalarSizeInBits() / 8));
}

void lower_instructions(Function& function) {
  for (Instruction* instruction : all_of_type<Instruction>(function)) {
    if (auto* call = dyn_cast<CallInst>(instruction)) {
      for (unsigned index = 0; index < call->arg_size(); ++index)
        call->removeParamAttr(index, Attribute::ByVal);
      if (call->isInlineAsm() && does_nothing(*call)) call->eraseFromParent();
    } else if (auto* sum = dyn_cast<BinaryOperator>(instruction)) {
      fuse_product(*sum);
    } else if (auto* load = dyn_cast<LoadInst>(instruction)) {
      relax_alignment(*load);
    } else if (auto* store = dyn_cast<StoreInst>(instruction)) {
      relax_alignment(*store);
    }
  }
}

void lower_function(Function& function) {
  if (function.getCallingConv() == CallingConv::AMDGPU_KERNEL)
    function.setCallingConv(CallingConv::SPIR_KERNEL);
  if (!function.hasName()) function.setName("unnamed");
  EliminateUnreachableBlocks(function);
  name_from_debug_information(function);
  flatten_private_variables(function);
  lower_parameters(function, function.getCallingConv() == CallingConv::SPIR_KERNEL);
  lower_packet_reads(function);
  lower_ordering(function);
  lower_instructions(function);
}

// What only a code object's metadata would say otherwise.
void complete_signature(device_code::KernelSignature& signature, const Function& kernel) {
  const DataLayout& layout = kernel.getParent()->getDataLayout();
  std::size_t end = 0;
  for (const auto& [parameter, argument] : zip(signature.parameters, kernel.args())) {
    const Align natural = layout.getABITypeAlign(
        argument.hasByValAttr() ? argument.getParamByValType() : argument.getType());
    parameter.offset = alignTo(
        end, argument.hasByValAttr() ? argument.getParamAlign().value_or(natural) : natural);
    end = parameter.offset + parameter.size;
    if (parameter.name.empty()) parameter.name = std::to_string(argument.getArgNo());
  }
  const auto attribute = [&](const char* name) {
    return kernel.getFnAttribute(name).getValueAsString();
  };
  attribute("amdgpu-flat-work-group-size")
      .split(',')
      .second.getAsInteger(10, signature.max_group_size);
  for (const unsigned lanes : {32, 64}) {
    if (attribute("target-features").contains("+wavefrontsize" + std::to_string(lanes)))
      signature.required_sub_group_size = lanes;
  }
}

}  // namespace

Built translate_module(std::span<const std::string_view> bitcodes) try {
  Context context;
  const std::unique_ptr<llvm::Module> whole = link_parts(bitcodes, context);
  llvm::Module& module = *whole;
  const Triple target(module.getTargetTriple());
  if (!target.isAMDGCN() && target.getArch() != Triple::spir64)
    throw Unrunnable{"its bitcode is for " + target.str()};
  module.setTargetTriple("spir64");
  module.setDataLayout(flat_layout);
  verify(module, "its bitcode is invalid: ");
  Builder b(context);
  module.getOrInsertFunction(clock_marker, b.getInt64Ty());
  // By it the race check knows that a kernel has CUDA's rules, and not OpenCL's.
  module.getOrInsertFunction(parameter_marker, b.getPtrTy(), b.getInt32Ty());

  lower_variables(module);
  rename_mathematics(module);
  for (Function& function : module) {
    if (!function.isDeclaration()) lower_function(function);
  }
  rejoin_printf(module);
  lower_device_calls(module);
  make_calls_direct(module);
  verify(module, "gpumock's compiler makes invalid code of its bitcode: ");

  engine::Module result{describe_module(module)};
  for (device_code::KernelSignature& signature : result.kernels)
    complete_signature(signature, *module.getFunction(signature.name));
  raw_string_ostream stream(result.bitcode);
  WriteBitcodeToFile(module, stream);
  return {std::move(result)};
} catch (const Unrunnable& refusal) {
  return {.log = refusal.reason};
}

}  // namespace gpumock::engine::ir::amdgpu
