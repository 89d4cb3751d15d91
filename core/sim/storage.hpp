// The bytes behind a buffer or an allocation.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>

namespace gpumock::core {

class AccessHistory;

// Zeroed bytes that take no memory until they are touched, so an 80 GB device fits a laptop.
class Storage {
 public:
  // Bytes that only copies touch need no alignment, and are cheaper without.
  enum class Use : std::uint8_t { any, copies };

  explicit Storage(std::size_t size = 0, Use use = Use::any);
  Storage(const Storage&) = delete;
  Storage& operator=(const Storage&) = delete;
  ~Storage();

  std::size_t size() const { return size_; }
  // Uses pages of an anonymous mapping that someone else owns.
  void borrow(void* bytes);
  // Uses the application's own memory, which is left as it is on release.
  void adopt(void* bytes);
  // Throws std::bad_alloc.
  std::byte* bytes() { return source_ == Source::none ? allocate() : bytes_; }
  // Gives whole pages back to the system, so that clearing a huge buffer commits nothing.
  void zero(std::size_t offset, std::size_t size);
  bool is_adopted() const { return source_ == Source::adopted; }
  bool is_host_visible() const { return is_adopted() || source_ == Source::borrowed; }
  AccessHistory& access_history();
  void release() {
    if (source_ != Source::none || access_history_) release_bytes();
  }

 private:
  enum class Source : std::uint8_t { none, heap, mapping, borrowed, adopted };

  std::byte* allocate();
  void release_bytes();

  std::byte* bytes_ = nullptr;
  std::size_t size_;
  Use use_;
  Source source_ = Source::none;
  std::unique_ptr<AccessHistory> access_history_;
};

// For a copy of a transfer's source. It needs the machine's lock, to the end.
std::shared_ptr<Storage> make_staging(std::size_t size);

}  // namespace gpumock::core
