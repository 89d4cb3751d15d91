#include "core/order/host_buffers.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/order/digest.hpp"
#include "core/order/queue.hpp"
#include "core/os/guarded_access.hpp"
#include "core/os/lock.hpp"
#include "core/os/threads.hpp"
#include "core/report/current_call.hpp"
#include "core/report/findings.hpp"
#include "core/support/immortal.hpp"
#include "core/support/text.hpp"

namespace gpumock::core {
namespace {

// A program that never waits must not grow without bound. Later transfers go unwatched.
constexpr std::size_t max_watches = 65'536;
constexpr std::size_t max_transfers_of_a_watch = 64;
// Beyond this, reading a source would hold other threads up if it kept the lock.
constexpr std::size_t large_source_bytes = std::size_t{2} << 20;

std::uint64_t last_watch_version = 0;

bool is_large(const HostBuffer& buffer) { return buffer.shape.extent.bytes() > large_source_bytes; }

enum class OnStack : std::uint8_t { no, in_live_frame, in_dead_frame };

// This can be decided only inside a call, and only for the calling thread's own stack.
OnStack place_on_stack(const HostBuffer& buffer) {
  if (!current_call()) return OnStack::no;
  const auto first = reinterpret_cast<std::uintptr_t>(buffer.first);
  const auto call = reinterpret_cast<std::uintptr_t>(current_call());
  // Asking for the stack is slow the first time.
  if (std::max(first, call) - std::min(first, call) > largest_usual_stack ||
      !own_stack().contains(call) || !own_stack().contains(first))
    return OnStack::no;
  return first > call ? OnStack::in_live_frame : OnStack::in_dead_frame;
}

// Those bytes, counted from the buffer's first.
ByteRange part_of(const HostBuffer& buffer, const void* address, std::size_t size) {
  const auto first = reinterpret_cast<std::uintptr_t>(buffer.first);
  const auto begin = reinterpret_cast<std::uintptr_t>(address);
  return {std::max(begin, first) - first, begin + size - first};
}

[[gnu::cold]] void report_buffer(Rule rule, const HostBuffer& buffer, const Object* owner,
                                 const Activity& transfer, std::string_view fate,
                                 const Evidence& culprit = {}) {
  std::vector<Evidence> evidence;
  transfer.add_to(evidence);
  if (culprit.site != no_site) evidence.push_back(culprit);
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

void HostBuffers::report_change(Watches::value_type& entry, const char* change, const char* label) {
  auto& [buffer, watch] = entry;
  report_buffer(Rule::host_memory_changed, buffer, watch.owner.get(), *watch.transfers.front(),
                fmt::format("was {} before the host had waited for the copy", change),
                {label, std::exchange(watch.changed_at, no_site)});
}

// The pages of other destinations can be protected instead.
bool HostBuffers::needs_digest(const Watches::value_type& entry) {
  return entry.first.is_source || (entry.second.is_on_stack && !is_large(entry.first));
}

void HostBuffers::compare(Watches::value_type& entry, std::optional<std::uint64_t> digest) {
  auto& [buffer, watch] = entry;
  const auto earlier = std::exchange(watch.digest, digest);
  if (digest && (!earlier || earlier == digest)) return;
  // A copy must not write over frames that have taken the destination's place.
  watch.is_gone = !digest || !buffer.is_source;
  report_change(entry,
                !digest            ? "unmapped"
                : buffer.is_source ? "changed"
                                   : "changed or left its scope",
                "changed at");
}

// Returns whether the memory is still there.
bool HostBuffers::verify(Watches::value_type& entry, bool reads_large) {
  auto& [buffer, watch] = entry;
  // Freeing an allocation that is in use has a rule of its own.
  if (watch.is_gone || watch.writers > 0 || (watch.owner && !watch.owner->is_live()))
    return !watch.is_gone;
  if (const void* poison = find_poison(buffer.first, buffer.shape)) {
    watch.is_gone = true;
    if (poison == buffer.first) {
      report_change(entry, "freed or left its scope", "changed at");
    } else {
      report_buffer(Rule::out_of_bounds, buffer, watch.owner.get(), *watch.transfers.front(),
                    "overruns the variable or heap block in which it begins");
    }
  } else if (watch.is_on_stack && place_on_stack(buffer) == OnStack::in_dead_frame) {
    watch.is_gone = true;
    report_change(entry, "out of scope", "changed at");
  } else if (!watch.digest || watch.digest_turn == lock_turn()) {
    // The lock has been held since the digest was taken, so the source's thread is still in its
    // call and cannot have changed it.
  } else if (reads_large || !is_large(buffer)) {
    compare(entry, digest_of(buffer.first, buffer.shape));
  } else if (!is_readable(buffer.first, buffer.shape.extent.width)) {
    compare(entry, std::nullopt);
  }
  return !watch.is_gone;
}

void HostBuffers::take_digest(Watches::value_type& entry) {
  auto& [buffer, watch] = entry;
  watch.version = ++last_watch_version;
  watch.digest.reset();
  if (!needs_digest(entry)) return;
  if (!is_large(buffer)) {
    watch.digest = digest_of(buffer.first, buffer.shape);
    watch.digest_turn = current_call() ? lock_turn() : 0;
  } else if (std::ranges::count(large_sources_, buffer) == 0) {
    large_sources_.push_back(buffer);
  }
}

template <typename Predicate>
void HostBuffers::read_large_sources(Predicate is_due) {
  std::erase_if(large_sources_, [&](const HostBuffer& old) { return !watches_.contains(old); });
  std::vector<std::pair<HostBuffer, std::uint64_t>> due;
  Objects owners;  // another thread may free them meanwhile
  for (const HostBuffer& buffer : large_sources_) {
    const Watch& watch = watches_.at(buffer);
    if (watch.is_gone || watch.writers > 0 || (watch.owner && !watch.owner->is_live()) ||
        !is_due(watch))
      continue;
    due.emplace_back(buffer, watch.version);
    if (watch.owner) owners.emplace_back(watch.owner)->add_use();
  }
  if (due.empty()) return;
  std::vector<std::optional<std::uint64_t>> digests;
  without_lock([&] {
    for (const auto& [buffer, version] : due)
      digests.push_back(digest_of(buffer.first, buffer.shape));
  });
  for (std::size_t i = 0; i < due.size(); ++i) {
    // Another thread may have waited for the copy too, and then changed the source.
    const auto entry = watches_.find(due[i].first);
    if (entry == watches_.end() || entry->second.version != due[i].second || entry->second.is_gone)
      continue;
    const bool was_verified = entry->second.digest.has_value();
    compare(*entry, digests[i]);
    entry->second.digest_turn = was_verified ? lock_turn() : 0;
  }
  for (const Ref<Object>& owner : owners) owner->remove_use();
}

void HostBuffers::digest_large_sources() {
  read_large_sources([](const Watch& watch) { return !watch.digest; });
}

void HostBuffers::verify_large_sources(std::span<const Ref<Task>> finished) {
  const auto is_awaited = [&](const Ref<Activity>& transfer) {
    return transfer->stamp.lane && std::ranges::any_of(finished, [&](const Ref<Task>& task) {
             return task->is_finished() && task->clock().includes(transfer->stamp);
           });
  };
  read_large_sources([&](const Watch& watch) {
    return watch.digest && std::ranges::any_of(watch.transfers, is_awaited);
  });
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
  if (!is_new) verify(*entry, false);
  // In `reuse` mode the address may have gone to another allocation since.
  if (is_new || watch.is_gone || watch.owner.get() != owner) {
    watch.owner = owner;
    watch.is_gone = false;
    watch.is_on_stack = !owner && place_on_stack(buffer) == OnStack::in_live_frame;
    if (!owner) watch.free_watch.emplace(buffer.first, transfer->submitted);
    take_digest(*entry);
  }

  // Only on an in-order queue does waiting for the later transfer imply the earlier one.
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
  return verify(*entry, false) && !find_poison(buffer.first, buffer.shape);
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

void HostBuffers::on_free(const void* block, std::size_t size,
                          const std::function<SiteId()>& site) {
  for_each_overlap(block, size, [&](Watches::iterator entry) {
    if (entry->second.owner || std::exchange(entry->second.is_gone, true)) return;
    entry->second.changed_at = site();
    report_change(*entry, "freed", "freed at");
  });
}

void HostBuffers::on_host_write(const void* address, std::size_t size, SiteId site) {
  for_each_overlap(address, size, [&](Watches::iterator entry) {
    if (entry->first.is_source) entry->second.changed_at = site;
  });
}

// The part that a command writes is subtracted from the digest, and added again afterwards. If the
// host had changed that part, the difference stays in the sum, and is still found.
void HostBuffers::begin_write(const void* address, std::size_t size) {
  for_each_overlap(address, size, [&](Watches::iterator entry) {
    auto& [buffer, watch] = *entry;
    if (!needs_digest(*entry) || watch.is_gone) return;
    watch.version = ++last_watch_version;
    const auto part = watch.writers++ == 0 && watch.digest && buffer.is_source
                          ? digest_of(buffer.first, buffer.shape, part_of(buffer, address, size))
                          : std::nullopt;
    watch.digest = part ? std::optional(*watch.digest - *part) : std::nullopt;
  });
}

void HostBuffers::end_write(const void* address, std::size_t size) {
  for_each_overlap(address, size, [&](Watches::iterator entry) {
    auto& [buffer, watch] = *entry;
    if (!needs_digest(*entry) || watch.is_gone) return;
    // A watch that began while the command ran has not counted it.
    const bool was_counted = watch.writers > 0;
    if (was_counted && --watch.writers > 0) return;
    const auto part = was_counted && watch.digest
                          ? digest_of(buffer.first, buffer.shape, part_of(buffer, address, size))
                          : std::nullopt;
    if (part) {
      *watch.digest += *part;
      return;
    }
    take_digest(*entry);
    // A host that polls the word may change it before this turn has told of the command's end.
    if (!buffer.is_source) watch.digest_turn = lock_turn();
  });
}

void HostBuffers::forget(const void* address, std::size_t size) {
  for_each_overlap(address, size, [this](Watches::iterator entry) {
    end_transfers(entry, [](const Activity&) { return true; });
  });
}

}  // namespace gpumock::core
