#include "core/sim/possible_poll.hpp"

#include <algorithm>
#include <utility>

#include "core/os/sanitizers.hpp"

namespace gpumock::core {
namespace {

constexpr std::size_t most_doubtful_reads = 16;
// A page may close again before the read that faulted has been made, so one repeat proves nothing.
constexpr std::ptrdiff_t repeats_of_a_poll = 2;
// On each side of a read, so that a poll may load a small struct or a vector.
constexpr std::size_t bytes_shown_around = 64;

}  // namespace

bool PossiblePoll::has_room() const { return reads_.size() < most_doubtful_reads; }

bool PossiblePoll::is_confirmed_by(const HostAccess& read, ByteRange written) const {
  // A loop may go round an array of flags. One that goes round a long write is computing with it.
  const bool may_go_round = written.end - written.begin <= max_old_bytes;
  const auto is_repeated = [&](const HostAccess& earlier) {
    return earlier.instruction == read.instruction &&
           (may_go_round ? read.address <= earlier.address : read.address == earlier.address);
  };
  // A loop that runs backwards has not gone round.
  const auto is_not_above = [&](const HostAccess& earlier) {
    return earlier.address <= read.address;
  };
  return std::ranges::count_if(reads_, is_repeated) >= repeats_of_a_poll &&
         std::ranges::any_of(reads_, is_not_above);
}

void PossiblePoll::add_read(const HostAccess& read, ByteRange written) {
  reads_.push_back(read);
  if (!old_) return;
  const std::uintptr_t end = std::min(written.end, read.address + bytes_shown_around);
  for (std::uintptr_t at = std::max(written.begin, read.address - bytes_shown_around); at < end;
       ++at) {
    const auto old = old_->at(at);
    std::byte now{};
    copy_unchecked(&now, reinterpret_cast<std::byte*>(at), 1);
    if (!old || now == *old) continue;
    hidden_.push_back({at, now});
    copy_unchecked(reinterpret_cast<std::byte*>(at), &*old, 1);
  }
}

void PossiblePoll::show_new_bytes() {
  for (const auto& [address, value] : std::exchange(hidden_, {})) {
    std::byte shown{};
    copy_unchecked(&shown, reinterpret_cast<std::byte*>(address), 1);
    // Otherwise the host has written it since.
    if (shown == old_->at(address))
      copy_unchecked(reinterpret_cast<std::byte*>(address), &value, 1);
  }
}

}  // namespace gpumock::core
