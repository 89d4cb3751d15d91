// What has been advised for each page of managed memory. Nothing migrates, so it is only
// remembered.
#pragma once

#include <cstddef>
#include <map>
#include <set>

#include "mock_cuda/driver/cuda.hpp"

namespace gpumock::cuda {

// Where something is: a device's ordinal, or one of these.
inline constexpr int on_host = CU_DEVICE_CPU;
inline constexpr int nowhere = CU_DEVICE_INVALID;

class ManagedAdvice {
 public:
  struct Pages {
    bool read_mostly = false;
    int preferred = nowhere;
    int last_prefetch = nowhere;
    std::set<int> accessed_by;
  };

  // Both take the range out to whole pages.
  template <typename Change>
  void change(size_t offset, size_t size, Change apply) {
    for (auto [at, end] = split_around(offset, size); at != end; ++at) apply(at->second);
  }
  // What holds for every page of the range.
  Pages common_to(size_t offset, size_t size);

 private:
  using Runs = std::map<size_t, Pages>;  // by first byte; each lasts until the next
  std::pair<Runs::iterator, Runs::iterator> split_around(size_t offset, size_t size);

  Runs runs_{{0, {}}};
};

}  // namespace gpumock::cuda
