#include "core/order/host_buffers.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>

#include "core/order/digest.hpp"
#include "core/os/sanitizers.hpp"
#include "core/report/current_call.hpp"
#include "core/report/findings.hpp"
#include "core/support/immortal.hpp"
#include "core/support/text.hpp"

namespace gpumock::core {
namespace {

// A program that never waits must not grow without bound. Later transfers go unwatched.
constexpr std::size_t max_watches = 65'536;
constexpr std::size_t max_transfers_of_a_watch = 64;
constexpr std::size_t small_source_bytes = 4096;

int span_exponent(const Place& place, const Extent& extent) {
  return 63 - std::countl_zero(place.span_of(extent));
}

bool is_hosts(const Place& place) {
  return !place.is_private && (!place.storage || place.storage->is_host_visible());
}

template <typename Visit>
void for_each_watched(const Command& command, Visit visit) {
  const auto* copy = std::get_if<Copy>(&command.action);
  if (!copy || copy->extent.empty()) return;
  if (!command.staging && is_hosts(copy->source)) visit(copy->source, copy->extent, true);
  // Only AddressSanitizer can tell that a destination has been freed.
  if (has_address_sanitizer() && is_hosts(copy->destination)) {
    visit(copy->destination, copy->extent, false);
  }
}

template <typename Visit>
void for_each_host_write(const Command& command, Visit visit) {
  const auto write = [&](const Place& place, std::size_t size) {
    if (!place.storage || place.storage->is_host_visible()) visit(place.bytes(), size);
  };
  if (const auto* copy = std::get_if<Copy>(&command.action)) {
    write(copy->destination, copy->destination.span_of(copy->extent));
  } else if (const auto* fill = std::get_if<Fill>(&command.action)) {
    write(fill->destination, fill->destination.span_of(fill->extent));
  } else if (const auto* launch = std::get_if<Launch>(&command.action)) {
    for (const Argument& argument : launch->arguments) {
      if (argument.memory.owner && argument.may_write) write(argument.memory, argument.memory_size);
    }
  }
}

// A null `fate` is for memory that begins in a live block of the application's, and leaves it.
[[gnu::cold]] void report_change(const Activity& transfer, bool is_source, const Place& place,
                                 const Extent& extent, const char* fate) {
  std::vector<Evidence> evidence;
  transfer.add_to(evidence);
  evidence.push_back({"noticed at", current_site()});
  const std::string memory = fmt::format(
      "the {} of {} ({} of {})", is_source ? "source" : "destination", transfer.describe(),
      counted(extent.bytes(), "byte"),
      place.owner ? place.owner->describe() : fmt::format("host memory at {:#x}", place.offset));
  if (fate) {
    raise(Rule::host_memory_changed,
          fmt::format("{} was {} before the host had waited for the copy", memory, fate), evidence);
  } else {
    raise(Rule::out_of_bounds, memory + " overruns the variable or heap block in which it begins",
          evidence);
  }
}

}  // namespace

HostBuffers& host_buffers() { return immortal<HostBuffers>(); }

HostBuffers::Key HostBuffers::key_of(const Place& place, const Extent& extent, bool is_source) {
  return {reinterpret_cast<std::uintptr_t>(place.bytes()),
          extent.width,
          extent.height,
          extent.depth,
          place.row_pitch,
          place.slice_pitch,
          is_source};
}

HostBuffers::StampKey HostBuffers::key_of(const Activity& transfer, bool is_source) {
  return {transfer.stamp.lane->id, transfer.stamp.position, is_source};
}

// Returns whether the memory is still there.
bool HostBuffers::verify(Watches::value_type& entry) {
  Watch& watch = entry.second;
  // Freeing an allocation that is in use has a rule of its own.
  if (watch.writers > 0 || (watch.place.owner && !watch.place.owner->is_live())) return true;
  const bool is_source = entry.first.is_source;
  const bool is_freed = is_poisoned(watch.place, watch.extent);
  const auto digest =
      is_source && !is_freed ? digest_of(watch.place, watch.extent) : std::optional(watch.digest);
  if (!is_freed && digest == watch.digest) return true;

  const char* fate = digest ? "changed" : "unmapped";
  if (is_freed)
    fate = first_poisoned_byte(watch.place.bytes(), 1) ? "freed or left its scope" : nullptr;
  report_change(*watch.transfers.front(), is_source, watch.place, watch.extent, fate);
  if (digest && !is_freed) {
    watch.digest = *digest;
    return true;
  }
  // One report is enough: from now on it counts as being written.
  ++watch.writers;
  return false;
}

void HostBuffers::watch(const Place& place, const Extent& extent, bool is_source,
                        const Ref<Activity>& activity) {
  if (watches_.size() >= max_watches) return;
  const Key key = key_of(place, extent, is_source);
  const auto [entry, is_new] = watches_.try_emplace(key);
  Watch& watch = entry->second;
  if (is_new) {
    const int exponent = span_exponent(place, extent);
    ++counts_by_span_[exponent];
    spans_in_use_ |= std::uint64_t{1} << exponent;
  } else {
    verify(*entry);
  }
  // In `reuse` mode the address may have gone to another allocation since.
  if (is_new || watch.place.owner.get() != place.owner.get()) {
    watch.place = {place.owner, nullptr, key.address, place.row_pitch, place.slice_pitch};
    watch.extent = extent;
    if (is_source) watch.digest = digest_of(watch.place, extent).value_or(0);
  }
  for (Ref<Activity>& earlier : watch.transfers) {
    if (earlier->queue.get() != activity->queue.get()) continue;
    // Only in a queue that is in order does the later transfer stand for the earlier.
    if (!activity->queue->is_in_order && watch.transfers.size() < max_transfers_of_a_watch)
      continue;
    if (earlier->stamp.lane) started_.erase(key_of(*earlier, is_source));
    earlier = activity;
    return;
  }
  watch.transfers.push_back(activity);
}

void HostBuffers::on_free_to_start(const Command& command, const Ref<Activity>& activity) {
  for_each_watched(command, [&](const Place& place, const Extent& extent, bool is_source) {
    watch(place, extent, is_source, activity);
  });
}

template <typename Visit>
void HostBuffers::for_each_overlap(const void* address, std::size_t size, Visit visit) {
  const auto begin = reinterpret_cast<std::uintptr_t>(address);
  if (watches_.empty()) return;
  const std::size_t longest_span = SIZE_MAX >> std::countl_zero(spans_in_use_);
  auto at = watches_.lower_bound({.address = begin - std::min(begin, longest_span)});
  while (at != watches_.end() && at->first.address < begin + size) {
    const auto entry = at++;
    const Watch& watch = entry->second;
    if (entry->first.address + watch.place.span_of(watch.extent) > begin) visit(entry);
  }
}

bool HostBuffers::on_start(const Command& command, const Ref<Activity>& activity) {
  if (watches_.empty()) return true;
  bool can_run = true;
  for_each_watched(command, [&](const Place& place, const Extent& extent, bool is_source) {
    const auto entry = watches_.find(key_of(place, extent, is_source));
    if (entry == watches_.end()) return;
    can_run = verify(*entry) && !is_poisoned(place, extent) && can_run;
    for (const Ref<Activity>& transfer : entry->second.transfers) {
      if (transfer.get() == activity.get()) started_.emplace(key_of(*activity, is_source), entry);
    }
  });
  for_each_host_write(command, [&](const void* address, std::size_t size) {
    for_each_overlap(address, size, [&](Watches::iterator entry) {
      if (!entry->first.is_source) return;
      verify(*entry);
      // Otherwise each of many small writes would cost two digests of all of a large source.
      if (entry->second.extent.bytes() > std::max(4 * size, small_source_bytes))
        return erase(entry);
      ++entry->second.writers;
    });
  });
  return can_run;
}

void HostBuffers::on_end(const Command& command) {
  if (watches_.empty()) return;
  for_each_host_write(command, [&](const void* address, std::size_t size) {
    for_each_overlap(address, size, [](Watches::iterator entry) {
      if (!entry->first.is_source) return;
      Watch& watch = entry->second;
      // A watch that began while a stand-in ran has not counted it.
      if (watch.writers > 0) --watch.writers;
      watch.digest = digest_of(watch.place, watch.extent).value_or(0);
    });
  });
}

void HostBuffers::on_cancel(const Command& command, const Ref<Activity>& activity) {
  for_each_watched(command, [&](const Place& place, const Extent& extent, bool is_source) {
    const auto entry = watches_.find(key_of(place, extent, is_source));
    if (entry == watches_.end()) return;
    std::erase_if(entry->second.transfers,
                  [&](const Ref<Activity>& transfer) { return transfer.get() == activity.get(); });
    if (entry->second.transfers.empty()) erase(entry);
  });
}

void HostBuffers::on_known(const Lane& lane) {
  if (started_.empty()) return;
  auto at = started_.lower_bound({lane.id, 0, false});
  while (at != started_.end() && at->first <= StampKey{lane.id, lane.known, true}) {
    const Watches::iterator entry = at->second;
    const std::uint64_t position = std::get<1>(at->first);
    at = started_.erase(at);
    verify(*entry);
    auto& transfers = entry->second.transfers;
    std::erase_if(transfers, [&](const Ref<Activity>& transfer) {
      return transfer->stamp.position == position;
    });
    if (transfers.empty()) erase(entry);
  }
}

void HostBuffers::on_last_release(const Object& queue) {
  for (auto& entry : watches_) {
    const auto is_on_queue = [&](const Ref<Activity>& transfer) {
      return transfer->queue->identity.id == queue.identity().id;
    };
    if (std::ranges::any_of(entry.second.transfers, is_on_queue)) verify(entry);
  }
}

void HostBuffers::erase(Watches::iterator watch) {
  for (const Ref<Activity>& transfer : watch->second.transfers) {
    if (transfer->stamp.lane) started_.erase(key_of(*transfer, watch->first.is_source));
  }
  const int exponent = span_exponent(watch->second.place, watch->second.extent);
  if (--counts_by_span_[exponent] == 0) spans_in_use_ &= ~(std::uint64_t{1} << exponent);
  watches_.erase(watch);
}

void HostBuffers::forget(const void* address, std::size_t size) {
  for_each_overlap(address, size, [this](Watches::iterator entry) { erase(entry); });
}

void HostBuffers::forget_all() { *this = {}; }

}  // namespace gpumock::core
