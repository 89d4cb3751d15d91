#include "engine/llvm/ptx/driver_functions.hpp"

#include <fmt/core.h>

#include "core/support/text.hpp"
#include "device_code/cuda/ptx/program.hpp"

namespace gpumock::engine::ir::ptx {
namespace {

using abi::RuntimeCall;

Value* call_c_function(Step& step, StringRef name, NextArgument next) {
  struct Known {
    StringRef name;
    unsigned result_bits;
    std::vector<unsigned> parameter_bits;
  };
  const Known all[] = {{"vprintf", 32, {64, 64}},
                       {"malloc", 64, {64}},
                       {"free", 0, {64}},
                       {"cudaGraphSetConditional", 0, {64, 32}},
                       {"__assertfail", 0, {64, 64, 32, 64}}};
  const Known* known = find_if(all, [&](const Known& one) { return one.name == name; });
  if (known == std::end(all)) return nullptr;
  SmallVector<Value*> values;
  for (const unsigned bits : known->parameter_bits) values.push_back(next(bits));
  return step.call(
      "__ptx_" + name.str(),
      known->result_bits == 0 ? step.b.getVoidTy() : step.b.getIntNTy(known->result_bits), values);
}

Value* call_runtime_function(Step& step, StringRef name, NextArgument next) {
  Builder& b = step.b;
  const auto ask = [&](RuntimeCall function, SmallVector<Value*> words = {}) {
    words.insert(words.begin(), b.getInt64(static_cast<int>(function)));
    words.resize(7, b.getInt64(0));
    for (Value*& word : words) word = b.CreateZExtOrTrunc(word, b.getInt64Ty());
    return step.call("__ptx_runtime_call", b.getInt64Ty(), words);
  };
  const auto as_code = [&](Value* word) { return b.CreateTrunc(word, b.getInt32Ty()); };
  // A failure leaves what was there.
  const auto give_at = [&](Value* address, Value* word) {
    Value* place = b.CreateIntToPtr(address, b.getPtrTy());
    Value* has_failed = b.CreateIsNull(word);
    b.CreateAlignedStore(
        b.CreateSelect(has_failed, b.CreateAlignedLoad(b.getInt64Ty(), place, Align(8)), word),
        place, Align(8));
    return b.CreateSelect(has_failed, as_code(ask(RuntimeCall::peek_at_error)), b.getInt32(0));
  };
  name.consume_back("_ptsz");
  if (name == "GetParameterBufferV2") {
    Value* kernel = next(64);
    Value* grid = next(96);
    Value* block = next(96);
    return ask(RuntimeCall::get_parameter_buffer,
               {kernel, grid, b.CreateLShr(grid, 64), block, b.CreateLShr(block, 64), next(32)});
  }
  if (name == "LaunchDeviceV2") return as_code(ask(RuntimeCall::launch, {next(64), next(64)}));
  if (name == "MemcpyAsync") {
    SmallVector<Value*> words{next(64), next(64), next(64)};
    next(32);  // the kind, which can only be from device to device
    words.push_back(next(64));
    return as_code(ask(RuntimeCall::copy, words));
  }
  if (name == "GetLastError") return as_code(ask(RuntimeCall::take_error));
  if (name == "PeekAtLastError") return as_code(ask(RuntimeCall::peek_at_error));
  if (name == "GetErrorName") return ask(RuntimeCall::error_name, {next(32)});
  if (name == "GetErrorString") return ask(RuntimeCall::error_text, {next(32)});
  if (name == "StreamCreateWithFlags" || name == "EventCreateWithFlags")
    return give_at(next(64), ask(RuntimeCall::make_handle));
  if (name == "Malloc") {
    Value* address = next(64);
    return give_at(address, ask(RuntimeCall::allocate, {next(64)}));
  }
  if (name == "Free") {
    call_c_function(step, "free", next);
    return b.getInt32(0);
  }
  // Children run in the order of their launches, which is one that all streams and events allow.
  if (is_contained(ArrayRef<StringRef>{"StreamDestroy", "StreamWaitEvent", "EventRecord",
                                       "EventRecordWithFlags", "EventDestroy"},
                   name))
    return b.getInt32(0);
  return nullptr;
}

}  // namespace

Value* call_driver_function(Step& step, const std::string& name, NextArgument next) {
  StringRef rest = name;
  Value* result = rest.consume_front(syntax::device_runtime_prefix)
                      ? call_runtime_function(step, rest, next)
                      : call_c_function(step, name, next);
  if (result) return result;
  throw Unrunnable{
      fmt::format("it calls \"{}\", which gpumock does not have and no PTX of its module defines",
                  core::demangled(name.c_str()))};
}

}  // namespace gpumock::engine::ir::ptx
