// What the measurements need of an API. The process ends with it, so it releases nothing.
#pragma once

#include <array>
#include <memory>
#include <span>
#include <string>

#include "benchmarks/engine/measurements.hpp"

namespace gpumock::bench {

class Driver {
 public:
  virtual ~Driver() = default;

  // Each is the kernel's next argument.
  virtual void add_buffer(std::size_t bytes) = 0;
  // These two are for the last one.
  virtual void write(std::size_t offset, std::span<const std::byte> bytes) = 0;
  virtual void read(std::span<std::byte> bytes) = 0;

  // From the text of OpenCL C or PTX.
  virtual void build(const Shape& shape, const std::string& text, int side) = 0;
  virtual void launch_and_wait(unsigned dimensions, const std::array<std::size_t, 2>& global,
                               const std::array<std::size_t, 2>& local) = 0;
};

std::unique_ptr<Driver> make_opencl_driver();
std::unique_ptr<Driver> make_cuda_driver();

// Throws unless the code is 0.
void require(int code, const char* call);

}  // namespace gpumock::bench
