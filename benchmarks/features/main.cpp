// feature_work DRIVER FEATURE SIZE [once]: prints the best time in seconds, or only does the work.
#include <algorithm>
#include <chrono>
#include <cstdio>
#include <stdexcept>

#include "benchmarks/device.hpp"
#include "benchmarks/features/work.h"

namespace {

using Seconds = std::chrono::duration<double>;

constexpr Seconds time_to_repeat{0.3};
constexpr int least_repetitions = 3;
constexpr int not_in_this_api_status = 77;

}  // namespace

int main(int argc, char** argv) try {
  if (argc < 4) throw std::runtime_error("usage: feature_work DRIVER FEATURE SIZE [once]");
  open_driver(argv[1]);
  const std::size_t size = std::stoul(argv[3]);
  do_feature(argv[2], size);
  if (argc > 4) return 0;
  Seconds best = Seconds::max();
  Seconds total{};
  for (int done = 0; done < least_repetitions || total < time_to_repeat; ++done) {
    const auto start = std::chrono::steady_clock::now();
    do_feature(argv[2], size);
    const Seconds taken = std::chrono::steady_clock::now() - start;
    best = std::min(best, taken);
    total += taken;
  }
  std::printf("%g\n", best.count());
  return 0;
} catch (const gpumock::bench::NotInThisApi&) {
  return not_in_this_api_status;
} catch (const std::exception& error) {
  std::fprintf(stderr, "feature_work: %s\n", error.what());
  return 2;
}
