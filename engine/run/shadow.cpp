#include "engine/run/shadow.hpp"

#include "core/order/page_bits.hpp"
#include "core/os/lock.hpp"
#include "core/sim/undefined_bytes.hpp"

namespace gpumock::engine {

void Shadow::cover(Stamps& stamps, std::size_t size, core::Storage* storage) {
  stamps_ = &stamps;
  storage_ = storage;
  const std::size_t pages = size / Marks::page_bytes + 1;
  if (pages <= capacity_) return;
  pages_ = make_zeros<ShadowPage>(pages);
  capacity_ = pages;
}

void Shadow::cover_local_memory(Stamps& stamps, std::size_t size) {
  is_local_ = true;
  if (open_.empty()) return cover(stamps, size, nullptr);
  for (const std::size_t index : open_) {
    const std::size_t bytes = std::min(Marks::page_bytes, size - index * Marks::page_bytes);
    std::memset(pages_[index].undefined, UINT8_MAX, (bytes + 7) / 8);
  }
}

ShadowPage& Shadow::open(std::size_t index) {
  open_.push_back(index);
  ShadowPage& page = pages_[index] = {{blank_plane, blank_plane, blank_plane}, nullptr, word_shift};
  if (is_local_) {
    (page.undefined = &undefined_.emplace_back())->fill(UINT64_MAX);
  } else if (storage_ && storage_->has_undefined()) {
    const core::MachineLock lock;
    if (core::ByteSet::Bits bits;
        storage_->has_undefined() && storage_->undefined().find_in_page(index, bits))
      page.undefined = &undefined_.emplace_back(bits);
  }
  return page;
}

void Shadow::write_out_lines(ShadowPage& page) {
  for (const Plane which : {changer, first_reader}) {
    const auto [first, item_shift] = std::exchange(page.lines[which], {});
    if (first == 0 || page.generation != stamps_->generation()) continue;
    Stamp* plane = plane_to_stamp(page, which);
    const unsigned shift = item_shift - page.shift;
    for (std::size_t cell = 0, end = Marks::page_bytes >> page.shift; cell < end; ++cell)
      plane[cell] = first + static_cast<Stamp>(cell >> shift);
  }
}

bool Shadow::is_defined(core::ByteRange range) {
  bool is_all = true;
  core::for_each_page(range, [&](std::size_t index, core::ByteRange part) {
    is_all = is_all && core::find_bit(*page(index).undefined, part, true) == part.end;
  });
  return is_all;
}

void Shadow::give_back_planes(ShadowPage& page, bool are_stamps_forgotten) {
  for (Stamp*& plane : page.planes) {
    if (plane != blank_plane)
      stamps_->give_back_plane(std::exchange(plane, blank_plane), page.shift, are_stamps_forgotten);
  }
}

void Shadow::drop_stamps() {
  for (const std::size_t index : open_) give_back_planes(pages_[index], true);
}

void Shadow::close(bool are_stamps_forgotten) {
  for (const std::size_t index : open_) {
    give_back_planes(pages_[index], are_stamps_forgotten);
    pages_[index] = {};
  }
  open_.clear();
  undefined_.clear();
}

void Shadow::split(ShadowPage& page, unsigned shift) {
  ShadowPage finer{{blank_plane, blank_plane, blank_plane}, page.undefined, shift};
  for (const Plane which : {changer, first_reader, last_reader}) {
    if (is_blank(page, which)) continue;
    Stamp* plane = plane_to_stamp(finer, which);
    for (std::size_t cell = 0; cell < Marks::page_bytes >> shift; ++cell)
      plane[cell] = page.planes[which][cell >> (page.shift - shift)];
  }
  give_back_planes(page, false);
  page = finer;
}

void Shadow::set_undefined(core::ByteRange range) {
  core::for_each_page(range, [&](std::size_t index, core::ByteRange part) {
    core::ByteSet::Bits*& bits = page(index).undefined;
    if (!bits) bits = &undefined_.emplace_back();
    core::set_bits(*bits, part, true);
  });
}

void Shadow::adopt(Shadow& other, Stamp distance, std::uint64_t end) {
  const Stamps& theirs = other.stamps();
  for (const std::size_t index : other.open_) {
    const ShadowPage& from = other.page(index);
    ShadowPage& to = page(index);
    refine(to, std::size_t{1} << from.shift);
    for (const Plane which : {changer, first_reader}) {
      if (is_blank(from, which)) continue;
      Stamp* plane = plane_to_stamp(to, which);
      for (std::size_t cell = 0; cell < Marks::page_bytes >> to.shift; ++cell) {
        const Stamp stamp = from.planes[which][cell >> (from.shift - to.shift)];
        if (stamp >= theirs.horizon().first && plane[cell] < stamps_->horizon().first &&
            theirs.occasion_of(stamp).unit < end)
          plane[cell] = stamp + distance;
      }
    }
  }
}

}  // namespace gpumock::engine
