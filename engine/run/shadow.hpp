// What one thread knows of each byte of a buffer, or of a group's local memory: who has last
// changed it, who has read it, and whether it is undefined.
#pragma once

#include <deque>

#include "core/sim/storage.hpp"
#include "engine/run/stamps.hpp"

namespace gpumock::engine {

// Of the readers that nothing orders, the first is kept. The last is too, in a kernel where the
// first may come to be ordered before a writer while the last is not.
enum Plane : std::uint8_t { changer, first_reader, last_reader, plane_count };

inline constexpr unsigned word_shift = 2;

struct ShadowPage {
  Stamp* planes[plane_count];      // null until the page is opened
  core::ByteSet::Bits* undefined;  // null if none is
  // Each stamp stands for `1 << shift` bytes: for a word, until something touches a part of one.
  unsigned shift;

  // Stamps for a whole blank plane, which are written out only if the page is come to again.
  struct Line {
    Stamp first;          // 0 for none
    unsigned item_shift;  // the next work-item takes over after `1 << item_shift` bytes
  };
  Line lines[last_reader];
  unsigned generation;  // of the lines' stamps

  bool has_lines() const { return (lines[changer].first | lines[first_reader].first) != 0; }
};

class Shadow {
 public:
  Shadow() = default;
  Shadow(const Shadow&) = delete;
  Shadow& operator=(const Shadow&) = delete;
  ~Shadow() { close(/*are_stamps_forgotten=*/false); }

  // While it is closed. `storage` is null if nothing will ask for undefined bytes.
  void cover(Stamps& stamps, std::size_t size, core::Storage* storage);
  // For a group that starts.
  void cover_local_memory(Stamps& stamps, std::size_t size);
  void close(bool are_stamps_forgotten);
  // Once they are forgotten.
  void drop_stamps();

  Stamps& stamps() const { return *stamps_; }
  bool is_local() const { return is_local_; }
  std::size_t open_pages() const { return open_.size(); }

  ShadowPage& page(std::size_t index) {
    ShadowPage& found = pages_[index];
    if (!found.planes[changer]) return open(index);
    if (found.has_lines()) write_out_lines(found);
    return found;
  }
  // It may be closed, or have lines.
  ShadowPage& page_as_it_is(std::size_t index) const { return pages_[index]; }
  // So that a stamp starts at each multiple of `offsets`' lowest bit.
  void refine(ShadowPage& page, std::size_t offsets) {
    if ((offsets & ((1U << page.shift) - 1)) != 0) split(page, (offsets & 1) != 0 ? 0 : 1);
  }
  Stamp* plane_to_stamp(ShadowPage& page, Plane which) {
    return is_blank(page, which) ? page.planes[which] = stamps_->take_plane(page.shift)
                                 : page.planes[which];
  }
  static bool is_blank(const ShadowPage& page, Plane which) {
    return page.planes[which] == blank_plane;
  }

  bool is_defined(core::ByteRange range);
  void set_undefined(core::ByteRange range);
  // Takes on another thread's stamps of the units before `end`, where it has none.
  void adopt(Shadow& other, Stamp distance, std::uint64_t end);

 private:
  ShadowPage& open(std::size_t index);
  void write_out_lines(ShadowPage& page);
  void split(ShadowPage& page, unsigned shift);
  void give_back_planes(ShadowPage& page, bool are_stamps_forgotten);

  // It stands in for each plane that has no stamp yet, and is never written.
  static inline Stamp blank_plane[Marks::page_bytes];

  Stamps* stamps_ = nullptr;
  core::Storage* storage_ = nullptr;
  bool is_local_ = false;
  std::unique_ptr<ShadowPage[], Free> pages_;
  std::size_t capacity_ = 0;
  std::vector<std::size_t> open_;
  std::deque<core::ByteSet::Bits> undefined_;
};

}  // namespace gpumock::engine
