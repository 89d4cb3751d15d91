// The bytes behind a buffer or an allocation.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <memory>

#include "core/order/footprint.hpp"

namespace gpumock::core {

class SharedPages;
class UndefinedBytes;

// Zeroed bytes that take no memory until they are touched, so an 80 GB device fits a laptop.
class Storage : public TrackedBytes {
 public:
  // Bytes that only copies touch need no alignment, and are cheaper without.
  enum class Use : std::uint8_t { any, copies };
  enum class Source : std::uint8_t {
    own,
    device_range,  // behind addresses from take_addresses(), as is the next
    host_range,
    application,  // the application's memory, which release() leaves alone
  };

  explicit Storage(std::size_t size = 0, Use use = Use::any)
      : size_(size), use_(use), has_undefined_(use == Use::any) {}
  Storage(const Storage&) = delete;
  Storage& operator=(const Storage&) = delete;
  ~Storage() { release(); }

  void place_at(std::uintptr_t address, Source source);
  // After place_at(): makes the storage use `bytes`, which lie inside `pages`.
  void lie_in(std::shared_ptr<SharedPages> pages, std::byte* bytes);
  // Moves the contents to the start of fresh shared pages. No command may be running.
  void move_to(std::shared_ptr<SharedPages> pages);
  SharedPages* pages() const { return pages_.get(); }
  // Whether other processes may have its bytes. It needs no lock.
  bool is_exported() const { return is_exported_.load(std::memory_order_relaxed); }

  std::size_t size() const { return size_; }
  // Throws std::bad_alloc. Once it has returned, later calls need no lock.
  std::byte* bytes() { return is_touched_ ? bytes_ : touch(); }
  // Whether any byte may be other than zero.
  bool is_touched() const { return is_touched_; }
  bool is_applications() const { return source_ == Source::application; }
  bool is_host_visible() const { return source_ >= Source::host_range; }

  // Bytes that only the device can reach start out unwritten. has_undefined() needs no lock.
  bool has_undefined() const { return has_undefined_.load(std::memory_order_relaxed); }
  UndefinedBytes& undefined();
  void define(ByteRange range);
  void define_all();
  // For memory that is written without gpumock's knowledge: no byte is ever undefined again.
  void define_for_good();

  void release() {
    if (is_touched_) release_bytes();
    undefined_.reset();
    forget();
  }

 private:
  struct Deleter {
    void operator()(UndefinedBytes* undefined) const;
  };

  std::byte* touch();
  void release_bytes();

  std::byte* bytes_ = nullptr;
  std::size_t size_;
  std::unique_ptr<UndefinedBytes, Deleter> undefined_;  // null if all bytes are undefined, or none
  std::shared_ptr<SharedPages> pages_;
  Use use_;
  Source source_ = Source::own;
  bool is_touched_ = false;
  bool is_defined_for_good_ = false;
  std::atomic<bool> has_undefined_;
  std::atomic<bool> is_exported_ = false;
};

// Storage for a staged copy of a transfer's source. Create and destroy it under the lock.
std::shared_ptr<Storage> make_staging(std::size_t size);

// Giving back the pages of this many bytes takes too long to do under the lock.
inline constexpr std::size_t slow_to_give_back = std::size_t{8} << 20;

}  // namespace gpumock::core
