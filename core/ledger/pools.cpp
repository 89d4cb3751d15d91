#include "core/ledger/pools.hpp"

#include <fmt/core.h>

#include <set>

#include "core/ledger/reject.hpp"
#include "core/report/current_call.hpp"
#include "core/report/findings.hpp"
#include "core/support/checked_math.hpp"
#include "core/support/immortal.hpp"
#include "core/support/text.hpp"

namespace gpumock::core {
namespace {

using State = Stretch::State;

// A chunk, or a block that other pools cut up in turn.
struct Home {
  Ref<Object> chunk;
  Ref<PoolBlock> block;
  std::set<std::uint64_t> pools;

  bool is_live() const { return chunk->is_live() && (!block || block->is_live()); }
  Stretch whole(State state) const {
    const std::size_t begin = block ? block->offset : 0;
    return {chunk->identity().id, begin, begin + (block ? block->size() : chunk->identity().bytes),
            state, block};
  }
};

struct MarkedPools {
  std::map<const void*, MarkedPool*> by_address;
  std::map<std::uint64_t, Home> homes;  // by id
  std::size_t homes_after_pruning = 0;
  PoolLayout layout;
};

thread_local unsigned own_work_depth = 0;

MarkedPools& marked_pools() { return immortal<MarkedPools>(); }

void prune_homes() {
  MarkedPools& all = marked_pools();
  if (all.homes.size() <= 2 * all.homes_after_pruning) return;
  std::erase_if(all.homes, [&](const auto& entry) {
    const Home& home = entry.second;
    if (!home.block && !home.is_live()) all.layout.erase(entry.first, 0, SIZE_MAX);
    return !home.is_live();
  });
  all.homes_after_pruning = all.homes.size();
}

// Whether its bytes are still its own, or those of blocks inside it.
bool is_in_layout(const PoolBlock& block) {
  const Stretch* first = pool_layout().find(block.chunk->identity().id, block.offset);
  const PoolBlock* holder = first ? PoolBlock::of(*first) : nullptr;
  while (holder && holder != &block) holder = holder->outer.get();
  return holder != nullptr;
}

void end_block(PoolBlock& block) {
  block.taken_back_at = ++pool_marks;
  if (is_in_layout(block))
    marked_pools().layout.paint(Home{block.chunk, &block}.whole(State::taken_back));
  block.release();
}

// The block that is out around these bytes, where another pool may cut them up.
PoolBlock* room_around(const Stretch& stretch) {
  PoolBlock* block = PoolBlock::of(stretch);
  return stretch.state == State::taken_back ? block->outer.get() : block;
}

bool refuse_block(const PoolBlock& block, std::string_view verb, const Object& other) {
  reject(Rule::out_of_bounds, 0,
         fmt::format("{}, at offset {} of {}, {} {}", block.describe(), block.offset,
                     block.chunk->describe(), verb,
                     &other == block.chunk.get() ? "it" : other.describe()),
         {&other});
  return false;
}

}  // namespace

constinit std::uint64_t pool_marks = 0;

const PoolLayout& pool_layout() { return marked_pools().layout; }

MarkedPool* MarkedPool::find(const void* address) {
  const auto found = marked_pools().by_address.find(address);
  return found == marked_pools().by_address.end() ? nullptr : found->second;
}

MarkedPool& MarkedPool::at(const void* address) {
  if (MarkedPool* known = find(address)) return *known;
  const Ref<MarkedPool> pool = new MarkedPool;
  pool->make_driver_owned();
  enter_ledger(*pool, address);
  return *(marked_pools().by_address[address] = pool.get());
}

MemorySpan MarkedPool::books() const {
  const auto begin = reinterpret_cast<std::uintptr_t>(address());
  return {begin, references() == 0 ? begin : saturating_add(begin, book_bytes)};
}

// Returns false if the block cannot go into the layout. It is then remembered only so that it can
// be taken back.
bool MarkedPool::place(PoolBlock& block) {
  MarkedPools& all = marked_pools();
  const Object& chunk = *block.chunk;
  if (!require_live(chunk, 0, "the block's chunk").ok() || block.size() == 0) return false;
  if (!fits_within(block.offset, block.size(), chunk.identity().bytes))
    return refuse_block(block, "leaves", chunk);

  const Stretch* first = all.layout.find(chunk.identity().id, block.offset);
  PoolBlock* outer = first ? room_around(*first) : nullptr;
  if (first && first->state == State::taken_back) {
    const auto former = all.homes.find(first->block->identity().id);
    if (former != all.homes.end() && former->second.pools.contains(identity().id))
      return require_live(*first->block, 0, "the block's chunk").ok();
  }
  for (const PoolBlock* around = outer; around; around = around->outer.get()) {
    if (around->pool.get() == this) return refuse_block(block, "overlaps", *around);
  }
  const std::size_t end = block.offset + block.size();
  if (outer && end > outer->offset + outer->size()) return refuse_block(block, "leaves", *outer);
  for (const Stretch* next = first; next && next->begin < end;
       next = all.layout.find(next->chunk, next->end)) {
    if (room_around(*next) != outer) return refuse_block(block, "overlaps", *room_around(*next));
  }

  prune_homes();
  const auto [home, is_new] =
      all.homes.try_emplace((outer ? *outer : chunk).identity().id, Home{block.chunk, outer});
  if (is_new) all.layout.paint(home->second.whole(State::spare));
  home->second.pools.insert(identity().id);
  block.outer = outer;
  return true;
}

void MarkedPool::hand_out(const void* address, Object& chunk, std::size_t offset, std::size_t size,
                          bool is_for_graph) {
  const Ref<PoolBlock> block = new PoolBlock(*this, chunk, offset, size);
  enter_ledger(*block, address);
  block->handed_out_at = ++pool_marks;
  block->is_for_graph = is_for_graph;
  blocks_.emplace(address, block);
  if (place(*block)) marked_pools().layout.paint(Home{&chunk, block}.whole(State::out));
}

void MarkedPool::take_back(const void* address, const Object* chunk, std::size_t offset) {
  if (const auto [first, last] = blocks_.equal_range(address); first != last) {
    // Of several, the one that may still be in use goes last.
    auto chosen = std::find_if(first, last, [](const auto& each) {
      return each.second->chunk->is_live() && !is_in_layout(*each.second);
    });
    if (chosen == last) chosen = std::prev(last);
    end_block(*blocks_.extract(chosen).mapped());
    return;
  }
  const Stretch* stretch = chunk ? pool_layout().find(chunk->identity().id, offset) : nullptr;
  if (!stretch) return;
  const PoolBlock* block = PoolBlock::of(*stretch);
  if (block && block->pool.get() == this && block->address() == address) {
    static_cast<void>(require_reference(*block, 0, "the block"));
    return;
  }
  const Object* holder = block ? block : chunk;
  reject(Rule::invalid_handle, 0,
         fmt::format("this pool has no block at {}, which is at offset {} of {}{}", address,
                     offset - (block ? block->offset : 0), holder->describe(),
                     block && block->pool.get() != this ? ", another pool's" : ""),
         {holder});
}

void MarkedPool::take_back_all() {
  for (const auto& [address, block] : std::exchange(blocks_, {})) end_block(*block);
}

void MarkedPool::end() {
  MarkedPools& all = marked_pools();
  for (auto& [id, home] : all.homes) home.pools.erase(identity().id);
  std::erase_if(all.homes, [&](const auto& entry) {
    const Home& home = entry.second;
    if (!home.pools.empty()) return false;
    if (!home.block) {
      all.layout.erase(entry.first, 0, SIZE_MAX);
    } else if (home.is_live() && is_in_layout(*home.block)) {
      all.layout.paint(home.whole(State::out));
    }
    return true;
  });
  all.by_address.erase(address());
  blocks_.clear();
  release();
}

Ref<PoolView> current_pool_view() {
  Ref<PoolView> view = new PoolView;
  if (own_work_depth == 0) view->layout = pool_layout();
  view->marks = pool_marks;
  return view;
}

void begin_own_pool_work() { ++own_work_depth; }

void end_own_pool_work() {
  if (own_work_depth > 0) {
    --own_work_depth;
    return;
  }
  raise(Rule::invalid_call, "this thread has begun no work of a pool's own",
        {{"called at", current_site()}});
}

}  // namespace gpumock::core
