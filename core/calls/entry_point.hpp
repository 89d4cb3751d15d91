// The entry-point tables that the fakes register. They have a lock of their own, since a fake
// registers while it is being loaded.
#pragma once

#include <atomic>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/report/callee.hpp"
#include "core/support/result.hpp"

namespace gpumock::core {

class Setting;
struct EntryPoint;
struct Kind;

using AnyFunction = void (*)();

enum class Coverage : std::uint8_t {
  modelled,
  not_modelled,  // answers "not supported", and raises unsupported-call
  loader,        // the loader answers it, so the application's calls never arrive
};

struct Api {
  ApiNames names;
  std::span<EntryPoint* const> entry_points;
  std::span<const Kind* const> kinds;  // of the objects that an application can own
  Code out_of_memory;  // what any of its calls may return, so also the default fault
  // Throws InputError.
  void (*check_profile)(const Setting& section);
  // The rest may be null, and need the machine's lock.
  std::vector<const void*> (
      *context_stack)();  // this thread's usable contexts, the current one last
  void (*begin_test)();
  void (*end_test)();
  Code device_lost;
  // The code that the API lets this call fail with for want of resources; 0 if it cannot fail so.
  // Sweeps inject it, and these are the calls that fail once the device is lost.
  Code (*fault_code)(const EntryPoint& entry);
};

struct EntryPoint : Callee {
  constexpr EntryPoint(const Api* owner, const char* function, Coverage how_far,
                       const char* renamed = "")
      : Callee{function, &owner->names}, api(owner), coverage(how_far), symbol(renamed) {}

  const Api* api;
  Coverage coverage;
  const char* symbol;              // what a vendor's header renames it to, if anything
  AnyFunction original = nullptr;  // the fake's own implementation, past any hook
  std::atomic<AnyFunction> hook = nullptr;
  std::uint64_t calls = 0;  // since the test began

  Code fault_code() const;
};

void register_api(const Api& api);
std::vector<const Api*> loaded_apis();
// Throws InputError unless a loaded fake receives the calls of this function.
EntryPoint& find_entry_point(std::string_view name);

}  // namespace gpumock::core
