// A kernel's cheap code, its optimised code and a twin that records its own accesses must agree.
// These tests drive the engine directly, since no API chooses the code or shows a footprint.
#include <fmt/core.h>
#include <gmock/gmock.h>

#include <cstring>

#include "core/os/lock.hpp"
#include "engine/run/kernel.hpp"
#include "mock_opencl/compiler/compiler.hpp"
#include "unittests/engine/random_kernel.hpp"

namespace engine_tests {
namespace {

namespace core = gpumock::core;
namespace compiler = gpumock::opencl::compiler;

using Plane = RandomKernel::Plane;
constexpr std::size_t plane_bytes = RandomKernel::plane_bytes;

enum class Code : std::uint8_t { cheap, for_its_group_size, for_any_group_size };

struct Observed {
  std::array<std::vector<std::uint32_t>, 3> values;
  std::vector<std::string> findings;
  std::vector<std::uint8_t> footprint;  // laid out as the record is
  std::vector<std::uint8_t> record;
};

std::shared_ptr<const gpumock::engine::Module> module_of(const RandomKernel& kernel,
                                                         const std::string& options) {
  compiler::Outcome built = compiler::link_alone(compiler::compile(
      {.source = kernel.source,
       .options = "-w -cl-std=CL3.0 " + options,
       .target = {.extensions = {"cl_khr_fp64", "cl_khr_subgroups"},
                  .features = {"__opencl_c_fp64", "__opencl_c_int64", "__opencl_c_subgroups",
                               "__opencl_c_work_group_collective_functions"},
                  .language_versions = {300}},
       .cache = gpumock::engine::Cache()}));
  if (built.verdict != compiler::Verdict::success) throw std::runtime_error(built.log);
  return std::make_shared<compiler::Module>(std::move(built.module));
}

class DirectLaunch {
 public:
  explicit DirectLaunch(const RandomKernel& kernel) : kernel_(kernel) {
    launch_.geometry = {kernel.dimensions, kernel.global_size, kernel.local_size, kernel.offset};
    for (const auto& words : kernel.buffers)
      std::memcpy(add_buffer(4 * words.size()), words.data(), 4 * words.size());
    add_buffer(Plane::missed * plane_bytes + 1);
    launch_.arguments.push_back({.local_size = kernel.shared_bytes});
    for (const int number : {0, 3}) {
      const auto bytes = std::as_bytes(std::span(&number, 1));
      launch_.arguments.push_back({.bytes = {bytes.begin(), bytes.end()}, .is_value = true});
    }
  }
  DirectLaunch(const DirectLaunch&) = delete;
  DirectLaunch& operator=(const DirectLaunch&) = delete;
  ~DirectLaunch() {
    const core::MachineLock lock;
    buffers_.clear();
  }

  Observed run(const std::shared_ptr<const gpumock::engine::Module>& module, Code wanted) {
    const gpumock::engine::Kernel code(module, module->kernels.at(0), 32, gpumock::engine::Cache());
    const auto tile = wanted == Code::for_its_group_size && code.cheap_variant().plan.needs_groups
                          ? kernel_.local_size
                          : gpumock::device_code::Extents{};
    if (wanted != Code::cheap && !code.optimise_if_due(tile, {}, std::chrono::hours(1)))
      throw std::runtime_error("it cannot be optimised");
    const core::RunResult result = code.run(launch_);
    EXPECT_FALSE(result.has_failed || result.rest);

    Observed seen{kernel_.buffers};
    for (std::size_t which = 0; which < seen.values.size(); ++which)
      std::memcpy(seen.values[which].data(), buffers_[which]->bytes(), buffers_[which]->size());
    for (const core::RunResult::Mishap& mishap : result.mishaps)
      seen.findings.push_back(fmt::format("{} times: {}", mishap.count, mishap.message));
    std::ranges::sort(seen.findings);
    seen.record.resize(buffers_.back()->size());
    std::memcpy(seen.record.data(), buffers_.back()->bytes(), seen.record.size());
    seen.footprint.resize(seen.record.size());
    for (const core::Access& access : result.footprint) mark(access, seen.footprint);
    seen.footprint.back() = seen.findings.empty() ? 0 : 1;
    return seen;
  }

