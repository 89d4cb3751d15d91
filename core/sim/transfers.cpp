#include "core/sim/transfers.hpp"

#include <algorithm>
#include <cstring>

#include "core/os/guarded_access.hpp"

namespace gpumock::core {
namespace {

template <typename Visit>
void for_each_row(const Extent& extent, Visit visit) {
  for (std::size_t slice = 0; slice < extent.depth; ++slice) {
    for (std::size_t row = 0; row < extent.height; ++row) visit(row, slice);
  }
}

std::size_t row_offset(const Place& place, std::size_t row, std::size_t slice) {
  return row * place.row_pitch + slice * place.slice_pitch;
}

void repeat_pattern(std::byte* row, std::size_t width, const std::vector<std::byte>& pattern) {
  std::size_t filled = std::min(pattern.size(), width);
  std::memcpy(row, pattern.data(), filled);
  for (; filled < width; filled *= 2) {
    std::memcpy(row + filled, row, std::min(filled, width - filled));
  }
}

}  // namespace

bool perform(const Copy& copy) {
  if (copy.extent.empty()) return true;
  std::byte* destination = copy.destination.bytes();
  const std::byte* source = copy.source.bytes();
  if (copy.extent.is_one_row()) {
    return run_guarded([&] { std::memmove(destination, source, copy.extent.width); });
  }
  return run_guarded([&] {
    for_each_row(copy.extent, [&](std::size_t row, std::size_t slice) {
      std::memmove(destination + row_offset(copy.destination, row, slice),
                   source + row_offset(copy.source, row, slice), copy.extent.width);
    });
  });
}

bool perform(const Fill& fill) {
  if (fill.extent.empty()) return true;
  const Place& place = fill.destination;
  const bool zeros =
      std::ranges::all_of(fill.pattern, [](std::byte b) { return b == std::byte{}; });
  if (zeros && !place.is_applications()) {
    for_each_row(fill.extent, [&](std::size_t row, std::size_t slice) {
      place.storage->zero(place.offset + row_offset(place, row, slice), fill.extent.width);
    });
    return true;
  }
  std::byte* destination = place.bytes();
  return run_guarded([&] {
    for_each_row(fill.extent, [&](std::size_t row, std::size_t slice) {
      repeat_pattern(destination + row_offset(place, row, slice), fill.extent.width, fill.pattern);
    });
  });
}

}  // namespace gpumock::core
