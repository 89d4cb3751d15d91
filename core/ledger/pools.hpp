// The application's memory pools, as their marks describe them.
#pragma once

#include <map>

#include "core/ledger/pool_layout.hpp"
#include "core/ledger/region.hpp"
#include "core/os/process_memory.hpp"

namespace gpumock::core {

class PoolBlock;

class MarkedPool : public Object {
 public:
  static constexpr Kind kind{"memory pool", "destroyed"};

  // The pool that this address identifies. at() creates it on first use.
  static MarkedPool& at(const void* address);
  static MarkedPool* find(const void* address);

  // `offset` is that of `address` in the chunk. Each of these reports the pool's mistakes.
  void hand_out(const void* address, Object& chunk, std::size_t offset, std::size_t size,
                bool is_for_graph);
  // `chunk` is null if no driver knows the address.
  void take_back(const void* address, const Object* chunk, std::size_t offset);
  void take_back_all();
  void end();

  std::size_t book_bytes = 0;
  MemorySpan books() const;

 private:
  MarkedPool() : Object(kind) {}

  bool place(PoolBlock& block);

  // Several blocks can have one address, if they are empty or wrongly marked. The oldest is first.
  std::multimap<const void*, Ref<PoolBlock>> blocks_;
};

class PoolBlock : public Region {
 public:
  static constexpr Kind kind{"pool block", "taken back"};

  PoolBlock(MarkedPool& from, Object& in, std::size_t at, std::size_t size)
      : Region(kind, size, from), pool(&from), chunk(&in), offset(at) {}

  static PoolBlock* of(const Stretch& stretch) {
    return static_cast<PoolBlock*>(stretch.block.get());
  }

  const Ref<MarkedPool> pool;
  const Ref<Object> chunk;
  const std::size_t offset;
  Ref<PoolBlock> outer;  // another pool's block that it was cut from
  // Values of pool_marks, which serves as a clock.
  std::uint64_t handed_out_at = 0;
  std::uint64_t taken_back_at = UINT64_MAX;
  // Handed out during a capture. Pools reserve such memory for the graph, even after it is taken
  // back.
  bool is_for_graph = false;
};

// Counts the blocks handed out and taken back. Test it first, so that a program with no marks pays
// for nothing else.
extern constinit std::uint64_t pool_marks;
const PoolLayout& pool_layout();

// For a command that this thread records or enqueues now.
Ref<PoolView> current_pool_view();
void begin_own_pool_work();
void end_own_pool_work();

}  // namespace gpumock::core
