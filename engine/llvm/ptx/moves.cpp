// Moves, loads and stores, and the conversions of addresses.
#include "engine/llvm/fences.hpp"
#include "engine/llvm/ptx/addresses.hpp"

namespace gpumock::engine::ir::ptx {
namespace {

void move(Step& step) {
  Builder& b = step.b;
  const bool is_vector = !step.take_one_of(".v2 .v4").empty();
  const DataType& type = step.take_type();
  const std::vector<Operand> to = step.elements_of(step[0]);
  const std::vector<Operand> from = step.elements_of(step[1]);
  step.require(!to.empty() && !from.empty() &&
               (is_vector ? to.size() == from.size()
                          : type.bits() % to.size() == 0 && type.bits() % from.size() == 0));
  SmallVector<Value*> values;
  for (const Operand& operand : from)
    values.push_back(step.read(operand, is_vector || from.size() == 1
                                            ? type.in(b.getContext())
                                            : b.getIntNTy(type.bits() / from.size())));
  Value* whole = is_vector ? nullptr : pack(b, values);
  for (unsigned index = 0; index < to.size(); ++index)
    step.write(to[index],
               is_vector ? values[index] : part_of(b, whole, type.bits() / to.size(), index));
}

class Transfer {
 public:
  Transfer(Step& step, std::size_t address, std::size_t data)
      : step_(step),
        b_(step.b),
        space_(take_space(step)),
        ordering_(take_ordering(step)),
        is_volatile_(step.take(".volatile")),
        elements_(step.elements_of(step[data])),
        type_(step.take_type()),
        element_type_(type_.in(b_.getContext())),
        address_(step[address]) {
    const StringRef vector = step.take_one_of(".v2 .v4 .v8");
    step.require(type_.bits() >= 8 &&
                 elements_.size() == (vector.empty() ? 1U : vector.back() - '0'));
    ignore_cache_hints(step, 2);
    // Code from before __syncwarp() relies on a warp making such accesses in step.
    if (is_volatile_ && (space_ == StateSpace::shared || space_ == StateSpace::generic))
      step.meet({Point::Kind::barrier}, Meeting::active_lanes);
  }

  void load() {
    const Named* named = step_.names.find(address_.name, step_.block());
    Value* value =
        ordered(b_.CreateAlignedLoad(whole_type(), pointer(), Align(PowerOf2Ceil(bytes()))));
    if (named && named->is_pointer && value->getType()->isIntegerTy(64))
      value = step_.call_marker(global_marker, value->getType(), value);
    for (unsigned index = 0; index < elements_.size(); ++index)
      step_.write(elements_[index],
                  elements_.size() == 1 ? value : b_.CreateExtractElement(value, index),
                  type_.is_signed());
  }

  void store() {
    const Named* named = step_.names.find(address_.name, step_.block());
    step_.require(!named || !named->is_kernel_parameter);
    Value* value = Constant::getNullValue(whole_type());
    for (unsigned index = 0; index < elements_.size(); ++index) {
      Value* element = step_.read(elements_[index], element_type_);
      value = elements_.size() == 1 ? element : b_.CreateInsertElement(value, element, index);
    }
    if (isReleaseOrStronger(ordering_)) mark_release(b_);
    ordered(b_.CreateAlignedStore(value, pointer(), Align(PowerOf2Ceil(bytes()))));
  }

 private:
  std::size_t bytes() const { return elements_.size() * type_.bits() / 8; }
  Type* whole_type() const {
    return elements_.size() == 1 ? element_type_
                                 : FixedVectorType::get(element_type_, elements_.size());
  }
  Value* pointer() { return pointer_to(step_, address_, space_, bytes()); }

  // The processor makes no atomic access to a vector. Each element of one is atomic anyway.
  template <typename Access>
  Access* ordered(Access* access) {
    const bool is_atomic = ordering_ != AtomicOrdering::NotAtomic;
    const bool fits = elements_.size() == 1 && bytes() <= 8;
    if (is_atomic && fits)
      access->setAtomic(ordering_ == AtomicOrdering::Monotonic ? ordering_
                        : isa<LoadInst>(access)                ? AtomicOrdering::Acquire
                                                               : AtomicOrdering::Release);
    access->setVolatile(is_volatile_ || (is_atomic && !fits));
    return access;
  }

