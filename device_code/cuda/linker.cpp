// cuLink. No machine code is generated: the output carries the inputs' PTX.
#include <algorithm>
#include <optional>
#include <unordered_set>

#include "device_code/cuda/cubin.hpp"
#include "device_code/cuda/fatbin.hpp"
#include "device_code/cuda/host_objects.hpp"
#include "device_code/cuda/merger.hpp"
#include "device_code/cuda/ptx/module.hpp"

namespace gpumock::device_code::cuda {
namespace {

Unit read_linkable_cubin(Bytes data, const Target& target) {
  Unit unit = cubin::read(data, target);
  if (!unit.is_relocatable) {
    refuse(codes::no_binary_for_gpu,
           "the cubin is not relocatable, so it cannot be linked; compile it with -rdc=true");
  }
  return unit;
}

// The driver skips a fatbin that has nothing for the device.
Unit read_linkable_fatbin(Bytes data, const Target& target) {
  const std::vector<fatbin::Entry> entries = fatbin::entries(data);
  const fatbin::Entry* entry = fatbin::choose(entries, target);
  if (entry == nullptr) return {};
  std::vector<std::byte> storage;
  const Bytes code = fatbin::expand(*entry, storage);
  if (entry->kind == fatbin::Entry::Kind::ptx)
    return ptx::read_relocatable(before_nul(code), target);
  Unit unit = read_linkable_cubin(code, target);
  if (std::string text = fatbin::closest_ptx(entries, target); !text.empty())
    unit.sources.push_back(std::make_shared<Source>(Source{std::move(text)}));
  return unit;
}

}  // namespace

struct Linker::State {
  Target target;
  Merger program;
  std::vector<Unit> library_members;  // each is linked only if it defines a missing symbol
  std::optional<Outcome> failure;     // the first one, which complete() repeats

  void add(InputType type, Bytes data) {
    switch (type) {
      case InputType::cubin:
        return program.merge(read_linkable_cubin(data, target));
      case InputType::ptx:
        if (!ptx::is_module(before_nul(data)))
          malformed("the input is not PTX: it does not start with .version");
        return program.merge(ptx::read_relocatable(before_nul(data), target));
      case InputType::fatbin:
        return program.merge(read_linkable_fatbin(data, target));
      case InputType::object:
        for (const Bytes found : fatbins_in_object(data))
          program.merge(read_linkable_fatbin(found, target));
        return;
      case InputType::library:
        for (const Bytes found : fatbins_in_archive(data))
          library_members.push_back(read_linkable_fatbin(found, target));
        return;
      default:
        refuse(codes::jit_compiler_not_found, "the driver does not link NVVM IR; use nvJitLink");
    }
  }

  bool link_needed_member() {
    std::unordered_set<std::string_view> missing;
    for (const Symbol* symbol : unresolved(program.unit())) missing.insert(symbol->name);
    const auto is_needed = [&](const Symbol& symbol) {
      return symbol.is_defined && symbol.linkage != Linkage::internal &&
             missing.contains(symbol.name);
    };
    for (Unit& member : library_members) {
      if (std::none_of(member.symbols.begin(), member.symbols.end(), is_needed)) continue;
      program.merge(std::exchange(member, {}));
      return true;
    }
    return false;
  }

  std::vector<std::byte> complete() {
    while (link_needed_member()) continue;
    for (const Symbol* missing : unresolved(program.unit()))
      refuse_link(fmt::format("no input defines '{}'", missing->name));
    Unit unit = program.unit();
    if (const std::size_t bytes = constant_bytes(unit); bytes > constant_bank_bytes) {
      refuse_link(fmt::format("the inputs have {} bytes of constant data; the limit is {}", bytes,
                              constant_bank_bytes));
    }
    unit.binary_target = target.architecture;
    if (unit.ptx_target == 0) unit.ptx_target = target.architecture;
    lay_out(unit);
    return cubin::write(unit);
  }

  template <class Work>
  Outcome attempt(Work work) {
    Outcome outcome = catch_refusal([&] {
      work();
      return Image{};
    });
    if (outcome.code != codes::success && !failure) failure = outcome;
    return outcome;
  }
};

Linker::Linker(const Target& target) : state_(std::make_unique<State>()) {
  state_->target = target;
}

Linker::~Linker() = default;

Outcome Linker::add(InputType type, Bytes data) {
  if (data.empty()) return {codes::invalid_value, "the input is empty"};
  return state_->attempt([&] { state_->add(type, data); });
}

Outcome Linker::complete(std::vector<std::byte>& cubin) {
  if (const std::optional<Outcome>& failure = state_->failure) return *failure;
  return state_->attempt([&] { cubin = state_->complete(); });
}

}  // namespace gpumock::device_code::cuda
