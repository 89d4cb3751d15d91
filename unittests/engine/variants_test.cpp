// A kernel's cheap code, its optimised code and a twin that records its own accesses must agree.
#include <fmt/core.h>
#include <gmock/gmock.h>

#include <cstring>

#include "unittests/engine/direct_launch.hpp"
#include "unittests/engine/random_kernel.hpp"

namespace engine_tests {
namespace {

namespace core = gpumock::core;

using Plane = RandomKernel::Plane;
constexpr std::size_t plane_bytes = RandomKernel::plane_bytes;

struct Observed {
  std::array<std::vector<std::uint32_t>, 3> values;
  std::vector<std::string> findings;
  std::vector<std::uint8_t> footprint;  // laid out as the record is
  std::vector<std::uint8_t> record;
};

class RandomLaunch : DirectLaunch {
 public:
  explicit RandomLaunch(const RandomKernel& kernel) : kernel_(kernel) {
    launch.geometry = {kernel.dimensions, kernel.global_size, kernel.local_size, kernel.offset};
    for (const auto& words : kernel.buffers)
      std::memcpy(add_buffer(4 * words.size()), words.data(), 4 * words.size());
    add_buffer(Plane::missed * plane_bytes + 1);
    launch.arguments.push_back({.local_size = kernel.shared_bytes});
    for (const int number : {0, 3}) {
      const auto bytes = std::as_bytes(std::span(&number, 1));
      launch.arguments.push_back({.bytes = {bytes.begin(), bytes.end()}, .is_value = true});
    }
  }

  Observed run(const std::shared_ptr<const gpumock::engine::Module>& module, Code wanted) {
    const core::RunResult result = DirectLaunch::run(module, wanted, 32);
    EXPECT_FALSE(result.has_failed || result.rest);

    Observed seen{kernel_.buffers};
    for (std::size_t which = 0; which < seen.values.size(); ++which)
      std::memcpy(seen.values[which].data(), buffers[which]->bytes(), buffers[which]->size());
    seen.findings = findings_in(result);
    seen.record.resize(buffers.back()->size());
    std::memcpy(seen.record.data(), buffers.back()->bytes(), seen.record.size());
    seen.footprint.resize(seen.record.size());
    for (const core::Access& access : result.footprint) mark(access, seen.footprint);
    seen.footprint.back() = seen.findings.empty() ? 0 : 1;
    return seen;
  }

 private:
  void mark(const core::Access& access, std::vector<std::uint8_t>& planes) const {
    if (access.bytes == buffers.back().get()) return;
    const Plane plane = access.kind == core::AccessKind::atomic  ? Plane::changes_of_sums
                        : access.kind == core::AccessKind::write ? Plane::writes_of_out
                        : access.bytes == buffers[0].get()       ? Plane::reads_of_in
                                                                 : Plane::reads_of_out;
    constexpr std::size_t buffer_of[] = {0, 1, 1, 2};
    EXPECT_EQ(access.bytes, buffers[buffer_of[plane]].get());
    const auto fill = [&](core::ByteRange range) {
      std::memset(&planes[plane * plane_bytes + range.begin], 1, range.end - range.begin);
    };
    if (!access.scattered) return fill({access.offset, access.offset + access.shape.extent.width});
    for (auto run = access.scattered->first_run_in({0, SIZE_MAX}); run;
         run = access.scattered->first_run_in({run->end, SIZE_MAX}))
      fill(*run);
  }

  const RandomKernel& kernel_;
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
    const auto module = module_of(kernel.source, "");
    const Observed cheap = RandomLaunch(kernel).run(module, Code::cheap);
    const Observed optimised = RandomLaunch(kernel).run(
        module, seed % 3 == 0 ? Code::for_any_group_size : Code::for_its_group_size);
    const Observed twin =
        RandomLaunch(kernel).run(module_of(kernel.source, "-DRECORD"), Code::cheap);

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
