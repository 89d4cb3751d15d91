// Times kernels on the fake OpenCL and CUDA beside PoCL and Oclgrind, in one run.
#include <fmt/core.h>
#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <filesystem>
#include <stdexcept>
#include <vector>

#include "benchmarks/engine/measurements.hpp"

namespace gpumock::bench {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view child_flag = "--measure";
constexpr int repetitions = 3;

// The variables that choose each driver.
const char* const all_checks = "OCL_ICD_VENDORS='" FAKE_ICD "' GPUMOCK_KERNEL_CHECKS=all";
const char* const bounds = "OCL_ICD_VENDORS='" FAKE_ICD "' GPUMOCK_KERNEL_CHECKS=bounds";
const char* const cuda = "KERNEL_BENCHMARKS_CUDA=1";
const char* const pocl = "OCL_ICD_VENDORS=libpocl.so.2";
const char* const pocl_on_one_thread = "OCL_ICD_VENDORS=libpocl.so.2 POCL_MAX_PTHREAD_COUNT=1";
const char* const oclgrind =
    "OCL_ICD_VENDORS='" OCLGRIND_ICD
    "' OCLGRIND_DATA_RACES=1 OCLGRIND_UNINITIALIZED=1 OCLGRIND_NUM_THREADS=1";
// Its check for uninitialised values crashes on a kernel that reads an image.
const char* const oclgrind_for_images =
    "OCL_ICD_VENDORS='" OCLGRIND_ICD "' OCLGRIND_DATA_RACES=1 OCLGRIND_NUM_THREADS=1";

#ifdef PTX_DIR
constexpr bool has_cuda = true;
#else
constexpr bool has_cuda = false;
#endif

void keep_to_one_processor() {
  cpu_set_t one;
  CPU_ZERO(&one);
  CPU_SET(sched_getcpu(), &one);
  sched_setaffinity(0, sizeof one, &one);
}

Measurement measure_here(std::string_view what, const Shape& shape) {
  if (what == "tiny") return time_tiny_launch();
  if (what == "first") return time_first_launch();
  if (what == "memory") return weigh_memory(shape);
  if (what != "parallel") keep_to_one_processor();
  return time_kernel(shape, what == "small" ? shape.small_side : shape.side);
}

class Comparison {
 public:
  Comparison() {
    setenv("XDG_CACHE_HOME", caches_.c_str(), 1);
    setenv("KERNEL_BENCHMARKS", fs::read_symlink("/proc/self/exe").c_str(), 1);
    unsetenv("OCL_ICD_FILENAMES");
  }
  Comparison(const Comparison&) = delete;
  Comparison& operator=(const Comparison&) = delete;
  ~Comparison() { fs::remove_all(caches_); }

  // The best figure of each driver. They take turns, so that a busy moment is not one driver's
  // alone.
  std::vector<double> best_of(const std::vector<const char*>& drivers, const char* what,
                              const Shape& shape, int times = repetitions,
                              bool is_cold = false) const {
    std::vector<double> best(drivers.size(), HUGE_VAL);
    for (int time = 0; time < times; ++time) {
      std::vector<double> checksums;
      for (std::size_t index = 0; index < drivers.size(); ++index) {
        if (is_cold) fs::remove_all(caches_);
        const auto [figure, checksum] = in_child(drivers[index], what, shape);
        best[index] = std::min(best[index], figure);
        if (std::abs(checksum -
                     checksums.emplace_back(checksums.empty() ? checksum : checksums[0])) >
            1e-3 * std::abs(checksum))
          throw std::runtime_error(
              fmt::format("{} has other results with {}", shape.kernel, drivers[index]));
      }
    }
    return best;
  }

 private:
  static Measurement in_child(const char* driver, const char* what, const Shape& shape) {
    const std::string command = fmt::format("{} \"$KERNEL_BENCHMARKS\" {} {} {}", driver,
                                            child_flag, what, &shape - shapes);
    std::FILE* child = popen(command.c_str(), "r");  // NOLINT(bugprone-command-processor)
    Measurement measurement;
    const bool has_answered = child && std::fread(&measurement, sizeof measurement, 1, child) == 1;
    if (!child || pclose(child) != 0 || !has_answered)
      throw std::runtime_error("this failed: " + command);
    return measurement;
  }

