// OpenCL 1.2's atomics, C11's, and fences.
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

#include "engine/llvm/built_ins.hpp"
#include "engine/llvm/fences.hpp"

namespace gpumock::engine::ir {
namespace {

// The strongest serves for all, and costs no more on a change of a word.
constexpr AtomicOrdering ordering = AtomicOrdering::SequentiallyConsistent;

struct Change {
  const char* name;
  AtomicRMWInst::BinOp of_signed;
  AtomicRMWInst::BinOp of_unsigned;
  AtomicRMWInst::BinOp of_real;
};

constexpr Change changes[] = {
    {"add", AtomicRMWInst::Add, AtomicRMWInst::Add, AtomicRMWInst::FAdd},
    {"sub", AtomicRMWInst::Sub, AtomicRMWInst::Sub, AtomicRMWInst::FSub},
    {"min", AtomicRMWInst::Min, AtomicRMWInst::UMin, AtomicRMWInst::FMin},
    {"max", AtomicRMWInst::Max, AtomicRMWInst::UMax, AtomicRMWInst::FMax},
    {"and", AtomicRMWInst::And, AtomicRMWInst::And, AtomicRMWInst::And},
    {"or", AtomicRMWInst::Or, AtomicRMWInst::Or, AtomicRMWInst::Or},
    {"xor", AtomicRMWInst::Xor, AtomicRMWInst::Xor, AtomicRMWInst::Xor},
};

Value* as_bits(Builder& b, Value* value) {
  return b.CreateBitCast(value, integer_like(value->getType()));
}

Value* change(BuiltInCall& call, AtomicRMWInst::BinOp operation, Value* operand) {
  return call.b.CreateAtomicRMW(operation, call[0], operand, None, ordering);
}

Value* exchange_word(BuiltInCall& call) {
  return call.b.CreateBitCast(change(call, AtomicRMWInst::Xchg, as_bits(call.b, call[1])),
                              call[1]->getType());
}

Value* store_word(BuiltInCall& call, Value* value) {
  call.b.CreateStore(as_bits(call.b, value), call[0])->setAtomic(ordering);
  return nullptr;
}

Value* load_word(BuiltInCall& call) {
  LoadInst* load = call.b.CreateLoad(integer_like(call.type()), call[0]);
  load->setAtomic(ordering);
  return call.b.CreateBitCast(load, call.type());
}

Value* compare_exchange(BuiltInCall& call, Value* expected) {
  Builder& b = call.b;
  Value* expected_bits = as_bits(b, expected);
  return b.CreateAtomicCmpXchg(call[0], expected_bits, as_bits(b, call[2]), None, ordering,
                               ordering);
}

// C11's, which has the expected value in memory.
Value* compare_exchange_in_place(BuiltInCall& call) {
  Builder& b = call.b;
  Value* outcome = compare_exchange(call, b.CreateLoad(call[2]->getType(), call[1]));
  Value* found = b.CreateBitCast(b.CreateExtractValue(outcome, 0), call[2]->getType());
  Value* has_changed = b.CreateExtractValue(outcome, 1);
  b.SetInsertPoint(SplitBlockAndInsertIfThen(b.CreateNot(has_changed), &call.call, false));
  b.CreateStore(found, call[1]);
  b.SetInsertPoint(&call.call);
  return has_changed;
}

// C11's have their orders, and then a scope, as their last arguments.
bool releases(BuiltInCall& call) {
  constexpr std::uint64_t memory_order_release = 3;
  if (call.name.contains("load")) return false;
  if (!call.name.endswith("_explicit")) return true;
  const unsigned index = call.name.contains("compare") ? 3 : call.name.contains("flag") ? 1 : 2;
  const auto* order = dyn_cast<ConstantInt>(call[index]);
  return !order || order->getZExtValue() >= memory_order_release;
}

// The scope is the last argument. Without one it is the device.
void note_scope(BuiltInCall& call) {
  constexpr std::uint64_t memory_scope_all_devices = 3;
  const unsigned with_scope =
      call.name.contains("compare")                                                             ? 6
      : call.name.contains("load") || call.name.contains("flag") || call.name.contains("fence") ? 3
                                                                                                : 4;
  if (call.call.arg_size() != with_scope) return;
  const auto* scope = dyn_cast<ConstantInt>(call[with_scope - 1]);
  if (!scope || scope->getZExtValue() == memory_scope_all_devices) mark_system_scope(call.b);
}

}  // namespace

void add_atomic_functions(Expansions& all) {
  const auto add_legacy = [&](const std::string& name, const Expansion& expansion) {
    all["atom_" + name] = all["atomic_" + name] = [expansion](BuiltInCall& call) {
      mark_release(call.b, legacy_scope);
      return expansion(call);
    };
  };
  const auto add_c11 = [&](const std::string& name, const Expansion& expansion) {
    all["atomic_" + name] = all["atomic_" + name + "_explicit"] = [expansion](BuiltInCall& call) {
      note_scope(call);
      if (releases(call)) mark_release(call.b);
      return expansion(call);
    };
  };
  for (const Change& one : changes) {
    const Expansion expansion = [&one](BuiltInCall& call) {
      return change(call,
                    call[1]->getType()->isFloatingPointTy() ? one.of_real
                    : call.is_signed(0)                     ? one.of_signed
                                                            : one.of_unsigned,
                    call[1]);
    };
    add_legacy(one.name, expansion);
    add_c11(std::string("fetch_") + one.name, expansion);
  }
  add_legacy("inc", [](BuiltInCall& call) {
    return change(call, AtomicRMWInst::Add, ConstantInt::get(call.type(), 1));
  });
  add_legacy("dec", [](BuiltInCall& call) {
    return change(call, AtomicRMWInst::Sub, ConstantInt::get(call.type(), 1));
  });
  add_legacy("xchg", exchange_word);
  add_legacy("cmpxchg", [](BuiltInCall& call) {
    return call.b.CreateBitCast(call.b.CreateExtractValue(compare_exchange(call, call[1]), 0),
                                call.type());
  });
  add_c11("exchange", exchange_word);
  add_c11("load", load_word);
  add_c11("store", [](BuiltInCall& call) { return store_word(call, call[1]); });
  add_c11("compare_exchange_strong", compare_exchange_in_place);
  add_c11("compare_exchange_weak", compare_exchange_in_place);
  add_c11("flag_test_and_set", [](BuiltInCall& call) {
    return call.b.CreateIsNotNull(change(call, AtomicRMWInst::Xchg, call.b.getInt32(1)));
  });
  add_c11("flag_clear", [](BuiltInCall& call) { return store_word(call, call.b.getInt32(0)); });
  all["atomic_init"] = [](BuiltInCall& call) {
    call.b.CreateStore(call[1], call[0]);
    return nullptr;
  };
  for (const char* name :
       {"mem_fence", "read_mem_fence", "write_mem_fence", "atomic_work_item_fence"}) {
    all[name] = [](BuiltInCall& call) {
      note_scope(call);
      call.b.CreateFence(AtomicOrdering::AcquireRelease);
      return nullptr;
    };
  }
}

}  // namespace gpumock::engine::ir
