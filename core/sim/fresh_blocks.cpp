#include "core/sim/fresh_blocks.hpp"

#include <algorithm>
#include <deque>

#include "core/ledger/pools.hpp"
#include "core/order/timeline.hpp"
#include "core/sim/allocation.hpp"
#include "core/sim/undefined_bytes.hpp"
#include "core/support/immortal.hpp"

namespace gpumock::core {
namespace {

struct FreshBlock {
  Ref<PoolBlock> block;
  std::uint64_t after;  // the last command that was enqueued before it was handed out
};

struct FreshBlocks : std::deque<FreshBlock> {};

// Unfinished commands of earlier tests may never be able to start, so they are ignored.
std::uint64_t last_command_of_earlier_tests = 0;

// The block may be marked only when all earlier commands have run and no later one has, or a
// command might find its own values unwritten. If the schedule leaves no such moment, the block
// stays as it is.
void unwrite_if_between_commands(const FreshBlock& fresh) {
  const PoolBlock& block = *fresh.block;
  const TaskList& unfinished = timeline().unfinished_tasks();
  const auto first = std::ranges::find_if(unfinished, [](const Ref<Task>& task) {
    return task->activity()->sequence > last_command_of_earlier_tests;
  });
  if (first != unfinished.end() && (*first)->activity()->sequence <= fresh.after) return;
  auto* chunk = dynamic_cast<Allocation*>(block.chunk.get());
  if (!chunk || chunk->is_retired()) return;
  const Place place = chunk->place_of(block.address());
  if (!place.is_host_visible())
    place.storage->undefined().unwrite({place.offset, place.offset + block.size()});
}

}  // namespace

void unwrite_in_stream_order(PoolBlock& block) {
  const FreshBlock fresh{&block, timeline().last_sequence()};
  if (timeline().unfinished_tasks().empty()) return unwrite_if_between_commands(fresh);
  auto& waiting = immortal<FreshBlocks>();
  // No command can have used these.
  while (!waiting.empty() && waiting.back().after == fresh.after &&
         !waiting.back().block->is_live())
    waiting.pop_back();
  waiting.push_back(fresh);
}

void forget_fresh_blocks() {
  immortal<FreshBlocks>().clear();
  last_command_of_earlier_tests = timeline().last_sequence();
}

void unwrite_blocks_before(std::uint64_t sequence) {
  for (auto& waiting = immortal<FreshBlocks>();
       !waiting.empty() && waiting.front().after < sequence; waiting.pop_front())
    unwrite_if_between_commands(waiting.front());
}

}  // namespace gpumock::core
