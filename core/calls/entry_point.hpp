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

// What a function does, where a check depends on that.
enum class Purpose : std::uint8_t {
  other,
  waits,      // for the device, or asks how far it is
  launches,   // runs or records a kernel
  releases,   // gives up an object or memory
  discovers,  // lists platforms or drivers, and so takes no handle
};

// An API's code for each risk: what can make a call fail, other than its arguments.
struct FaultCodes {
  static constexpr Code none = 0;  // the call only frees, asks or sets something
  Code no_device;                  // it starts the driver
  Code resources;                  // it makes or enqueues something
  Code device_memory;              // it takes device memory
  Code launch;                     // it launches a kernel
  Code execution;                  // it may report that earlier work failed
};

// An exported name of an entry point, as a vendor's header may rename the function.
struct SymbolName {
  const char* name;
  EntryPoint* entry;
};

struct Api {
  ApiNames names;
  std::span<EntryPoint* const> entry_points;
  std::span<const SymbolName> symbols;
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
};

struct EntryPoint : Callee {
  const Api* api;
  Coverage coverage;
  Purpose purpose;
  // What sweeps inject; 0 if the call has no risk. The others also fail once the device is lost.
  Code fault_code;
  AnyFunction original = nullptr;  // the fake's own implementation, past any hook
  std::atomic<AnyFunction> hook = nullptr;
  std::uint64_t calls = 0;  // since the test began
};

void register_api(const Api& api);
std::vector<const Api*> loaded_apis();
// Throws InputError unless a loaded fake receives the calls of this function.
EntryPoint& find_entry_point(std::string_view name);

}  // namespace gpumock::core
