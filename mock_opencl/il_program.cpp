#include "mock_opencl/il_program.hpp"

#include "mock_opencl/abi/entry_points.hpp"

namespace gpumock::opencl {
namespace {

namespace spirv = core::spirv;

struct ImageTypeName {
  cl_mem_object_type type;
  const char* name;
};

// In the order of spirv::ImageShape.
constexpr ImageTypeName il_image_types[] = {{CL_MEM_OBJECT_IMAGE1D, "image1d_t"},
                                            {CL_MEM_OBJECT_IMAGE1D_ARRAY, "image1d_array_t"},
                                            {CL_MEM_OBJECT_IMAGE1D_BUFFER, "image1d_buffer_t"},
                                            {CL_MEM_OBJECT_IMAGE2D, "image2d_t"},
                                            {CL_MEM_OBJECT_IMAGE2D_ARRAY, "image2d_array_t"},
                                            {CL_MEM_OBJECT_IMAGE3D, "image3d_t"}};

// None for what gpumock's devices lack.
std::optional<compiler::ParameterKind> to_parameter_kind(spirv::ParameterKind kind) {
  switch (kind) {
    case spirv::ParameterKind::value:
      return compiler::ParameterKind::value;
    case spirv::ParameterKind::global_pointer:
      return compiler::ParameterKind::global_pointer;
    case spirv::ParameterKind::constant_pointer:
      return compiler::ParameterKind::constant_pointer;
    case spirv::ParameterKind::local_pointer:
      return compiler::ParameterKind::local_pointer;
    case spirv::ParameterKind::image:
      return compiler::ParameterKind::image;
    case spirv::ParameterKind::sampler:
      return compiler::ParameterKind::sampler;
    default:
      return std::nullopt;
  }
}

compiler::Parameter to_parameter(const spirv::Parameter& given, compiler::ParameterKind kind) {
  compiler::Parameter parameter{.name = given.name,
                                .type_name = given.type_name,
                                .kind = kind,
                                .size = kind == compiler::ParameterKind::value ? given.size : 0,
                                .access_qualifier = CL_KERNEL_ARG_ACCESS_NONE};
  if (given.is_const) parameter.type_qualifiers |= CL_KERNEL_ARG_TYPE_CONST;
  if (given.is_restrict) parameter.type_qualifiers |= CL_KERNEL_ARG_TYPE_RESTRICT;
  if (given.is_volatile) parameter.type_qualifiers |= CL_KERNEL_ARG_TYPE_VOLATILE;
  if (kind != compiler::ParameterKind::image) return parameter;
  constexpr cl_uint qualifiers[] = {CL_KERNEL_ARG_ACCESS_READ_ONLY, CL_KERNEL_ARG_ACCESS_WRITE_ONLY,
                                    CL_KERNEL_ARG_ACCESS_READ_WRITE};
  parameter.access_qualifier = qualifiers[static_cast<size_t>(given.access)];
  parameter.image_type = il_image_types[static_cast<size_t>(given.shape)].type;
  parameter.type_name = il_image_types[static_cast<size_t>(given.shape)].name;
  return parameter;
}

compiler::Outcome to_compiled_object(const spirv::Module& given) {
  compiler::Module module{.defined_symbols = given.exports,
                          .undefined_symbols = given.imports,
                          .weak_symbols = given.weak_exports};
  for (const spirv::Variable& variable : given.variables) {
    const auto* initial = reinterpret_cast<const char*>(variable.initial_bytes.data());
    module.variables.push_back(
        {variable.name, variable.size, {initial, initial + variable.initial_bytes.size()}});
  }
  for (const spirv::Kernel& kernel : given.kernels) {
    compiler::KernelSignature signature{.name = kernel.name,
                                        .required_work_group_size = kernel.required_work_group_size,
                                        .local_memory_size = kernel.local_memory_size,
                                        .has_argument_info = true,
                                        .needs_uniform_work_groups = false};
    for (const spirv::Parameter& parameter : kernel.parameters) {
      const auto kind = to_parameter_kind(parameter.kind);
      if (!kind) {
        return {.log = fmt::format("error: kernel \"{}\" takes a pipe or a queue, which the device "
                                   "does not support\n",
                                   kernel.name)};
      }
      signature.parameters.push_back(to_parameter(parameter, *kind));
      if (signature.parameters.back().type_name.empty()) signature.has_argument_info = false;
    }
    module.kernels.push_back(std::move(signature));
  }
  return {compiler::Verdict::success, {}, std::move(module)};
}

Result<> require_il_support(const Context& context) {
  REQUIRE(!context.limits().text(CL_DEVICE_IL_VERSION).empty(), CL_INVALID_OPERATION,
          "no device of {} takes an intermediate language", context.describe());
  return {};
}

Result<> check_consumable(const Context& context, const spirv::Module& module) {
  const std::string version =
      fmt::format("SPIR-V_{}.{}", module.major_version, module.minor_version);
  const std::string supported = context.limits().text(CL_DEVICE_IL_VERSION);
  REQUIRE((supported + ' ').find(version + ' ') != std::string::npos, CL_INVALID_VALUE,
          "il is {}, but the device takes {}", version, supported);
  const auto address_bits = context.limits().get<cl_uint>(CL_DEVICE_ADDRESS_BITS);
  REQUIRE(module.address_bits == address_bits, CL_INVALID_VALUE,
          "il has {}-bit addresses, but the device has {}-bit ones", module.address_bits,
          address_bits);
  return {};
}

}  // namespace

compiler::Outcome compile_il(const Program& program, const std::string& options) {
  if (auto refusal = compiler::refuse_malformed_options(options)) return *refusal;
  const spirv::Reading reading = spirv::read(program.il.bytes, program.il.values);
  if (!reading.module) return {.log = reading.log};
  return to_compiled_object(*reading.module);
}

Result<cl_program> create_program_with_il(cl_context handle, const void* il, size_t length) {
  Context& context = TRY(lookup<Context>(handle));
  TRY(require_il_support(context));
  REQUIRE(length > 0, CL_INVALID_VALUE, "length is 0");
  const auto bytes =
      TRY(core::host_array(static_cast<const std::byte*>(il), length, CL_INVALID_VALUE, "il"));
  REQUIRE(spirv::has_magic_number(bytes), CL_INVALID_VALUE,
          "il does not start with SPIR-V's magic number");
  // Other damage fails the build, which has a log to explain it.
  const std::optional<spirv::Module> module = spirv::read(bytes).module;
  if (module) TRY(check_consumable(context, *module));
  Program& program = create<Program>(context, context.devices(), Program::Origin::il);
  program.il.bytes.assign(bytes.begin(), bytes.end());
  if (module) program.il.constants = module->specialization_constants;
  return handle_of(program);
}

Result<cl_program> create_program_with_il_khr(cl_context context, const void* il, size_t length) {
  return create_program_with_il(context, il, length);
}

Result<> set_program_specialization_constant(cl_program handle, cl_uint id, size_t size,
                                             const void* value) {
  Program& program = TRY(lookup<Program>(handle));
  TRY(require_il_support(program.context()));
  REQUIRE(program.origin() == Program::Origin::il, CL_INVALID_PROGRAM,
          "{} was not made from an intermediate language", program.describe());
  TRY(require_compiler(program.context()));
  const auto constant =
      std::ranges::find(program.il.constants, id, &spirv::SpecializationConstant::id);
  REQUIRE(constant != program.il.constants.end(), CL_INVALID_SPEC_ID,
          "{} has no specialization constant {}", program.describe(), id);
  REQUIRE(size == constant->size, CL_INVALID_VALUE, "spec_size is {}, but constant {} takes {}",
          size, id, constant->size);
  TRY(core::require_host_range(value, size, CL_INVALID_VALUE, "spec_value"));
  spirv::Specialization given{id};
  std::memcpy(&given.bits, value, std::min(size, sizeof given.bits));
  std::erase_if(program.il.values, [id](const auto& earlier) { return earlier.id == id; });
  program.il.values.push_back(given);
  return {};
}

}  // namespace gpumock::opencl
