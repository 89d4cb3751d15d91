#include "core/order/host_buffers.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/order/digest.hpp"
#include "core/order/queue.hpp"
#include "core/os/lock.hpp"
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

[[gnu::cold]] void report_buffer(Rule rule, const HostBuffer& buffer, const Object* owner,
                                 const Activity& transfer, std::string_view fate) {
  std::vector<Evidence> evidence;
  transfer.add_to(evidence);
  evidence.push_back({"noticed at", current_site()});
  raise(
      rule,
      fmt::format("the {} of {} ({} of {}) {}", buffer.is_source ? "source" : "destination",
                  transfer.describe(), counted(buffer.shape.extent.bytes(), "byte"),
                  owner ? owner->describe()
                        : fmt::format("host memory at {}", static_cast<const void*>(buffer.first)),
                  fate),
      evidence);
}

}  // namespace

HostBuffers& host_buffers() { return immortal<HostBuffers>(); }

HostBuffers::Key HostBuffers::key_on_lane(const Activity& transfer, const HostBuffer& buffer) {
  return {transfer.stamp.lane->id, transfer.stamp.position, buffer.is_source};
}

// Returns whether the memory is still there.
bool HostBuffers::verify(Watches::value_type& entry) {
  const HostBuffer& buffer = entry.first;
  Watch& watch = entry.second;
  // Freeing an allocation that is in use has a rule of its own.
  if (watch.writers > 0 || (watch.owner && !watch.owner->is_live())) return true;
  const auto report_change = [&](const char* change) {
    report_buffer(Rule::host_memory_changed, buffer, watch.owner.get(), *watch.transfers.front(),
                  fmt::format("was {} before the host had waited for the copy", change));
  };
  if (const void* poison = find_poison(buffer.first, buffer.shape); poison == buffer.first) {
    report_change("freed or left its scope");
  } else if (poison) {
    report_buffer(Rule::out_of_bounds, buffer, watch.owner.get(), *watch.transfers.front(),
                  "overruns the variable or heap block in which it begins");
  } else if (!buffer.is_source || watch.digest_turn == lock_turn()) {
    // Within one turn, the thread that owns the source has not left its call.
    return true;
  } else if (const auto digest = digest_of(buffer.first, buffer.shape)) {
    if (std::exchange(watch.digest, *digest) != *digest) report_change("changed");
    return true;
  } else {
    report_change("unmapped");
  }
  // One report is enough: from now on it counts as being written.
  ++watch.writers;
  return false;
}

void HostBuffers::unlist(const Activity& transfer, const HostBuffer& buffer) {
  if (transfer.stamp.lane) started_by_lane_.erase(key_on_lane(transfer, buffer));
}

// The watch ends with its last transfer.
template <typename Predicate>
void HostBuffers::end_transfers(Watches::iterator entry, Predicate has_ended) {
  std::erase_if(entry->second.transfers, [&](const Ref<Activity>& transfer) {
    if (!has_ended(*transfer)) return false;
    unlist(*transfer, entry->first);
    return true;
  });
  if (entry->second.transfers.empty()) watches_.erase(entry);
}

void HostBuffers::note_on_queue(const HostBuffer& buffer, QueueRecord& queue) const {
  std::vector<HostBuffer>& buffers = queue.host_buffers;
  if (!buffers.empty() && buffers.back() == buffer) return;
  if (buffers.size() == buffers.capacity()) {
    std::erase_if(buffers, [&](const HostBuffer& old) { return !watches_.contains(old); });
    std::sort(buffers.begin(), buffers.end());
    buffers.erase(std::unique(buffers.begin(), buffers.end()), buffers.end());
    buffers.reserve(2 * buffers.size());
  }
  buffers.push_back(buffer);
}

void HostBuffers::watch(const HostBuffer& buffer, Object* owner, const Ref<Activity>& transfer) {
  if (watches_.size() >= max_watches) return;
  const auto [entry, is_new] = watches_.try_emplace(buffer);
  Watch& watch = entry->second;
  if (!is_new) verify(*entry);
  // In `reuse` mode the address may have gone to another allocation since.
  if (is_new || watch.owner.get() != owner) {
    watch.owner = owner;
    const auto digest = buffer.is_source ? digest_of(buffer.first, buffer.shape) : std::nullopt;
    watch.digest = digest.value_or(0);
    watch.digest_turn = digest && current_call() ? lock_turn() : 0;
  }

  // Only in a queue that is in order does the later transfer stand for the earlier.
  auto replaced = std::ranges::find_if(watch.transfers, [&](const Ref<Activity>& earlier) {
    return transfer->queue->is_in_order && earlier->queue.get() == transfer->queue.get();
  });
  if (replaced == watch.transfers.end() && watch.transfers.size() == max_transfers_of_a_watch)
    --replaced;
  if (replaced == watch.transfers.end()) {
    watch.transfers.push_back(transfer);
  } else {
    unlist(*std::exchange(*replaced, transfer), buffer);
  }
  note_on_queue(buffer, *transfer->queue);
}

