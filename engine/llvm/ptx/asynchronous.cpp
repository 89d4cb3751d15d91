// Asynchronous copies, which are made at once, and the barriers in shared memory that await them.
#include "engine/llvm/fences.hpp"
#include "engine/llvm/ptx/addresses.hpp"

namespace gpumock::engine::ir::ptx {
namespace {

// The word of an mbarrier. One thread of the host runs a whole cluster, so a load and a store make
// an atomic change.
class MemoryBarrier {
 public:
  MemoryBarrier(Step& step, const Operand& address, StateSpace space)
      : b_(step.b), pointer_(pointer_to(step, address, space, 8)) {}

  void initialise(Value* count) { store(count, count, b_.getInt32(0), b_.getInt32(0)); }

  // Volatile, so that a loop around it lets other threads run.
  Value* poll() { return load(/*is_volatile=*/true); }

  // Returns the word as it was.
  Value* change(Value* arrivals, Value* drops, Value* bytes) {
    mark_release(b_);
    Value* word = load(/*is_volatile=*/false);
    Value* pending =
        b_.CreateAnd(b_.CreateSub(field_of(b_, word, Field::pending), arrivals), field_mask);
    Value* expected = b_.CreateSub(field_of(b_, word, Field::expected), drops);
    bytes = b_.CreateAnd(b_.CreateAdd(field_of(b_, word, Field::bytes), bytes), field_mask);
    Value* completes = b_.CreateIsNull(b_.CreateOr(pending, bytes));
    Value* phase = field_of(b_, word, Field::phase);
    phase = b_.CreateXor(phase, b_.CreateZExt(completes, b_.getInt32Ty()));
    store(b_.CreateSelect(completes, expected, pending), expected, bytes, phase);
    return word;
  }

  void complete(Value* bytes) { change(b_.getInt32(0), b_.getInt32(0), b_.CreateNeg(bytes)); }

  enum class Field : std::uint8_t { pending, expected, bytes, phase };
  static Value* field_of(Builder& b, Value* word, Field field) {
    return b.CreateAnd(
        b.CreateTrunc(b.CreateLShr(word, field_bits * static_cast<std::uint64_t>(field)),
                      b.getInt32Ty()),
        field_mask);
  }

 private:
  static constexpr std::uint64_t field_bits = 21;
  static constexpr std::uint64_t field_mask = (1 << field_bits) - 1;

  Value* load(bool is_volatile) {
    LoadInst* word = b_.CreateAlignedLoad(b_.getInt64Ty(), pointer_, Align(8), is_volatile);
    word->setAtomic(AtomicOrdering::Monotonic);
    return word;
  }

  void store(Value* pending, Value* expected, Value* bytes, Value* phase) {
    Value* word = b_.getInt64(0);
    for (Value* field : {phase, bytes, expected, pending}) {
      word = b_.CreateShl(word, field_bits);
      word = b_.CreateOr(word, b_.CreateZExt(b_.CreateAnd(field, field_mask), b_.getInt64Ty()));
    }
    b_.CreateAlignedStore(word, pointer_, Align(8))->setAtomic(AtomicOrdering::Monotonic);
  }

