// Loaded code objects and their kernels.
#pragma once

#include <map>

#include "engine/loaded_module.hpp"
#include "mock_hip/objects/code.hpp"
#include "mock_hip/objects/memory.hpp"

namespace gpumock::hip {

class Module;

class Function : public core::Object {
 public:
  KNOWN_BY(hipFunction_t, "unloaded", "f", hipErrorInvalidHandle);

  Function(Module& module, device_code::KernelSignature signature);

  Device& device() const { return device_; }
  Module& module() const { return module_; }  // while it is live
  const device_code::KernelSignature& signature() const { return signature_; }
  const std::string& source_name() const { return source_name_; }
  size_t max_threads() const;
  size_t max_dynamic_shared_bytes() const;

 private:
  Module& module_;
  Device& device_;
  device_code::KernelSignature signature_;
  std::string source_name_;
};

class Module : public core::Object {
 public:
  KNOWN_BY(hipModule_t, "unloaded", "module", hipErrorNotFound);

  Module(Device& device, Code code);
  ~Module() override;
  // These release the lock meanwhile.
  static Result<Module&> load(const void* image, Device& device);
  static Result<Module&> load_file(const std::string& path, Device& device);

  Device& device() const { return device_; }
  // Each is made on first need, and ends with the module. A name that it lacks fails with
  // hipErrorNotFound, and no finding.
  Result<Function&> function(const std::string& name);
  Result<Memory&> variable(const std::string& name);
  // Makes a managed variable stand for memory that the program has registered.
  Result<> share_managed(const std::string& name, Memory& memory);
  // Gives a launch of one of its kernels the code and the variables.
  Result<> bind(core::Launch& launch, const Function& function, bool is_cooperative);
  // What takes the place of the code, for a launch that has got none.
  std::shared_ptr<core::KernelRunner> refusal() const;

 private:
  const device_code::Variable* declaration_of(const std::string& name) const;
  Result<core::Allocation&> allocate_variable(const device_code::Variable& declaration);
  void on_death() override;

  Device& device_;
  Code code_;
  engine::LoadedModule loaded_;
  std::map<std::string, Function*> functions_;
  std::map<std::string, Ref<Memory>> managed_;
};

}  // namespace gpumock::hip
