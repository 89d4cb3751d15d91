#include "mock_cuda/driver/objects/page_heap.hpp"

namespace gpumock::cuda {
namespace {

constexpr size_t device_page_bytes = size_t{2} << 20;

size_t heap_bytes_for(size_t size) {
  return core::round_up(std::max<size_t>(size, 1),
                        size > device_page_bytes ? device_page_bytes : driver.alignment);
}

}  // namespace

Result<size_t> PageHeap::take(size_t size) {
  const size_t needed = heap_bytes_for(size);
  size_t place = 0;
  size_t room = std::max(needed, device_page_bytes);
  if (const auto gap = by_size_.lower_bound(needed); gap != by_size_.end()) {
    place = gap->second;
    room = remove_gap(by_place_.find(place));
  } else {
    TRY(device_.take_memory(room));
    place = next_page_++ * device_page_bytes;
  }
  if (room > needed) add_gap(place + needed, room - needed);
  return place;
}

void PageHeap::give_back(size_t place, size_t size) {
  size_t freed = heap_bytes_for(size);
  const size_t end = place + freed;
  if (const auto next = by_place_.find(end);
      next != by_place_.end() && end % device_page_bytes != 0) {
    freed += remove_gap(next);
  }
  if (const auto later = by_place_.lower_bound(place);
      later != by_place_.begin() && place % device_page_bytes != 0) {
    const auto previous = std::prev(later);
    if (previous->first + previous->second->first == place) {
      place = previous->first;
      freed += remove_gap(previous);
    }
  }
  if (freed < device_page_bytes) return add_gap(place, freed);
  device_.return_memory(freed);
}

void PageHeap::add_gap(size_t place, size_t size) {
  by_place_.emplace(place, by_size_.emplace(size, place));
}

size_t PageHeap::remove_gap(GapsByPlace::iterator gap) {
  const size_t size = gap->second->first;
  by_size_.erase(gap->second);
  by_place_.erase(gap);
  return size;
}

}  // namespace gpumock::cuda
