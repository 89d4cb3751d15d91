// The entry-point tables that the fakes register. They have a lock of their own, since a fake
// registers while it is being loaded.
#pragma once

#include <atomic>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/findings/site.hpp"
#include "core/support/result.hpp"

namespace gpumock::core {

class Setting;
struct Api;
struct Kind;

using AnyFunction = void (*)();

enum class Coverage : std::uint8_t {
  modelled,
  not_modelled,  // answers "not supported", and raises unsupported-call
  loader,        // the loader answers it, so the application's calls never arrive
};

struct EntryPoint {
  const Api* api;
  const char* name;
  Coverage coverage;
  const char* symbol = "";         // what a vendor's header renames it to, if anything
  AnyFunction original = nullptr;  // the fake's own implementation, past any hook
  std::atomic<AnyFunction> hook = nullptr;
  std::uint64_t calls = 0;  // since the test began
  mutable SiteId site_without_stack = no_site;

  Code fault_code() const;
};

struct NamedCode {
  std::string_view name;
  Code code;
};

struct Api {
  const char* name;  // also its section in a profile
  std::span<EntryPoint* const> entry_points;
  std::span<const NamedCode> codes;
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

  std::string code_name(Code code) const;
};

void register_api(const Api& api);
std::vector<const Api*> loaded_apis();
// Throws InputError unless a loaded fake receives the calls of this function.
EntryPoint& find_entry_point(std::string_view name);

}  // namespace gpumock::core
