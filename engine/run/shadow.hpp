// One thread's shadow memory for a buffer, or for a group's local memory: who last changed each
// byte, who has read it, and whether it is undefined.
#pragma once

#include <deque>

#include "core/sim/storage.hpp"
#include "engine/run/stamps.hpp"

namespace gpumock::engine {

// A plane is an array of stamps for one page. Of several unordered readers, the first is kept. So
// is the last, in a kernel where the first may become ordered before a writer while the last does
// not.
enum Plane : std::uint8_t { changer, first_reader, last_reader, plane_count };

inline constexpr unsigned word_shift = 2;

struct ShadowPage {
  Stamp* planes[plane_count];      // null until the page is opened
  core::ByteSet::Bits* undefined;  // null if no byte is undefined
  // Each stamp covers `1 << shift` bytes: a word, until an access touches only part of one.
  unsigned shift;

  // A compact form of a whole plane whose stamps rise evenly. It is expanded only if the page is
  // accessed again.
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

  // Call this only while the shadow is closed. `storage` is null if undefined bytes do not matter.
  void cover(Stamps& stamps, std::size_t size, core::Storage* storage);
  // For a group that starts.
  void cover_local_memory(Stamps& stamps, std::size_t size);
  void close(bool are_stamps_forgotten);
  // Frees the planes. Call it only after Stamps::forget().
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
  // Unlike page(), this neither opens the page nor expands its lines.
  ShadowPage& page_as_it_is(std::size_t index) const { return pages_[index]; }
  // Splits the page's stamps, if need be, so that one starts at each multiple of the lowest set bit
  // of `offsets`.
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
  // Copies another thread's stamps for the units before `end`, wherever this shadow has none.
  void adopt(Shadow& other, Stamp distance, std::uint64_t end);

 private:
  ShadowPage& open(std::size_t index);
  void write_out_lines(ShadowPage& page);
  void split(ShadowPage& page, unsigned shift);
  void give_back_planes(ShadowPage& page, bool are_stamps_forgotten);

  // Shared by all planes that have no stamp yet, and never written.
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
