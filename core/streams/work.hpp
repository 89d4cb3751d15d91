// What one call adds to a stream, or one node does in a graph. It is a value either way.
#pragma once

#include <any>
#include <cstdint>
#include <optional>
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
  conditional,
};

const char* work_type_name(WorkType type);

struct Condition {
  std::uint64_t handle = 0;
  const Object* context = nullptr;
  std::optional<std::uint32_t> first_value;  // set at each launch; if empty, the value persists
};

// The details of a conditional node. Its child graph has a node for each body, which has that body
// for its own child.
struct Branching {
  enum class Kind : std::uint8_t { if_else, loop, one_of };  // as CUDA numbers them

  Kind kind{};
  Condition condition;
  // The bodies' handles, for the application to read.
  std::shared_ptr<std::vector<const void*>> bodies;
};

using Commands = BlockVector<Command>;

struct Work {
  WorkType type = WorkType::empty;
  Commands commands;          // they run in order
  Ref<Object> event;          // a StreamEvent
  Hold<Allocation> memory;    // what it allocates or frees, whose address it keeps reserved
  std::any details;           // the API's own parameters, to give back when asked
  bool is_defective = false;  // it is invalid, which the driver reports only on instantiation
  SiteId origin = no_site;

  const Branching* branching() const { return std::any_cast<Branching>(&details); }
};

// Its origin, and that of the commands, is the current call.
Work make_work(WorkType type, Commands commands = {}, std::any details = {});
Work make_work(WorkType type, Command&& command, std::any details = {});
// Prepares work for being kept in a graph: freeing its host memory is noticed from now on.
Work recorded(Work work);

}  // namespace gpumock::core
