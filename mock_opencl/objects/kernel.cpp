#include "mock_opencl/objects/kernel.hpp"

#include "core/support/text.hpp"

namespace gpumock::opencl {

Kernel::Kernel(Program& program, device_code::KernelSignature signature)
    : Object(kind),
      arguments(signature.parameters.size()),
      program_(program),
      signature_(std::move(signature)),
      source_name_(device_code::source_name_of(signature_.name)) {
  set_name(source_name_.empty() ? signature_.name : source_name_);
  add_parent(program);
  ++program.live_kernels;
}

size_t Kernel::local_memory_size() const {
  size_t size = signature_.shared_bytes;
  for (const auto& argument : arguments) {
    if (argument) size = core::saturating_add(size, argument->value.local_size);
  }
  return size;
}

Result<const device_code::Parameter&> Kernel::parameter(cl_uint index) const {
  REQUIRE(index < arguments.size(), CL_INVALID_ARG_INDEX,
          "arg_index is {}, but kernel \"{}\" has {}", index, name(),
          core::counted(arguments.size(), "parameter"));
  return signature_.parameters[index];
}

}  // namespace gpumock::opencl
