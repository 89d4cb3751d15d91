// What one call adds to a stream, or one node does in a graph. It is a value either way.
#pragma once

#include <any>
#include <cstdint>
#include <vector>

#include "core/sim/allocation.hpp"
#include "core/sim/command.hpp"

namespace gpumock::core {

enum class WorkType : std::uint8_t {
  kernel,
  copy,
  fill,
  host,
  child_graph,
  empty,
  wait_event,
  record_event,
  allocate,
  free,
  value_operations,
};

const char* work_type_name(WorkType type);

using Commands = BlockVector<Command>;

struct Work {
  WorkType type = WorkType::empty;
  Commands commands;          // they run in order
  Ref<Object> event;          // a StreamEvent
  Hold<Allocation> memory;    // what it allocates or frees, whose address it keeps reserved
  std::any details;           // the API's own parameters, to give back when asked
  bool is_defective = false;  // it has a fault that the driver notices only on instantiation
  SiteId origin = no_site;
};

// Its origin, and that of the commands, is the current call.
Work make_work(WorkType type, Commands commands = {}, std::any details = {});
Work make_work(WorkType type, Command&& command, std::any details = {});
// For work that a graph keeps: from now on it is noticed if its host memory is freed.
Work recorded(Work work);

}  // namespace gpumock::core
