#include "mock_opencl/objects/kernel.hpp"

#include "core/support/text.hpp"
#include "mock_opencl/abi/entry_points.hpp"
#include "mock_opencl/api/context.hpp"

namespace gpumock::opencl {
namespace {

using device_code::KernelSignature;
using device_code::ParameterKind;

// Devices can be built for separately, with options that change a kernel's parameters.
bool is_same_on_every_device(const Program& program, const KernelSignature& signature) {
  return std::ranges::all_of(program.builds(), [&](const Program::Build& build) {
    if (!build.is_executable()) return true;
    const KernelSignature* other = device_code::find_by_name(build.module->kernels, signature.name);
    return other && std::ranges::equal(other->parameters, signature.parameters,
                                       [](const auto& a, const auto& b) {
                                         return a.kind == b.kind && a.type_name == b.type_name;
                                       });
  });
}

cl_kernel_arg_address_qualifier address_qualifier_of(ParameterKind kind) {
  switch (kind) {
    case ParameterKind::global_pointer:
    case ParameterKind::image:
    case ParameterKind::pipe:
      return CL_KERNEL_ARG_ADDRESS_GLOBAL;
    case ParameterKind::constant_pointer:
      return CL_KERNEL_ARG_ADDRESS_CONSTANT;
    case ParameterKind::local_pointer:
      return CL_KERNEL_ARG_ADDRESS_LOCAL;
    default:
      return CL_KERNEL_ARG_ADDRESS_PRIVATE;
  }
}

cl_kernel_arg_access_qualifier access_qualifier_of(const device_code::Parameter& parameter) {
  if (parameter.kind != ParameterKind::image && parameter.kind != ParameterKind::pipe)
    return CL_KERNEL_ARG_ACCESS_NONE;
  constexpr cl_uint by_access[] = {CL_KERNEL_ARG_ACCESS_READ_ONLY, CL_KERNEL_ARG_ACCESS_WRITE_ONLY,
                                   CL_KERNEL_ARG_ACCESS_READ_WRITE};
  return by_access[static_cast<size_t>(parameter.access)];
}

cl_kernel_arg_type_qualifier type_qualifiers_of(const device_code::Parameter& parameter) {
  return (parameter.is_const ? CL_KERNEL_ARG_TYPE_CONST : 0) |
         (parameter.is_restrict ? CL_KERNEL_ARG_TYPE_RESTRICT : 0) |
         (parameter.is_volatile ? CL_KERNEL_ARG_TYPE_VOLATILE : 0) |
         (parameter.kind == ParameterKind::pipe ? CL_KERNEL_ARG_TYPE_PIPE : 0);
}

}  // namespace

Result<cl_kernel> create_kernel(Program& program, const char* kernel_name) {
  const compiler::Module& executable = TRY(program.executable());
  const std::string name = TRY(core::host_string(kernel_name, CL_INVALID_VALUE, "kernel_name"));
  const KernelSignature* signature = device_code::find_by_name(executable.kernels, name);
  REQUIRE(signature, CL_INVALID_KERNEL_NAME, "{}",
          core::unknown_name("kernel", name, kernel_names_of(executable)));
  REQUIRE(is_same_on_every_device(program, *signature), CL_INVALID_KERNEL_DEFINITION,
          "kernel \"{}\" differs between the program's devices", name);
  return handle_of(create<Kernel>(program, *signature));
}

Result<> create_kernels_in_program(Program& program, cl_uint capacity, cl_kernel* kernels,
                                   cl_uint* count) {
  std::vector<KernelSignature> signatures = TRY(program.executable()).kernels;
  std::erase_if(signatures,
                [&](const auto& one) { return !is_same_on_every_device(program, one); });
  if (kernels) {
    REQUIRE(capacity >= signatures.size(), CL_INVALID_VALUE, "num_kernels is {}, but {} has {}",
            capacity, program.describe(), signatures.size());
    TRY(core::host_array(kernels, signatures.size(), CL_INVALID_VALUE, "kernels"));
    for (const auto& signature : signatures)
      *kernels++ = handle_of(create<Kernel>(program, signature));
  }
  if (count) *count = static_cast<cl_uint>(signatures.size());
  return {};
}

Result<cl_kernel> clone_kernel(cl_kernel handle) {
  return handle_of(TRY(lookup<Kernel>(handle, "source_kernel")).clone());
}

Result<> retain_kernel(cl_kernel handle) { return retain<Kernel>(handle); }

Result<> release_kernel(cl_kernel handle) { return release<Kernel>(handle); }

Result<> get_kernel_info(Kernel& kernel, const Query& query) {
  switch (query.name) {
    case CL_KERNEL_FUNCTION_NAME:
      return query.answer_text(kernel.signature().name);
    case CL_KERNEL_NUM_ARGS:
      return query.answer<cl_uint>(kernel.arguments.size());
    case CL_KERNEL_REFERENCE_COUNT:
      return query.answer<cl_uint>(kernel.references());
    case CL_KERNEL_CONTEXT:
      return query.answer<cl_context>(handle_of(kernel.context()));
    case CL_KERNEL_PROGRAM:
      return query.answer<cl_program>(handle_of(kernel.program()));
    case CL_KERNEL_ATTRIBUTES:
      return query.answer_text(kernel.program().origin() == Program::Origin::binary
                                   ? ""
                                   : kernel.signature().attributes);
    default:
      return query.unknown();
  }
}

Result<> get_kernel_arg_info(Kernel& kernel, cl_uint index, const Query& query) {
  const device_code::Parameter& parameter = TRY(kernel.parameter(index));
  // An answer that libraries probe for, not a mistake.
  if (!kernel.signature().has_argument_info) return Failure{CL_KERNEL_ARG_INFO_NOT_AVAILABLE};
  switch (query.name) {
    case CL_KERNEL_ARG_ADDRESS_QUALIFIER:
      return query.answer<cl_kernel_arg_address_qualifier>(address_qualifier_of(parameter.kind));
    case CL_KERNEL_ARG_ACCESS_QUALIFIER:
      return query.answer<cl_kernel_arg_access_qualifier>(access_qualifier_of(parameter));
    case CL_KERNEL_ARG_TYPE_NAME:
      return query.answer_text(parameter.type_name);
    case CL_KERNEL_ARG_TYPE_QUALIFIER:
      return query.answer<cl_kernel_arg_type_qualifier>(type_qualifiers_of(parameter));
    case CL_KERNEL_ARG_NAME:
      return query.answer_text(parameter.name);
    default:
      return query.unknown();
  }
}

Result<> get_kernel_work_group_info(Kernel& kernel, cl_device_id device, const Query& query) {
  const auto& devices = kernel.program().devices();
  if (device || devices.size() > 1) TRY(lookup_device_of(kernel, devices, device));
  const Properties& limits = kernel.context().limits();
  switch (query.name) {
    case CL_KERNEL_WORK_GROUP_SIZE:
      return query.answer<size_t>(limits.get<size_t>(CL_DEVICE_MAX_WORK_GROUP_SIZE));
    case CL_KERNEL_COMPILE_WORK_GROUP_SIZE:
      return query.answer_list(kernel.signature().required_group_size);
    case CL_KERNEL_LOCAL_MEM_SIZE:
      return query.answer<cl_ulong>(kernel.local_memory_size());
    case CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE:
      return query.answer<size_t>(limits.get<size_t>(CL_DEVICE_PREFERRED_WORK_GROUP_SIZE_MULTIPLE));
    case CL_KERNEL_PRIVATE_MEM_SIZE:
    case CL_KERNEL_SPILL_MEM_SIZE_INTEL:
      // A kernel is not compiled until it is launched.
      return query.answer<cl_ulong>(0);
    default:
      return query.unknown();
  }
}

}  // namespace gpumock::opencl
