// OpenCL C kernels made from a seed:
//   kernel void k(global const uint* in, global uint* out, global uint* sums, global uchar* record,
//                 local uint* shared, int zero, int three)
// With -DRECORD, each access also sets a byte of `record` for each byte that it touches.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

namespace engine_tests {

enum class Flavour : std::uint8_t {
  portable,     // OpenCL C 1.2, with one right result
  any,          // also collective functions, ragged groups, and pointers of unknown origin
  overrunning,  // some of its accesses may be out of bounds
};

struct RandomKernel {
  // `record` has a plane for each of these. The last has one byte, for any access out of bounds.
  enum Plane : std::uint8_t { reads_of_in, reads_of_out, writes_of_out, changes_of_sums, missed };
  static constexpr std::size_t plane_bytes = 1 << 16;

  std::string source;
  unsigned dimensions = 1;
  std::array<std::size_t, 3> global_size{1, 1, 1};
  std::array<std::size_t, 3> local_size{1, 1, 1};
  std::array<std::size_t, 3> offset{};
  // What `in`, `out` and `sums` start with.
  std::array<std::vector<std::uint32_t>, 3> buffers;
  std::size_t shared_bytes = 0;

  std::string describe() const;
};

RandomKernel random_kernel(unsigned seed, Flavour flavour);

// From RANDOM_KERNELS_SEED on, as many as RANDOM_KERNELS_COUNT says.
std::vector<unsigned> chosen_seeds(unsigned usual_count);

}  // namespace engine_tests