  fs::path caches_ = fs::temp_directory_path() / fmt::format("gpumock-bench-{}", getpid());
};

void print_row(std::string_view title, double figure, double limit, bool is_least = false) {
  fmt::print("{:<62} {} {:<5} {:>8.3g}{}\n", title, is_least ? ">=" : "<=", limit, figure,
             (is_least ? figure >= limit : figure <= limit) ? "" : " !");
  std::fflush(stdout);
}

void compare_kernels(const Comparison& comparison, bool is_tuned) {
  fmt::print("\n{:<18}{:>9}{:>12}{:>12}{:>14}{:>14}\n", is_tuned ? "tuned" : "held out", "PoCL, ms",
             "all, x PoCL", "bounds", "x all cores", "Oclgrind, x");
  double all_logs = 0;
  double bounds_logs = 0;
  double least_lead = HUGE_VAL;
  int count = 0;
  for (const Shape& shape : shapes) {
    if (shape.is_tuned != is_tuned) continue;
    const auto times =
        comparison.best_of({pocl_on_one_thread, all_checks, bounds}, "kernel", shape);
    const double parallel = comparison.best_of({all_checks}, "parallel", shape, 2)[0];
    const auto small = comparison.best_of(
        {shape.reads_image() ? oclgrind_for_images : oclgrind, all_checks}, "small", shape, 1);
    fmt::print("{:<18}{:>9.2f}{:>12.2f}{:>12.2f}{:>14.2f}{:>14.0f}\n", shape.kernel, times[0] * 1e3,
               times[1] / times[0], times[2] / times[0], times[1] / parallel, small[0] / small[1]);
    std::fflush(stdout);
    all_logs += std::log(times[1] / times[0]);
    bounds_logs += std::log(times[2] / times[0]);
    least_lead = std::min(least_lead, small[0] / small[1]);
    ++count;
  }
  print_row("all checks, x PoCL, geometric mean", std::exp(all_logs / count), 10);
  print_row("bounds, x PoCL, geometric mean", std::exp(bounds_logs / count), 2);
  print_row("Oclgrind, x all checks, at least", least_lead, 100, true);
}

void compare_cuda_kernels(const Comparison& comparison) {
  fmt::print("\n{:<18}{:>9}{:>12}\n", "CUDA", "PoCL, ms", "x PoCL");
  double logs = 0;
  int count = 0;
  for (const Shape& shape : shapes) {
    if (shape.reads_image()) continue;
    const auto times = comparison.best_of({pocl_on_one_thread, cuda}, "kernel", shape);
    fmt::print("{:<18}{:>9.2f}{:>12.2f}\n", shape.kernel, times[0] * 1e3, times[1] / times[0]);
    logs += std::log(times[1] / times[0]);
    ++count;
  }
  print_row("CUDA, x PoCL, geometric mean", std::exp(logs / count), 10);
}

void compare_launches(const Comparison& comparison, const char* fake) {
  const auto print_ratio = [](std::string_view title, const std::vector<double>& times,
                              double limit) {
    print_row(fmt::format("{}, x PoCL ({:.3g} ms)", title, times[0] * 1e3), times[1] / times[0],
              limit);
  };
  fmt::print("\n");
  print_ratio("a tiny launch + wait", comparison.best_of({pocl, fake}, "tiny", shapes[0]), 0.25);
  print_ratio("first build + launch, empty cache",
              comparison.best_of({pocl, fake}, "first", shapes[0], repetitions, true), 0.25);
  print_ratio("first build + launch, warm cache",
              comparison.best_of({pocl, fake}, "first", shapes[0], 3 * repetitions), 1);
  if (fake == cuda) return;
  const Shape& scattered = *std::ranges::find(shapes, std::string_view("gather"), &Shape::kernel);
  const auto memory = comparison.best_of({all_checks, bounds}, "memory", scattered, 1);
  print_row("memory beyond 200 MB, x the 1 GiB of a gather, all checks", memory[0], 3);
  print_row("the same with bounds", memory[1], 1.25);
}

}  // namespace
}  // namespace gpumock::bench

int main(int argc, char** argv) try {
  using namespace gpumock::bench;
  if (argc == 4 && argv[1] == child_flag) {
    const Measurement measurement = measure_here(argv[2], shapes[std::stoul(argv[3])]);
    // Nothing has been released, which the fake would report at exit.
    _exit(write(STDOUT_FILENO, &measurement, sizeof measurement) == sizeof measurement ? 0 : 1);
  }
  const std::string_view part = argc > 1 ? argv[1] : "";
  if (argc > 2 || !(part.empty() || part == "tuned" || part == "held-out" || part == "launches" ||
                    (part == "cuda" && has_cuda)))
    throw std::runtime_error(
        "the one argument may be tuned, held-out, launches or, with nvcc, cuda");
  const Comparison comparison;
  if (part.empty() || part == "tuned") compare_kernels(comparison, true);
  if (part.empty() || part == "held-out") compare_kernels(comparison, false);
  if (part.empty() || part == "launches") compare_launches(comparison, all_checks);
  if (has_cuda && (part.empty() || part == "cuda")) {
    compare_cuda_kernels(comparison);
    compare_launches(comparison, cuda);
  }
  fmt::print("\n! misses its target\n");
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "kernel_benchmarks: %s\n", error.what());
  return 2;
}
