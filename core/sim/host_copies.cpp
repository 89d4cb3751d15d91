#include "core/sim/host_copies.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>

#include "core/order/digest.hpp"
#include "core/os/guarded_access.hpp"
#include "core/os/sanitizers.hpp"
#include "core/sim/host_pages.hpp"
#include "core/support/immortal.hpp"

namespace gpumock::core {
namespace {

// Comparing a larger buffer would cost more than a launch that uses a part of it. So that is done
// only at its first, second, fourth, eighth use, and so on.
constexpr std::size_t max_always_compared_bytes = std::size_t{256} << 10;
constexpr std::size_t most_changed_runs = 64;
constexpr std::size_t most_written_runs = 64;

struct HostCopies : std::map<const TrackedBytes*, HostCopy*> {};

// The first byte of `range` that the access has; of one that is not exact, it may have.
std::optional<std::uintptr_t> first_accessed_in(const Access& access, ByteRange range) {
  if (access.scattered) {
    const auto run = access.scattered->first_run_in(range);
    return run ? std::optional(run->begin) : std::nullopt;
  }
  for (const ByteRange& run : runs_of(access, SIZE_MAX)) {
    if (run.begin < range.end && range.begin < run.end) return std::max(run.begin, range.begin);
  }
  return std::nullopt;
}

}  // namespace

HostCopy::HostCopy(const Object& buffer, Storage& storage, const void* host, Ref<Loan> loan)
    : buffer_(buffer),
      storage_(storage),
      host_(reinterpret_cast<std::uintptr_t>(host)),
      loan_(std::move(loan)),
      is_on_a_stack_(may_be_on_a_stack(host_)) {
  immortal<HostCopies>().emplace(&storage_, this);
}

HostCopy::~HostCopy() {
  immortal<HostCopies>().erase(&storage_);
  if (!loan_->is_freed()) host_pages().forget_stale({host_, host_ + storage_.size()});
}

HostCopy* HostCopy::of(const TrackedBytes* bytes) {
  const auto found = immortal<HostCopies>().find(bytes);
  return found == immortal<HostCopies>().end() || found->second->loan_->is_freed() ? nullptr
                                                                                   : found->second;
}

// Whether a copy between the two is one that brings the host or the device up to date.
bool HostCopy::is_own_place(const Place& host, const Place& device) const {
  return !host.storage && host.offset == host_ + device.offset;
}

void HostCopy::begin_run(const Command& command) {
  if (immortal<HostCopies>().empty()) return;
  command.for_each_place([](const Place& place) {
    if (HostCopy* copy = of(place.storage)) copy->upload_once();
  });
  // What another command is writing would look like the host's change.
  if (host_pages().running_commands() > 1) return;
  if (const auto* transfer = std::get_if<Copy>(&command.action)) {
    HostCopy* source = of(transfer->source.storage);
    if (source && !source->is_own_place(transfer->destination, transfer->source))
      source->find_changes();
  } else if (std::holds_alternative<Launch>(command.action)) {
    command.for_each_place([](const Place& place) {
      if (HostCopy* copy = of(place.storage)) copy->find_changes();
    });
  }
}

// NVIDIA's driver uploads at the first use, so a program may fill the memory until then.
void HostCopy::upload_once() {
  if (std::exchange(is_uploaded_, true)) return;
  run_guarded([&] {
    copy_unchecked(storage_.bytes(), reinterpret_cast<const std::byte*>(host_), storage_.size());
  });
}

void HostCopy::find_changes() {
  if (!std::has_single_bit(++uses_) && storage_.size() > max_always_compared_bytes) return;
  changes_.clear();
  const auto compare = [&](ByteRange range) {
    const std::span device(storage_.bytes() + range.begin, range.end - range.begin);
    const auto* host = reinterpret_cast<const std::byte*>(host_ + range.begin);
    for (const ByteRange& run : differing_runs(device, host, most_changed_runs - changes_.size()))
      changes_.push_back({range.begin + run.begin, range.begin + run.end});
  };
  std::uintptr_t next = 0;
  for (const auto& [begin, written] : written_) compare({std::exchange(next, written.end), begin});
  compare({next, storage_.size()});
}

void HostCopy::end_run(const Command& command, const Task& task, const Footprint& footprint) {
  if (immortal<HostCopies>().empty()) return;
  const auto* transfer = std::get_if<Copy>(&command.action);
  for (const Access& access : footprint) {
    HostCopy* copy = of(access.bytes);
    if (!copy) continue;
    const bool writes = access.kind == AccessKind::write;
    if (transfer && (writes ? copy->is_own_place(transfer->source, transfer->destination)
                            : copy->is_own_place(transfer->destination, transfer->source))) {
      copy->bring_up_to_date(access);
      continue;
    }
    if (!writes && (access.is_exact || access.is_likely_whole))
      copy->report_change(access, *task.activity());
    if (access.kind != AccessKind::read) copy->note_write(access, task.activity());
  }
  command.for_each_place([](const Place& place) {
    if (HostCopy* copy = of(place.storage)) copy->changes_.clear();
  });
}

void HostCopy::report_change(const Access& read, const Activity& reader) {
  for (const ByteRange& change : changes_) {
    const auto offset = first_accessed_in(read, change);
    if (!offset) continue;
    std::vector<Evidence> evidence;
    reader.add_to(evidence);
    evidence.push_back({"created at", buffer_.identity().created});
    raise(Rule::host_memory_changed,
          fmt::format("{} reads byte {} of {}, which has changed in its CL_MEM_USE_HOST_PTR memory "
                      "with no unmap or write since; only some drivers see such a change",
                      reader.describe(), *offset, buffer_.describe()),
          evidence);
    return changes_.clear();
  }
}

void HostCopy::erase_written(ByteRange range) {
  auto at = written_.upper_bound(range.begin);
  if (at != written_.begin() && std::prev(at)->second.end > range.begin) --at;
  while (at != written_.end() && at->first < range.end) {
    const auto [begin, written] = *at;
    at = written_.erase(at);
    if (begin < range.begin) written_.emplace(begin, Written{range.begin, written.writer});
    if (written.end > range.end) written_.emplace(range.end, written);
  }
}

void HostCopy::note_write(const Access& write, const Ref<Activity>& writer) {
  std::vector<ByteRange> runs = runs_of(write, most_written_runs);
  if (runs.empty()) return;
  if (write.is_exact && !is_on_a_stack_) {
    for (const ByteRange& run : runs) host_pages().on_stale({host_ + run.begin, host_ + run.end});
  }
  if (runs.size() == most_written_runs) {
    runs.back().end = write.scattered ? std::min(write.scattered->span().end, storage_.size())
                                      : write.offset + write.shape.span();
  }
  for (const ByteRange& run : runs) {
    erase_written(run);
    written_.emplace(run.begin, Written{run.end, writer});
  }
}

void HostCopy::bring_up_to_date(const Access& transferred) {
  uses_ = 0;
  for (const ByteRange& run : runs_of(transferred, SIZE_MAX)) {
    erase_written(run);
    host_pages().forget_stale({host_ + run.begin, host_ + run.end});
  }
}

void HostCopy::on_stale_read(const HostAccess& read) {
  for (const auto& [storage, copy] : immortal<HostCopies>()) {
    const std::uintptr_t offset = read.address - copy->host_;
    const auto after = copy->written_.upper_bound(offset);
    if (copy->mappings_ != 0 || after == copy->written_.begin()) continue;
    const auto& [end, writer] = std::prev(after)->second;
    if (offset >= end) continue;
    std::vector<Evidence> evidence{{"accessed at", read.site}};
    writer->add_to(evidence);
    evidence.push_back({"created at", copy->buffer_.identity().created});
    return raise(
        Rule::race,
        fmt::format("the host reads byte {} of the CL_MEM_USE_HOST_PTR memory of {}, which "
                    "{} writes; only a map or a read brings that memory up to date",
                    offset, copy->buffer_.describe(), writer->describe()),
        evidence);
  }
}

}  // namespace gpumock::core
