#include "engine/llvm/ptx/names.hpp"

#include "engine/llvm/cuda_calls.hpp"
#include "engine/llvm/ptx/data_type.hpp"

namespace gpumock::engine::ir::ptx {

Names::Names(const Globals& its_globals, const syntax::Definition& definition,
             Function& its_function)
    : globals(its_globals),
      function(its_function),
      fusions(definition.symbol->source->is_debug ? Fusions() : find_fusions(definition.function)),
      definition_(definition),
      blocks_(definition.function.blocks.size()),
      entry_(BasicBlock::Create(function.getContext(), "", &function)) {
  const syntax::Function& tree = definition.function;
  const bool is_kernel = &definition == globals.definitions.data();
  entry_.SetInsertPoint(entry_.CreateUnreachable());
  clock = is_kernel ? make_variable(entry_.getInt64Ty()) : function.getArg(0);
  if (is_kernel) entry_.CreateStore(entry_.getInt64(0), clock);
  for (const std::size_t used : definition.uses)
    blocks_[0].named[globals.definitions[used].symbol->name] = name_for(used);
  unsigned index = 0;
  for (const syntax::Declaration& parameter :
       concat<const syntax::Declaration>(tree.results, tree.parameters)) {
    Value* storage = is_kernel ? static_cast<Value*>(entry_.CreateCall(
                                     function.getParent()->getOrInsertFunction(
                                         parameter_marker, entry_.getPtrTy(), entry_.getInt32Ty()),
                                     entry_.getInt32(index)))
                               : function.getArg(index + 1);
    (blocks_[0].named[parameter.declarator.name] = declare(parameter, storage))
        .is_kernel_parameter = is_kernel;
    ++index;
  }
  for (std::size_t block = 0; block < blocks_.size(); ++block) {
    for (const syntax::Declaration& declaration : tree.blocks[block].declarations) {
      const StringRef name = declaration.declarator.name;
      if (declaration.declarator.count) {
        blocks_[block].numbered[name] = &declaration;
      } else {
        blocks_[block].named[name] = declare(declaration, nullptr);
      }
    }
    for (const auto& [name, targets] : tree.blocks[block].branch_targets)
      blocks_[block].named[name] = {.kind = Named::Kind::targets, .targets = &targets};
  }
  for (const syntax::Instruction& label : tree.instructions) {
    if (label.is_label)
      blocks_[label.block].named[label.name] = {
          Named::Kind::label, BasicBlock::Create(function.getContext(), "", &function)};
  }
}

Named Names::name_for(std::size_t index) const {
  const syntax::Definition& definition = globals.definitions[index];
  const bool is_shared = definition.symbol->kind == device_code::cuda::SymbolKind::shared;
  return {.kind = definition.symbol->is_code() ? Named::Kind::function : Named::Kind::variable,
          .value = globals.values[index],
          .space = is_shared ? StateSpace::shared : StateSpace::global,
          .definition = &definition};
}

Named Names::declare(const syntax::Declaration& declaration, Value* storage) {
  const auto& [specifiers, declarator] = declaration;
  if (specifiers.space == ".reg") {
    const DataType* named = find_type(specifiers.type);
    Type* type = named ? named->in(function.getContext()) : entry_.getInt64Ty();
    if (!storage)
      storage =
          make_variable(specifiers.lanes == 1 ? type : ArrayType::get(type, specifiers.lanes));
    return {Named::Kind::in_register, storage, type, static_cast<unsigned>(specifiers.lanes)};
  }
  if (specifiers.space != ".local" && specifiers.space != ".param") {
    const auto is_it = [&, text = declarator.name.data()](std::size_t used) {
      return globals.definitions[used].symbol->text.data() == text;
    };
    return name_for(*find_if(definition_.uses, is_it));
  }
  const std::size_t size = declarator.storage.size;
  // The compiler puts all of a function's arrays into one of these.
  const StringRef name =
      declarator.name.starts_with("__local_depot") ? "local memory" : StringRef(declarator.name);
  if (!storage)
    storage = make_variable(ArrayType::get(entry_.getInt8Ty(), size), name, specifiers.alignment);
  return {.kind = Named::Kind::variable,
          .value = storage,
          .space = specifiers.space == ".local" ? StateSpace::local : StateSpace::parameter,
          .size = size,
          .is_pointer = specifiers.is_pointer};
}

Value* Names::make_variable(Type* type, StringRef name, std::size_t alignment) {
  BasicBlock& first = function.getEntryBlock();
  AllocaInst* variable = Builder(&first, first.begin()).CreateAlloca(type, nullptr, name);
  variable->setAlignment(
      std::max(variable->getAlign(), Align(std::min<std::size_t>(alignment, 128))));
  return variable;
}

Value* Names::carry_flag() {
  if (!carry_flag_) carry_flag_ = make_variable(entry_.getInt1Ty());
  return carry_flag_;
}

// A numbered one is made when it is first used, since a declaration may name any number.
const Named* Names::find_in(Block& block, StringRef name) {
  if (const auto found = block.named.find(name); found != block.named.end()) return &found->second;
  for (std::size_t digits = 1; digits < name.size(); ++digits) {
    std::uint64_t number = 0;
    if (name.take_back(digits).getAsInteger(10, number)) break;
    const syntax::Declaration* declaration = block.numbered.lookup(name.drop_back(digits));
    if (declaration && number < *declaration->declarator.count)
      return &(block.named[name] = declare(*declaration, nullptr));
  }
  return nullptr;
}

const Named* Names::find(StringRef name, std::size_t block) {
  for (;; block = definition_.function.blocks[block].parent) {
    const Named* found = find_in(blocks_[block], name);
    if (found || block == 0) return found;
  }
}

}  // namespace gpumock::engine::ir::ptx
