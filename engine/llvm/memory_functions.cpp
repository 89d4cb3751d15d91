// Vector loads and stores, copies by a group, address spaces and printf.
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

#include "engine/llvm/built_ins.hpp"

namespace gpumock::engine::ir {
namespace {

// The bits of OpenCL C's cl_mem_fence_flags.
constexpr unsigned local_fence = 1;
constexpr unsigned global_fence = 2;

// vloadn and vstoren need their pointer aligned for an element, and the aligned forms for the
// vector.
std::pair<Value*, Align> place_of_vector(BuiltInCall& call, Type* stored, Value* offset,
                                         Value* pointer) {
  Builder& b = call.b;
  const bool is_aligned = call.name.contains("a_half");
  const std::uint64_t elements =
      is_aligned ? PowerOf2Ceil(elements_in(stored)) : elements_in(stored);
  const std::uint64_t element_bytes = stored->getScalarSizeInBits() / 8;
  Value* index = b.CreateMul(offset, ConstantInt::get(offset->getType(), elements));
  return {b.CreateGEP(stored->getScalarType(), pointer, index),
          Align(is_aligned ? elements * element_bytes : element_bytes)};
}

Value* load_vector(BuiltInCall& call) {
  Builder& b = call.b;
  const bool is_half = call.name.contains("half");
  Type* stored = is_half ? with_element(call.type(), b.getHalfTy()) : call.type();
  const auto [address, alignment] = place_of_vector(call, stored, call[0], call[1]);
  Value* value = b.CreateAlignedLoad(stored, address, alignment);
  return is_half ? b.CreateFPExt(value, call.type()) : value;
}

Value* store_vector(BuiltInCall& call) {
  Builder& b = call.b;
  Value* value = call[0];
  if (call.name.contains("half"))
    value = real_to_real(b, value, with_element(value->getType(), b.getHalfTy()),
                         rounding_in(call.name));
  const auto [address, alignment] = place_of_vector(call, value->getType(), call[1], call[2]);
  b.CreateAlignedStore(value, address, alignment);
  return nullptr;
}

// Of what a mangled pointer parameter points to: "float vector[3] AS3*".
std::size_t pointee_bytes(StringRef parameter) {
  std::size_t elements = 1;
  parameter.split('[').second.consumeInteger(10, elements);
  const auto has = [&](const char* word) { return parameter.contains(word); };
  return PowerOf2Ceil(elements) * (has("long") || has("double")  ? 8
                                   : has("short") || has("half") ? 2
                                   : has("char")                 ? 1
                                                                 : 4);
}

// The group's first work-item copies it all, at once.
Value* copy_for_group(BuiltInCall& call) {
  Builder& b = call.b;
  const std::size_t bytes = pointee_bytes(call.parameter(0));
  Value* count = call[2];
  Value* one = b.getInt64(1);
  Value* stride = call.name.contains("strided") ? call[3] : one;
  const bool is_to_local = call[0]->getType()->getPointerAddressSpace() == local_address_space;
  Value* is_first = b.CreateIsNull(work_item_value(call.kernel, b, "get_local_linear_id"));
  Instruction* end =
      SplitBlockAndInsertIfThen(b.CreateAnd(is_first, b.CreateIsNotNull(count)), &call.call, false);
  BasicBlock* loop = end->getParent();
  b.SetInsertPoint(end);
  PHINode* index = b.CreatePHI(count->getType(), 2);
  Type* element = FixedVectorType::get(b.getInt8Ty(), bytes);
  Value* from = b.CreateGEP(element, call[1], b.CreateMul(index, is_to_local ? stride : one));
  Value* value = b.CreateAlignedLoad(element, from, Align(1));
  b.CreateAlignedStore(
      value, b.CreateGEP(element, call[0], b.CreateMul(index, is_to_local ? one : stride)),
      Align(1));
  Value* next = b.CreateAdd(index, one);
  index->addIncoming(b.getInt64(0), loop->getSinglePredecessor());
  index->addIncoming(next, loop);
  b.CreateCondBr(b.CreateICmpULT(next, count), loop, call.call.getParent());
  end->eraseFromParent();
  return call[call.size() - 1];
}

// A group's local memory, its private memory and what follows that lie in this order.
Value* is_between(BuiltInCall& call, std::size_t first_field, std::size_t end_field) {
  Builder& b = call.b;
  Value* first = call.kernel.load_state(b, b.getInt64Ty(), first_field);
  Value* size = b.CreateSub(call.kernel.load_state(b, b.getInt64Ty(), end_field), first);
  return b.CreateICmpULT(b.CreateSub(b.CreatePtrToInt(call[0], b.getInt64Ty()), first), size);
}

Value* is_local(BuiltInCall& call) {
  return is_between(call, offsetof(abi::State, local), offsetof(abi::State, frames));
}

Value* cast_if(BuiltInCall& call, Value* condition) {
  return call.b.CreateSelect(condition,
                             call.b.CreatePointerBitCastOrAddrSpaceCast(call[0], call.type()),
                             Constant::getNullValue(call.type()));
}

Value* print(BuiltInCall& call) {
  Builder& b = call.b;
  KernelFunction& kernel = call.kernel;
  if (call.size() > abi::max_print_arguments + 1)
    throw Unrunnable{"a printf has more than 64 values"};
  for (unsigned index = 1; index < call.size(); ++index) {
    Value* value = call[index];
    if (value->getType()->isPointerTy()) value = b.CreatePtrToInt(value, b.getInt64Ty());
    if (value->getType()->isIntegerTy(1)) value = b.CreateZExt(value, b.getInt32Ty());
    Type* type = value->getType();
    if (type->isAggregateType() ||
        type->getPrimitiveSizeInBits() > 8 * sizeof(abi::PrintArgument::bytes))
      throw Unrunnable{"a printf is given a struct"};
    const auto store = [&](Value* field, std::size_t offset) {
      kernel.as_own(b.CreateAlignedStore(
          field,
          KernelFunction::in_state(
              b, offsetof(abi::State, scratch) + (index - 1) * sizeof(abi::PrintArgument) + offset),
          Align(1)));
    };
    store(b.getInt32(type->getScalarSizeInBits() / 8), offsetof(abi::PrintArgument, element_bytes));
    store(b.getInt32(elements_in(type)), offsetof(abi::PrintArgument, elements));
    store(value, offsetof(abi::PrintArgument, bytes));
  }
  kernel.plan.is_order_free = false;
  Value* site = b.getInt32(kernel.add_site(b, {Site::Kind::print}));
  return kernel.call_service(
      b, abi::Service::print, b.getInt32Ty(),
      {site, kernel.local_id(b, linear_axis), call[0], b.getInt32(call.size() - 1)});
}

}  // namespace

void add_memory_functions(Expansions& all) {
  for (const std::string width : width_suffixes) {
    for (const char* form : {"", "_half", "a_half"}) {
      all[std::string("vload") + form + width] = load_vector;
      for (const char* rounding : rounding_suffixes)
        all[std::string("vstore") + form + width + rounding] = store_vector;
    }
  }
  all["async_work_group_copy"] = all["async_work_group_strided_copy"] = copy_for_group;
  all["prefetch"] = [](BuiltInCall& /*call*/) { return nullptr; };
  all["printf"] = print;
  all["__to_local"] = [](BuiltInCall& call) { return cast_if(call, is_local(call)); };
  all["__to_private"] = [](BuiltInCall& call) {
    return cast_if(call,
                   is_between(call, offsetof(abi::State, frames), offsetof(abi::State, saved)));
  };
  all["__to_global"] = [](BuiltInCall& call) {
    return cast_if(call, call.b.CreateNot(is_between(call, offsetof(abi::State, local),
                                                     offsetof(abi::State, saved))));
  };
  all["get_fence"] = [](BuiltInCall& call) {
    return call.b.CreateSelect(is_local(call), call.b.getInt32(local_fence),
                               call.b.getInt32(global_fence));
  };
}

}  // namespace gpumock::engine::ir
