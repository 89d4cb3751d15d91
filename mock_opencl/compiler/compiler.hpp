// The OpenCL C front end. These functions are thread-safe, and take none of core's locks.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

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

struct Header {
  std::string name;
  std::string source;
};

struct CompileRequest {
  std::string source;
  std::string options;
  std::vector<Header> headers;
  Target target;
  std::string libclang;  // the library to open; empty to search for one
};

enum class Verdict { success, invalid_options, failure };

struct Outcome {
  Verdict verdict = Verdict::failure;
  std::string log;
  Module module;
};

Outcome compile(const CompileRequest& request);
Outcome link(std::span<const Module> inputs, std::string_view options);
// Compiles and links, taking the options of both steps.
Outcome build(const CompileRequest& request);
// Links a program binary into an executable, taking the options of both steps.
Outcome build(const Module& binary, std::string_view options, const Target& target);

// For SPIR-V, to which the options of the language mean nothing.
std::optional<Outcome> refuse_malformed_options(std::string_view options);

std::vector<unsigned char> to_binary(const Module& module);
std::optional<Module> from_binary(std::span<const unsigned char> binary);

}  // namespace gpumock::opencl::compiler