  Builder& b_;
  Value* pointer_;
};

void use_memory_barrier(Step& step) {
  using Field = MemoryBarrier::Field;
  Builder& b = step.b;
  step.require(step.take(".b64"));
  if (step.take(".pending_count"))
    return step.give(MemoryBarrier::field_of(b, step.read(1, b.getInt64Ty()), Field::pending));
  const StateSpace space = take_space(step);
  take_ordering(step);
  Value* zero = b.getInt32(0);
  if (const StringRef arrival = step.take_one_of(".arrive .arrive_drop"); !arrival.empty()) {
    step.ignore(".noComplete");
    const bool expects = step.take(".expect_tx");
    Value* count = step.size() > 2 && !expects ? step.read_word(2) : b.getInt32(1);
    return step.give(MemoryBarrier(step, step[1], space)
                         .change(count, arrival == ".arrive" ? zero : count,
                                 expects ? step.read_word(2) : zero));
  }
  if (!step.take_one_of(".test_wait .try_wait").empty()) {
    if (step.size() > 3) step[3];  // how long to try
    Value* awaited = step.take(".parity")
                         ? b.CreateAnd(step.read_word(2), 1)
                         : MemoryBarrier::field_of(b, step.read(2, b.getInt64Ty()), Field::phase);
    return step.give(b.CreateICmpNE(
        MemoryBarrier::field_of(b, MemoryBarrier(step, step[1], space).poll(), Field::phase),
        awaited));
  }
  MemoryBarrier barrier(step, step[0], space);
  if (step.take(".inval")) return barrier.initialise(zero);
  const unsigned form = step.choose(".init .expect_tx .complete_tx");
  if (form == 0) return barrier.initialise(step.read_word(1));
  barrier.complete(form == 1 ? b.CreateNeg(step.read_word(1)) : step.read_word(1));
}

// What is not read of the source is filled with zeros.
void copy_piece(Step& step) {
  Builder& b = step.b;
  const bool has_policy = step.take(".L2::cache_hint");
  if (has_policy) step[step.size() - 1];
  ignore_cache_hints(step, 0);
  const std::uint64_t bytes = step.read_constant(2);
  step.require(bytes == 4 || bytes == 8 || bytes == 16);
  Value* to = pointer_to(step, step[0], take_space(step), bytes);
  Value* from = pointer_to(step, step[1], take_space(step), bytes);
  Type* piece = FixedVectorType::get(b.getInt32Ty(), bytes / 4);
  Value* taken = b.getInt32(bytes);
  if (step.size() > (has_policy ? 4 : 3)) {
    const Named* named = step.names.find(step[3].name, step.block());
    taken = named && named->type == b.getInt1Ty()
                ? b.CreateSelect(step.read_truth(3), b.getInt32(0), taken)
                : step.read_word(3);
  }
  if (taken == b.getInt32(bytes))
    return static_cast<void>(
        b.CreateAlignedStore(b.CreateAlignedLoad(piece, from, Align(bytes)), to, Align(bytes)));
  b.CreateAlignedStore(Constant::getNullValue(piece), to, Align(bytes));
  b.CreateMemCpy(to, Align(1), from, Align(1),
                 b.CreateBinaryIntrinsic(Intrinsic::umin, taken, b.getInt32(bytes)));
}

void reduce_block(Step& step, Value* to, Value* from, Value* bytes) {
  Builder& b = step.b;
  const StringRef operation = step.take_one_of(".and .or .xor .add .inc .dec .min .max");
  step.ignore(".noftz");
  const DataType& type = step.take_type();
  step.require(!operation.empty() && type.bits() >= 16);
  Value* offset = step.names.make_variable(b.getInt32Ty());
  b.CreateStore(b.getInt32(0), offset);
  const auto [test, body, after] =
      std::array{BasicBlock::Create(b.getContext(), "", &step.names.function),
                 BasicBlock::Create(b.getContext(), "", &step.names.function),
                 BasicBlock::Create(b.getContext(), "", &step.names.function)};
  b.CreateBr(test);
  b.SetInsertPoint(test);
  Value* at = b.CreateLoad(b.getInt32Ty(), offset);
  b.CreateCondBr(b.CreateICmpULT(at, bytes), body, after);
  b.SetInsertPoint(body);
  Value* operand = b.CreateLoad(type.in(b.getContext()), b.CreateGEP(b.getInt8Ty(), from, at));
  reduce_into(step, operation, type, b.getFalse(), b.CreateGEP(b.getInt8Ty(), to, at), operand);
  b.CreateStore(b.CreateAdd(at, b.getInt32(type.bits() / 8)), offset);
  b.CreateBr(test);
  b.SetInsertPoint(after);
}

void copy_block(Step& step, bool reduces) {
  Builder& b = step.b;
  if (step.take(".prefetch")) {
    step.ignore(".L2 .global .L2::cache_hint");
    for (std::size_t index = 0; index < step.size(); ++index) step[index];
    return;
  }
  Value* to = pointer_to(step, step[0], take_space(step), 0);
  Value* from = pointer_to(step, step[1], take_space(step), 0);
  Value* bytes = step.read_word(2);
  if (reduces) {
    reduce_block(step, to, from, bytes);
  } else {
    b.CreateMemMove(to, Align(1), from, Align(1), bytes);
  }
  if (step.choose(".bulk_group .mbarrier::complete_tx::bytes") == 1)
    MemoryBarrier(step, step[3], StateSpace::shared).complete(bytes);
  ignore_cache_hints(step, step.size() - 1);
}

void copy_asynchronously(Step& step) {
  const bool reduces = step.take(".reduce");
  step.require(step.take(".async"));
  const bool is_bulk = step.take(".bulk");
  if (!step.take_one_of(".commit_group .wait_all .wait_group").empty()) {
    step.ignore(".read");
    if (step.size() > 0) step.read_constant(0);
  } else if (step.take(".mbarrier")) {
    step.require(step.take(".arrive") && step.take(".b64"));
    // Without .noinc it also adds one to those that are awaited.
    MemoryBarrier barrier(step, step[0], take_space(step));
    if (step.take(".noinc"))
      barrier.change(step.b.getInt32(1), step.b.getInt32(0), step.b.getInt32(0));
  } else if (is_bulk) {
    copy_block(step, reduces);
  } else {
    copy_piece(step);
  }
}

}  // namespace

void store_asynchronously(Step& step) {
  Builder& b = step.b;
  const StateSpace space = take_space(step);
  take_ordering(step);
  step.ignore(".v2 .v4");
  step.require(step.take(".mbarrier::complete_tx::bytes"));
  const StringRef operation =
      step.name == "st" ? ".exch" : step.take_one_of(".and .or .xor .add .inc .dec .min .max");
  const DataType& given = step.take_type();
  const DataType& type = given.is_real() ? type_named(given.bits() == 32 ? ".b32" : ".b64") : given;
  step.require(!operation.empty() && given.bits() >= 32);
  Value* pointer = pointer_to(step, step[0], space, 0);
  unsigned bytes = 0;
  for (const Operand& element : step.elements_of(step[1])) {
    Value* value = step.read(element, type.in(b.getContext()));
    reduce_into(step, operation, type, b.getFalse(),
                b.CreateConstGEP1_64(b.getInt8Ty(), pointer, bytes), value);
    bytes += type.bits() / 8;
  }
  MemoryBarrier(step, step[2], space).complete(b.getInt32(bytes));
}

void add_asynchronous_copies(Translations& all) {
  all["mbarrier"] = use_memory_barrier;
  all["cp"] = copy_asynchronously;
}

}  // namespace gpumock::engine::ir::ptx
