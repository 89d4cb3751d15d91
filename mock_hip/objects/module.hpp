// Loaded code objects and their kernels.
#pragma once

#include <map>

#include "cuda_hip/module_variable.hpp"
#include "device_code/amdgpu/code_object.hpp"
#include "mock_hip/objects/memory.hpp"

namespace gpumock::hip {

class Function : public core::Object {
 public:
  KNOWN_BY(hipFunction_t, "unloaded", "f", hipErrorInvalidHandle);

  Function(Device& device, device_code::KernelSignature signature);

  Device& device() const { return device_; }
  const device_code::KernelSignature& signature() const { return signature_; }
  const std::string& source_name() const { return source_name_; }
  size_t max_threads() const;
  size_t max_dynamic_shared_bytes() const;

 private:
  Device& device_;
  device_code::KernelSignature signature_;
  std::string source_name_;
};

class Module : public core::Object {
 public:
  KNOWN_BY(hipModule_t, "unloaded", "module", hipErrorNotFound);

  Module(Device& device, device_code::ModuleInterface code);
  ~Module() override;
  // These release the lock meanwhile.
  static Result<Module&> load(const void* image, Device& device);
  static Result<Module&> load_file(const std::string& path, Device& device);

  // Each is made on first need, and ends with the module. A name that it lacks fails with
  // hipErrorNotFound, and no finding.
  Result<Function&> function(const std::string& name);
  Result<Memory&> variable(const std::string& name);  // releases the lock meanwhile

 private:
  void on_death() override;

  Device& device_;
  device_code::ModuleInterface code_;
  std::map<std::string, Function*> functions_;
  std::map<std::string, cuda_hip::ModuleVariable> variables_;
};

}  // namespace gpumock::hip
