#include "engine/llvm/kernel_function.hpp"

#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/MDBuilder.h>

namespace gpumock::engine::ir {
namespace {

constexpr std::size_t longest_quoted_line = 160;

Function* declare(llvm::Module& module, StringRef name, Type* result, ArrayRef<Type*> parameters,
                  ArrayRef<Attribute::AttrKind> attributes) {
  Function* function = Function::Create(FunctionType::get(result, parameters, false),
                                        GlobalValue::ExternalLinkage, "gpumock." + name, module);
  function->setDoesNotThrow();
  for (const Attribute::AttrKind attribute : attributes) function->addFnAttr(attribute);
  return function;
}

MDNode* tag_below(MDNode* parent, StringRef name) {
  return MDBuilder(parent->getContext()).createTBAAScalarTypeNode(name, parent);
}

// LLVM forgets what is known of an instruction when it moves it out of a branch or a loop.
Builder at_start(const Builder& b) {
  BasicBlock& entry = b.GetInsertBlock()->getParent()->getEntryBlock();
  return {&entry, entry.begin()};
}

std::size_t offset_of(abi::Service service) {
  return offsetof(abi::State, services) + sizeof(void*) * static_cast<int>(service);
}

MDNode* root_tag(LLVMContext& context) { return MDBuilder(context).createTBAARoot("gpumock"); }

MDNode* access_tag(MDNode* type) {
  return MDBuilder(type->getContext()).createTBAAStructTagNode(type, type, 0);
}

}  // namespace

KernelFunction::KernelFunction(llvm::Module& its_module, const KernelRequest& its_request)
    : module(its_module), request(its_request) {
  Builder b(module.getContext());
  Type* pointer = b.getPtrTy();
  Type* word = b.getInt32Ty();
  // Two calls that were merged would have no one number.
  const Attribute::AttrKind pure[] = {Attribute::ReadNone, Attribute::Speculatable,
                                      Attribute::WillReturn, Attribute::NoMerge};
  markers_[static_cast<int>(Marker::local_id)] = declare(module, "local_id", word, {word}, pure);
  markers_[static_cast<int>(Marker::object)] = declare(module, "object", pointer, {word}, pure);
  markers_[static_cast<int>(Marker::exchange)] = declare(module, "exchange", pointer, {}, pure);
  markers_[static_cast<int>(Marker::opaque)] = declare(module, "opaque", pointer, {pointer}, pure);
  markers_[static_cast<int>(Marker::checked)] =
      declare(module, "checked", pointer, {pointer, b.getInt64Ty(), pointer, word, word, word},
              {Attribute::InaccessibleMemOnly, Attribute::NoMerge});
  markers_[static_cast<int>(Marker::suspend)] =
      declare(module, "suspend", b.getVoidTy(), {word},
              {Attribute::Convergent, Attribute::NoDuplicate, Attribute::NoMerge});
  markers_[static_cast<int>(Marker::stalled)] =
      declare(module, "stalled", b.getVoidTy(), {b.getInt1Ty(), word, word},
              {Attribute::InaccessibleMemOnly});
  plan.has_shadow = request.has_shadow;
  plan.locations.emplace_back();
  plan.points.emplace_back();
  plan.objects.emplace_back();
}

bool KernelFunction::is(const Value* value, Marker which) const {
  const auto* call = dyn_cast<CallInst>(value);
  return call && call->getCalledOperand() == &marker(which);
}

std::vector<CallInst*> KernelFunction::calls_of(Marker which) const {
  std::vector<CallInst*> calls = all_of_type<CallInst>(*function);
  std::erase_if(calls, [&](const CallInst* call) { return !is(call, which); });
  return calls;
}

Function& KernelFunction::make_function(StringRef name, Type* result,
                                        unsigned more_parameters) const {
  Builder b(module.getContext());
  std::vector<Type*> parameters(1 + more_parameters, b.getInt32Ty());
  parameters[0] = b.getPtrTy();
  Function& made = *Function::Create(FunctionType::get(result, parameters, false),
                                     GlobalValue::ExternalLinkage, name, module);
  made.setDoesNotThrow();
  made.addDereferenceableParamAttr(0, sizeof(abi::State));
  made.addParamAttr(0, Attribute::getWithAlignment(b.getContext(), Align(alignof(abi::State))));
  return made;
}

LoadInst* KernelFunction::load_constant(Builder& b, Type* type, Value* base,
                                        std::size_t offset) const {
  LoadInst* load = b.CreateAlignedLoad(
      type, b.CreateConstInBoundsGEP1_64(b.getInt8Ty(), base, offset), Align(1));
  load->setMetadata(LLVMContext::MD_invariant_load, MDNode::get(b.getContext(), {}));
  load->setMetadata(LLVMContext::MD_tbaa, tag("constants"));
  return load;
}

Value* KernelFunction::load_state(Builder& b, Type* type, std::size_t offset) const {
  Builder first = at_start(b);
  LoadInst* load = load_constant(first, type, b.GetInsertBlock()->getParent()->getArg(0), offset);
  // What it points to may then be read ahead of a branch.
  const std::size_t pointee = offset == offsetof(abi::State, arguments) ? plan.argument_bytes
                              : offset == offsetof(abi::State, regions)
                                  ? plan.objects.size() * sizeof(abi::Region)
                                  : 0;
  if (pointee != 0)
    load->setMetadata(LLVMContext::MD_dereferenceable,
                      MDNode::get(b.getContext(), ConstantAsMetadata::get(b.getInt64(pointee))));
  return load;
}

Value* KernelFunction::in_state(Builder& b, std::size_t offset) {
  return b.CreateConstInBoundsGEP1_64(b.getInt8Ty(), b.GetInsertBlock()->getParent()->getArg(0),
                                      offset);
}

Value* KernelFunction::local_id(Builder& b, unsigned axis) const {
  const std::size_t size =
      axis == linear_axis ? device_code::volume_of(request.tile) : request.tile[axis];
  if (size == 1) return b.getInt32(0);
  CallInst* id = at_start(b).CreateCall(&marker(Marker::local_id), b.getInt32(axis));
  id->setMetadata(
      LLVMContext::MD_range,
      MDBuilder(b.getContext()).createRange(APInt(32, 0), APInt(32, size != 0 ? size : INT32_MAX)));
  return id;
}

Value* KernelFunction::tile_size(Builder& b, unsigned axis) const {
  if (request.tile[axis] != 0) return b.getInt64(request.tile[axis]);
  return load_state(b, b.getInt64Ty(), offsetof(abi::State, tile) + sizeof(std::uint64_t) * axis);
}

Value* KernelFunction::tile_items(Builder& b) const {
  Value* items = tile_size(b, 0);
  for (const unsigned axis : {1, 2}) items = b.CreateMul(items, tile_size(b, axis));
  return items;
}

Value* KernelFunction::region(Builder& b, Value* object) const {
  Value* regions = load_state(b, b.getPtrTy(), offsetof(abi::State, regions));
  return b.CreateInBoundsGEP(ArrayType::get(b.getInt8Ty(), sizeof(abi::Region)), regions,
                             b.CreateZExt(object, b.getInt64Ty()));
}

CallInst* KernelFunction::call_service(Builder& b, abi::Service service, Type* result,
                                       ArrayRef<Value*> arguments) const {
  SmallVector<Value*> numbers{b.GetInsertBlock()->getParent()->getArg(0)};
  SmallVector<Type*> types{b.getPtrTy()};
  for (Value* argument : arguments) {
    types.push_back(b.getInt64Ty());
    numbers.push_back(argument->getType()->isPointerTy()
                          ? b.CreatePtrToInt(argument, b.getInt64Ty())
                          : b.CreateZExt(argument, b.getInt64Ty()));
  }
  Value* callee = load_constant(b, b.getPtrTy(), numbers[0], offset_of(service));
  CallInst* call = b.CreateCall(FunctionType::get(result, types, false), callee, numbers);
  call->setDoesNotThrow();
  // The shadow's checks compare and keep the bytes that earlier accesses have left.
  const bool sees_data =
      service == abi::Service::image || service == abi::Service::texture ||
      service == abi::Service::print ||
      (plan.has_shadow && (service == abi::Service::access || service == abi::Service::note ||
                           service == abi::Service::watch));
  return sees_data ? call : as_own(call);
}

bool KernelFunction::calls(const Instruction& instruction, abi::Service service) {
  const auto* call = dyn_cast<CallInst>(&instruction);
  const auto* callee = call ? dyn_cast<LoadInst>(call->getCalledOperand()) : nullptr;
  APInt offset(64, 0);
  return callee &&
         isa<Argument>(callee->getPointerOperand()->stripAndAccumulateConstantOffsets(
             instruction.getModule()->getDataLayout(), offset, true)) &&
         offset == offset_of(service);
}

std::string KernelFunction::text_of(const DILocation& place) {
  const auto [entry, is_new] = source_lines_.try_emplace(place.getFile());
  if (const auto source = place.getSource(); is_new && source) {
    source->split(entry->second, '\n');
    // After a #line, or a preprocessor's marker, the numbers are not those of the text.
    const auto renumbers = [](StringRef line) {
      line = line.ltrim();
      if (!line.consume_front("#")) return false;
      line = line.ltrim();
      return line.startswith("line") || (!line.empty() && isDigit(line.front()));
    };
    if (any_of(entry->second, renumbers)) entry->second.clear();
  }
  const StringRef text =
      place.getLine() - 1 < entry->second.size() ? entry->second[place.getLine() - 1].trim() : "";
  return text.size() <= longest_quoted_line ? text.str() : "";
}

std::uint32_t KernelFunction::location_of(const DebugLoc& place) {
  if (!place) return 0;
  const auto [entry, is_new] = locations_.try_emplace(
      {place->getScope(), place.getLine(), place.getInlinedAt()}, plan.locations.size());
  if (!is_new) return entry->second;
  Location& location = plan.locations.emplace_back();
  location.text = text_of(*place);
  for (const DILocation* frame = place; frame; frame = frame->getInlinedAt()) {
    if (frame->getLine() != 0)
      location.frames.push_back({frame->getScope()->getSubprogram()->getName().str(),
                                 frame->getFilename().str(), static_cast<int>(frame->getLine())});
  }
  return entry->second;
}

std::uint32_t KernelFunction::add_site(const Builder& b, Site site) {
  site.location = location_of(b.getCurrentDebugLocation());
  plan.sites.push_back(std::move(site));
  return plan.sites.size() - 1;
}

void KernelFunction::stop(Builder& b, Site::Kind why) {
  call_service(b, abi::Service::stop, b.getVoidTy(),
               {b.getInt32(add_site(b, {why})), local_id(b, linear_axis)});
}

void KernelFunction::suspend(Builder& b, Point point) {
  if (plan.points.size() == abi::end_point) throw Unrunnable{"it has more than 65,000 barriers"};
  point.location = location_of(b.getCurrentDebugLocation());
  b.CreateCall(&marker(Marker::suspend), b.getInt32(plan.points.size()));
  plan.points.push_back(point);
  plan.needs_groups = true;
}

MDNode* KernelFunction::tag(const Twine& name, bool is_kernel_data) const {
  MDNode* root = root_tag(module.getContext());
  return access_tag(tag_below(is_kernel_data ? tag_below(root, "data") : root, name.str()));
}

MDNode* KernelFunction::any_kernel_data() const { return tag("data"); }

Space KernelFunction::space_of(std::uint32_t object) const {
  if (object >= first_local_variable()) return Space::local;
  if (object >= first_variable())
    return constant_objects.contains(object) ? Space::constant : Space::global;
  return request.signature->parameters[object - 1].kind == device_code::ParameterKind::local_pointer
             ? Space::local
             : Space::global;
}

}  // namespace gpumock::engine::ir
