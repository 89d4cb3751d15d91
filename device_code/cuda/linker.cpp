// Resolves the symbols of several inputs against each other. No code is generated.
#include <algorithm>
#include <optional>
#include <unordered_map>
#include <unordered_set>

#include "device_code/cuda/cubin.hpp"
#include "device_code/cuda/fatbin.hpp"
#include "device_code/cuda/host_objects.hpp"
#include "device_code/cuda/ptx/module.hpp"

namespace gpumock::device_code::cuda {
namespace {

[[noreturn]] void refuse_link(const std::string& why) {
  refuse_with_log(codes::invalid_source, "nvlink", why);
}

// The inputs so far, as one unit.
class Program {
 public:
  const Unit& unit() const { return unit_; }

  void merge(Unit input) {
    unit_.ptx_target = std::max(unit_.ptx_target, input.ptx_target);
    std::vector<std::size_t> places;
    places.reserve(input.symbols.size());
    for (const Symbol& symbol : input.symbols) places.push_back(place_of(symbol));
    for (std::size_t i = 0; i < places.size(); ++i) {
      Symbol& symbol = input.symbols[i];
      for (std::size_t& used : symbol.uses) used = places[used];
      Symbol& held = unit_.symbols[places[i]];
      if (replaces(symbol, held)) held = std::move(symbol);
    }
  }

 private:
  // A new name gets a placeholder, which any declaration replaces.
  std::size_t place_of(const Symbol& symbol) {
    const std::size_t next = unit_.symbols.size();
    if (symbol.linkage != Linkage::internal) {
      const auto [entry, is_new] = places_.try_emplace(symbol.name, next);
      if (!is_new) return entry->second;
    }
    unit_.symbols.push_back({.kind = symbol.kind, .is_defined = false});
    return next;
  }

  static bool replaces(const Symbol& symbol, const Symbol& held) {
    if (symbol.is_code() != held.is_code())
      refuse_link(fmt::format("'{}' is both a function and a variable", symbol.name));
    if (symbol.is_defined != held.is_defined) return symbol.is_defined;
    if (symbol.is_defined && symbol.linkage == Linkage::visible && held.linkage == Linkage::visible)
      refuse_link(fmt::format("'{}' is defined by two inputs", symbol.name));
    return held.name.empty() || symbol.linkage > held.linkage;
  }

  Unit unit_;
  std::unordered_map<std::string, std::size_t> places_;
};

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
  if (entry->kind == fatbin::Entry::Kind::cubin) return read_linkable_cubin(code, target);
  return ptx::read_relocatable(before_nul(code), target);
}

}  // namespace

struct Linker::State {
  Target target;
  Program program;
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
