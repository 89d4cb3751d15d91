#include "core/sim/old_bytes.hpp"

#include "core/os/guarded_access.hpp"
#include "core/os/sanitizers.hpp"

namespace gpumock::core {
namespace {

// Copying all of a long range would double a transfer's time, and multiply a launch's. Its flags
// lie in a header or a trailer, or else it was filled with one value that means "not yet".
constexpr std::size_t bytes_kept_of_an_end = 256;
constexpr std::size_t samples_of_a_filler = 8;

std::size_t bytes_to_keep(std::size_t size) {
  return size <= max_old_bytes ? size : 2 * bytes_kept_of_an_end;
}

}  // namespace

OldBytes::OldBytes(ByteRange range)
    : range_(range), ends_(bytes_to_keep(range.end - range.begin)) {}

std::optional<OldBytes> OldBytes::take(ByteRange range) {
  OldBytes old(range);
  if (!run_guarded([&] { old.read(); })) return std::nullopt;
  return old;
}

void OldBytes::read() {
  const auto* first = reinterpret_cast<const std::byte*>(range_.begin);
  const std::size_t size = range_.end - range_.begin;
  const std::size_t head = ends_.size() / 2;
  const std::size_t tail = ends_.size() - head;
  copy_unchecked(ends_.data(), first, head);
  copy_unchecked(ends_.data() + head, first + size - tail, tail);
  if (size == ends_.size()) return;
  const std::size_t step = size / (samples_of_a_filler + 1) / sizeof(Word) * sizeof(Word);
  Word filler;
  copy_unchecked(filler.data(), first + step, sizeof filler);
  for (std::size_t index = 2; index <= samples_of_a_filler; ++index) {
    Word sample;
    copy_unchecked(sample.data(), first + index * step, sizeof sample);
    if (sample != filler) return;
  }
  filler_ = filler;
}

std::optional<std::byte> OldBytes::at(std::uintptr_t address) const {
  if (address < range_.begin || address >= range_.end) return std::nullopt;
  const std::size_t offset = address - range_.begin;
  const std::size_t rest = range_.end - address;
  const std::size_t head = ends_.size() / 2;
  if (offset < head) return ends_[offset];
  if (rest <= ends_.size() - head) return ends_[ends_.size() - rest];
  if (!filler_) return std::nullopt;
  return (*filler_)[offset % sizeof(Word)];
}

}  // namespace gpumock::core
