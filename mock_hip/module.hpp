// Loaded code objects and their kernels.
#pragma once

#include <map>

#include "mock_hip/code_object.hpp"
#include "mock_hip/memory.hpp"

namespace gpumock::hip {

class Function : public core::Object {
 public:
  using Handle = hipFunction_t;
  static constexpr core::Kind kind{"hipFunction_t", "unloaded"};
  static constexpr const char* role = "f";
  static constexpr hipError_t invalid = hipErrorInvalidHandle;

  Function(Device& device, KernelInfo info);

  Device& device() const { return device_; }
  const KernelInfo& info() const { return info_; }
  const std::string& source_name() const { return source_name_; }
  size_t max_threads() const;
  size_t max_dynamic_shared_bytes() const;

 private:
  Device& device_;
  KernelInfo info_;
  std::string source_name_;
};

class Module : public core::Object {
 public:
  using Handle = hipModule_t;
  static constexpr core::Kind kind{"hipModule_t", "unloaded"};
  static constexpr const char* role = "module";
  static constexpr hipError_t invalid = hipErrorNotFound;

  Module(Device& device, CodeObject code);
  static Result<Module&> load(core::images::Bytes image, Device& device);

  // Each is made on first need, and ends with the module. A name that it lacks fails with
  // hipErrorNotFound, and no finding.
  Result<Function&> function(const std::string& name);
  Result<Memory&> variable(const std::string& name);

 private:
  void on_death() override;

  Device& device_;
  CodeObject code_;
  std::map<std::string, Function*> functions_;
  std::map<std::string, Memory*> variables_;
};

// Memory that the application cannot free. `initial_bytes` may be empty.
Result<Memory&> allocate_variable(const std::string& name, Location location, size_t size,
                                  size_t alignment, core::images::Bytes initial_bytes,
                                  Device& device);

}  // namespace gpumock::hip
