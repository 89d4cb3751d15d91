#include "core/sim/host_copies.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>

#include "core/order/digest.hpp"
#include "core/os/guarded_access.hpp"
#include "core/os/sanitizers.hpp"
#include "core/sim/host_pages.hpp"
#include "core/sim/undefined_bytes.hpp"
#include "core/support/immortal.hpp"

namespace gpumock::core {
namespace {

// Comparing a larger buffer would cost more than a launch that uses a part of it. So that is done
// only at its first, second, fourth, eighth use, and so on.
constexpr std::size_t max_always_compared_bytes = std::size_t{256} << 10;
constexpr std::size_t host_piece_bytes = 256;
// Each marked byte takes memory and time.
constexpr std::size_t most_marked_pieces = 4096;
constexpr std::size_t most_written_runs = 64;

struct HostCopies : std::map<const TrackedBytes*, HostCopy*> {};

bool is_not_zero(std::byte byte) { return byte != std::byte{}; }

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
  const auto* transfer = std::get_if<Copy>(&command.action);
  command.for_each_place([&](const Place& place) {
    HostCopy* copy = of(place.storage);
    if (!copy) return;
    if (copy->digests_.empty()) return copy->upload();
    if (!transfer) {
      if (std::holds_alternative<Launch>(command.action)) copy->mark_changes(command);
    } else if (&place == &transfer->source) {
      copy->is_own_place(transfer->destination, place)
          ? copy->check_download(command, place.access(transfer->extent, AccessKind::read))
          : copy->mark_changes(command);
    }
  });
}

// NVIDIA's driver uploads at the first use, so a program may fill the memory until then.
void HostCopy::upload() {
  std::byte* device = storage_.bytes();
  run_guarded(
      [&] { copy_unchecked(device, reinterpret_cast<const std::byte*>(host_), storage_.size()); });
  digests_.resize((storage_.size() - 1) / host_piece_bytes + 1);
  accept_changes({0, storage_.size()});
}

// Visits the pieces that the host has changed since they were last visited.
template <typename Visit>
void HostCopy::for_each_change(ByteRange range, Visit visit) {
  for (std::size_t index = range.begin / host_piece_bytes; index * host_piece_bytes < range.end;
       ++index) {
    const std::size_t begin = index * host_piece_bytes;
    const std::size_t size = std::min(host_piece_bytes, storage_.size() - begin);
    const auto digest = digest_of(reinterpret_cast<const std::byte*>(host_ + begin), {{size}});
    if (!digest) return;
    if (std::exchange(digests_[index], *digest) != *digest) visit(ByteRange{begin, begin + size});
  }
}

void HostCopy::accept_changes(ByteRange range) {
  for_each_change(range, [](ByteRange /*piece*/) {});
}

// The bits in which the host's bytes differ from the storage's.
std::vector<std::byte> HostCopy::differences_in(ByteRange range) const {
  std::vector<std::byte> bits =
      bytes_now(reinterpret_cast<const std::byte*>(host_ + range.begin), range.end - range.begin);
  const std::vector<std::byte> device = bytes_now(storage_.bytes() + range.begin, bits.size());
  std::ranges::transform(bits, device, bits.begin(), std::bit_xor());
  return bits;
}

// A kernel may overwrite them before it reads them, so only its results can show any harm.
void HostCopy::mark_changes(const Command& command) {
  if (!std::has_single_bit(++uses_) && storage_.size() > max_always_compared_bytes) return;
  host_pages().open(reinterpret_cast<const void*>(host_), storage_.size());
  UndefinedBytes::Origin origin;
  std::size_t marked = 0;
  for_each_change({0, storage_.size()}, [&](ByteRange piece) {
    if (++marked > most_marked_pieces) return;
    if (!origin) {
      origin = std::make_shared<UnwrittenRead>(UnwrittenRead{
          .deed =
              fmt::format("bytes that the host has changed in the CL_MEM_USE_HOST_PTR memory of "
                          "{}, with no unmap or write since; only some drivers see that",
                          buffer_.describe()),
          .launched = command.origin,
          .created = buffer_.identity().created,
          .were_zeros = false,
          .is_hosts_change = true});
    }
    storage_.undefined().derive(piece.begin, differences_in(piece), origin);
  });
}

void HostCopy::check_download(const Command& command, const Access& source) {
  std::optional<std::size_t> lost;
  for (const ByteRange& run : runs_of(source, SIZE_MAX)) {
    for_each_change(run, [&](ByteRange piece) {
      if (lost) return;
      const ByteRange part{std::max(piece.begin, run.begin), std::min(piece.end, run.end)};
      const std::vector<std::byte> bits = differences_in(part);
      const auto first = std::ranges::find_if(bits, is_not_zero);
      // Among newer bytes, a change beside the run looks the same.
      if (first != bits.end() && bits.size() == piece.end - piece.begin)
        lost = part.begin + (first - bits.begin());
    });
  }
  if (!lost) return;
  raise(Rule::host_memory_changed,
        fmt::format("this overwrites byte {} of the CL_MEM_USE_HOST_PTR memory of {}, which the "
                    "host has changed with no unmap or write since; only some drivers keep that",
                    *lost, buffer_.describe()),
        {{"enqueued at", command.origin}, {"created at", buffer_.identity().created}});
}

void HostCopy::end_run(const Command& command, const Task& task, const Footprint& footprint) {
  if (immortal<HostCopies>().empty()) return;
  // A map that invalidates its region copies nothing.
  if (const auto& [kind, mapped] = command.mapping; kind == MappingChange::Kind::map && mapped) {
    if (HostCopy* copy = of(mapped->bytes().bytes)) copy->note_fresh(mapped->bytes());
  }
  const auto* transfer = std::get_if<Copy>(&command.action);
  for (const Access& access : footprint) {
    HostCopy* copy = of(access.bytes);
    if (!copy || copy->digests_.empty()) continue;
    if (transfer && (access.kind == AccessKind::write
                         ? copy->is_own_place(transfer->source, transfer->destination)
                         : copy->is_own_place(transfer->destination, transfer->source))) {
      copy->note_fresh(access);
      for (const ByteRange& run : runs_of(access, SIZE_MAX)) copy->accept_changes(run);
    } else if (access.kind != AccessKind::read && access.is_exact) {
      copy->note_write(access, task.activity());
    }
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
  if (is_on_a_stack_) return;
  for (const ByteRange& run : runs_of(write, most_written_runs)) {
    if (run.end - run.begin < page_size()) continue;
    host_pages().on_stale({host_ + run.begin, host_ + run.end});
    erase_written(run);
    written_.emplace(run.begin, Written{run.end, writer});
  }
}

void HostCopy::note_fresh(const Access& bytes) {
  uses_ = 0;
  for (const ByteRange& run : runs_of(bytes, SIZE_MAX)) {
    erase_written(run);
    host_pages().forget_stale({host_ + run.begin, host_ + run.end});
  }
}

void HostCopy::on_stale_read(const HostAccess& read) {
  for (const auto& [storage, copy] : immortal<HostCopies>()) {
    const std::uintptr_t offset = read.address - copy->host_;
    const auto after = copy->written_.upper_bound(offset);
    if (after == copy->written_.begin()) continue;
    const auto& [end, writer] = std::prev(after)->second;
    if (offset >= end || copy->loan_->is_freed()) continue;
    const ByteRange ahead{offset, std::min(end, offset + max_always_compared_bytes)};
    if (std::ranges::none_of(copy->differences_in(ahead), is_not_zero)) continue;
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
