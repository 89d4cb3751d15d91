#include "unittests/engine/direct_launch.hpp"

#include <fmt/core.h>

#include "core/os/lock.hpp"
#include "mock_opencl/compiler/compiler.hpp"

namespace engine_tests {
namespace core = gpumock::core;

std::shared_ptr<const gpumock::engine::Module> module_of(const std::string& source,
                                                         const std::string& options) {
  namespace compiler = gpumock::opencl::compiler;
  compiler::Outcome built = compiler::link_alone(compiler::compile(
      {.source = source,
       .options = "-w -cl-std=CL3.0 " + options,
       .target = {.extensions = {"cl_khr_fp64", "cl_khr_subgroups"},
                  .features = {"__opencl_c_fp64", "__opencl_c_int64", "__opencl_c_subgroups",
                               "__opencl_c_work_group_collective_functions"},
                  .language_versions = {300}},
       .cache = gpumock::engine::Cache()}));
  if (built.verdict != compiler::Verdict::success) throw std::runtime_error(built.log);
  return std::make_shared<compiler::Module>(std::move(built.module));
}

std::vector<std::string> findings_in(const core::RunResult& result) {
  std::vector<std::string> findings;
  findings.reserve(result.mishaps.size());
  for (const core::RunResult::Mishap& mishap : result.mishaps)
    findings.push_back(fmt::format("{} times: {}", mishap.count, mishap.message));
  std::ranges::sort(findings);
  return findings;
}

DirectLaunch::~DirectLaunch() {
  const core::MachineLock lock;
  buffers.clear();
}

std::byte* DirectLaunch::add_buffer(std::size_t size) {
  const core::MachineLock lock;
  core::Storage& storage = *buffers.emplace_back(std::make_unique<core::Storage>(size));
  storage.define_all();
  launch.arguments.push_back(
      {.is_memory = true, .is_handle = true, .memory = {.storage = &storage}, .memory_size = size});
  return storage.bytes();
}

core::RunResult DirectLaunch::run(const std::shared_ptr<const gpumock::engine::Module>& module,
                                  Code wanted, std::size_t sub_group_size) const {
  const gpumock::engine::Kernel code(module, module->kernels.at(0), sub_group_size,
                                     {gpumock::engine::Cache(), /*has_shadow=*/true});
  const auto tile = wanted == Code::for_its_group_size && code.cheap_variant().plan.needs_groups
                        ? launch.geometry.local_size
                        : gpumock::device_code::Extents{};
  if (wanted != Code::cheap && !code.optimise_if_due(tile, {}, std::chrono::hours(1)))
    throw std::runtime_error("it cannot be optimised");
  return code.run(launch);
}

}  // namespace engine_tests
