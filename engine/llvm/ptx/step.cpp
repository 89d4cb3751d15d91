#include "engine/llvm/ptx/step.hpp"

#include <fmt/format.h>

#include "core/support/text.hpp"

namespace gpumock::engine::ir::ptx {

StringRef Step::take_one_of(StringRef list) {
  for (auto* modifier = modifiers_.begin(); modifier != modifiers_.end(); ++modifier) {
    for (StringRef rest = list; !rest.empty(); rest = rest.split(' ').second) {
      if (rest.split(' ').first != *modifier) continue;
      modifiers_.erase(modifier);
      return rest.split(' ').first;
    }
  }
  return {};
}

StringRef Step::take_starting_with(StringRef prefix) {
  const auto* found =
      find_if(modifiers_, [&](StringRef modifier) { return modifier.startswith(prefix); });
  return found == modifiers_.end() ? "" : take_one_of(*found);
}

unsigned Step::choose(StringRef list) {
  const StringRef taken = take_one_of(list);
  require(!taken.empty());
  return list.take_front(taken.data() - list.data()).count(' ');
}

void Step::ignore(StringRef list) {
  while (!take_one_of(list).empty()) continue;
}

const DataType* Step::take_type_if_any() {
  const auto* found = find_if(modifiers_, find_type);
  return found == modifiers_.end() ? nullptr : find_type(take_one_of(*found));
}

const DataType& Step::take_type() {
  const DataType* type = take_type_if_any();
  require(type != nullptr);
  return *type;
}

const DataType& Step::take_integer_type() {
  const DataType& type = take_type();
  require(type.is_integer() && type.count == 1 && type.bits() <= 64);
  return type;
}

const DataType& Step::take_real_type() {
  const DataType& type = take_type();
  require(type.is_real() && type.element_bits >= 16 && !type.is(".tf32"));
  return type;
}

Rounding Step::take_rounding() {
  return StringSwitch<Rounding>(take_one_of(".rn .rz .rp .rm"))
      .Case(".rn", Rounding::nearest_even)
      .Case(".rz", Rounding::toward_zero)
      .Case(".rp", Rounding::upward)
      .Case(".rm", Rounding::downward)
      .Default(Rounding::unstated);
}

bool Step::has_real_type() const {
  return any_of(modifiers_, [](StringRef modifier) {
    return find_type(modifier) && find_type(modifier)->is_real();
  });
}

const Operand& Step::operator[](std::size_t index) {
  require(index < std::min<std::size_t>(size(), 63));
  taken_operands_ |= std::uint64_t{1} << index;
  return instruction_.operands[index];
}

std::vector<Operand> Step::elements_of(const Operand& operand) const {
  if (operand.kind == Operand::Kind::vector) return operand.parts;
  const Named* named = operand.kind == Operand::Kind::name && operand.selector.empty()
                           ? names.find(operand.name, block())
                           : nullptr;
  std::vector<Operand> elements(named ? std::min(named->lanes, 4U) : 1, operand);
  constexpr const char* selectors[] = {".x", ".y", ".z", ".w"};
  for (std::size_t lane = 0; elements.size() > 1 && lane < elements.size(); ++lane)
    elements[lane].selector = selectors[lane];
  return elements;
}

Value* Step::constant_as(const syntax::Constant& constant, Type* type) const {
  const unsigned bits = type->getPrimitiveSizeInBits();
  if (bits == 1) return b.getInt1(constant.bits != 0);
  if (!constant.is_floating() && type->isIntegerTy()) return ConstantInt::get(type, constant.bits);
  require(bits == 32 || bits == 64);
  const bool is_exact =
      constant.type == (bits == 32 ? syntax::Constant::Type::single : syntax::Constant::Type::real);
  return b.CreateBitCast(is_exact ? b.getIntN(bits, constant.bits)
                                  : ConstantFP::get(bits == 32 ? b.getFloatTy() : b.getDoubleTy(),
                                                    constant.as_double()),
                         type);
}

Value* Step::fit(Value* value, Type* type, bool is_signed) const {
  if (value->getType() == type) return value;
  return b.CreateBitCast(b.CreateIntCast(as_integer(b, value), integer_like(type), is_signed),
                         type);
}

namespace {

Value* place_of_register(Step& step, const Named& named, StringRef selector) {
  if (named.lanes == 1) {
    step.require(selector.empty());
    return named.value;
  }
  const std::size_t lane =
      selector.size() == 2 ? StringRef("xyzwrgba").find(selector[1]) : StringRef::npos;
  step.require(lane != StringRef::npos && lane % 4 < named.lanes);
  return step.b.CreateConstGEP1_64(named.type, named.value, lane % 4);
}

}  // namespace

Value* Step::read(const Operand& operand, Type* type) {
  if (operand.kind == Operand::Kind::constant) return constant_as(operand.constant, type);
  require(operand.kind == Operand::Kind::name && (!operand.is_negated || type->isIntegerTy(1)));
  const Named* named = names.find(operand.name, block());
  Value* value = nullptr;
  if (!named) {
    value = special_register(operand);
  } else if (named->kind == Named::Kind::in_register) {
    require(named->type->getPrimitiveSizeInBits() >= type->getPrimitiveSizeInBits());
    value = b.CreateLoad(named->type, place_of_register(*this, *named, operand.selector));
  } else if (named->kind == Named::Kind::function) {
    value = b.getInt64(named->definition->address);
  } else {
    require(named->kind == Named::Kind::variable);
    if (!named->value)
      throw Unrunnable{fmt::format(
          "it uses \"{}\", which {}", core::demangled(named->definition->symbol->name.c_str()),
          named->definition->symbol->is_defined ? "is a texture or a surface"
                                                : "no PTX of its module defines")};
    value = call_marker(address_marker, b.getInt64Ty(),
                        b.CreatePointerBitCastOrAddrSpaceCast(named->value, b.getPtrTy()));
  }
  value = fit(value, type, false);
  if (operand.constant.bits != 0) {
    require(type->isIntegerTy());
    value = b.CreateAdd(value, constant_as(operand.constant, type));
  }
  return operand.is_negated ? b.CreateNot(value) : value;
}

std::uint64_t Step::read_constant(std::size_t index) {
  const Operand& operand = (*this)[index];
  require(operand.kind == Operand::Kind::constant && !operand.constant.is_floating());
  return operand.constant.bits;
}

void Step::write(const Operand& operand, Value* value, bool is_signed) {
  require(operand.kind == Operand::Kind::name && !operand.is_negated);
  if (operand.name == "_") return;
  const Named* named = names.find(operand.name, block());
  require(named && named->kind == Named::Kind::in_register &&
          named->type->getPrimitiveSizeInBits() >= value->getType()->getPrimitiveSizeInBits());
  b.CreateStore(fit(value, named->type, is_signed),
                place_of_register(*this, *named, operand.selector));
}

void Step::give_pair(Value* first, function_ref<Value*()> second) {
  const Operand& destination = (*this)[0];
  if (destination.kind != Operand::Kind::pair) return write(destination, first);
  write(destination.parts[1], second());
  write(destination.parts[0], first);
}

Value* Step::call(StringRef function, Type* result, ArrayRef<Value*> arguments) {
  SmallVector<Type*> types;
  for (const Value* argument : arguments) types.push_back(argument->getType());
  // It is expanded by its name, so each call may have types of its own.
  FunctionType* type = FunctionType::get(result, types, false);
  return b.CreateCall(
      type, names.function.getParent()->getOrInsertFunction(function, type).getCallee(), arguments);
}

Value* Step::call_marker(StringRef marker, Type* result, Value* argument) {
  Value* made = call(marker, result, argument);
  Function& callee = *names.function.getParent()->getFunction(marker);
  for (const auto attribute :
       {Attribute::ReadNone, Attribute::WillReturn, Attribute::NoUnwind, Attribute::NoMerge})
    callee.addFnAttr(attribute);
  return made;
}

Value* Step::meet(const Point& point, Meeting scope, Value* value, Value* low, Value* high,
                  Type* result) {
  const auto number = [&](auto field) { return b.getInt64(static_cast<std::uint64_t>(field)); };
  SmallVector<Value*> arguments{number(point.kind), number(scope), number(point.operation),
                                number(point.number), number(point.identity)};
  if (!value) return call("__ptx_meet", b.getVoidTy(), arguments);
  arguments.append(
      {value, pack(b, {low ? low : b.getInt32(0), high ? high : b.getInt32(UINT32_MAX)})});
  return call("__ptx_meet", result ? result : value->getType(), arguments);
}

void Step::refuse() const {
  throw Unrunnable{
      fmt::format("gpumock does not have the instruction \"{}{}\", or not with the operands in "
                  "line {} of its PTX",
                  instruction_.name, fmt::join(instruction_.modifiers, ""), instruction_.ptx_line)};
}

void Step::finish() const {
  require(modifiers_.empty() && size() < 64 && taken_operands_ == (std::uint64_t{1} << size()) - 1);
}

Value* shift_left(Builder& b, Value* value, Value* amount) {
  Type* type = value->getType();
  Value* fits =
      b.CreateICmpULT(amount, ConstantInt::get(amount->getType(), type->getIntegerBitWidth()));
  if (fits == b.getFalse()) return ConstantInt::get(type, 0);
  Value* shifted = b.CreateShl(value, b.CreateZExtOrTrunc(amount, type));
  return fits == b.getTrue() ? shifted : b.CreateSelect(fits, shifted, ConstantInt::get(type, 0));
}

Value* shift_right(Builder& b, Value* value, Value* amount, bool is_signed) {
  Type* type = value->getType();
  Value* fits =
      b.CreateICmpULT(amount, ConstantInt::get(amount->getType(), type->getIntegerBitWidth()));
  Value* beyond = is_signed && fits != b.getTrue()
                      ? b.CreateAShr(value, type->getIntegerBitWidth() - 1)
                      : ConstantInt::get(type, 0);
  if (fits == b.getFalse()) return beyond;
  Value* shifted = b.CreateBinOp(is_signed ? Instruction::AShr : Instruction::LShr, value,
                                 b.CreateZExtOrTrunc(amount, type));
  return fits == b.getTrue() ? shifted : b.CreateSelect(fits, shifted, beyond);
}

Value* as_integer(Builder& b, Value* value) {
  return b.CreateBitCast(value, b.getIntNTy(value->getType()->getPrimitiveSizeInBits()));
}

Value* part_of(Builder& b, Value* whole, unsigned bits, unsigned index) {
  if (whole->getType()->getPrimitiveSizeInBits() == bits) return whole;
  whole = as_integer(b, whole);
  return b.CreateTrunc(index == 0 ? whole : b.CreateLShr(whole, std::uint64_t{index} * bits),
                       b.getIntNTy(bits));
}

Value* pack(Builder& b, ArrayRef<Value*> parts) {
  if (parts.size() == 1) return parts[0];
  const std::uint64_t bits = parts[0]->getType()->getPrimitiveSizeInBits();
  Type* type = b.getIntNTy(bits * parts.size());
  Value* whole = b.CreateZExt(as_integer(b, parts[0]), type);
  for (unsigned index = 1; index < parts.size(); ++index)
    whole = b.CreateOr(whole,
                       b.CreateShl(b.CreateZExt(as_integer(b, parts[index]), type), bits * index));
  return whole;
}

Value* clamp(Builder& b, Value* value, std::int64_t least, std::int64_t greatest) {
  value = b.CreateBinaryIntrinsic(Intrinsic::smax, value,
                                  ConstantInt::getSigned(value->getType(), least));
  return b.CreateBinaryIntrinsic(Intrinsic::smin, value,
                                 ConstantInt::getSigned(value->getType(), greatest));
}

}  // namespace gpumock::engine::ir::ptx
