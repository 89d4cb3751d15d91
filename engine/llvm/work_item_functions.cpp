// The ids and sizes of work-items, groups and sub-groups.
#include <fmt/core.h>

#include "engine/llvm/built_ins.hpp"

namespace gpumock::engine::ir {
namespace {

class Ids {
 public:
  Ids(KernelFunction& kernel, Builder& b) : kernel_(kernel), b_(b) {}

  Value* dimensions(unsigned /*axis*/) { return field(offsetof(abi::State, dimensions), 0); }
  Value* global_size(unsigned axis) { return field(offsetof(abi::State, global_size), axis); }
  Value* global_offset(unsigned axis) { return field(offsetof(abi::State, global_offset), axis); }
  Value* group_count(unsigned axis) { return field(offsetof(abi::State, group_count), axis); }
  Value* enqueued_local_size(unsigned axis) {
    return kernel_.request.tile[axis] != 0 ? kernel_.tile_size(b_, axis)
                                           : field(offsetof(abi::State, local_size), axis);
  }
  Value* global_id(unsigned axis) {
    Value* first = field(offsetof(abi::State, first_id), axis);
    return b_.CreateAdd(first, id_in_tile(axis));
  }
  Value* global_linear_id(unsigned /*axis*/) {
    Value* linear = b_.getInt64(0);
    for (const unsigned axis : {2, 1, 0}) {
      linear = b_.CreateMul(linear, global_size(axis));
      linear = b_.CreateAdd(linear, global_id(axis));
      linear = b_.CreateSub(linear, global_offset(axis));
    }
    return linear;
  }

  Value* group_id(unsigned axis) { return of_group(field(offsetof(abi::State, group_id), axis)); }
  Value* local_size(unsigned axis) { return of_group(kernel_.tile_size(b_, axis)); }
  Value* local_id(unsigned axis) { return of_group(id_in_tile(axis)); }
  Value* local_linear_id(unsigned /*axis*/) { return local_id(linear_axis); }

  Value* max_sub_group_size(unsigned /*axis*/ = 0) {
    return b_.getInt64(kernel_.request.sub_group_size);
  }
  Value* sub_group_id(unsigned /*axis*/) {
    return b_.CreateUDiv(local_id(linear_axis), max_sub_group_size());
  }
  Value* sub_group_local_id(unsigned /*axis*/) {
    return b_.CreateURem(local_id(linear_axis), max_sub_group_size());
  }
  Value* sub_group_count(unsigned /*axis*/) {
    return sub_groups_in(of_group(kernel_.tile_items(b_)));
  }
  Value* enqueued_sub_group_count(unsigned /*axis*/) {
    Value* items = b_.getInt64(1);
    for (const unsigned axis : {0, 1, 2}) items = b_.CreateMul(items, enqueued_local_size(axis));
    return sub_groups_in(items);
  }
  Value* sub_group_size(unsigned /*axis*/) {
    Value* first = b_.CreateMul(sub_group_id(0), max_sub_group_size());
    return b_.CreateBinaryIntrinsic(Intrinsic::umin, b_.CreateSub(kernel_.tile_items(b_), first),
                                    max_sub_group_size());
  }

  // The lanes that compare so with this one.
  template <bool Below, bool Same, bool Above>
  Value* lane_mask(unsigned /*axis*/) {
    Type* wide = b_.getInt128Ty();
    Value* one = ConstantInt::get(wide, 1);
    Value* own = b_.CreateShl(one, b_.CreateZExt(sub_group_local_id(0), wide));
    Value* all = b_.CreateSub(b_.CreateShl(one, b_.CreateZExt(sub_group_size(0), wide)), one);
    Value* lower = b_.CreateSub(own, one);
    Value* mask = Above ? b_.CreateXor(all, b_.CreateOr(lower, own)) : ConstantInt::get(wide, 0);
    if (Same) mask = b_.CreateOr(mask, own);
    if (Below) mask = b_.CreateOr(mask, lower);
    return b_.CreateBitCast(mask, FixedVectorType::get(b_.getInt32Ty(), 4));
  }

