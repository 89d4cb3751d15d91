// The OpenCL C front end. These functions are thread-safe, and take none of core's locks.
#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "device_code/spirv/module.hpp"
#include "engine/cache.hpp"
#include "mock_opencl/compiler/module.hpp"

namespace gpumock::opencl::compiler {

// What a device lets a program use.
struct Target {
  std::vector<std::string> extensions;      // cl_khr_fp64
  std::vector<std::string> features;        // __opencl_c_images
  std::vector<unsigned> language_versions;  // 120 for OpenCL C 1.2
  unsigned device_version = 300;            // the value of __OPENCL_VERSION__
  bool has_images = true;

  bool operator==(const Target&) const = default;
};

using Header = engine::SourceFile;

struct CompileRequest {
  std::string source;
  std::string options;
  std::vector<Header> headers;
  Target target;
  engine::Cache cache;
};

enum class Verdict { success, invalid_options, failure };

struct Outcome {
  Verdict verdict = Verdict::failure;
  std::string log;
  Module module;
};

Outcome compile(const CompileRequest& request);
// The options of the language mean nothing to SPIR-V, but must be well formed.
Outcome compile_il(std::span<const std::byte> il,
                   std::span<const device_code::spirv::Specialization> values,
                   std::string_view options, const engine::Cache& cache);
// Checks the options of a build against the device, and gives the binary as it is.
Outcome reuse_binary(const Module& binary, std::string_view options, const Target& target);
Outcome link(std::span<const std::shared_ptr<const Module>> inputs, std::string_view options,
             const engine::Cache& cache);
// Completes a build, which began with one of the first three.
Outcome link_alone(Outcome compiled);

std::vector<std::byte> to_binary(const Module& module);
std::optional<Module> from_binary(std::span<const std::byte> binary);

}  // namespace gpumock::opencl::compiler
