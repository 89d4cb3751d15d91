// A recorded launch that the application has a handle for. It lives as long as its command buffer.
#pragma once

#include <optional>

#include "mock_opencl/mutable_dispatch_api.hpp"
#include "mock_opencl/objects/kernel.hpp"

namespace gpumock::opencl {

class CommandBuffer;

class MutableCommand : public core::Object {
 public:
  KNOWN_BY(cl_mutable_command_khr, "released", "command", CL_INVALID_MUTABLE_COMMAND_KHR);

  struct Range {
    std::vector<size_t> offset, global;
    std::vector<size_t> local;  // empty if the driver is to choose
  };

  MutableCommand(CommandBuffer& its_buffer, size_t its_step, Kernel& its_kernel)
      : Object(kind), buffer(its_buffer), step(its_step), kernel(its_kernel) {
    make_driver_owned();
  }

  CommandBuffer& buffer;
  const size_t step;
  Kernel& kernel;
  core::Hold<Kernel>
      settings;  // a copy with the arguments, which the application's kernel no longer decides
  PropertyList<cl_properties> properties;
  cl_bitfield updatable = 0;
  Range range;
  std::optional<size_t> most_groups;

 private:
  void on_death() override { settings = {}; }
};

}  // namespace gpumock::opencl