 private:
  Value* field(std::size_t offset, unsigned axis) {
    return kernel_.load_state(b_, b_.getInt64Ty(), offset + sizeof(std::uint64_t) * axis);
  }
  Value* id_in_tile(unsigned axis) {
    return b_.CreateZExt(kernel_.local_id(b_, axis), b_.getInt64Ty());
  }
  Value* sub_groups_in(Value* items) {
    return b_.CreateUDiv(b_.CreateAdd(items, b_.getInt64(kernel_.request.sub_group_size - 1)),
                         max_sub_group_size());
  }
  Value* of_group(Value* value) {
    kernel_.plan.needs_groups = true;
    return value;
  }

  KernelFunction& kernel_;
  Builder& b_;
};

struct IdFunction {
  const char* name;
  unsigned spirv_built_in;
  Value* (Ids::*value)(unsigned);
  unsigned beyond_last_axis = 0;
};

constexpr IdFunction id_functions[] = {
    {"get_num_groups", 24, &Ids::group_count, 1},
    {"get_local_size", 25, &Ids::local_size, 1},
    {"get_group_id", 26, &Ids::group_id},
    {"get_local_id", 27, &Ids::local_id},
    {"get_global_id", 28, &Ids::global_id},
    {"get_local_linear_id", 29, &Ids::local_linear_id},
    {"get_work_dim", 30, &Ids::dimensions},
    {"get_global_size", 31, &Ids::global_size, 1},
    {"get_enqueued_local_size", 32, &Ids::enqueued_local_size, 1},
    {"get_global_offset", 33, &Ids::global_offset},
    {"get_global_linear_id", 34, &Ids::global_linear_id},
    {"get_sub_group_size", 36, &Ids::sub_group_size},
    {"get_max_sub_group_size", 37, &Ids::max_sub_group_size},
    {"get_num_sub_groups", 38, &Ids::sub_group_count},
    {"get_enqueued_num_sub_groups", 39, &Ids::enqueued_sub_group_count},
    {"get_sub_group_id", 40, &Ids::sub_group_id},
    {"get_sub_group_local_id", 41, &Ids::sub_group_local_id},
    {"get_sub_group_eq_mask", 4416, &Ids::lane_mask<false, true, false>},
    {"get_sub_group_ge_mask", 4417, &Ids::lane_mask<false, true, true>},
    {"get_sub_group_gt_mask", 4418, &Ids::lane_mask<false, false, true>},
    {"get_sub_group_le_mask", 4419, &Ids::lane_mask<true, true, false>},
    {"get_sub_group_lt_mask", 4420, &Ids::lane_mask<true, false, false>},
};

Value* expand_id_function(const IdFunction& function, BuiltInCall& call) {
  Builder& b = call.b;
  Ids ids(call.kernel, b);
  if (call.size() == 0) return (ids.*function.value)(0);
  Value* result = b.getInt64(function.beyond_last_axis);
  for (const unsigned axis : {0, 1, 2}) {
    Value* is_asked = b.CreateICmpEQ(call[0], ConstantInt::get(call[0]->getType(), axis));
    if (is_asked == b.getTrue()) return (ids.*function.value)(axis);
    if (is_asked != b.getFalse())
      result = b.CreateSelect(is_asked, (ids.*function.value)(axis), result);
  }
  return result;
}

}  // namespace

void add_work_item_functions(Expansions& all) {
  for (const IdFunction& function : id_functions)
    all[function.name] = [&function](BuiltInCall& call) {
      return expand_id_function(function, call);
    };
}

Value* work_item_value(KernelFunction& kernel, Builder& b, StringRef function, unsigned axis) {
  Ids ids(kernel, b);
  return (ids.*std::ranges::find_if(id_functions, [&](const IdFunction& one) {
                 return function == one.name;
               })->value)(axis);
}

Value* built_in_variable(KernelFunction& kernel, Builder& b, StringRef number, Type* type) {
  unsigned built_in = 0;
  number.consumeInteger(10, built_in);
  const auto* function = std::ranges::find(id_functions, built_in, &IdFunction::spirv_built_in);
  if (function == std::end(id_functions) || !type->isIntOrIntVectorTy())
    throw Unrunnable{fmt::format("gpumock does not have SPIR-V's built-in variable {}", built_in)};
  Ids ids(kernel, b);
  if (elements_in(type) != 3) return b.CreateZExtOrTrunc((ids.*function->value)(0), type);
  Value* all = Constant::getNullValue(type);
  for (const unsigned axis : {0, 1, 2})
    all = b.CreateInsertElement(
        all, b.CreateZExtOrTrunc((ids.*function->value)(axis), type->getScalarType()), axis);
  return all;
}

}  // namespace gpumock::engine::ir
