#include "core/sim/transfers.hpp"

#include <algorithm>
#include <cstring>

#include "core/os/address_space.hpp"
#include "core/os/guarded_access.hpp"
#include "core/os/lock.hpp"
#include "core/sim/definedness.hpp"
#include "core/sim/host_pages.hpp"

namespace gpumock::core {
namespace {

// Clearing a huge buffer must commit nothing. For a small one, the faults that follow cost more.
constexpr std::size_t smallest_discarded_row = std::size_t{256} << 10;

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
  if (pattern.size() == 1) {
    std::memset(row, std::to_integer<int>(pattern[0]), width);
    return;
  }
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
  const bool discards =
      zeros && !place.is_applications() && fill.extent.width >= smallest_discarded_row;
  std::byte* destination = place.bytes();
  return run_guarded([&] {
    for_each_row(fill.extent, [&](std::size_t row, std::size_t slice) {
      std::byte* first = destination + row_offset(place, row, slice);
      if (discards) return discard_bytes(first, fill.extent.width);
      repeat_pattern(first, fill.extent.width, fill.pattern);
    });
  });
}

void copy_at_once(const Copy& copy) {
  follow_undefined_bytes(copy);
  if (copy.source.is_host_visible())
    host_pages().open(copy.source.bytes(), copy.source.span_of(copy.extent));
  if (copy.extent.bytes() <= long_transfer_bytes) {
    perform(copy);
    return;
  }
  for (const Place* place : {&copy.destination, &copy.source}) place->bytes();
  // Another thread may free the source meanwhile. The destination is not the application's yet.
  Object* source = copy.source.owner.get();
  if (source) source->add_use();
  without_lock([&] { perform(copy); });
  if (source) source->remove_use();
}

Command staged(const Copy& copy) {
  auto staging = make_staging(copy.extent.bytes());
  const Place packed{.storage = staging.get(),
                     .row_pitch = copy.extent.width,
                     .slice_pitch = copy.extent.width * copy.extent.height,
                     .is_private = true};
  copy_at_once({packed, copy.source, copy.extent});
  return {.action = Copy{copy.destination, packed, copy.extent}, .staging = std::move(staging)};
}

}  // namespace gpumock::core