bool HostBuffers::on_start(const HostBuffer& buffer, const Activity& transfer) {
  const auto entry = watches_.find(buffer);
  if (entry == watches_.end()) return true;
  if (std::ranges::count(entry->second.transfers, &transfer, &Ref<Activity>::get) != 0) {
    started_by_lane_.emplace(key_on_lane(transfer, buffer), entry);
  }
  return verify(*entry) && !find_poison(buffer.first, buffer.shape);
}

void HostBuffers::on_cancel(const HostBuffer& buffer, const Activity& transfer) {
  const auto entry = watches_.find(buffer);
  if (entry != watches_.end())
    end_transfers(entry, [&](const Activity& other) { return &other == &transfer; });
}

void HostBuffers::on_known(const Lane& lane) {
  auto at = started_by_lane_.lower_bound({lane.id, 0, false});
  while (at != started_by_lane_.end() && at->first <= Key{lane.id, lane.known(), true}) {
    const auto [key, entry] = *at++;
    verify(*entry);
    const std::uint64_t position = std::get<1>(key);
    end_transfers(entry,
                  [=](const Activity& transfer) { return transfer.stamp.position == position; });
  }
}

void HostBuffers::on_last_release(const Queue& queue) {
  const auto is_on_queue = [&](const Ref<Activity>& transfer) {
    return transfer->queue->queue == &queue;
  };
  for (const HostBuffer& buffer : queue.record().host_buffers) {
    const auto entry = watches_.find(buffer);
    if (entry != watches_.end() && std::ranges::any_of(entry->second.transfers, is_on_queue))
      verify(*entry);
  }
}

template <typename Visit>
void HostBuffers::for_each_overlap(const void* address, std::size_t size, Visit visit) {
  const auto begin = reinterpret_cast<std::uintptr_t>(address);
  const auto start_of = [](const HostBuffer& buffer) {
    return reinterpret_cast<std::uintptr_t>(buffer.first);
  };
  for (auto at = watches_.begin(); at != watches_.end();) {
    const HostBuffer& buffer = at->first;
    const std::size_t longest_span = SIZE_MAX >> (64 - buffer.span_bits);
    const std::uintptr_t earliest = begin - std::min(begin, longest_span);
    if (start_of(buffer) >= earliest && start_of(buffer) < begin + size) {
      const auto entry = at++;
      if (start_of(buffer) + buffer.shape.span() > begin) visit(entry);
      continue;
    }
    // On to the first of its size that can overlap, or else to the next size.
    const bool is_too_early = start_of(buffer) < earliest;
    HostBuffer next(reinterpret_cast<const std::byte*>(is_too_early ? earliest : 0), {}, false);
    next.span_bits = buffer.span_bits + (is_too_early ? 0 : 1);
    at = watches_.lower_bound(next);
  }
}

void HostBuffers::begin_write(const void* address, std::size_t size) {
  for_each_overlap(address, size, [&](Watches::iterator entry) {
    if (!entry->first.is_source) return;
    verify(*entry);
    // Otherwise each of many small writes would cost two digests of all of a large source.
    if (entry->first.shape.extent.bytes() > std::max(4 * size, small_source_bytes)) {
      return end_transfers(entry, [](const Activity&) { return true; });
    }
    ++entry->second.writers;
  });
}

void HostBuffers::end_write(const void* address, std::size_t size) {
  for_each_overlap(address, size, [](Watches::iterator entry) {
    auto& [buffer, watch] = *entry;
    if (!buffer.is_source) return;
    // A watch that began while the command ran has not counted it.
    if (watch.writers > 0) --watch.writers;
    watch.digest = digest_of(buffer.first, buffer.shape).value_or(0);
  });
}

void HostBuffers::forget(const void* address, std::size_t size) {
  for_each_overlap(address, size, [this](Watches::iterator entry) {
    end_transfers(entry, [](const Activity&) { return true; });
  });
}

}  // namespace gpumock::core
