// The bytes of one piece of memory that one thread has accessed with one AccessKind. These are
// unrelated to the marks of a pool.
#pragma once

#include <cstdlib>
#include <memory>
#include <vector>

#include "core/order/byte_set.hpp"

namespace gpumock::engine {

struct Free {
  void operator()(void* memory) const { std::free(memory); }
};

// Zeros that take no memory until they are touched. Throws std::bad_alloc.
template <typename T>
std::unique_ptr<T[], Free> make_zeros(std::size_t count) {
  void* memory = std::calloc(count, sizeof(T));
  if (!memory) throw std::bad_alloc();
  return std::unique_ptr<T[], Free>(static_cast<T*>(memory));
}

class Marks {
 public:
  static constexpr std::size_t page_bytes = core::ByteSet::page_bytes;

  Marks() { full_page_.fill(UINT64_MAX); }

  // Makes room for offsets up to `size`. Call it only while the set is empty.
  void cover(std::size_t size);
  // Generated code sets bits in the pages that are there, as abi::Region describes.
  std::uint64_t** directory() const { return directory_.get(); }

  // Sets the bits at once, so that their pages are in directory() afterwards.
  void set(core::ByteRange range);
  // These two merge adjacent ranges first, and set the bits later.
  void add(core::ByteRange range);
  void add_rows(core::ByteRange first, std::size_t pitch, std::size_t count);

  bool empty() const { return touched_.empty() && range_.begin == range_.end && rows_made_ == 0; }
  // Each empties the set. take_range() succeeds only if no bit has been set yet, so that the set is
  // one range; otherwise it takes nothing.
  std::optional<core::ByteRange> take_range();
  core::ByteSet take();

 private:
  struct Rows {
    core::ByteRange first;
    std::size_t pitch = 0;
    std::size_t count = 0;
  };

  void set_in_page(std::size_t index, core::ByteRange part);
  void set_rows(const Rows& rows);
  void flush_rows();

  std::unique_ptr<std::uint64_t*[], Free> directory_;
  std::size_t directory_size_ = 0;
  std::vector<core::ByteSet::Page> touched_;
  core::ByteSet::Bits full_page_;

  core::ByteRange range_;
  // A loop that strides over a grid may make several accesses, each with rows of its own.
  std::array<Rows, 4> rows_;
  std::size_t rows_made_ = 0;
};

}  // namespace gpumock::engine
