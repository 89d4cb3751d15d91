// What the runtime needs to know of a compiled kernel.
#pragma once

#include <string>
#include <vector>

#include "core/order/footprint.hpp"
#include "device_code/signature.hpp"

namespace gpumock::engine {

// Stands for the source of PTX that has no line directives.
inline constexpr const char* ptx_file_name = "<PTX>";

struct SourceFrame {
  std::string function;
  std::string file;
  int line = 0;
};

struct Location {
  std::vector<SourceFrame> frames;  // innermost first; empty without line information
  std::string text;                 // of the innermost line, if the source is at hand
};

// A kernel's pointers come from numbered objects: its parameters from 1 on, then its signature's
// variables, then its local variables.
inline constexpr std::uint32_t unknown_object = 0;

// How an access counts in the check for races between work-items.
enum class Sharing : std::uint8_t { read, atomic_read, atomic_change, write };

constexpr bool is_change(Sharing sharing) { return sharing >= Sharing::atomic_change; }
constexpr bool is_atomic(Sharing sharing) {
  return sharing == Sharing::atomic_read || sharing == Sharing::atomic_change;
}
constexpr core::AccessKind kind_of(Sharing sharing) {
  return is_atomic(sharing)          ? core::AccessKind::atomic
         : sharing == Sharing::write ? core::AccessKind::write
                                     : core::AccessKind::read;
}
constexpr bool conflict(Sharing one, Sharing other) {
  return (is_change(one) || is_change(other)) && !(is_atomic(one) && is_atomic(other));
}

// The kinds of access that a kernel may make to one piece of memory.
struct Uses {
  bool loads = false;  // so that the old bytes matter
  bool reads_plainly = false;
  bool writes_plainly = false;
  bool changes_atomically = false;
  bool is_constant = false;  // its reads leave no footprint

  void add(const Uses& other) {
    loads |= other.loads;
    reads_plainly |= other.reads_plainly;
    writes_plainly |= other.writes_plainly;
    changes_atomically |= other.changes_atomically;
  }
  bool changes() const { return writes_plainly || changes_atomically; }
  bool may_race() const { return writes_plainly || (changes_atomically && reads_plainly); }
};

struct MemoryObject {
  std::string name;
  std::size_t offset = 0;  // of a parameter among the arguments, and of any other in its block
  std::size_t size = 0;    // 0 for the local variable whose size the launch gives; that lies last
  Uses uses;
};

enum class Space : std::uint8_t { unknown, global, constant, local, private_variable };

// A place in the code that calls the runtime.
struct Site {
  enum class Kind : std::uint8_t {
    access,
    image_read,
    image_sample,
    image_write,
    image_query,
    print,
    trap,
    failed_assertion,
    endless_loop,
    stack_overflow,
    heap,
    condition
  };

  Kind kind{};
  std::uint32_t location = 0;
  core::AccessKind access{};
  Space space{};
  std::uint32_t alignment = 1;
  // If the pointer can come from one local or private variable only.
  std::string variable;
  std::size_t variable_size = 0;

  // The rest is for the checks that need shadow memory.
  Sharing sharing{};
  bool loads = false;
  bool may_race = true;
  bool is_in_step = false;  // with the other lanes of its warp
  bool acquires = false;    // it reads a flag
  bool signals = false;     // it sets one
};

inline Uses uses_of(const Site& site) {
  return {.loads = site.loads,
          .reads_plainly = site.sharing == Sharing::read,
          .writes_plainly = site.sharing == Sharing::write,
          .changes_atomically = site.sharing == Sharing::atomic_change};
}

// A place in the code where a work-item is suspended, until the others have arrived or had a turn.
struct Point {
  enum class Kind : std::uint8_t {
    start,
    yield,
    barrier,
    reduce,
    inclusive_scan,
    exclusive_scan,
    gather,
    ballot,
    // The rest are for CUDA.
    match,
    matrix_load,
    matrix_store,
    matrix_product,
    named_barrier,  // gives the sum of the values
    arrival,        // at a named barrier, with no wait
    cluster_arrival,
    cluster_wait
  };
  enum class Operation : std::uint8_t { add, multiply, minimum, maximum, bit_and, bit_or, bit_xor };
  enum class Number : std::uint8_t { signed_integer, unsigned_integer, single_real, double_real };

  Kind kind{};
  bool is_for_sub_group = false;
  bool needs_all = true;  // false if it involves only the work-items that arrive
  Operation operation{};
  Number number{};             // integers are 64 bits wide here
  std::uint64_t identity = 0;  // or a MatrixForm
  bool has_mask = false;       // it is for the lanes of a warp that each work-item names
  std::uint32_t location = 0;
};

struct Plan {
  std::vector<Location> locations;
  std::vector<Site> sites;
  std::vector<Point> points;
  std::vector<MemoryObject> objects;
  std::vector<MemoryObject> private_variables;

  std::size_t argument_bytes = 0;
  std::size_t local_bytes = 0;
  std::size_t frame_bytes = 0;  // these three are for each work-item
  std::size_t saved_bytes = 0;
  std::size_t exchange_bytes = 0;
  std::size_t uniform_bytes = 0;
  std::size_t stack_bytes = 0;
  std::size_t instructions = 0;

  bool needs_groups = false;        // the kernel can tell its work-groups apart
  bool may_wait = false;            // it has a loop that polls memory
  bool is_order_free = true;        // barring races, the order of groups affects no result
  bool has_stray_pointers = false;  // some come from no known object
  bool uses_cluster = false;        // it waits for other groups, or reaches into their memory
  bool may_signal_host = false;     // it has an atomic or a fence of the whole system

  bool has_shadow = false;          // it is checked for races and for reads of undefined bytes
  bool has_fine_order = false;      // group barriers are not its only synchronisation
  bool barriers_publish = false;    // each barrier is also a device-wide fence
  bool atomics_all_change = false;  // it has no atomic that only reads
  Uses stray_uses;

  bool has_suspensions() const { return points.size() > 1; }
};

struct KernelRequest {
  std::string_view bitcode;
  const device_code::KernelSignature* signature = nullptr;
  std::vector<std::string> variables;  // the names of the signature's
  std::size_t sub_group_size = 0;
  bool has_shadow = false;
  bool optimises = false;
  device_code::Extents tile{};  // the group size to specialise for; zeros for any size
};

struct CompiledKernel {
  std::string problem;  // why it cannot run, to follow "because"; else empty
  Plan plan;
  std::string object_code;
};

}  // namespace gpumock::engine
