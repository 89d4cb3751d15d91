// Builds the entry points, the loader's tables and the lookup by name from entry_points.def.
#include "mock_level_zero/abi/tables.hpp"

#include <array>

#include "core/calls/boundary.hpp"
#include "core/calls/not_modelled.hpp"
#include "core/os/lock.hpp"
#include "core/support/immortal.hpp"
#include "mock_level_zero/abi/entry_points.hpp"
#include "mock_level_zero/abi/faults.hpp"
#include "mock_level_zero/kinds.hpp"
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
                        .device_lost = ZE_RESULT_ERROR_DEVICE_LOST,
                        .fault_code = fault_code};

// LeakSanitizer can crash on the small block that the default model allocates for a thread.
[[gnu::tls_model("initial-exec")]] thread_local core::Code last_error = 0;

ze_result_t note_result(core::Code code) {
  const bool is_answer = code == ZE_RESULT_SUCCESS || code == ZE_RESULT_NOT_READY ||
                         code == ZE_RESULT_QUERY_TRUE || code == ZE_RESULT_QUERY_FALSE ||
                         code == ZE_RESULT_QUERY_TRUE_EXP || code == ZE_RESULT_QUERY_FALSE_EXP;
  if (!is_answer) last_error = code;
  return static_cast<ze_result_t>(code);
}

template <typename Signature>
struct Convention;

template <typename R, typename... Arguments>
struct Convention<R(Arguments...)> {
  using Outcome = OutcomeOf<R>;

  static Outcome invoke(Outcome (*body)(Arguments...), Arguments... arguments) {
    return body(arguments...);
  }
  static R answer(Outcome& outcome, core::Code code, Arguments... /*arguments*/) {
    const ze_result_t result = note_result(code);
    if constexpr (std::is_same_v<R, ze_result_t>) {
      return result;
    } else {
      return outcome.ok() ? outcome.take() : no_value();
    }
  }
  static core::Code code_of(R answered, Arguments... /*arguments*/) {
    if constexpr (std::is_same_v<R, ze_result_t>) {
      return answered;
    } else {
      return answered == no_value() ? ZE_RESULT_ERROR_UNKNOWN : ZE_RESULT_SUCCESS;
    }
  }
  static R no_value() {
    if constexpr (std::is_pointer_v<R>) {
      return nullptr;
    } else {
      return UINT32_MAX;
    }
  }
};

ze_result_t refuse(core::EntryPoint& entry) {
  core::Call call(entry, nullptr);
  return note_result(core::refuse_call(call, ZE_RESULT_ERROR_UNSUPPORTED_FEATURE));
}

// In C's calling conventions, a function may ignore arguments that it was never told of.
#define TABLE(getter)
#define MODELLED(function, since, body)                                                   \
  constinit core::EntryPoint function##_entry{&api, #function, core::Coverage::modelled}; \
  constexpr unsigned function##_since = since;                                            \
  using function##_boundary =                                                             \
      core::Boundary<function##_entry, &body, Convention<decltype(function)>, decltype(function)>;
#define NOT_MODELLED(function, since)                                                         \
  constinit core::EntryPoint function##_entry{&api, #function, core::Coverage::not_modelled}; \
  constexpr unsigned function##_since = since;                                                \
  struct function##_boundary {                                                                \
    static ze_result_t enter() { return refuse(function##_entry); }                           \
  };
#define WITHOUT_SLOT(function, body) MODELLED(function, 0, body)
#define BY_NAME(function, offer)
#include "mock_level_zero/abi/entry_points.def"
#undef TABLE
#undef MODELLED
#undef NOT_MODELLED
#undef WITHOUT_SLOT
#undef BY_NAME

struct Slot {
  std::string_view table;
  unsigned since;
  void* address;
};

struct Tables {
  std::vector<core::EntryPoint*> entries;
  std::vector<Slot> slots;
  std::vector<NamedFunction> named;
  std::string_view open_table;

  void add(core::EntryPoint& entry, void* original) {
    entry.original = reinterpret_cast<core::AnyFunction>(original);
    entries.push_back(&entry);
  }
  void add_slot(unsigned since, void* address) { slots.push_back({open_table, since, address}); }
  void add_name(const core::EntryPoint& entry, Offer offer, unsigned since, void* address) {
    named.push_back({entry.name, offer, since, address});
  }
};

Tables* tables = nullptr;

[[gnu::constructor]] void register_level_zero_driver() {
  tables = new Tables;
#define ADDRESS(function, member) reinterpret_cast<void*>(&function##_boundary::member)
#define TABLE(getter) tables->open_table = #getter;
#define WITHOUT_SLOT(function, body) tables->add(function##_entry, ADDRESS(function, original));
#define MODELLED(function, since, body) \
  WITHOUT_SLOT(function, body) tables->add_slot(function##_since, ADDRESS(function, enter));
#define NOT_MODELLED(function, since)     \
  tables->add(function##_entry, nullptr); \
  tables->add_slot(function##_since, ADDRESS(function, enter));
#define BY_NAME(function, offer) \
  tables->add_name(function##_entry, Offer::offer, function##_since, ADDRESS(function, enter));
#include "mock_level_zero/abi/entry_points.def"
#undef TABLE
#undef MODELLED
#undef NOT_MODELLED
#undef WITHOUT_SLOT
#undef BY_NAME
  api.entry_points = tables->entries;
  api.kinds = owned_kinds();
  core::register_api(api);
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
      if (!slot.table.starts_with("zeGet")) continue;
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

const void* init_function() { return ADDRESS(zeInit, enter); }

const char* last_error_name() {
  const auto* found = std::ranges::find(result_codes, last_error, &core::NamedCode::code);
  return last_error == 0 || found == std::end(result_codes) ? "" : found->name.data();
}

#define TABLE(getter)                                                                           \
  extern "C" [[gnu::visibility("default")]] ze_result_t getter(uint32_t version, void* table) { \
    return fill_table(#getter, version, table);                                                 \
  }
#define MODELLED(function, since, body)
#define NOT_MODELLED(function, since)
#define WITHOUT_SLOT(function, body)
#define BY_NAME(function, offer)
#include "mock_level_zero/abi/entry_points.def"

}  // namespace gpumock::level_zero
