// What has been advised for each page of managed memory. Nothing migrates, so it is only
// remembered.
#pragma once

#include <cstddef>
#include <map>
#include <set>

#include "cuda_hip/calls.hpp"

namespace gpumock::cuda_hip {

// Where something is: a device's ordinal, or one of these, as both APIs number them.
inline constexpr int on_host = -1;
inline constexpr int nowhere = -2;

class ManagedAdvice {
 public:
  struct Pages {
    bool read_mostly = false;
    bool is_coarse_grained = false;
    int preferred = nowhere;
    int last_prefetch = nowhere;
    std::set<int> accessed_by;

    // Fills an array of the application's: the devices, then the host, and then `nowhere`.
    Result<> give_accessors(void* data, size_t size) const;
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

}  // namespace gpumock::cuda_hip
