// Random kernels give what another implementation gives, in the same process.
#include "unittests/engine/random_kernel.hpp"
#include "unittests/engine/support.hpp"

namespace engine_tests {
namespace {

std::vector<Ints> values_from(cl_platform_id platform, const RandomKernel& kernel) {
  Gpu gpu(platform);
  const auto used = [&](const auto& sizes) {
    return std::vector(sizes.begin(), sizes.begin() + kernel.dimensions);
  };
  cl_mem out = gpu.buffer(kernel.buffers[1]);
  cl_mem sums = gpu.buffer(kernel.buffers[2]);
  check(gpu.run(gpu.kernel_of(gpu.built(gpu.unbuilt(kernel.source), "-w -cl-std=CL1.2")),
                {used(kernel.global_size), used(kernel.local_size), used(kernel.offset)},
                gpu.buffer(kernel.buffers[0]), out, sums, cl_mem{}, Local{kernel.shared_bytes}, 0,
                3));
  return {gpu.read(out), gpu.read(sums)};
}

using EngineBesidePocl = gpumock::FakeTest;

TEST_F(EngineBesidePocl, RandomKernelsGiveTheSameValues) {
  GPUMOCK_NEEDS_REAL_ICD("libpocl.so.2");
  for (const unsigned seed : chosen_seeds(3)) {
    const RandomKernel kernel = random_kernel(seed, Flavour::portable);
    EXPECT_TRUE(values_from(platform_named("gpumock"), kernel) ==
                values_from(platform_named("Portable"), kernel))
        << "seed " << seed << ": " << kernel.describe();
  }
}

}  // namespace
}  // namespace engine_tests
