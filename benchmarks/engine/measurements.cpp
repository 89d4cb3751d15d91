#include "benchmarks/engine/measurements.hpp"

#include <CL/cl.h>
#include <fmt/core.h>
#include <sys/resource.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <fstream>
#include <random>
#include <sstream>
#include <stdexcept>
#include <vector>

namespace gpumock::bench {
namespace {

using Clock = std::chrono::steady_clock;

// Long enough for an engine that optimises what is hot to have done so.
constexpr std::chrono::milliseconds measuring_time{400};

void require(cl_int code, const char* call) {
  if (code != CL_SUCCESS) throw std::runtime_error(fmt::format("{} returned {}", call, code));
}

template <typename Create, typename... Arguments>
auto created(const char* call, Create create, Arguments... arguments) {
  cl_int code = CL_SUCCESS;
  auto object = create(arguments..., &code);
  require(code, call);
  return object;
}

double seconds_since(Clock::time_point start) {
  return std::chrono::duration<double>(Clock::now() - start).count();
}

// The process ends with it, so it releases nothing.
class Bench {
 public:
  Bench(const Shape& shape, std::size_t side) : shape_(shape), side_(side) {
    cl_platform_id platform = nullptr;
    require(clGetPlatformIDs(1, &platform, nullptr), "clGetPlatformIDs");
    require(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device_, nullptr), "clGetDeviceIDs");
    context_ = created("clCreateContext", clCreateContext, nullptr, 1, &device_, nullptr, nullptr);
    queue_ = created("clCreateCommandQueue", clCreateCommandQueue, context_, device_, 0);
    const auto fraction = [this] { return static_cast<float>(random_() % 1024) / 1024; };
    const auto index = [this] { return static_cast<cl_int>(random_() % (side_ * side_)); };
    buffers_ = {filled(fraction), filled(fraction), filled(index), filled([] { return 0.0F; })};
    std::ostringstream text;
    text << std::ifstream(
                fmt::format("{}/{}.cl", KERNELS_DIR, shape.is_tuned ? "tuned" : "held_out"))
                .rdbuf();
    source_ = text.str();
  }

  void build() {
    const char* text = source_.c_str();
    cl_program program = created("clCreateProgramWithSource", clCreateProgramWithSource, context_,
                                 1, &text, nullptr);
    require(clBuildProgram(program, 0, nullptr, "", nullptr, nullptr), "clBuildProgram");
    kernel_ = created("clCreateKernel", clCreateKernel, program, shape_.kernel);
    cl_uint index = 0;
    for (cl_mem buffer : buffers_) set(index++, buffer);
    set(index++, static_cast<cl_int>(side_));
    if (!shape_.reads_image()) return;
    std::vector<cl_uint> pixels(side_ * side_);
    std::ranges::generate(pixels, std::ref(random_));
    const cl_image_format format{CL_RGBA, CL_UNORM_INT8};
    set(index,
        created("clCreateImage2D", clCreateImage2D, context_,
                CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR, &format, side_, side_, 0, pixels.data()));
  }

  void launch() const {
    const bool is_flat = shape_.dimensions == 1;
    const std::size_t global[] = {is_flat ? side_ * side_ : side_, side_};
    const std::size_t local[] = {std::min<std::size_t>(global[0], is_flat ? 256 : 16), 16};
    require(clEnqueueNDRangeKernel(queue_, kernel_, shape_.dimensions, nullptr, global, local, 0,
                                   nullptr, nullptr),
            "clEnqueueNDRangeKernel");
    require(clFinish(queue_), "clFinish");
  }

  // The best of several, each of so many launches.
  double time_launches(int count) const {
    double best = HUGE_VAL;
    for (const auto end = Clock::now() + measuring_time; Clock::now() < end;) {
      const auto start = Clock::now();
      for (int launches = 0; launches < count; ++launches) launch();
      best = std::min(best, seconds_since(start) / count);
    }
    return best;
  }

  double checksum() const {
    std::vector<float> results(side_ * side_);
    require(clEnqueueReadBuffer(queue_, buffers_.back(), CL_TRUE, 0, results.size() * sizeof(float),
                                results.data(), 0, nullptr, nullptr),
            "clEnqueueReadBuffer");
    double sum = 0;
    for (std::size_t index = 0; index < results.size(); ++index)
      sum += results[index] * static_cast<double>(index % 7 + 1);
    return sum;
  }

 private:
  template <typename T>
  void set(cl_uint index, const T& value) const {
    // NOLINTNEXTLINE(bugprone-sizeof-expression): the argument may be a handle
    require(clSetKernelArg(kernel_, index, sizeof value, &value), "clSetKernelArg");
  }

  // A large one in parts, so that the host needs next to no memory. A small one at once, since
  // Oclgrind takes the rest of a buffer that is written in parts for uninitialised.
  template <typename Next>
  cl_mem filled(Next next) const {
    std::vector<decltype(next())> part(std::min<std::size_t>(side_ * side_, 1 << 20));
    const std::size_t part_bytes = part.size() * sizeof part[0];
    const std::size_t bytes = side_ * side_ * sizeof part[0];
    cl_mem buffer =
        created("clCreateBuffer", clCreateBuffer, context_, CL_MEM_READ_WRITE, bytes, nullptr);
    for (std::size_t offset = 0; offset < bytes; offset += part_bytes) {
      std::ranges::generate(part, next);
      require(clEnqueueWriteBuffer(queue_, buffer, CL_TRUE, offset, part_bytes, part.data(), 0,
                                   nullptr, nullptr),
              "clEnqueueWriteBuffer");
    }
    return buffer;
  }

  const Shape& shape_;
  std::size_t side_;
  std::minstd_rand random_;
  cl_device_id device_ = nullptr;
  cl_context context_ = nullptr;
  cl_command_queue queue_ = nullptr;
  std::vector<cl_mem> buffers_;
  std::string source_;
  cl_kernel kernel_ = nullptr;
};

}  // namespace

Measurement time_kernel(const Shape& shape, std::size_t side) {
  Bench bench(shape, side);
  bench.build();
  const auto start = Clock::now();
  bench.launch();
  const double first = seconds_since(start);
  const double checksum = bench.checksum();
  // An interpreter compiles nothing, and is too slow to run again.
  return {std::getenv("OCLGRIND_DATA_RACES") ? first : bench.time_launches(1), checksum};
}

Measurement time_tiny_launch() {
  Bench bench(shapes[0], 8);
  bench.build();
  bench.launch();
  return {bench.time_launches(200), bench.checksum()};
}

Measurement time_first_launch() {
  Bench bench(shapes[1], 32);
  const auto start = Clock::now();
  bench.build();
  bench.launch();
  return {seconds_since(start), bench.checksum()};
}

Measurement weigh_memory(const Shape& shape) {
  constexpr std::size_t side = 8192;
  constexpr double allowance = 200e6;
  Bench bench(shape, side);
  bench.build();
  bench.launch();
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  return {(static_cast<double>(usage.ru_maxrss) * 1024 - allowance) /
          (4.0 * sizeof(float) * side * side)};
}

}  // namespace gpumock::bench