 private:
  std::byte* add_buffer(std::size_t size) {
    const core::MachineLock lock;
    core::Storage& storage = *buffers_.emplace_back(std::make_unique<core::Storage>(size));
    launch_.arguments.push_back({.is_memory = true,
                                 .is_handle = true,
                                 .memory = {.storage = &storage},
                                 .memory_size = size});
    return storage.bytes();
  }

  void mark(const core::Access& access, std::vector<std::uint8_t>& planes) const {
    if (access.bytes == buffers_.back().get()) return;
    const Plane plane = access.kind == core::AccessKind::atomic  ? Plane::changes_of_sums
                        : access.kind == core::AccessKind::write ? Plane::writes_of_out
                        : access.bytes == buffers_[0].get()      ? Plane::reads_of_in
                                                                 : Plane::reads_of_out;
    constexpr std::size_t buffer_of[] = {0, 1, 1, 2};
    EXPECT_EQ(access.bytes, buffers_[buffer_of[plane]].get());
    const auto fill = [&](core::ByteRange range) {
      std::memset(&planes[plane * plane_bytes + range.begin], 1, range.end - range.begin);
    };
    if (!access.scattered) return fill({access.offset, access.offset + access.shape.extent.width});
    for (auto run = access.scattered->first_run_in({0, SIZE_MAX}); run;
         run = access.scattered->first_run_in({run->end, SIZE_MAX}))
      fill(*run);
  }

  const RandomKernel& kernel_;
  std::vector<std::unique_ptr<core::Storage>> buffers_;
  core::Launch launch_{"k"};
};

// A read of bytes that the launch also writes changes no verdict, and need not be made.
testing::AssertionResult has_same_bytes(const std::vector<std::uint8_t>& footprint,
                                        const std::vector<std::uint8_t>& record) {
  if (footprint == record) return testing::AssertionSuccess();
  for (std::size_t at = 0; at < record.size(); ++at) {
    if (footprint[at] == record[at] ||
        (at / plane_bytes == Plane::reads_of_out && record[at + plane_bytes] != 0))
      continue;
    return testing::AssertionFailure() << "byte " << at % plane_bytes << " of plane "
                                       << at / plane_bytes << " should be " << int{record[at]};
  }
  return testing::AssertionSuccess();
}

// Returns how many of the kernels had findings.
int compare_variants(Flavour flavour) {
  int with_findings = 0;
  for (const unsigned seed : chosen_seeds(12)) {
    const RandomKernel kernel = random_kernel(seed, flavour);
    const auto module = module_of(kernel, "");
    const Observed cheap = DirectLaunch(kernel).run(module, Code::cheap);
    const Observed optimised = DirectLaunch(kernel).run(
        module, seed % 3 == 0 ? Code::for_any_group_size : Code::for_its_group_size);
    const Observed twin = DirectLaunch(kernel).run(module_of(kernel, "-DRECORD"), Code::cheap);

    SCOPED_TRACE(fmt::format("seed {}: {}", seed, kernel.describe()));
    EXPECT_TRUE(cheap.values == twin.values);
    EXPECT_TRUE(optimised.values == cheap.values);
    EXPECT_EQ(optimised.findings, cheap.findings);
    EXPECT_TRUE(has_same_bytes(cheap.footprint, twin.record));
    EXPECT_TRUE(has_same_bytes(optimised.footprint, twin.record));
    if (!cheap.findings.empty()) ++with_findings;
  }
  return with_findings;
}

TEST(EngineVariants, AgreeOnCorrectKernels) { EXPECT_EQ(compare_variants(Flavour::any), 0); }

TEST(EngineVariants, AgreeOnKernelsThatOverrun) {
  EXPECT_GT(compare_variants(Flavour::overrunning), 0);
}

}  // namespace
}  // namespace engine_tests
