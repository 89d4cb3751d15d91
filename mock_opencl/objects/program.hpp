#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "device_code/spirv/module.hpp"
#include "engine/loaded_module.hpp"
#include "mock_opencl/compiler/module.hpp"
#include "mock_opencl/objects/context.hpp"

namespace gpumock::opencl {

class Program : public core::Object {
 public:
  KNOWN_BY(cl_program, "released", "program", CL_INVALID_PROGRAM);

  enum class Origin { source, il, binary, link };

  struct Il {
    std::vector<std::byte> bytes;
    std::vector<device_code::spirv::SpecializationConstant> constants;
    std::vector<device_code::spirv::Specialization> values;
  };

  // The program's state on one device.
  struct Build {
    cl_build_status status = CL_BUILD_NONE;
    std::string options;
    std::string log;
    std::shared_ptr<const compiler::Module> module;
    std::shared_ptr<engine::LoadedModule> loaded;  // once an executable has been used

    // Commands under way keep the code and the variables that they need.
    void unload();
    // A loaded binary has a module, but is no executable until it has been built.
    bool is_executable() const {
      return status == CL_BUILD_SUCCESS && module->kind == compiler::ModuleKind::executable;
    }
  };

  Program(Context& context, std::vector<Device*> devices, Origin origin, std::string source = {});
  ~Program() override;

  Context& context() const { return context_; }
  const std::vector<Device*>& devices() const { return devices_; }
  Origin origin() const { return origin_; }
  const std::string& source() const { return source_; }
  // Whether the device is one of its devices, or a sub-device of one, as build_for() needs.
  bool is_for(const Device& device) const { return device.is_part_of_any(devices_); }
  Build& build_for(const Device& device);
  const std::vector<Build>& builds() const { return builds_; }
  // That of the first device which has one.
  Result<const compiler::Module&> executable() const;
  Result<engine::LoadedModule&> load_for(const Device& device);

  size_t live_kernels = 0;
  Il il;  // empty for any other origin

 private:
  void on_death() override;

  Context& context_;
  std::vector<Device*> devices_;
  Origin origin_;
  std::string source_;
  std::vector<Build> builds_;  // in the order of the devices
};

std::vector<std::string> kernel_names_of(const compiler::Module& module);

}  // namespace gpumock::opencl
