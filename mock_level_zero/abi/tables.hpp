// What the rest of the driver needs to know of its tables.
#pragma once

#include <cstdint>
#include <string_view>

namespace gpumock::level_zero {

// Which drivers give a function's address when they are asked for its name.
enum class Offer : std::uint8_t { with_its_slot, graphs, experimental_graphs, graph_ids };

struct NamedFunction {
  std::string_view name;
  Offer offer;
  unsigned since;
  void* address;
};

// Null if no driver does.
const NamedFunction* find_named_function(std::string_view name);

// A newer loader that serves several drivers finds a function through the call's first handle. That
// is mostly its own wrapper, but it forgets to wrap some handles, such as the log of a failed
// build. Needs the machine's lock.
const void* dispatch_table();

// What every loader keeps among this driver's functions.
const void* init_function();

// The name of the code that this thread's last failed call returned.
const char* last_error_name();

}  // namespace gpumock::level_zero
