#include "engine/run/overlay.hpp"

#include <cstring>

#include "core/order/page_bits.hpp"
#include "core/os/lock.hpp"
#include "engine/run/memory.hpp"

namespace gpumock::engine {
namespace {

constexpr std::size_t widest_alignment = alignof(std::max_align_t);

}  // namespace

Overlay::Pages::Pages(const Track& original, std::optional<core::Garbage> garbage)
    : original_(original),
      memory_(static_cast<std::byte*>(std::malloc(original.storage->size() + widest_alignment))),
      is_filled_(original.storage->size() / Marks::page_bytes + 1) {
  if (!memory_) throw std::bad_alloc();
  bytes_ = memory_.get() +
           reinterpret_cast<std::uintptr_t>(original.storage->bytes()) % widest_alignment;
  std::vector<std::size_t> changed;
  for (const core::ByteRange& range : original.log.ranges()) {
    core::for_each_page(range, [&](std::size_t page, core::ByteRange /*part*/) {
      if (!is_filled_[page]) changed.push_back(page);
    });
    fill(range);
  }
  original.log.take_back(bytes_);
  garbage_ = garbage;
  for (const std::size_t page : changed) disturb(page);
}

void Overlay::Pages::disturb(std::size_t page) {
  core::Storage& storage = *original_.storage;
  if (!garbage_ || !storage.has_undefined()) return;
  const core::MachineLock lock;
  if (storage.has_undefined())
    storage.undefined().disturb_page(page, bytes_ + page * Marks::page_bytes, *garbage_);
}

void Overlay::Pages::fill(core::ByteRange range) {
  core::for_each_page(range, [&](std::size_t page, core::ByteRange /*part*/) {
    if (is_filled_[page]) return;
    is_filled_[page] = true;
    const std::size_t start = page * Marks::page_bytes;
    std::memcpy(bytes_ + start, original_.storage->bytes() + start,
                std::min(Marks::page_bytes, original_.storage->size() - start));
    disturb(page);
  });
}

void Overlay::disturb_local_memory(std::byte* bytes) const {
  for (std::size_t at = local_range.begin; at < local_range.end; ++at)
    bytes[at] = core::garbage_at(at, local_garbage);
}

Overlay::Pages* Overlay::pages_of(const core::Storage& storage) {
  const auto found = std::ranges::find_if(
      pages_, [&](const Pages& pages) { return pages.original_.storage == &storage; });
  return found == pages_.end() ? nullptr : &*found;
}

}  // namespace gpumock::engine
