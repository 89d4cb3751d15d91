#include "core/sim/storage.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <cstdlib>
#include <cstring>
#include <new>

#include "core/order/access_history.hpp"
#include "core/os/guarded_access.hpp"
#include "core/support/blocks.hpp"
#include "core/support/checked_math.hpp"

namespace gpumock::core {
namespace {

// Below this the heap serves, so that a million small buffers need no million mappings.
constexpr std::size_t smallest_mapping = std::size_t{256} << 10;
// Of the widest vector type, which a stand-in may load from the bytes.
constexpr std::size_t storage_alignment = 128;

}  // namespace

Storage::Storage(std::size_t size, Use use) : size_(size), use_(use) {}

std::shared_ptr<Storage> make_staging(std::size_t size) {
  return std::allocate_shared<Storage>(BlockAllocator<Storage>(), size, Storage::Use::copies);
}

Storage::~Storage() { release(); }

AccessHistory& Storage::access_history() {
  if (!access_history_) access_history_ = std::make_unique<AccessHistory>();
  return *access_history_;
}

void Storage::borrow(void* bytes) {
  bytes_ = static_cast<std::byte*>(bytes);
  source_ = Source::borrowed;
}

void Storage::adopt(void* bytes) {
  bytes_ = static_cast<std::byte*>(bytes);
  source_ = Source::adopted;
}

std::byte* Storage::allocate() {
  if (size_ < smallest_mapping) {
    void* memory = nullptr;
    const std::size_t alignment = use_ == Use::any ? storage_alignment : sizeof(void*);
    if (posix_memalign(&memory, alignment, size_) != 0) throw std::bad_alloc();
    bytes_ = static_cast<std::byte*>(std::memset(memory, 0, size_));
    source_ = Source::heap;
  } else {
    void* memory = mmap(nullptr, size_, PROT_READ | PROT_WRITE,
                        MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (memory == MAP_FAILED) throw std::bad_alloc();
    bytes_ = static_cast<std::byte*>(memory);
    source_ = Source::mapping;
  }
  return bytes_;
}

void Storage::zero(std::size_t offset, std::size_t size) {
  if (source_ == Source::none) return;
  std::byte* start = bytes_ + offset;
  const auto address = reinterpret_cast<std::uintptr_t>(start);
  const std::size_t head = round_up(address, page_size()) - address;
  const std::size_t whole_pages =
      size < smallest_mapping ? 0 : (size - head) / page_size() * page_size();
  if (whole_pages == 0 || madvise(start + head, whole_pages, MADV_DONTNEED) != 0) {
    std::memset(start, 0, size);
    return;
  }
  std::memset(start, 0, head);
  std::memset(start + head + whole_pages, 0, size - head - whole_pages);
}

void Storage::release_bytes() {
  if (source_ == Source::heap) std::free(bytes_);
  if (source_ == Source::mapping) munmap(bytes_, size_);
  if (source_ == Source::borrowed) zero(0, size_);
  access_history_.reset();
  bytes_ = nullptr;
  source_ = Source::none;
}

}  // namespace gpumock::core
