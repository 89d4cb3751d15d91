#include "core/sim/pool_checks.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>

#include "core/ledger/pools.hpp"
#include "core/report/current_call.hpp"
#include "core/report/findings.hpp"
#include "core/sim/allocation.hpp"
#include "core/sim/execute.hpp"
#include "core/sim/launches.hpp"
#include "core/support/text.hpp"

namespace gpumock::core {
namespace {

bool is_out(const Stretch* stretch) { return stretch && stretch->state == Stretch::State::out; }

bool is_buffer(const Object& memory) { return dynamic_cast<const Region*>(&memory) == nullptr; }

// A buffer is one block at most.
std::size_t marked_offset(const Place& place) { return is_buffer(*place.owner) ? 0 : place.offset; }

const Stretch* stretch_at(const PoolLayout& layout, const Place& place) {
  return place.owner ? layout.find(place.owner->identity().id, marked_offset(place)) : nullptr;
}

const Stretch* stretch_before(const PoolLayout& layout, std::uint64_t chunk, std::size_t offset) {
  return offset > 0 ? layout.find(chunk, offset - 1) : nullptr;
}

// Gives the chunk's id and the offset, also for each word of a struct that looks like a pointer.
template <typename Visit>
void for_each_pointer(const Launch& launch, Visit visit) {
  for (const Argument& argument : launch.arguments) {
    if (argument.memory.owner) {
      visit(argument.memory.owner->identity().id, marked_offset(argument.memory));
      continue;
    }
    for (std::size_t at = 0; at + sizeof(void*) <= argument.bytes.size(); at += sizeof(void*)) {
      const void* word = nullptr;
      std::memcpy(&word, &argument.bytes[at], sizeof word);
      if (const Allocation* memory = find_allocation(word))
        visit(memory->identity().id, memory->offset_of(word));
    }
  }
}

bool is_given(const Launch& launch, const Stretch* stretch) {
  bool is_pointed_into = false;
  if (!stretch || stretch->state == Stretch::State::spare) return false;
  const PoolBlock& block = *PoolBlock::of(*stretch);
  for_each_pointer(launch, [&](std::uint64_t chunk, std::size_t offset) {
    is_pointed_into |= chunk == stretch->chunk && offset - block.offset < block.size();
  });
  return is_pointed_into;
}

// For a command that was recorded before the pools last changed. Its pointer arguments still mean
// the blocks that they meant then. Pointers that it loads from memory may date from either time,
// and are not checked.
Ref<PoolView> view_for_replay(const Command& command) {
  const PoolView& recorded = *command.pools;
  Ref<PoolView> view = new PoolView;
  view->marks = pool_marks;
  const auto add = [&](const Stretch* stretch) {
    if (!stretch) return;
    Stretch now = *stretch;
    const PoolBlock* block = is_out(stretch) ? PoolBlock::of(now) : nullptr;
    if (block && !block->is_live() && !block->is_for_graph && block->taken_back_at > recorded.marks)
      now.state = Stretch::State::taken_back;
    view->layout.paint(now);
  };
  if (const auto* launch = std::get_if<Launch>(&command.action)) {
    for_each_pointer(*launch, [&](std::uint64_t chunk, std::size_t offset) {
      add(stretch_before(recorded.layout, chunk, offset));
      add(recorded.layout.find(chunk, offset));
    });
  } else {
    command.for_each_place([&](const Place& place) { add(stretch_at(recorded.layout, place)); });
  }
  return view;
}

void report_taken_back(const Stretch& stretch, const std::string& user, const Command& command) {
  report_stale_use(*stretch.block, user, Severity::error,
                   command.origin == current_site() ? no_site : command.origin);
}

// Such a buffer's offsets count from the start of another.
bool lies_in_other_memory(const Object& buffer) {
  return std::ranges::any_of(buffer.parents(),
                             [](const Object* parent) { return parent->identity().bytes != 0; });
}

void check_transfer(const Command& command, const Place& place, const Extent& extent,
                    const char* verb) {
  const Stretch* stretch = stretch_at(command.pools->layout, place);
  if (!stretch || extent.empty() || place.is_private) return;
  const std::string user = fmt::format("the {} {}", action_name(command), verb);
  if (stretch->state == Stretch::State::taken_back)
    return report_taken_back(*stretch, user, command);
  const std::size_t size = place.span_of(extent);
  if (is_out(stretch) && (fits_within(place.offset, size, stretch->end) ||
                          (is_buffer(*place.owner) && lies_in_other_memory(*place.owner))))
    return;
  const PoolBlock* block = PoolBlock::of(*stretch);
  const Object& holder = block ? *stretch->block : *place.owner;
  raise(Rule::out_of_bounds,
        fmt::format("{} {} at offset {} of {}{}", user, counted(size, "byte"),
                    place.offset - (block ? block->offset : 0), holder.describe(),
                    is_out(stretch) ? "" : ", which its pool has not handed out"),
        {{"enqueued at", command.origin == no_site ? current_site() : command.origin},
         {"created at", holder.identity().created}});
}

void check_arguments(const Command& command, Launch& launch) {
  launch.pools = command.pools;
  const PoolLayout& layout = launch.pools->layout;
  for (std::size_t index = 0; index < launch.arguments.size(); ++index) {
    Argument& argument = launch.arguments[index];
    const Stretch* stretch = stretch_at(layout, argument.memory);
    if (!stretch) continue;
    const std::size_t offset = marked_offset(argument.memory);
    if (is_out(stretch)) {
      argument.memory_size = std::min(argument.memory_size, stretch->end - offset);
    } else if (is_out(stretch_before(layout, stretch->chunk, offset))) {
      argument.memory_size = 0;
    } else if (stretch->state == Stretch::State::taken_back &&
               (argument.is_handle || !runs_own_code(launch))) {
      const Role role = Role::kernel_argument(launch.readable_name().c_str(), index);
      report_taken_back(*stretch, role.text() + " points into", command);
    }
  }
}

BlockReach reach_of(const Stretch& stretch) {
  return {stretch.block.get(), stretch.begin, stretch.end,
          stretch.state == Stretch::State::taken_back};
}

}  // namespace

void check_pool_blocks(Command& command) {
  if (!command.pools) {
    command.pools = current_pool_view();
  } else if (!command.pools->layout.is_copy_of(pool_layout())) {
    command.pools = view_for_replay(command);
  }
  if (const auto* copy = std::get_if<Copy>(&command.action)) {
    check_transfer(command, copy->source, copy->extent, "reads");
    check_transfer(command, copy->destination, copy->extent, "writes");
  } else if (const auto* fill = std::get_if<Fill>(&command.action)) {
    check_transfer(command, fill->destination, fill->extent, "writes");
  } else if (auto* launch = std::get_if<Launch>(&command.action)) {
    check_arguments(command, *launch);
  }
}

std::optional<BlockReach> reach_of(const Launch& launch, const Argument& argument) {
  if (!launch.pools || !argument.memory.owner) return std::nullopt;
  const PoolLayout& layout = launch.pools->layout;
  const std::size_t offset = argument.memory.offset;
  const Stretch* own = stretch_at(layout, argument.memory);
  if (argument.is_handle) {
    if (!is_out(own)) return std::nullopt;
    return BlockReach{own->block.get(), offset, offset + argument.memory_size};
  }
  const Stretch* ended = stretch_before(layout, argument.memory.owner->identity().id, offset);
  if (ended == own || !is_out(ended)) ended = nullptr;
  if (is_out(own)) {
    const std::size_t begin = (ended ? ended : own)->begin;
    return BlockReach{own->block.get(), begin, own->end, false, own->begin - begin};
  }
  if (ended && (!own || own->state == Stretch::State::spare)) return reach_of(*ended);
  return own ? std::optional(BlockReach{}) : std::nullopt;
}

std::optional<BlockReach> reach_at(const Launch& launch, const Object& chunk, std::size_t offset,
                                   std::vector<Ref<Object>>& keep) {
  if (!launch.pools) return std::nullopt;
  const PoolLayout& layout = launch.pools->layout;
  const std::uint64_t id = chunk.identity().id;
  const Stretch* own = layout.find(id, offset);
  if (!own) return std::nullopt;
  if (is_out(own)) return reach_of(*own);
  const bool is_taken_back = own->state == Stretch::State::taken_back;
  const bool is_whole = is_taken_back && own->begin == PoolBlock::of(*own)->offset;
  if (is_whole && is_given(launch, own)) return reach_of(*own);
  const Stretch* before = stretch_before(layout, id, own->begin);
  if (!is_out(before)) before = nullptr;
  const Stretch* after = layout.find(id, own->end);
  if (!is_out(after)) after = nullptr;
  const bool is_given_before = is_given(launch, before);
  const bool is_given_after = is_given(launch, after);
  if (is_taken_back && !is_given_before && is_given(launch, own)) return reach_of(*own);

  // The host may have passed it a newer block since, through memory.
  const Stretch* now = pool_layout().find(id, offset);
  if (now && now->state != Stretch::State::spare && !is_given_before &&
      PoolBlock::of(*now)->handed_out_at > launch.pools->marks) {
    keep.push_back(now->block);
    return BlockReach{now->block.get(), now->begin, now->end};
  }
  if (is_given_after && (!is_given_before || own->end - offset < offset - own->begin))
    return reach_of(*after);
  if (before && (is_given_before || !is_whole)) return reach_of(*before);
  if (is_taken_back) return reach_of(*own);
  return after ? reach_of(*after) : BlockReach{own->block.get(), own->begin, own->begin};
}

}  // namespace gpumock::core
