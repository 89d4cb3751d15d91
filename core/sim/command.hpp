// Commands are values: what they touch and what they do, but not when.
#pragma once

#include <array>
#include <cstddef>
#include <functional>
#include <memory>
#include <string>
#include <variant>
#include <vector>

#include "core/ledger/loan.hpp"
#include "core/ledger/pool_layout.hpp"
#include "core/order/mapped_range.hpp"
#include "core/order/task.hpp"
#include "core/report/site.hpp"
#include "core/sim/image.hpp"
#include "core/sim/place.hpp"

namespace gpumock::core {

class KernelRunner;
struct Conditions;

struct Marker {};

struct Copy {
  Place destination;
  Place source;
  Extent extent;
  bool is_fetch = true;  // for a copy to the host: the host will read the bytes
};

struct Fill {
  Place destination;
  Extent extent;  // its width is a multiple of the pattern's size
  std::vector<std::byte> pattern;
};

struct Geometry {
  unsigned dimensions = 1;
  std::array<std::size_t, 3> global_size{1, 1, 1};  // in work-items
  std::array<std::size_t, 3> local_size{1, 1, 1};
  std::array<std::size_t, 3> global_offset{};
};

struct Argument {
  std::vector<std::byte> bytes;  // as passed; empty for local memory
  std::size_t local_size = 0;
  bool is_memory = false;
  bool is_value = false;   // may be set with is_memory: PTX does not mark pointers
  bool is_handle = false;  // `bytes` hold a handle such as a cl_mem, not an address
  Place memory;            // has no owner if the pointer is null
  std::size_t memory_size = 0;
  bool may_write = true;
  std::uint32_t sampler = 0;
  const ImageLayout* image = nullptr;  // owned by `memory.owner`
};

struct Launch {
  std::string kernel;
  Geometry geometry;
  std::vector<Argument> arguments;
  std::string source_name;  // for a mangled name: "blas::scale<float>"
  std::size_t shared_bytes = 0;
  // Allocations that words inside struct arguments point into. The kernel may or may not use them.
  std::vector<Ref<Object>> guessed_memory;
  // Freed allocations that an argument, or a word inside one, points into. Only running the kernel
  // shows whether it uses them.
  std::vector<Ref<Object>> freed_memory;
  // Runs the kernel's own code. Null if there is none that gpumock can run.
  std::shared_ptr<KernelRunner> code;
  // The module's variables that the code names, in the order of its signature.
  std::vector<Argument> variables;
  const Object* context = nullptr;         // the kernel can reach this context's memory
  Task* running_task = nullptr;            // for add_late_use(), while its own code runs
  Ref<PoolView> pools;                     // the command's view, set on submission
  std::shared_ptr<Conditions> conditions;  // null unless it is in a graph that has any

  const std::string& readable_name() const { return source_name.empty() ? kernel : source_name; }
};

// Runs on a driver thread, without the lock. It must capture no Ref.
struct HostCall {
  std::function<void()> function;
  // True for the fake's own polling loop on a word of memory. That may never end, and unlike a host
  // function it tells the application nothing.
  bool only_polls = false;
};

using Action = std::variant<Marker, Copy, Fill, Launch, HostCall>;

// For a command that maps or unmaps.
struct MappingChange {
  enum class Kind : std::uint8_t { none, map, unmap };

  Kind kind = Kind::none;
  Ref<MappedRange> written;  // null unless the host may write through it
};

struct Command {
  Action action;
  Objects also_uses;  // beyond the owners of the action's places
  SiteId origin = no_site;
  std::shared_ptr<Storage> staging;  // a copy of the source, taken when it was enqueued
  // Stream-ordered allocations that this command makes or frees.
  Objects allocates;
  Objects frees;
  Ref<PoolView> pools;  // as they were when it was recorded; null in a program that marks none
  MappingChange mapping;
  // For a recorded copy: its source and destination, where they are the application's own memory.
  // The loans notice if that is freed before a replay.
  std::array<Ref<Loan>, 2> loans;

  template <typename Visit>
  void for_each_place(Visit visit) const {
    if (const auto* copy = std::get_if<Copy>(&action)) {
      visit(copy->destination);
      visit(copy->source);
    } else if (const auto* fill = std::get_if<Fill>(&action)) {
      visit(fill->destination);
    } else if (const auto* launch = std::get_if<Launch>(&action)) {
      for (const Argument& argument : launch->arguments) {
        if (argument.memory.owner) visit(argument.memory);
      }
      for (const Argument& variable : launch->variables) visit(variable.memory);
    }
  }

  template <typename Visit>
  void for_each_object(Visit visit) const {
    for_each_place([&](const Place& place) {
      if (place.owner) visit(*place.owner);
    });
    for (const Ref<Object>& object : also_uses) visit(*object);
    if (const auto* launch = std::get_if<Launch>(&action)) {
      for (const Ref<Object>& object : launch->guessed_memory) visit(*object);
    }
  }
};

}  // namespace gpumock::core
