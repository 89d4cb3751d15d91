#include "benchmarks/engine/measurements.hpp"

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

#include "benchmarks/engine/driver.hpp"

namespace gpumock::bench {
namespace {

using Clock = std::chrono::steady_clock;

// Long enough for an engine that optimises what is hot to have done so.
constexpr std::chrono::milliseconds measuring_time{400};

double seconds_since(Clock::time_point start) {
  return std::chrono::duration<double>(Clock::now() - start).count();
}

// Either of them is chosen by the environment, as each OpenCL driver is.
std::unique_ptr<Driver> chosen_driver() {
#ifdef PTX_DIR
  if (std::getenv(cuda_variable)) return make_cuda_driver();
#endif
  return make_opencl_driver();
}

std::string text_of(const Shape& shape) {
  const char* name = shape.is_tuned ? "tuned" : "held_out";
  std::string path = fmt::format("{}/{}.cl", KERNELS_DIR, name);
#ifdef PTX_DIR
  if (std::getenv(cuda_variable)) path = fmt::format("{}/{}.ptx", PTX_DIR, name);
#endif
  std::ostringstream text;
  text << std::ifstream(path).rdbuf();
  return text.str();
}

class Bench {
 public:
  Bench(const Shape& shape, std::size_t side) : shape_(shape), side_(side), text_(text_of(shape)) {
    const auto fraction = [this] { return static_cast<float>(random_() % 1024) / 1024; };
    add_filled(fraction);
    add_filled(fraction);
    add_filled([this] { return static_cast<int>(random_() % (side_ * side_)); });
    add_filled([] { return 0.0F; });
  }

  void build() { driver_->build(shape_, text_, static_cast<int>(side_)); }

  void launch() const {
    if (shape_.dimensions == 2) return driver_->launch_and_wait(2, {side_, side_}, {16, 16});
    driver_->launch_and_wait(1, {side_ * side_, 1}, {std::min<std::size_t>(side_ * side_, 256), 1});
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
    driver_->read(std::as_writable_bytes(std::span(results)));
    double sum = 0;
    for (std::size_t index = 0; index < results.size(); ++index)
      sum += results[index] * static_cast<double>(index % 7 + 1);
    return sum;
  }

 private:
  // A large one in parts, so that the host needs next to no memory. A small one at once, since
  // Oclgrind takes the rest of a buffer that is written in parts for uninitialised.
  template <typename Next>
  void add_filled(Next next) const {
    std::vector<decltype(next())> part(std::min<std::size_t>(side_ * side_, 1 << 20));
    driver_->add_buffer(side_ * side_ * sizeof part[0]);
    for (std::size_t first = 0; first < side_ * side_; first += part.size()) {
      std::ranges::generate(part, next);
      driver_->write(first * sizeof part[0], std::as_bytes(std::span(part)));
    }
  }

  const Shape& shape_;
  std::size_t side_;
  std::string text_;
  std::minstd_rand random_;
  std::unique_ptr<Driver> driver_ = chosen_driver();
};

}  // namespace

void require(int code, const char* call) {
  if (code != 0) throw std::runtime_error(fmt::format("{} returned {}", call, code));
}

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
