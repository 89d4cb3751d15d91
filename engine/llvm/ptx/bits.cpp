// Logic, shifts and bit fields.
#include "engine/llvm/ptx/step.hpp"

namespace gpumock::engine::ir::ptx {
namespace {

Value* read_logical(Step& step, std::size_t index, const DataType& type) {
  step.require(!type.is_real());
  return step.read(index, type);
}

template <Instruction::BinaryOps Opcode>
void combine_bits(Step& step) {
  const DataType& type = step.take_type();
  Value* x = read_logical(step, 1, type);
  step.give(step.b.CreateBinOp(Opcode, x, step.read(2, type)));
}

Value* count_bits(Builder& b, Intrinsic::ID which, Value* value) {
  return b.CreateZExtOrTrunc(which == Intrinsic::ctpop
                                 ? b.CreateUnaryIntrinsic(which, value)
                                 : b.CreateBinaryIntrinsic(which, value, b.getFalse()),
                             b.getInt32Ty());
}

Value* low_ones(Builder& b, Type* type, Value* count) {
  return b.CreateNot(shift_left(b, Constant::getAllOnesValue(type), count));
}

// With .wrap or .clamp.
Value* read_bit_count(Step& step, std::size_t index, bool clamps) {
  Value* count = step.read_word(index);
  return clamps ? step.b.CreateBinaryIntrinsic(Intrinsic::umin, count, step.b.getInt32(32))
                : step.b.CreateAnd(count, 31);
}

Value* read_field_bound(Step& step, std::size_t index, const DataType& type) {
  Value* bound = step.read_word(index);
  return type.bits() == 32 ? step.b.CreateAnd(bound, 0xff) : bound;
}

// Extends the lowest `count` bits.
Value* extend_field(Builder& b, Value* value, Value* count, bool is_signed) {
  Type* type = value->getType();
  if (!is_signed) return b.CreateAnd(value, low_ones(b, type, count));
  Value* spare =
      b.CreateBinaryIntrinsic(Intrinsic::usub_sat, b.getInt32(type->getIntegerBitWidth()), count);
  return shift_right(b, shift_left(b, value, spare), spare, true);
}

void extract_field(Step& step) {
  const DataType& type = step.take_integer_type();
  Value* value = step.read(1, type);
  value = shift_right(step.b, value, read_field_bound(step, 2, type), type.is_signed());
  step.give(extend_field(step.b, value, read_field_bound(step, 3, type), type.is_signed()));
}

void insert_field(Step& step) {
  Builder& b = step.b;
  const DataType& type = step.take_integer_type();
  Value* start = read_field_bound(step, 3, type);
  Value* field = shift_left(b, step.read(1, type), start);
  Value* mask =
      shift_left(b, low_ones(b, field->getType(), read_field_bound(step, 4, type)), start);
  Value* rest = step.read(2, type);
  step.give(b.CreateXor(rest, b.CreateAnd(b.CreateXor(rest, field), mask)));
}

void find_highest_bit(Step& step) {
  Builder& b = step.b;
  const DataType& type = step.take_integer_type();
  Value* value = step.read(1, type);
  if (type.is_signed()) value = b.CreateXor(value, b.CreateAShr(value, type.bits() - 1));
  Value* zeros = count_bits(b, Intrinsic::ctlz, value);
  Value* answer = step.take(".shiftamt") ? zeros : b.CreateSub(b.getInt32(type.bits() - 1), zeros);
  step.give(b.CreateSelect(b.CreateIsNull(value), b.getInt32(UINT32_MAX), answer));
}

// Downwards it is the same search in the mirror.
void find_nth_bit(Step& step) {
  Builder& b = step.b;
  step.require(step.take(".b32"));
  Value* bits = step.read_word(1);
  Value* base = step.read_word(2);
  Value* offset = step.read_word(3);
  Value* is_down = b.CreateIsNeg(offset);
  const auto mirrored = [&](Value* place) {
    return b.CreateSelect(is_down, b.CreateSub(b.getInt32(31), place), place);
  };
  bits = b.CreateSelect(is_down, b.CreateUnaryIntrinsic(Intrinsic::bitreverse, bits), bits);
  Value* wanted = b.CreateSelect(b.CreateIsNull(offset), b.getInt32(1), b.getInt32(UINT32_MAX));
  bits = b.CreateAnd(bits, shift_left(b, wanted, mirrored(base)));
  Value* nth = b.CreateBinaryIntrinsic(
      Intrinsic::umax, b.CreateBinaryIntrinsic(Intrinsic::abs, offset, b.getFalse()),
      b.getInt32(1));
  Value* place = b.getInt32(0);
  for (const unsigned stride : {16, 8, 4, 2, 1}) {
    Value* further = b.CreateAdd(place, b.getInt32(stride));
    Value* below =
        count_bits(b, Intrinsic::ctpop, b.CreateAnd(bits, low_ones(b, bits->getType(), further)));
    place = b.CreateSelect(b.CreateICmpULT(below, nth), further, place);
  }
  place = mirrored(place);
  step.give(b.CreateSelect(b.CreateICmpULT(count_bits(b, Intrinsic::ctpop, bits), nth),
                           b.getInt32(UINT32_MAX), place));
}

void funnel_shift(Step& step) {
  Builder& b = step.b;
  step.require(step.take(".b32"));
  Value* both = pack(b, {step.read_word(1), step.read_word(2)});
  Value* count =
      b.CreateZExt(read_bit_count(step, 3, step.choose(".wrap .clamp") == 1), b.getInt64Ty());
  step.give(step.choose(".l .r") == 0 ? part_of(b, b.CreateShl(both, count), 32, 1)
                                      : part_of(b, b.CreateLShr(both, count), 32, 0));
}

// The first input chooses between the halves of the table.
Value* look_up(Builder& b, ArrayRef<Value*> inputs, unsigned table) {
  if (inputs.empty()) return b.getInt32(table % 2 == 0 ? 0 : UINT32_MAX);
  const unsigned entries = 1U << (inputs.size() - 1);
  const unsigned low = table & ((1U << entries) - 1);
  const unsigned high = table >> entries;
  Value* if_clear = look_up(b, inputs.drop_front(), low);
  if (low == high) return if_clear;
  return b.CreateXor(b.CreateAnd(inputs[0], look_up(b, inputs.drop_front(), low ^ high)), if_clear);
}

void logic_by_table(Step& step) {
  Builder& b = step.b;
  step.require(step.take(".b32"));
  Value* result = look_up(b, {step.read_word(1), step.read_word(2), step.read_word(3)},
                          step.read_constant(4) & 0xff);
  step.give_pair(result, [&] {
    Value* is_set = b.CreateIsNotNull(result);
    return b.CreateBinOp(step.choose(".and .or") == 0 ? Instruction::And : Instruction::Or, is_set,
                         step.read_truth(5));
  });
}

void permute_bytes(Step& step) {
  Builder& b = step.b;
  step.require(step.take(".b32"));
  Value* bytes = pack(b, {step.read_word(1), step.read_word(2)});
  Value* selectors = step.read_word(3);
  // Each mode has four sets of selectors to choose from.
  const std::uint64_t table =
      StringSwitch<std::uint64_t>(step.take_one_of(".f4e .b4e .rc8 .ecl .ecr .rc16"))
          .Case(".f4e", 0x6543'5432'4321'3210)
          .Case(".b4e", 0x0123'7012'6701'5670)
          .Case(".rc8", 0x3333'2222'1111'0000)
          .Case(".ecl", 0x3333'3222'3211'3210)
          .Case(".ecr", 0x3210'2210'1110'0000)
          .Case(".rc16", 0x3232'1010'3232'1010)
          .Default(0);
  selectors = b.CreateZExt(selectors, b.getInt64Ty());
  if (table != 0)
    selectors = b.CreateLShr(b.getInt64(table), b.CreateShl(b.CreateAnd(selectors, 3), 4));
  SmallVector<Value*> chosen;
  for (std::uint64_t index = 0; index < 4; ++index) {
    Value* selector = b.CreateLShr(selectors, 4 * index);
    Value* byte =
        b.CreateTrunc(b.CreateLShr(bytes, b.CreateShl(b.CreateAnd(selector, 7), 3)), b.getInt8Ty());
    Value* copies_sign = b.CreateIsNotNull(b.CreateAnd(selector, 8));
    chosen.push_back(copies_sign == b.getFalse()
                         ? byte
                         : b.CreateSelect(copies_sign, b.CreateAShr(byte, 7), byte));
  }
  step.give(pack(b, chosen));
}

}  // namespace

void add_bit_instructions(Translations& all) {
  all["and"] = combine_bits<Instruction::And>;
  all["or"] = combine_bits<Instruction::Or>;
  all["xor"] = combine_bits<Instruction::Xor>;
  all["not"] = [](Step& step) {
    step.give(step.b.CreateNot(read_logical(step, 1, step.take_type())));
  };
  all["cnot"] = [](Step& step) {
    Value* value = step.read(1, step.take_integer_type());
    step.give(step.b.CreateZExt(step.b.CreateIsNull(value), value->getType()));
  };
  all["shl"] = all["shr"] = [](Step& step) {
    const DataType& type = step.take_integer_type();
    Value* value = step.read(1, type);
    step.give(step.name == "shl" ? shift_left(step.b, value, step.read_word(2))
                                 : shift_right(step.b, value, step.read_word(2), type.is_signed()));
  };
  all["popc"] = all["clz"] = [](Step& step) {
    step.give(count_bits(step.b, step.name == "clz" ? Intrinsic::ctlz : Intrinsic::ctpop,
                         step.read(1, step.take_integer_type())));
  };
  all["brev"] = [](Step& step) {
    step.give(
        step.b.CreateUnaryIntrinsic(Intrinsic::bitreverse, step.read(1, step.take_integer_type())));
  };
  all["szext"] = [](Step& step) {
    Value* count = read_bit_count(step, 2, step.choose(".wrap .clamp") == 1);
    step.give(extend_field(step.b, step.read_word(1), count, step.choose(".u32 .s32") == 1));
  };
  all["bmsk"] = [](Step& step) {
    step.require(step.take(".b32"));
    const bool clamps = step.choose(".wrap .clamp") == 1;
    Value* ones = low_ones(step.b, step.b.getInt32Ty(), read_bit_count(step, 2, clamps));
    step.give(shift_left(step.b, ones, read_bit_count(step, 1, clamps)));
  };
  all["bfe"] = extract_field;
  all["bfi"] = insert_field;
  all["bfind"] = find_highest_bit;
  all["fns"] = find_nth_bit;
  all["shf"] = funnel_shift;
  all["lop3"] = logic_by_table;
  all["prmt"] = permute_bytes;
}

}  // namespace gpumock::engine::ir::ptx
