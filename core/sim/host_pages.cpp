#include "core/sim/host_pages.hpp"

#include <fmt/core.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>

#include "core/order/host_buffers.hpp"
#include "core/order/races.hpp"
#include "core/os/checked_io.hpp"
#include "core/os/guarded_access.hpp"
#include "core/os/sanitizers.hpp"
#include "core/os/signals.hpp"
#include "core/os/threads.hpp"
#include "core/report/current_call.hpp"
#include "core/sim/executor.hpp"
#include "core/sim/host_copies.hpp"
#include "core/sim/untouched_pages.hpp"
#include "core/support/immortal.hpp"

namespace gpumock::core {
namespace {

constexpr std::size_t max_page_claims = 256;
constexpr std::size_t polled_word_bytes = 8;
// A kernel that writes more pieces of an allocation is computing, not signalling.
constexpr std::size_t most_runs_with_a_flag = 4;
constexpr std::size_t most_claimed_runs = 16;
// The host may have seen all of a write of up to this size, if its page was open for a moment.
constexpr std::size_t most_polled_bytes = 64;

std::uintptr_t address_of(const void* pointer) { return reinterpret_cast<std::uintptr_t>(pointer); }
std::byte* pointer_to(std::uintptr_t address) { return reinterpret_cast<std::byte*>(address); }
std::size_t length_of(const ByteRange& range) { return range.end - range.begin; }
bool has_address(const ByteRange& range, std::uintptr_t address) {
  return address - range.begin < length_of(range);
}
bool share_bytes(const ByteRange& a, const ByteRange& b) {
  return a.begin < b.end && b.begin < a.end;
}
ByteRange whole_pages_in(const ByteRange& bytes) {
  return {round_up(bytes.begin, page_size()), bytes.end / page_size() * page_size()};
}
ByteRange bytes_at(const Place& place, std::size_t size) {
  return {address_of(place.bytes()), address_of(place.bytes()) + size};
}

bool is_drivers_host_memory(const Place& place) {
  return place.storage && place.storage->is_host_visible() && !place.storage->is_applications();
}

// The sides of a copy or a fill, and whether each is written.
template <typename Visit>
void for_each_transferred(const Command& command, Visit visit) {
  if (const auto* copy = std::get_if<Copy>(&command.action)) {
    visit(copy->source, copy->extent, false);
    visit(copy->destination, copy->extent, true);
  } else if (const auto* fill = std::get_if<Fill>(&command.action)) {
    visit(fill->destination, fill->extent, true);
  }
}

// Whether this is a driver thread that runs concurrently with the application, with no thread
// waiting for it.
bool is_beside_the_host() { return is_on_driver_thread() && !is_own_job_awaited(); }

}  // namespace

HostPages& host_pages() { return immortal<HostPages>(); }

bool may_be_on_a_stack(std::uintptr_t address) {
  if (!current_call()) return true;
  const std::uintptr_t frame = address_of(__builtin_frame_address(0));
  // The size of a fiber's stack is not known.
  return own_stack().contains(frame) ? own_stack().contains(address)
                                     : address - frame < largest_usual_stack;
}

const void* word_written_for_host(const Command& command) {
  const void* word = nullptr;
  for_each_transferred(command, [&](const Place& place, const Extent& extent, bool writes) {
    if (writes && place.is_host_visible() && !place.is_private && !extent.empty() &&
        extent.bytes() <= polled_word_bytes)
      word = place.bytes();
  });
  return word;
}

bool is_given_fenced_memory(const Launch& launch) {
  const auto is_fenced = [](const Ref<Object>& memory) {
    return is_fenced_address(memory->address());
  };
  const auto is_for_host = [](const Argument& given) {
    return is_drivers_host_memory(given.memory);
  };
  return std::ranges::any_of(launch.arguments, is_for_host) ||
         std::ranges::any_of(launch.variables, is_for_host) ||
         std::ranges::any_of(launch.guessed_memory, is_fenced);
}

// Null if the bytes fill no page.
HostPages::Claim* HostPages::add_claim(Claim::Kind kind, Task* task, ByteRange bytes) {
  Allocation* memory = find_allocation(pointer_to(bytes.begin));
  if (!memory || !memory->is_fenced() || !memory->is_live() || bytes.begin == bytes.end)
    return nullptr;
  const ByteRange own = memory->pages();
  const ByteRange pages{
      bytes.begin == memory->start() ? own.begin : round_up(bytes.begin, page_size()),
      bytes.end == memory->start() + memory->size() ? own.end
                                                    : bytes.end / page_size() * page_size()};
  return add_claim({kind, memory, task, no_site, bytes, pages});
}

HostPages::Claim* HostPages::add_claim(Claim&& added) {
  if (added.pages.begin >= added.pages.end) return nullptr;
  const ByteRange bytes = added.bytes;
  Task* const task = added.task.get();
  has_open_claims_ = true;
  after_host_learns = drop_known_claims;
  // On an in-order queue, the later command's claim replaces the earlier one's.
  for (Claim& claim : claims_) {
    if (task && claim.kind == added.kind && claim.bytes.begin == bytes.begin &&
        claim.bytes.end == bytes.end && task->activity()->queue->is_in_order &&
        claim.task->activity()->queue.get() == task->activity()->queue.get() &&
        claim.task->activity()->sequence < task->activity()->sequence) {
      if (const HostAccess* read = claim.poll.first_read()) {
        report(claim, *read);
        // A loop that enqueues until the word changes must not be shown the old one for ever.
        polling_instructions_.emplace(read->instruction, read->site);
      }
      claim.poll.forget_reads();
      claim.task = task;
      return &claim;
    }
  }
  if (claims_.size() == max_page_claims) {
    const Claim* oldest = claims_.data();
    drop_claims([&](const Claim& claim) { return &claim == oldest; });
  }
  return &claims_.emplace_back(std::move(added));
}

void HostPages::open_claim(Claim& claim) {
  const bool was_closed = std::ranges::any_of(claims_, [&](const Claim& other) {
    return other.is_closed && share_bytes(other.pages, claim.pages);
  });
  if (!was_closed) return;
  mprotect(pointer_to(claim.pages.begin), length_of(claim.pages), PROT_READ | PROT_WRITE);
  ++openings_;
  has_open_claims_ = true;
  // A claim that extends beyond these pages is opened whole, so that no closed page is left
  // untracked.
  std::vector<Claim*> reaching;
  for (Claim& other : claims_) {
    if (!other.is_closed || !share_bytes(other.pages, claim.pages)) continue;
    if (other.pages.begin < claim.pages.begin || other.pages.end > claim.pages.end) {
      reaching.push_back(&other);
    } else {
      other.is_closed = false;
    }
  }
  for (Claim* other : reaching) {
    if (other->is_closed) open_claim(*other);
  }
}

void HostPages::close_claim(Claim& claim) {
  if (!claim.memory && !note_protected_range(claim.pages.begin, claim.pages.end)) return;
  claim.is_closed = true;
  mprotect(pointer_to(claim.pages.begin), length_of(claim.pages),
           claim.kind == Claim::Kind::read ? PROT_READ : PROT_NONE);
}

template <typename Predicate>
void HostPages::drop_claims(Predicate is_over) {
  bool has_dropped = false;
  for (Claim& claim : claims_) {
    if (!is_over(claim)) continue;
    if (const HostAccess* read = claim.poll.first_read()) report(claim, *read);
    if (claim.is_closed || claim.poll.shows_old_bytes()) open_claim(claim);
    claim.poll.show_new_bytes();
    claim.pages = {};
    has_dropped = true;
  }
  if (!has_dropped) return;
  std::erase_if(claims_, [](const Claim& claim) { return claim.pages.end == 0; });
  if (claims_.empty()) has_open_claims_ = false;
  if (std::ranges::all_of(claims_, [](const Claim& claim) { return bool(claim.memory); }))
    forget_protected_ranges();
}

void HostPages::drop_known_claims() {
  HostPages& self = host_pages();
  self.drop_claims([](const Claim& claim) { return claim.task && claim.task->is_known(); });
  if (self.claims_.empty()) after_host_learns = nullptr;
}

void HostPages::close_pages() {
  if (running_commands_ != 0) return;
  has_open_claims_ = false;
  // If the page was open while the host ran, the host may have seen the word and carried on.
  Tasks seen;
  for (Claim& claim : claims_) {
    if (!std::exchange(claim.was_exposed, false) || claim.kind != Claim::Kind::write ||
        length_of(claim.bytes) > most_polled_bytes || !claim.task->is_finished())
      continue;
    claim.poll.forget_reads();
    seen.push_back(claim.task);
  }
  for (const Ref<Task>& task : seen) Timeline::learn(*task);
  if (std::ranges::all_of(claims_, &Claim::is_closed) || !claim_own_faults()) return;
  check_buffers_of_io();
  const bool may_fault_when_correct = !would_notice_faults();
  for (Claim& claim : claims_) {
    if (claim.is_closed || claim.kind != Claim::Kind::read) continue;
    close_claim(claim);
    // That has made their pages readable.
    for (Claim& other : claims_) {
      if (other.kind != Claim::Kind::read && other.is_closed &&
          share_bytes(other.pages, claim.pages))
        close_claim(other);
    }
  }
  for (Claim& claim : claims_) {
    if (!claim.is_closed && (claim.kind == Claim::Kind::unmapped || may_fault_when_correct))
      close_claim(claim);
  }
  has_open_claims_ = false;
}

void HostPages::open(const void* address, std::size_t size) {
  const ByteRange bytes{address_of(address), address_of(address) + size};
  for (Claim& claim : claims_) {
    if (!share_bytes(claim.pages, bytes)) continue;
    open_claim(claim);
    claim.poll.show_new_bytes();
    claim.was_exposed = claim.was_exposed || is_beside_the_host();
  }
}

void HostPages::forget(const void* address, std::size_t size) {
  const ByteRange bytes{address_of(address), address_of(address) + size};
  drop_claims([&](const Claim& claim) { return share_bytes(claim.pages, bytes); });
}

void HostPages::forget(const Allocation& memory) {
  mappings_.erase(&memory);
  untouched_pages().forget(memory);
  drop_claims([&](const Claim& claim) { return claim.memory.get() == &memory; });
}

void HostPages::forget_all() {
  drop_claims([](const Claim& /*claim*/) { return true; });
  polling_instructions_.clear();
}

void HostPages::on_map(Allocation& memory) {
  if (!memory.is_fenced()) return;
  const bool is_only = ++mappings_[&memory] == 1;
  // A second mapping may be ready before the first.
  drop_claims([&](const Claim& claim) {
    return claim.memory.get() == &memory && (!claim.task || !is_only);
  });
}

void HostPages::on_unmap(Allocation& memory) {
  const auto count = mappings_.find(&memory);
  if (count == mappings_.end() || --count->second != 0) return;
  mappings_.erase(count);
  const ByteRange all{memory.start(), memory.start() + memory.size()};
  if (Claim* claim = add_claim(Claim::Kind::unmapped, nullptr, all))
    claim->unmapped_at = current_site();
}

void HostPages::on_stale(ByteRange bytes) {
  const ByteRange pages = whole_pages_in(bytes);
  const auto covers_them = [&](const Claim& claim) {
    return claim.kind == Claim::Kind::stale && claim.pages.begin <= pages.begin &&
           claim.pages.end >= pages.end;
  };
  if (std::ranges::none_of(claims_, covers_them))
    add_claim({Claim::Kind::stale, nullptr, nullptr, no_site, bytes, pages});
}

void HostPages::forget_stale(ByteRange bytes) {
  std::vector<ByteRange> remainders;
  drop_claims([&](const Claim& claim) {
    if (claim.kind != Claim::Kind::stale || !share_bytes(claim.pages, bytes)) return false;
    remainders.push_back({claim.bytes.begin, bytes.begin});
    remainders.push_back({bytes.end, claim.bytes.end});
    return true;
  });
  for (const ByteRange& rest : remainders) on_stale(rest);
}

void HostPages::on_release(const Command& command, Task& task) {
  for_each_transferred(command, [&](const Place& place, const Extent& extent, bool writes) {
    if (!place.is_host_visible() || (place.is_applications() && extent.bytes() < page_size()) ||
        place.span_of(extent) != extent.bytes())
      return;
    if (place.is_applications()) {
      const ByteRange bytes = bytes_at(place, extent.bytes());
      if (!writes || place.is_private || may_be_on_a_stack(bytes.begin)) return;
      add_claim({Claim::Kind::write, nullptr, &task, no_site, bytes, whole_pages_in(bytes)});
      return;
    }
    const auto count = mappings_.find(place.owner.get());
    const bool fills_only_mapping = command.mapping.kind == MappingChange::Kind::map && writes &&
                                    count != mappings_.end() && count->second == 1;
    if (place.is_private && !fills_only_mapping) return;
    add_claim(writes ? Claim::Kind::write : Claim::Kind::read, &task,
              bytes_at(place, extent.bytes()));
  });
}

void HostPages::on_cancel(const Task& task) {
  drop_claims([&](const Claim& claim) { return claim.task.get() == &task; });
}

void HostPages::begin_run(const Command& command, Task& task) {
  ++running_commands_;
  const auto* launch = std::get_if<Launch>(&command.action);
  const auto prepare = [&](const Place& place, std::size_t size, bool writes) {
    if (!place.is_host_visible() || size == 0 || (place.is_applications() && claims_.empty()))
      return;
    open(place.bytes(), size);
    if (!writes) return;
    const ByteRange bytes = bytes_at(place, size);
    forget_stale(bytes);
    // A kernel gets its claims once it has run.
    const auto is_own = [&](const Claim& claim) { return claim.task.get() == &task; };
    if (!launch && std::ranges::none_of(claims_, is_own)) return;
    if (auto old = OldBytes::take(bytes))
      before_running_.emplace_back(&task, std::make_shared<const OldBytes>(std::move(*old)));
  };
  for_each_transferred(command, [&](const Place& place, const Extent& extent, bool writes) {
    prepare(place, place.span_of(extent), writes);
  });
  if (!launch) return;
  for (const auto* arguments : {&launch->arguments, &launch->variables}) {
    for (const Argument& argument : *arguments) {
      if (!argument.memory.storage || !argument.memory.is_host_visible()) continue;
      open(argument.memory.storage->bytes(), argument.memory.storage->size());
      prepare(argument.memory, argument.memory_size, argument.may_write);
    }
  }
}

// Returns whether the host may be polling these bytes undetected. Also stores their old contents in
// their claim, if they have one.
bool HostPages::may_be_polled_unseen(Task& task, ByteRange written, bool may_be_flag) {
  const auto claim = std::ranges::find_if(claims_, [&](const Claim& each) {
    return each.kind == Claim::Kind::write && each.bytes.begin == written.begin &&
           each.bytes.end == written.end &&
           each.task->activity()->queue.get() == task.activity()->queue.get();
  });
  const bool is_word = may_be_flag && length_of(written) <= polled_word_bytes;
  if (claim == claims_.end()) return is_word;
  for (const auto& [writer, old] : before_running_) {
    if (writer == &task && !claim->poll.knows_old_bytes() && share_bytes(old->range(), written))
      claim->poll.set_old_bytes(old);
  }
  if (length_of(written) > most_polled_bytes) return false;
  // Another thread may have read it while the command ran.
  const bool is_unseen = !claim->poll.knows_old_byte(written.begin) || running_commands_ != 0 ||
                         is_beside_the_host() || would_notice_faults() ||
                         (is_word && thread_count() > 1 + driver_thread_count());
  // A thread that has made the command run is not polling for it.
  const HostAccess* read = claim->poll.first_read();
  if (is_unseen && read && read->thread != gettid()) claim->poll.forget_reads();
  return is_unseen;
}

bool HostPages::claim_for_kernel(Task& task, const Access& access, const RunResult& result) {
  auto* storage = static_cast<Storage*>(access.bytes);
  if (!storage || !storage->is_host_visible() || !access.is_exact) return false;
  // It talks with the host while it runs.
  if (result.has_polled_host) return access.kind != AccessKind::read;
  const std::vector<ByteRange> runs = runs_of(access, most_claimed_runs);
  const Claim::Kind kind = access.kind == AccessKind::read ? Claim::Kind::read : Claim::Kind::write;
  const bool is_claimed =
      access.kind != AccessKind::atomic || (result.atomics_all_change && !result.may_signal_host);
  bool is_unseen = false;
  for (const ByteRange& run : runs) {
    const ByteRange bytes{address_of(storage->bytes()) + run.begin,
                          address_of(storage->bytes()) + run.end};
    if (Claim* claim = is_claimed ? add_claim(kind, &task, bytes) : nullptr)
      claim->may_hold_flags = result.may_signal_host;
    const bool may_be_flag = result.may_signal_host || runs.size() <= most_runs_with_a_flag;
    if (access.kind != AccessKind::read)
      is_unseen = may_be_polled_unseen(task, bytes, may_be_flag) || is_unseen;
  }
  return is_unseen;
}

bool HostPages::end_run(const Command& command, Task& task, const RunResult& result) {
  if (running_commands_ != 0) --running_commands_;
  bool is_unseen = false;
  if (std::holds_alternative<Launch>(command.action)) {
    for (const Access& access : result.footprint)
      is_unseen = claim_for_kernel(task, access, result) || is_unseen;
  }
  for_each_transferred(command, [&](const Place& place, const Extent& extent, bool writes) {
    if (writes && place.is_host_visible() && !extent.empty())
      is_unseen = may_be_polled_unseen(task, bytes_at(place, place.span_of(extent)), true) &&
                  !place.is_private;
  });
  std::erase_if(before_running_, [&](const auto& entry) { return entry.first == &task; });
  return is_unseen;
}

void HostPages::report(const Claim& claim, const HostAccess& access) {
  const Allocation* memory = claim.memory.get();
  const std::size_t offset = std::clamp(access.address, claim.bytes.begin, claim.bytes.end - 1) -
                             (memory ? memory->start() : claim.bytes.begin);
  const std::string what =
      fmt::format("the host {} byte {} of {}", access.writes ? "writes" : "reads", offset,
                  memory ? memory->describe() : describe_bytes(nullptr, claim.bytes));
  std::vector<Evidence> evidence{{"accessed at", access.site}};
  if (claim.task) {
    claim.task->activity()->add_to(evidence);
  } else {
    evidence.push_back({"unmapped at", claim.unmapped_at});
  }
  if (memory) evidence.push_back({"created at", memory->identity().created});
  if (!claim.task) return raise(Rule::use_after_release, what + ", which was unmapped", evidence);
  raise(Rule::race,
        fmt::format("{}, which {} {}; the host has not waited for that", what,
                    claim.task->activity()->describe(),
                    claim.kind == Claim::Kind::write ? "writes" : "reads"),
        evidence);
}

bool HostPages::on_drivers_fault(std::uintptr_t address) {
  const std::uint64_t before = openings_;
  open(pointer_to(address), 1);
  return openings_ != before;
}

void HostPages::on_poll(std::uintptr_t address) {
  Tasks writers;
  for (Claim& claim : claims_) {
    if (claim.kind != Claim::Kind::write || !has_address(claim.bytes, address)) continue;
    claim.poll.forget_reads();
    writers.push_back(claim.task);
  }
  executor().see_to_polled(writers);
  // One that cannot finish yet will be seen to write its word.
  open(pointer_to(address), 1);
}

void HostPages::on_pollable_read(Claim& claim, const HostAccess& access) {
  const std::pair reader(access.instruction, access.site);
  if (polling_instructions_.contains(reader) || claim.poll.is_confirmed_by(access, claim.bytes)) {
    polling_instructions_.insert(reader);
    return on_poll(access.address);
  }
  open_claim(claim);
  claim.poll.add_read(access, claim.bytes);
}

bool HostPages::on_hosts_fault(const HostAccess& access) {
  Claim* found = nullptr;
  for (Claim& claim : claims_) {
    if (!claim.is_closed || !has_address(claim.pages, access.address)) continue;
    if (claim.kind == Claim::Kind::read && !access.writes) continue;
    if (!found || claim.kind > found->kind) found = &claim;
  }
  if (!found) return false;
  const ByteRange bytes = found->bytes;
  // A flag may also be polled by exchanging it.
  if (found->kind == Claim::Kind::write && found->may_hold_flags &&
      (!access.writes || length_of(bytes) <= polled_word_bytes)) {
    on_poll(access.address);
    return true;
  }
  if (found->kind == Claim::Kind::write && !access.writes && has_address(bytes, access.address) &&
      found->poll.has_room() &&
      (found->poll.knows_old_byte(access.address) || !found->task->is_finished())) {
    on_pollable_read(*found, access);
    return true;
  }
  if (found->kind == Claim::Kind::stale) {
    // The host may refill that memory, and then write it to the buffer.
    open_claim(*found);
    if (!access.writes) HostCopy::on_stale_read(access);
  } else if (found->kind == Claim::Kind::read &&
             found->task->activity()->action == std::string_view("copy")) {
    // Writing the same values again does no harm, so the digest decides.
    host_buffers().on_host_write(pointer_to(bytes.begin), length_of(bytes), access.site);
  } else if (!found->poll.first_read()) {
    report(*found, access);
  }
  drop_claims([&](const Claim& claim) { return &claim == found; });
  return true;
}

void HostPages::report_doubtful_reads(pid_t thread) {
  drop_claims([&](const Claim& claim) {
    const HostAccess* read = claim.poll.first_read();
    return read && (thread == 0 || read->thread == thread);
  });
}

}  // namespace gpumock::core
