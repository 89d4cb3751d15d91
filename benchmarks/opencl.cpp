// Times common calls on every platform of one loader, and gives the fake's cost as a ratio.
#include <CL/cl.h>
#include <benchmark/benchmark.h>

#include <array>
#include <cstdio>
#include <map>
#include <string>
#include <vector>

#include <gpumock/control.h>

namespace {

struct Operation {
  const char* name;
  const char* stacks;
  void (*run)(benchmark::State&, cl_context, cl_command_queue);
};

void create_and_release(benchmark::State& state, cl_context context, cl_command_queue /*queue*/) {
  for ([[maybe_unused]] auto iteration : state) {
    clReleaseMemObject(clCreateBuffer(context, CL_MEM_READ_WRITE, 4096, nullptr, nullptr));
  }
}

void write_and_wait(benchmark::State& state, cl_context context, cl_command_queue queue) {
  const std::array<char, 64> bytes{};
  cl_mem buffer = clCreateBuffer(context, CL_MEM_READ_WRITE, bytes.size(), nullptr, nullptr);
  for ([[maybe_unused]] auto iteration : state) {
    clEnqueueWriteBuffer(queue, buffer, CL_TRUE, 0, bytes.size(), bytes.data(), 0, nullptr,
                         nullptr);
  }
  clReleaseMemObject(buffer);
}

constexpr Operation operations[] = {{"create + release", "on", create_and_release},
                                    {"create + release, stacks off", "off", create_and_release},
                                    {"64-byte write + wait", "on", write_and_wait}};

void measure(benchmark::State& state, const Operation& operation, cl_platform_id platform) {
  gpumock_set_option("stacks", operation.stacks);
  cl_device_id device = nullptr;
  clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, nullptr);
  cl_context context = clCreateContext(nullptr, 1, &device, nullptr, nullptr, nullptr);
  cl_command_queue queue = clCreateCommandQueueWithProperties(context, device, nullptr, nullptr);
  if (!queue) return state.SkipWithError("the platform gave no queue");
  operation.run(state, context, queue);
  clReleaseCommandQueue(queue);
  clReleaseContext(context);
}

class RatioReporter : public benchmark::ConsoleReporter {
 public:
  RatioReporter() : ConsoleReporter(OO_None) {}

  void ReportRuns(const std::vector<Run>& runs) override {
    ConsoleReporter::ReportRuns(runs);
    // With repetitions, the median replaces the single runs.
    for (const Run& run : runs) {
      if (run.run_type == Run::RT_Aggregate && run.aggregate_name != "median") continue;
      const std::string& name = run.run_name.function_name;
      const size_t slash = name.find('/');
      times_[name.substr(0, slash)][name.substr(slash + 1)] = run.GetAdjustedRealTime();
    }
  }

  void Finalize() override {
    for (const auto& [operation, by_platform] : times_) {
      const auto fake = by_platform.find("gpumock");
      for (const auto& [platform, time] : by_platform) {
        if (fake == by_platform.end() || platform == fake->first) continue;
        std::printf("%-30s %6.2f x %s\n", operation.c_str(), fake->second / time, platform.c_str());
      }
    }
  }

 private:
  std::map<std::string, std::map<std::string, double>> times_;
};

}  // namespace

int main(int argc, char** argv) {
  if (gpumock_select_drivers() != GPUMOCK_OK) {
    std::fprintf(stderr, "%s\n", gpumock_last_error());
    return 2;
  }
  cl_uint count = 0;
  clGetPlatformIDs(0, nullptr, &count);
  std::vector<cl_platform_id> platforms(count);
  clGetPlatformIDs(count, platforms.data(), nullptr);
  for (const Operation& operation : operations) {
    for (cl_platform_id platform : platforms) {
      char name[256]{};
      clGetPlatformInfo(platform, CL_PLATFORM_NAME, sizeof name - 1, name, nullptr);
      benchmark::RegisterBenchmark((std::string(operation.name) + "/" + name).c_str(), measure,
                                   operation, platform)
          ->UseRealTime();
    }
  }
  benchmark::Initialize(&argc, argv);
  if (benchmark::ReportUnrecognizedArguments(argc, argv)) return 2;
  RatioReporter reporter;
  benchmark::RunSpecifiedBenchmarks(&reporter);
}
