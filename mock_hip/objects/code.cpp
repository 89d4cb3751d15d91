#include "mock_hip/objects/code.hpp"

#include "core/sim/launches.hpp"
#include "engine/front_ends.hpp"

namespace gpumock::hip {
namespace {

constexpr const char* only_machine_code =
    "its module has it only as machine code, and gpumock runs only LLVM bitcode and SPIR-V. If you "
    "compile it, keep the bitcode with -Xclang -fembed-bitcode=all. If not, use --device-code skip "
    "if the test needs no result of it";

engine::Built translate(const device_code::amdgpu::Image& image, const engine::Cache& cache) {
  if (!image.bitcodes.empty()) return engine::translate_amdgpu(image.bitcodes, cache);
  if (!image.spirv.empty()) return engine::translate_amdgpu_spirv(image.spirv, cache);
  return {.log = only_machine_code};
}

}  // namespace

device_code::ImageOrRefusal<Code> read_code(device_code::Bytes image, const std::string& target,
                                            const engine::Cache& cache) {
  device_code::amdgpu::Outcome loaded = device_code::amdgpu::load(image, target);
  if (loaded.code != device_code::codes::success) return {loaded.code, loaded.reason};
  engine::Built built = translate(loaded.image, cache);
  auto& machine_code = loaded.image.machine_code;
  if (!built.module && !machine_code)
    return {device_code::codes::invalid_image, "the image cannot be loaded, because " + built.log};
  Code code{machine_code ? std::move(*machine_code) : device_code::ModuleInterface(*built.module)};
  if (!built.module) code.why_not_run = std::move(built.log);
  code.program =
      std::make_shared<engine::Module>(std::move(built.module).value_or(engine::Module{}));
  for (const auto& kernel : code.interface.kernels) core::note_kernel(kernel.name);
  return {.image = std::move(code)};
}

}  // namespace gpumock::hip
