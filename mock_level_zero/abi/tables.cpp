// Builds the entry points, the loader's tables and the lookup by name from entry_points.def.
#include "mock_level_zero/abi/tables.hpp"

#include <array>
#include <climits>

#include "core/calls/boundary.hpp"
#include "core/os/lock.hpp"
#include "core/support/immortal.hpp"
#include "mock_level_zero/abi/entry_points.hpp"
#include "mock_level_zero/objects/physical_memory.hpp"
#include "mock_level_zero/profile.hpp"

namespace gpumock::level_zero {
namespace {

#define RESULT(name) {#name, name},
#define NEWER_RESULT(name, value) RESULT(name)
constexpr core::NamedCode result_codes[] = {
#include "mock_level_zero/abi/results.def"
};
#undef RESULT
#undef NEWER_RESULT

constinit core::Api api{.names = {"level_zero", result_codes},
                        .out_of_memory = ZE_RESULT_ERROR_OUT_OF_HOST_MEMORY,
                        .check_profile = check_profile,
                        .device_lost = ZE_RESULT_ERROR_DEVICE_LOST};

// The specification lets every call fail for want of memory or of a device. The table gives a risk
// to the calls that really do.
constexpr core::FaultCodes fault_codes{.resources = ZE_RESULT_ERROR_OUT_OF_HOST_MEMORY,
                                       .device_memory = ZE_RESULT_ERROR_OUT_OF_DEVICE_MEMORY,
                                       .execution = ZE_RESULT_ERROR_DEVICE_LOST};

// LeakSanitizer can crash on the small block that the default model allocates for a thread.
[[gnu::tls_model("initial-exec")]] thread_local core::Code last_error = 0;

void note_result(core::Code code) {
  const bool is_answer = code == ZE_RESULT_SUCCESS || code == ZE_RESULT_NOT_READY ||
                         code == ZE_RESULT_QUERY_TRUE || code == ZE_RESULT_QUERY_FALSE ||
                         code == ZE_RESULT_QUERY_TRUE_EXP || code == ZE_RESULT_QUERY_FALSE_EXP;
  if (!is_answer) last_error = code;
}

// A few functions return a value, and have a special one for failure.
template <typename R>
struct Convention : core::PlainConvention<ze_result_t, R> {
  template <typename... Arguments>
  static R answer(Result<R>& outcome, core::Code code, Arguments... /*arguments*/) {
    note_result(code);
    return outcome.ok() ? outcome.take() : no_value();
  }
  template <typename... Arguments>
  static core::Code code_of(R answered, Arguments... /*arguments*/) {
    return answered == no_value() ? ZE_RESULT_ERROR_UNKNOWN : ZE_RESULT_SUCCESS;
  }
  static R no_value() {
    if constexpr (std::is_pointer_v<R>) {
      return nullptr;
    } else {
      return UINT32_MAX;
    }
  }
};

template <>
struct Convention<ze_result_t> : core::PlainConvention<ze_result_t, ze_result_t, note_result> {};

// In C's calling conventions, a function may ignore arguments that it was never told of.
template <core::EntryPoint& entry>
ze_result_t refusal() {
  const core::Code code = core::refuse_call(entry, ZE_RESULT_ERROR_UNSUPPORTED_FEATURE);
  note_result(code);
  return static_cast<ze_result_t>(code);
}

#define TABLE "mock_level_zero/abi/entry_points.def"
#define BOUNDARY(entry, name, body, form, since)                   \
  core::Boundary<entry, &InForm<form, decltype(name)>::call<body>, \
                 Convention<core::ResultOf<decltype(name)>>, decltype(name)>
#include "core/calls/generate_entry_points.def"

enum class Family { core, tools, sysman, runtime };

struct Slot {
  std::string_view table;
  Family family;
  unsigned since;
  void* address;
};

constexpr unsigned no_slot = UINT_MAX;

// For the rows that refer to an earlier one.
#define ADDRESS(function) reinterpret_cast<void*>(&function)
#define MODELLED(name, body, purpose, risk, form, since) \
  constexpr unsigned name##_since = since;               \
  constexpr auto& name##_function = name##_boundary::enter;
#define NOT_MODELLED(name, since)          \
  constexpr unsigned name##_since = since; \
  constexpr auto& name##_function = refusal<name##_refused>;
#include TABLE

struct Tables {
  Tables() {
#define HELPER(getter, family) open_table = {#getter, Family::family};
#define MODELLED(name, ...) add_slot(name##_since, ADDRESS(name##_function));
#define NOT_MODELLED(name, ...) add_slot(name##_since, ADDRESS(name##_function));
#define ALIAS(name, offer) add_name({#name, Offer::offer, name##_since, ADDRESS(name##_function)});
#include TABLE
  }

