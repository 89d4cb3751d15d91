// How much of a device's memory a context's allocations take. Only the count is modelled: their
// addresses come from core, which keeps them apart.
#pragma once

#include <map>

#include "mock_cuda/driver/objects/device.hpp"

namespace gpumock::cuda {

// An allocation of up to a page goes into the smallest gap that holds it, the oldest of equal ones,
// or else into a new page. A larger one takes whole pages for itself.
class PageHeap {
 public:
  explicit PageHeap(Device& device) : device_(device) {}

  // Returns its place, for `give_back`. Fails with "out of memory", and no finding.
  Result<size_t> take(size_t size);
  void give_back(size_t place, size_t size);

 private:
  using GapsBySize = std::multimap<size_t, size_t>;
  using GapsByPlace = std::map<size_t, GapsBySize::iterator>;

  void add_gap(size_t place, size_t size);
  // Returns its size.
  size_t remove_gap(GapsByPlace::iterator gap);

  Device& device_;
  size_t next_page_ = 0;
  GapsBySize by_size_;
  GapsByPlace by_place_;
};

}  // namespace gpumock::cuda
