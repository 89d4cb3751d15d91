// What is measured of kernels. Each measurement has a process to itself, with one driver.
#pragma once

#include <cstddef>
#include <string_view>

namespace gpumock::bench {

struct Shape {
  const char* kernel;
  bool is_tuned;
  unsigned dimensions;
  std::size_t side;        // of its buffers, against PoCL
  std::size_t small_side;  // against Oclgrind

  bool reads_image() const { return std::string_view(kernel).starts_with("image"); }
};

inline constexpr Shape shapes[] = {{"saxpy", true, 1, 1024, 256},
                                   {"tiled_product", true, 2, 256, 64},
                                   {"tree_sum", true, 1, 1024, 128},
                                   {"histogram", true, 1, 1024, 256},
                                   {"mandelbrot", true, 2, 512, 64},
                                   {"gather", true, 1, 1024, 256},
                                   {"image_blur", true, 2, 512, 64},
                                   {"stencil", false, 2, 1024, 256},
                                   {"tiled_transpose", false, 2, 1024, 256},
                                   {"group_scan", false, 1, 1024, 128},
                                   {"local_histogram", false, 1, 1024, 128},
                                   {"collatz", false, 1, 256, 64},
                                   {"sparse_product", false, 1, 1024, 256},
                                   {"image_rotation", false, 2, 512, 128}};

// If it is set, the kernels are CUDA's.
inline constexpr const char* cuda_variable = "KERNEL_BENCHMARKS_CUDA";

struct Measurement {
  double figure = 0;
  double checksum = 0;  // of the results, which all drivers must agree on
};

// The best time of one launch and wait, in seconds.
Measurement time_kernel(const Shape& shape, std::size_t side);
Measurement time_tiny_launch();
// From the program's text to the end of the first launch.
Measurement time_first_launch();
// The peak beyond 200 MB, over the bytes that the program touches.
Measurement weigh_memory(const Shape& shape);

}  // namespace gpumock::bench
