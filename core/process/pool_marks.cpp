// What <gpumock/pool.h> calls.
#include <fmt/core.h>

#include <utility>

#include "core/ledger/handles.hpp"
#include "core/ledger/pools.hpp"
#include "core/ledger/reject.hpp"
#include "core/os/lock.hpp"
#include "core/os/memory_limits.hpp"
#include "core/report/current_call.hpp"
#include "core/report/findings.hpp"
#include "core/sim/allocation.hpp"
#include "core/sim/fresh_blocks.hpp"
#include "core/streams/capture.hpp"

namespace gpumock::core {
namespace {

struct MarkedAddress {
  Object* chunk = nullptr;  // null in memory that is no driver's
  std::size_t offset = 0;
};

MarkedAddress find_chunk(const void* address) {
  if (const HandleSlot* slot = find_handle(address)) return {slot->object};
  Allocation* allocation = find_allocation(address);
  return {allocation, allocation ? allocation->offset_of(address) : 0};
}

template <bool is_filled>
void mark_handed_out(const void* pool, const void* block, std::size_t size) {
  if (const HandleSlot* slot = find_handle(block)) {
    const Kind& kind = *slot->identity().kind;
    if (!lookup(block, kind, 0, "the block").ok()) return;
    if (slot->identity().bytes == 0) {
      reject(Rule::invalid_handle, 0,
             fmt::format("the block is {}, which is no memory", slot->identity().describe()));
      return;
    }
  }
  const auto [chunk, offset] = find_chunk(block);
  if (!chunk) return;
  MarkedPool::at(pool).hand_out(block, *chunk, offset, size, !Capture::all().empty());
  const Stretch* placed = pool_layout().find(chunk->identity().id, offset);
  PoolBlock* fresh = placed ? PoolBlock::of(*placed) : nullptr;
  if (!is_filled && fresh && fresh->handed_out_at == pool_marks && !fresh->is_for_graph)
    unwrite_in_stream_order(*fresh);
}

void mark_taken_back(const void* pool, const void* block, std::size_t /*size*/) {
  const auto [chunk, offset] = find_chunk(block);
  if (chunk || MarkedPool::find(pool)) MarkedPool::at(pool).take_back(block, chunk, offset);
}

void mark_destroyed(const void* pool, const void* /*block*/, std::size_t /*size*/) {
  if (MarkedPool* known = MarkedPool::find(pool)) known->end();
}

void mark_created(const void* pool, const void* block, std::size_t size) {
  mark_destroyed(pool, block, size);
  MarkedPool::at(pool).book_bytes = size;
}

struct MarkRow {
  Callee callee;
  void (*apply)(const void* pool, const void* block, std::size_t size);
};

// By their numbers in the header, which start at 1.
constinit MarkRow mark_rows[] = {
    {{"gpumock_pool_mark"},
     [](auto...) {
       raise(Rule::invalid_call, "this release of gpumock has no mark of that number",
             {{"called at", current_site()}});
     }},
    {{"gpumock_pool_create"}, mark_created},
    {{"gpumock_pool_destroy"}, mark_destroyed},
    {{"gpumock_pool_hand_out"}, mark_handed_out<false>},
    {{"gpumock_pool_take_back"}, mark_taken_back},
    {{"gpumock_pool_take_back_all"},
     [](const void* pool, auto...) {
       if (MarkedPool* known = MarkedPool::find(pool)) known->take_back_all();
     }},
    {{"gpumock_pool_begin_own_work"}, [](auto...) { begin_own_pool_work(); }},
    {{"gpumock_pool_end_own_work"}, [](auto...) { end_own_pool_work(); }},
    {{"gpumock_pool_hand_out_filled"}, mark_handed_out<true>}};

// It is no call of a driver's: it is not logged, and runs no command.
class MarkCall : public CallFrame {
 public:
  explicit MarkCall(const Callee& callee)
      : CallFrame(callee), outer_(std::exchange(innermost_call, this)) {}
  MarkCall(const MarkCall&) = delete;
  MarkCall& operator=(const MarkCall&) = delete;
  ~MarkCall() { innermost_call = outer_; }

 private:
  CallFrame* outer_;
};

}  // namespace

extern "C" void gpumock_pool_mark(int mark, const void* pool, const void* block, std::size_t size) {
  const MarkRow& row = mark_rows[mark > 0 && std::cmp_less(mark, std::size(mark_rows)) ? mark : 0];
  const MachineLock lock;
  const MarkCall call(row.callee);
  or_die([&] { row.apply(pool, block, size); });
}

}  // namespace gpumock::core
