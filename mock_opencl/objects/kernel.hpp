#pragma once

#include <optional>
#include <set>
#include <vector>

#include "core/sim/command.hpp"
#include "mock_opencl/objects/program.hpp"

namespace gpumock::opencl {

class Kernel : public core::Object {
 public:
  KNOWN_BY(cl_kernel, "released", "kernel", CL_INVALID_KERNEL);

  // A kernel does not retain its arguments, so `object` may be dead by the time of a launch.
  struct BoundArgument {
    core::Argument value;
    Ref<core::Object> object;
  };

  // What it reaches through pointers which are not arguments.
  struct IndirectMemory {
    std::vector<Ref<core::Object>> svm;
    std::vector<Ref<core::Object>> usm;
    std::set<const core::Kind*> usm_kinds;  // any allocation of these
  };

  Kernel(Program& program, device_code::KernelSignature signature);

  Kernel& clone() const;

  Program& program() const { return program_; }
  Context& context() const { return program_.context(); }
  const device_code::KernelSignature& signature() const { return signature_; }
  const char* name() const { return signature_.name.c_str(); }
  const std::string& source_name() const { return source_name_; }
  size_t local_memory_size() const;
  size_t sub_group_size() const;
  Result<const device_code::Parameter&> parameter(cl_uint index) const;

  std::vector<std::optional<BoundArgument>> arguments;
  IndirectMemory indirect;

 private:
  void on_death() override { --program_.live_kernels; }

  Program& program_;
  device_code::KernelSignature signature_;
  std::string source_name_;
};

}  // namespace gpumock::opencl
