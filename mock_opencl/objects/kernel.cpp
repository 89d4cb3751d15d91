#include "mock_opencl/objects/kernel.hpp"

#include "core/support/text.hpp"

namespace gpumock::opencl {

Kernel::Kernel(Program& program, device_code::KernelSignature signature)
    : Object(kind),
      arguments(signature.parameters.size()),
      program_(program),
      signature_(std::move(signature)),
      source_name_(core::source_name_of(signature_.name)) {
  set_name(source_name_.empty() ? signature_.name : source_name_);
  add_parent(program);
  ++program.live_kernels;
}

Kernel& Kernel::clone() const {
  Kernel& copy = create<Kernel>(program_, signature_);
  copy.arguments = arguments;
  copy.indirect = indirect;
  return copy;
}

size_t Kernel::local_memory_size() const {
  size_t size = signature_.shared_bytes;
  for (const auto& argument : arguments) {
    if (argument) size = core::saturating_add(size, argument->value.local_size);
  }
  return size;
}

size_t Kernel::sub_group_size() const {
  if (signature_.required_sub_group_size != 0) return signature_.required_sub_group_size;
  return std::max<size_t>(
      context().limits().get<size_t>(CL_DEVICE_PREFERRED_WORK_GROUP_SIZE_MULTIPLE), 1);
}

Result<const device_code::Parameter&> Kernel::parameter(cl_uint index) const {
  REQUIRE(index < arguments.size(), CL_INVALID_ARG_INDEX,
          "arg_index is {}, but kernel \"{}\" has {}", index, name(),
          core::counted(arguments.size(), "parameter"));
  return signature_.parameters[index];
}

}  // namespace gpumock::opencl