  Step& step_;
  Builder& b_;
  StateSpace space_;
  AtomicOrdering ordering_;
  bool is_volatile_;
  std::vector<Operand> elements_;
  const DataType& type_;
  Type* element_type_;
  const Operand& address_;
};

void convert_address(Step& step) {
  Builder& b = step.b;
  const bool is_from_generic = step.take(".to");
  const StateSpace space = take_space(step);
  const DataType& type = step.take_integer_type();
  step.require(type.bits() == 64 && space != StateSpace::generic);
  Value* address = step.read(1, type);
  if (space == StateSpace::shared)
    address = b.CreateAdd(address,
                          b.getInt64(is_from_generic ? -abi::shared_window : abi::shared_window));
  if (space == StateSpace::global && is_from_generic)
    address = step.call_marker(global_marker, b.getInt64Ty(), address);
  step.give(address);
}

Value* is_within(Builder& b, Value* address, Value* begin, Value* size) {
  return b.CreateICmpULT(b.CreateSub(address, begin), size);
}

Value* is_in_constant_memory(Step& step, Value* address) {
  Builder& b = step.b;
  Value* found = b.getFalse();
  for (const auto& [definition, value] :
       zip(step.names.globals.definitions, step.names.globals.values)) {
    if (value && definition.symbol->kind == device_code::cuda::SymbolKind::constant)
      found = b.CreateOr(is_within(b, address, b.CreatePtrToInt(value, b.getInt64Ty()),
                                   b.getInt64(definition.symbol->storage.size)),
                         found);
  }
  return found;
}

Value* own_rank_tag(Step& step) {
  return step.b.CreateAdd(step.special_register({.name = "%cluster_ctarank"}), step.b.getInt32(1));
}

void test_address(Step& step) {
  Builder& b = step.b;
  Value* address = step.read(1, b.getInt64Ty());
  const StringRef space =
      step.take_one_of(".global .const .local .shared .shared::cta .shared::cluster");
  step.require(!space.empty());
  if (space == ".const") return step.give(is_in_constant_memory(step, address));
  Value* is_shared = is_shared_address(b, address);
  if (space == ".shared::cluster") return step.give(is_shared);
  if (space.startswith(".shared")) {
    Value* tag = b.CreateLShr(part_of(b, address, 32, 0), abi::shared_rank_shift);
    Value* is_own = b.CreateICmpEQ(tag, own_rank_tag(step));
    return step.give(b.CreateAnd(b.CreateOr(b.CreateIsNull(tag), is_own), is_shared));
  }
  Value* frames = step.state(offsetof(abi::State, frames));
  Value* is_local =
      is_within(b, address, frames, b.CreateSub(step.state(offsetof(abi::State, saved)), frames));
  step.give(space == ".local" ? is_local : b.CreateNot(b.CreateOr(is_local, is_shared)));
}

void map_to_rank(Step& step) {
  Builder& b = step.b;
  const std::uint64_t window = take_space(step) == StateSpace::generic ? abi::shared_window : 0;
  const DataType& type = step.take_integer_type();
  step.call("__ptx_use_cluster", b.getVoidTy());
  Value* offset =
      b.CreateAnd(part_of(b, step.read(1, type), 32, 0), (1U << abi::shared_rank_shift) - 1);
  Value* address = b.CreateOr(
      offset, b.CreateShl(b.CreateAdd(step.read_word(2), b.getInt32(1)), abi::shared_rank_shift));
  step.give(
      b.CreateAdd(b.CreateZExt(address, type.in(b.getContext())), b.getIntN(type.bits(), window)));
}

void rank_of_address(Step& step) {
  Builder& b = step.b;
  take_space(step);
  Value* tag = b.CreateLShr(part_of(b, step.read(1, step.take_integer_type()), 32, 0),
                            abi::shared_rank_shift);
  Value* own = own_rank_tag(step);
  step.give(b.CreateSub(b.CreateSelect(b.CreateIsNull(tag), own, tag), b.getInt32(1)));
}

// It changes only how fast a GPU is.
void take_hint(Step& step) {
  while (!step.take_starting_with(".").empty()) continue;
  for (std::size_t index = 0; index < step.size(); ++index) step[index];
}

}  // namespace

void add_moves(Translations& all) {
  all["mov"] = move;
  all["ld"] = all["ldu"] = [](Step& step) { Transfer(step, 1, 0).load(); };
  all["st"] = [](Step& step) {
    step.take(".async") ? store_asynchronously(step) : Transfer(step, 0, 1).store();
  };
  all["cvta"] = convert_address;
  all["isspacep"] = test_address;
  all["mapa"] = map_to_rank;
  all["getctarank"] = rank_of_address;
  // A launch starts only when the one before it has ended, so it has nothing to wait for.
  for (const char* name : {"prefetch", "prefetchu", "applypriority", "discard", "nanosleep",
                           "pmevent", "setmaxnreg", "griddepcontrol"})
    all[name] = take_hint;
  all["createpolicy"] = [](Step& step) {
    take_hint(step);
    step.give(step.b.getInt64(0));
  };
}

}  // namespace gpumock::engine::ir::ptx