  void add_slot(unsigned since, void* address) {
    if (since != no_slot) slots.push_back({open_table.table, open_table.family, since, address});
  }
  void add_name(const NamedFunction& function) { named.push_back(function); }

  std::vector<Slot> slots;
  std::vector<NamedFunction> named;
  Slot open_table{};
};

const Tables* tables = nullptr;

[[gnu::constructor]] void register_level_zero_driver() {
  tables = new Tables;
  static constexpr const core::Kind* kinds[] = {
      &Context::kind,   &CommandQueue::kind, &CommandList::kind,     &Fence::kind,
      &EventPool::kind, &Event::kind,        &Module::kind,          &BuildLog::kind,
      &Kernel::kind,    &Graph::kind,        &ExecutableGraph::kind, &host_memory,
      &device_memory,   &shared_memory,      &Image::kind,           &Sampler::kind,
      &address_range,   &mapping_kind,       &PhysicalMemory::kind};
  api.kinds = kinds;
  register_entry_points();
}

// A slot that the profile's driver is too old for is null.
void* address_in(const Slot& slot) {
  return slot.since <= ZE_MINOR_VERSION(profile().api_version) ? slot.address : nullptr;
}

// The loader's ze_dditable_driver_t.
struct Dispatch {
  Dispatch() {
    slots.reserve(tables->slots.size());
    size_t next = 0;
    std::string_view table;
    for (const Slot& slot : tables->slots) {
      if (slot.family != Family::core) continue;
      slots.push_back(address_in(slot));
      if (std::exchange(table, slot.table) != slot.table) core_tables.at(next++) = &slots.back();
    }
  }

  uint32_t version = profile().api_version;
  uint8_t is_valid = 1;
  std::array<void**, 64> core_tables{};
  std::vector<void*> slots;
};

// The loader's table is as long as the version that it asks for makes it, so a slot that came
// later must not be written.
ze_result_t fill_table(std::string_view table, uint32_t version, void* output) {
  if (!output) return ZE_RESULT_ERROR_INVALID_NULL_POINTER;
  if (ZE_MAJOR_VERSION(version) != 1) return ZE_RESULT_ERROR_UNSUPPORTED_VERSION;
  const core::MachineLock lock;
  auto* next = static_cast<void**>(output);
  for (const Slot& slot : tables->slots) {
    if (slot.table != table || slot.since > ZE_MINOR_VERSION(version)) continue;
    *next++ = address_in(slot);
  }
  return ZE_RESULT_SUCCESS;
}

}  // namespace

const NamedFunction* find_named_function(std::string_view name) {
  const auto found = std::ranges::find(tables->named, name, &NamedFunction::name);
  return found == tables->named.end() ? nullptr : &*found;
}

const void* dispatch_table() { return &core::immortal<Dispatch>(); }

const void* init_function() { return ADDRESS(zeInit_function); }

const char* last_error_name() {
  const auto* found = std::ranges::find(result_codes, last_error, &core::NamedCode::code);
  return last_error == 0 || found == std::end(result_codes) ? "" : found->name.data();
}

#define HELPER(getter, family)                                                                  \
  extern "C" [[gnu::visibility("default")]] ze_result_t getter(uint32_t version, void* table) { \
    return fill_table(#getter, version, table);                                                 \
  }
#include TABLE

}  // namespace gpumock::level_zero
