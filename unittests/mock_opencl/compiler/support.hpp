// What the tests of the OpenCL C front end share.
#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <string>

#include "mock_opencl/compiler/compiler.hpp"

namespace gpumock::opencl::compiler::test {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

inline CompileRequest request(std::string source, std::string options = "") {
  return {.source = std::move(source),
          .options = std::move(options),
          .target = {.extensions = {"cl_khr_fp16", "cl_khr_fp64", "cl_khr_3d_image_writes"},
                     .features = {"__opencl_c_fp64", "__opencl_c_int64", "__opencl_c_images",
                                  "__opencl_c_3d_image_writes", "__opencl_c_read_write_images"},
                     .language_versions = {100, 110, 120, 300}},
          .cache = engine::Cache()};
}

inline Outcome build(const CompileRequest& program) { return link_alone(compile(program)); }

inline Outcome build(const Module& binary, std::string_view options, const Target& target) {
  return link_alone(reuse_binary(binary, options, target));
}

inline Outcome link_all(const std::vector<Module>& inputs, std::string_view options = "") {
  std::vector<std::shared_ptr<const Module>> pointers;
  pointers.reserve(inputs.size());
  for (const Module& input : inputs) pointers.push_back(std::make_shared<Module>(input));
  return link(pointers, options, engine::Cache());
}

inline testing::AssertionResult ends_in(const Outcome& outcome, Verdict verdict,
                                        std::string_view in_log) {
  const bool log_fits =
      in_log.empty() ? outcome.log.empty() : outcome.log.find(in_log) != std::string::npos;
  return testing::AssertionResult{outcome.verdict == verdict && log_fits}
         << "the verdict is " << static_cast<int>(outcome.verdict) << ", and the log:\n"
         << outcome.log;
}

inline testing::AssertionResult is_clean(const Outcome& outcome) {
  return ends_in(outcome, Verdict::success, "");
}

inline testing::AssertionResult fails(const Outcome& outcome, std::string_view in_log) {
  return ends_in(outcome, Verdict::failure, in_log);
}

// A program that compiles only if the preprocessor finds the condition true.
inline std::string requiring(const std::string& condition) {
  return "#if !(" + condition + ")\n#error condition is false\n#endif\n";
}

}  // namespace gpumock::opencl::compiler::test
