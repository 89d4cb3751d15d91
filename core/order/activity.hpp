// What the checks remember of a command once it has run, and how their reports name it.
#pragma once

#include <bit>
#include <cstdint>
#include <string>
#include <vector>

#include "core/ledger/identity.hpp"
#include "core/ledger/shape.hpp"
#include "core/order/clock.hpp"

namespace gpumock::core {

struct Evidence;
class Queue;

// One side of a transfer, in memory that the host can reach.
struct HostBuffer {
  HostBuffer(const std::byte* start, const Shape& laid_out, bool is_read)
      : span_bits(std::bit_width(laid_out.span())),
        first(start),
        shape(laid_out),
        is_source(is_read) {}

  // Buffers sort by this size class first. Within a class, all that can overlap an address start a
  // bounded distance before it.
  unsigned span_bits;
  const std::byte* first;
  Shape shape;
  bool is_source;

  auto operator<=>(const HostBuffer&) const = default;  // NOLINT(modernize-use-nullptr)
};

// The part of a queue that its commands still need after the queue is destroyed.
struct QueueRecord : RefCounted {
  Queue* queue = nullptr;  // while it exists
  Identity identity;
  std::vector<HostBuffer> host_buffers;  // of its transfers; some are no longer watched
  std::uint64_t flushed_through = 0;
  std::uint64_t enqueuing_thread = 0;  // the thread that enqueued last
  bool needs_flush = false;
  bool is_in_order = false;
};

struct Activity : RefCounted {
  std::uint64_t sequence = 0;
  const char* action = "";  // "copy"
  Name kernel;
  Ref<QueueRecord> queue;
  SiteId origin = no_site;
  SiteId submitted = no_site;  // differs from the origin for a command that was recorded
  // Both are set when the task starts. `earlier` has the tasks that are ordered before it.
  Stamp stamp;
  Ref<Frontier> earlier;

  bool was_recorded() const { return origin != submitted; }
  // `the copy on cl_command_queue #3`, `kernel "scale" on CUstream #5`
  std::string describe() const;
  // Labels its stacks "copy enqueued at", or with `qualifier`, "other copy enqueued at".
  void add_to(std::vector<Evidence>& evidence, const std::string& qualifier = {}) const;
};

// A list that need keep only the last activity on each lane, and only until that one is settled.
class Activities {
 public:
  void add(const Ref<Activity>& activity);
  void clear() {
    all_.clear();
    size_after_pruning_ = 0;
  }
  const BlockVector<Ref<Activity>>& all() const { return all_; }

 private:
  BlockVector<Ref<Activity>> all_;
  std::size_t size_after_pruning_ = 0;
};

}  // namespace gpumock::core
