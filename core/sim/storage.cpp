#include "core/sim/storage.hpp"

#include <sys/mman.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <new>
#include <utility>

#include "core/os/address_space.hpp"
#include "core/os/sanitizers.hpp"
#include "core/os/shared_pages.hpp"
#include "core/sim/driver_threads.hpp"
#include "core/sim/undefined_bytes.hpp"
#include "core/support/blocks.hpp"

namespace gpumock::core {
namespace {

// Below this the heap serves, so that a million small buffers need no million mappings.
constexpr std::size_t smallest_mapping = std::size_t{256} << 10;
// From here on, one system call costs less than a fault for each page.
constexpr std::size_t smallest_prefaulted = std::size_t{12} << 10;
// Of the widest vector type, which a stand-in may load from the bytes.
constexpr std::size_t storage_alignment = 128;

}  // namespace

std::shared_ptr<Storage> make_staging(std::size_t size) {
  return std::allocate_shared<Storage>(BlockAllocator<Storage>(), size, Storage::Use::copies);
}

void Storage::place_at(std::uintptr_t address, Source source) {
  bytes_ = reinterpret_cast<std::byte*>(address);
  source_ = source;
  is_touched_ = is_host_visible();
  // What the host writes there cannot be seen.
  if (is_host_visible()) define_all();
}

void Storage::lie_in(std::shared_ptr<SharedPages> pages, std::byte* bytes) {
  pages_ = std::move(pages);
  bytes_ = bytes;
  is_touched_ = true;
  if (!pages_->is_for_export()) return;
  is_exported_ = true;
  define_for_good();
}

void Storage::move_to(std::shared_ptr<SharedPages> pages) {
  std::byte* const fresh = pages->bytes();
  // Zeros need no memory.
  for (std::size_t at = 0; is_touched_ && at < size_; at += ByteSet::page_bytes) {
    static constexpr std::array<std::byte, ByteSet::page_bytes> zeros{};
    const std::size_t count = std::min(zeros.size(), size_ - at);
    if (std::memcmp(bytes_ + at, zeros.data(), count) != 0)
      std::memcpy(fresh + at, bytes_ + at, count);
  }
  if (is_touched_ && !pages_) {
    set_poisoned(bytes_ + size_, gap_bytes, false);
    discard_bytes(bytes_, size_);
  }
  lie_in(std::move(pages), fresh);
}

void Storage::Deleter::operator()(UndefinedBytes* undefined) const { delete undefined; }

UndefinedBytes& Storage::undefined() {
  if (!undefined_) undefined_.reset(new UndefinedBytes(size_, has_undefined()));
  has_undefined_.store(!is_defined_for_good_, std::memory_order_relaxed);
  return *undefined_;
}

void Storage::define(ByteRange range) {
  if (!has_undefined()) return;
  if (range.begin == 0 && range.end >= size_) return define_all();
  undefined().define(range);
  if (undefined_->empty()) define_all();
}

void Storage::define_all() {
  has_undefined_.store(false, std::memory_order_relaxed);
  undefined_.reset();
}

void Storage::define_for_good() {
  is_defined_for_good_ = true;
  define_all();
}

std::byte* Storage::touch() {
  void* memory = nullptr;
  if (source_ == Source::device_range) {
    memory = bytes_behind_device_address(reinterpret_cast<std::uintptr_t>(bytes_));
    if (size_ >= smallest_prefaulted && size_ < smallest_mapping)
      madvise(memory, size_, MADV_POPULATE_WRITE);
    // The host cannot overrun these bytes, but a stand-in can.
    set_poisoned(static_cast<std::byte*>(memory) + size_, gap_bytes, true);
  } else if (size_ < smallest_mapping) {
    const std::size_t alignment = use_ == Use::any ? storage_alignment : sizeof(void*);
    if (posix_memalign(&memory, alignment, size_) != 0) throw std::bad_alloc();
    std::memset(memory, 0, size_);
  } else {
    memory = mmap(nullptr, size_, PROT_READ | PROT_WRITE,
                  MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (memory == MAP_FAILED) throw std::bad_alloc();
  }
  is_touched_ = true;
  return bytes_ = static_cast<std::byte*>(memory);
}

void Storage::release_bytes() {
  is_touched_ = false;
  if (source_ == Source::device_range && !pages_) set_poisoned(bytes_ + size_, gap_bytes, false);
  pages_.reset();
  is_exported_ = false;
  if (std::exchange(source_, Source::own) != Source::own) return;
  if (size_ < smallest_mapping) return std::free(bytes_);
  const auto unmap = [bytes = bytes_, size = size_] { munmap(bytes, size); };
  if (size_ >= slow_to_give_back) return run_soon_without_lock(unmap);
  unmap();
}

}  // namespace gpumock::core
