// The bytes behind a buffer or an allocation.
#pragma once

#include <cstddef>
#include <cstdint>

namespace gpumock::core {

// Zeroed bytes that take no memory until they are touched, so an 80 GB device fits a laptop.
class Storage {
 public:
  explicit Storage(std::size_t size = 0) : size_(size) {}
  Storage(const Storage&) = delete;
  Storage& operator=(const Storage&) = delete;
  ~Storage() { release(); }

  std::size_t size() const { return size_; }
  // Uses pages of an anonymous mapping that someone else owns.
  void borrow(void* bytes);
  // Uses the application's own memory, which is left as it is on release.
  void adopt(void* bytes);
  // Throws std::bad_alloc.
  std::byte* bytes();
  // Gives whole pages back to the system, so that clearing a huge buffer commits nothing.
  void zero(std::size_t offset, std::size_t size);
  bool is_adopted() const { return source_ == Source::adopted; }
  void release();

 private:
  enum class Source : std::uint8_t { none, heap, mapping, borrowed, adopted };

  std::byte* bytes_ = nullptr;
  std::size_t size_;
  Source source_ = Source::none;
};

std::size_t page_size();

}  // namespace gpumock::core
